import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from silstm.runtime.nlu.cuts import Guess, cut, weighed


def chances(**at):
    return np.array([at.get(f"at{place}", 0.0) for place in range(8)])


def test_a_turn_is_cut_where_a_request_likely_starts():
    assert cut(chances(at4=0.9)) == ([0, 4, 8], pytest.approx(0.9))
    assert cut(chances(at4=0.1)) == ([0, 8], pytest.approx(0.9))


def test_the_chances_of_neighbouring_places_add_up():
    assert cut(chances(at4=0.4, at5=0.3))[0] == [0, 4, 8]


def test_a_judge_decides_each_possible_cut_between_its_edges():
    asked = []

    def judge(*places):
        asked.append(places)
        return 0.8 if places[1] == 3 else 0.25

    assert cut(chances(at3=0.2, at6=0.1), judge) == ([0, 3, 8], pytest.approx(0.6))
    assert asked == [(0, 3, 8), (3, 6, 8)]


@given(st.lists(st.floats(0, 1), min_size=8, max_size=8))
def test_the_parts_cover_the_turn_and_none_is_a_single_token(each):
    edges, certainty = cut(np.array(each))
    assert (edges[0], edges[-1]) == (0, 8) and min(np.diff(edges)) >= 2 and 0 <= certainty <= 1


def test_a_doubtful_cut_stands_only_between_different_requests():
    route, song = Guess("route", 0.99), Guess("song", 0.99)
    assert weighed(0.3, 0.1, [route, song], route, 0) > 0.5
    assert weighed(0.3, 0.1, [route, route], route, 0) < 0.5


def test_a_side_ends_at_the_next_likely_cut():
    asked = []
    cut(np.array([0, 0, 0, 0.9, 0, 0, 0, 0.8, 0, 0]), lambda *places: asked.append(places) or 1)
    assert asked == [(0, 3, 7), (3, 7, 10)]
