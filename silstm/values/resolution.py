"""From a slot's text and type to its value."""

from datetime import datetime
from typing import get_args

from silstm.errors import UsageError
from silstm.types import Resolved, SlotType
from silstm.values.cleaning import clean

_KINDS = get_args(SlotType)
_LONGEST = 64  # no spoken value is longer, and the readers' work grows faster than the text


def check_kind(kind: SlotType) -> None:
    if kind not in _KINDS:
        raise UsageError(f"unknown slot type {kind!r}: use one of {', '.join(_KINDS)}")


def resolve(text: str, kind: SlotType, *, now: datetime | None = None) -> Resolved | None:
    """What the whole of `text` means as a value of type `kind`, or None.

    A time is in the zone of `now`, and naive if that is naive. The default is the local clock.
    """
    if kind == "digits" and text.isascii() and text.isdigit():
        return Resolved(text)
    check_kind(kind)
    text = clean(text)
    if not text or len(text) > _LONGEST:
        return None
    # Compiling the grammars is left to the first slot that needs them.
    if kind == "digits":
        from silstm.values.digits import read_digit_string

        return read_digit_string(text)
    if kind == "number":
        from silstm.values.numbers import read_number

        return read_number(text)
    if kind == "duration":
        from silstm.values.durations import read_duration

        return read_duration(text)
    from silstm.values.times import read_time

    return read_time(text, now or datetime.now())
