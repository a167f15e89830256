import numpy as np
import pytest

from silstm.model.relations import Relation
from silstm.runtime.dialog.follow_ups import with_follow_ups

NOTHING, WINDOW_OPEN, WINDOW_CLOSE, AC_OFF, VOLUME_UP = range(5)
THINGS = np.array([0, 1, 1, 2, 3])
ACTIONS = np.array([0, 1, 2, 2, 3])
ALONE = np.array([0.05, 0, 0.05, 0.9, 0], np.float32)  # what the intent head makes of 关了吧


def resolved(relation, fits, last):
    follow_up = np.zeros(len(Relation) + 1 + len(THINGS), np.float32)
    follow_up[relation] = 1
    follow_up[len(Relation) + 1 + np.array(fits)] = 1 / len(fits)
    kinship = 255 * np.array([THINGS[last] == THINGS, ACTIONS[last] == ACTIONS], np.uint8)
    scores, continuing = with_follow_ups(ALONE, follow_up, kinship, last)
    assert scores.sum() == pytest.approx(1, abs=1e-5)
    return scores.argmax(), bool(continuing[scores.argmax()] > 0.5)


@pytest.mark.parametrize(
    ("relation", "fits", "last", "expected"),
    [
        (Relation.SAME_THING, [WINDOW_CLOSE, AC_OFF], WINDOW_OPEN, (WINDOW_CLOSE, True)),
        (Relation.SAME_THING, [WINDOW_CLOSE, AC_OFF], VOLUME_UP, (NOTHING, False)),
        (Relation.SAME_THING, [WINDOW_CLOSE, AC_OFF], NOTHING, (NOTHING, False)),
        (Relation.SAME_ACTION, [WINDOW_OPEN, WINDOW_CLOSE], AC_OFF, (WINDOW_CLOSE, True)),
        (Relation.SAME_BOTH, [WINDOW_OPEN, WINDOW_CLOSE], WINDOW_OPEN, (WINDOW_OPEN, True)),
        (Relation.SAME_BOTH, [WINDOW_OPEN, WINDOW_CLOSE], VOLUME_UP, (NOTHING, False)),
        (Relation.OPEN, [AC_OFF], VOLUME_UP, (AC_OFF, False)),
        (Relation.WHOLE, [AC_OFF], AC_OFF, (AC_OFF, False)),
    ],
)
def test_a_follow_up_shares_what_it_leaves_out_or_is_refused(relation, fits, last, expected):
    assert resolved(relation, fits, last) == expected


def test_a_turn_that_the_intent_head_knows_is_not_drawn_to_the_last_intent():
    """取消 after a song stops it, though playing is the nearer kin and fits a little."""
    play, pause = 1, 2
    follow_up = np.zeros(len(Relation) + 4, np.float32)
    follow_up[Relation.OPEN], follow_up[-2:] = 1, (0.05, 0.95)
    kinship = np.array([[0, 255, 80], [0, 255, 0]], np.uint8)
    scores = np.array([0.02, 0.001, 0.979], np.float32)
    assert with_follow_ups(scores, follow_up, kinship, play)[0][pause] > 0.9
