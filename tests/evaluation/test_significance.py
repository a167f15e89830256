from itertools import product
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from silstm.evaluation.significance import sign_flip_test


@given(st.lists(st.integers(-4, 4), max_size=9))
def test_the_p_value_is_that_of_trying_every_sign(differences):
    sums = [abs(sum(flipped)) for flipped in product(*[(d, -d) for d in differences])]
    extreme = sum(total >= abs(sum(differences)) for total in sums)
    assert sign_flip_test(differences) == pytest.approx(extreme / len(sums))


def test_thousands_of_single_turns_give_mcnemars_exact_test():
    exact = 2 * sum(comb(2100, k) for k in range(1001)) / 2**2100
    assert sign_flip_test([1] * 1100 + [-1] * 1000) == pytest.approx(exact)
