"""Whether a difference between two models is more than noise."""

from collections.abc import Iterable

import numpy as np

SIGNIFICANCE_LEVEL = 0.05


def sign_flip_test(differences: Iterable[int]) -> float:
    """The two-sided p-value of an exact paired permutation test on independent differences.

    If the models are equally good, each difference is as likely to have the other sign. With
    differences of one, this is McNemar's exact test.
    """
    signed = [difference for difference in differences if difference]
    smaller = min(sum(d for d in signed if d > 0), -sum(d for d in signed if d < 0))
    # chance[n]: that the differences which fall on one side add up to n.
    chance = np.zeros(smaller + 1)
    chance[0] = 1
    for size in map(abs, signed):
        chance[size:] += chance[:-size]
        chance /= 2
    return min(1.0, 2 * float(chance.sum()))
