import multiprocessing

import pytest

from silstm import cores


@pytest.mark.parametrize(
    ("usable", "asked", "is_worker", "threads"),
    [
        (2, "", False, 2),
        (64, "", False, 4),
        (64, "8", False, 8),
        (64, "", True, 1),
        (64, "2", True, 2),
        (2, "0", False, 2),
        (2, "many", False, 2),
    ],
)
def test_threads_follow_the_cores_unless_they_are_shared_or_set(
    monkeypatch, usable, asked, is_worker, threads
):
    monkeypatch.setattr(cores, "usable_cores", lambda: usable)
    monkeypatch.setattr(multiprocessing, "parent_process", lambda: is_worker or None)
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert cores.own_threads() == threads
