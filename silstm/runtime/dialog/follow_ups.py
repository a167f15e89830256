"""A follow-up's intent: one that fits its words, and shares what they leave out with the last."""

import numpy as np

from silstm.model.graphs import Array
from silstm.model.relations import FULL_KINSHIP, REPAIRS, Relation

SURELY_WHOLE = 0.995  # from here on, the other relations could change no decision
_NEGLIGIBLE = 0.002
# An intent whose fit, times its kinship, is this small is as likely meant as not.
_LEAST_SUPPORT = 0.03
# People seldom follow up on nothing, so such a turn is this much less likely to be a follow-up.
_WITHOUT_REFERENT = 0.1
_FITS_WELL = 0.1  # of the best fit; above this, the differences come from the examples' wording


def with_follow_ups(
    scores: Array, follow_up: Array, kinship: Array, last: int
) -> tuple[Array, Array]:
    """Each intent's probability, and the part of it in which the request continues the last.

    `scores` are the probabilities if the request is whole. `last` is 0 if there is no request to
    refer to, and then a follow-up is out of scope.
    """
    whole, open_, thing, action, both, labelled = follow_up[: len(Relation)].tolist()
    continuing = np.zeros_like(scores)
    if last:
        fits = follow_up[REPAIRS + 1 :]
        fits = fits / fits.max()
        same_thing, same_action = kinship / np.float32(FULL_KINSHIP)
        if open_ > _NEGLIGIBLE:  # the intent head knows such turns too, as it does 取消
            shares = _shared_out(fits * np.sqrt(scores / (scores[1:].max() + 1e-12)), same_thing)
            continuing += open_ * shares
            open_ *= 1 - float(shares.sum())
        if thing > _NEGLIGIBLE:
            continuing += thing * _shared_out(fits, same_thing)
        if action > _NEGLIGIBLE:
            continuing += action * _shared_out(fits, same_action)
        continuing[last] += both * _chance_meant(fits[last])
        continuing[1:] += labelled * scores[1:]
    alone, rest = whole + open_, max(1 - float(continuing.sum()), 0)
    unresolved = max(rest - alone, 0)
    alone = rest * alone / (alone + _WITHOUT_REFERENT * unresolved + 1e-12)
    mixed = alone * scores + continuing
    mixed[0] += rest - alone
    return mixed, continuing


def _shared_out(fits: Array, kinship: Array) -> Array:
    """Probabilities that add up to less than 1 where no kindred intent fits."""
    meant = _chance_meant(fits * kinship)
    # Of two that fit, the nearer is meant.
    weights: Array = meant * fits / (fits + _FITS_WELL) * kinship**3
    return weights * (float(meant.max()) / (float(weights.sum()) + 1e-12))


def _chance_meant(support: Array) -> Array:
    chance: Array = support**2 / (support**2 + _LEAST_SUPPORT**2)
    return chance
