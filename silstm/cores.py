"""How much of the machine this process may use."""

import os

_MOST_THREADS = 4  # a turn is a small job, and a container's quota may be far below its cores


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def own_threads() -> int:
    """As many as OMP_NUM_THREADS says, which Ray sets too. A worker process shares the cores."""
    import multiprocessing

    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return 1 if multiprocessing.parent_process() else min(usable_cores(), _MOST_THREADS)
