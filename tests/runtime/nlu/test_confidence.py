import pytest

from silstm.runtime.nlu.confidence import (
    CONSERVATIVE,
    UNCALIBRATED,
    Ranking,
    familiarity,
    judge_slots,
)
from silstm.text.tokens import split_characters
from silstm.types import Candidate, Slot


def test_calibration_keeps_the_order_and_an_old_model_never_claims_much():
    certainties = [0.0, 0.3, 0.9, 1.0]
    raw = [UNCALIBRATED.confidence(each, [0.01, 0.99], 1) for each in certainties]
    assert raw == pytest.approx(certainties, abs=1e-3)
    conservative = [CONSERVATIVE.confidence(each, [0.0, 1.0], 1) for each in certainties]
    assert conservative == sorted(conservative) and conservative[-1] < 0.9


def test_familiarity_is_the_bounded_log_odds_against_refusing():
    assert familiarity([0.1, 0.9], 1) == pytest.approx(2.197, abs=1e-3)
    assert familiarity([0.0, 1.0], 1) == 12
    assert familiarity([0.9, 0.1], 0) == 0


def test_a_slots_confidence_draws_on_its_tags_their_neighbours_and_its_correction():
    slot = Slot("song", "青花词", "青花瓷", 3, 6, candidates=(Candidate("青花瓷", 0.8),))
    tokens = split_characters("播放，青花词好吗")
    whole = judge_slots([slot], tokens, [0.1, 0.9, 1.0, 0.5, 1.0, 0.7, 0.2])
    assert slot.confidence == pytest.approx(0.9 * 0.5 * 0.7 * 0.8)
    assert whole == pytest.approx(slot.confidence * 0.1 * 0.2)


def test_a_ranking_reads_as_a_list_of_the_five_likeliest():
    ranking = Ranking("abcdef", [0.05, 0.4, 0.01, 0.3, 0.14, 0.1])
    assert [name for name, _ in ranking] == list("bdefa") and len(ranking) == 5
    assert ranking[0] == ("b", 0.4) and ranking == ranking[:]
