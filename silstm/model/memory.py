"""The memory cell: the last intent that was in scope, and whether the last turn was out of scope.

The cell is one small number, 2 * intent + interrupted, which the networks look up as a row.
Intent 0 is out of scope, so a cell with intent 0 remembers none.
"""

EMPTY = 0  # the cell at the start of a session


def cell_of(intent: int, interrupted: bool = False) -> int:
    return 2 * intent + interrupted


def cell_count(intents: int) -> int:
    """How many cells a model with this many intents has, the out-of-scope one included."""
    return 2 * intents


def last_intent(cell: int) -> int:
    """The last intent that was in scope, or 0 if there has been none."""
    return cell // 2


def is_interrupted(cell: int) -> bool:
    """Whether the very last turn was out of scope."""
    return bool(cell % 2)


def after(cell: int, intent: int) -> int:
    """The cell after a turn with this intent."""
    return cell_of(intent) if intent else cell_of(last_intent(cell), interrupted=True)
