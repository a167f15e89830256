"""A slot's type, told from the values that it has in training data."""

import re
from collections.abc import Sequence
from datetime import datetime

from silstm.text.numerals import read_integer
from silstm.types import SlotType
from silstm.values.cleaning import INTEGER, clean
from silstm.values.resolution import resolve

_SHARE = 0.8  # of the distinct values; labels and transcripts are never all clean
_FEW = 3
_NOW = datetime(2024, 1, 1)  # any fixed clock: the answer must not depend on the day of training
# Words that typed slots hold beside their values (最大, 每小时), or that only look like values.
_SILENT = "[最每].+|.*(?:一点点|点儿|一些|一下|会儿|一会|左右)|[一半]点|十分|一半|一个|"


def infer_type(values: Sequence[str]) -> SlotType | None:
    """The type as which nearly all of a slot's labelled values resolve, or None."""
    texts = {text for text in map(clean, set(values)) if not re.fullmatch(_SILENT, text)}
    # One or two bare Chinese numerals may as well be names or words: 十一, 三.
    if len(texts) < _FEW and all(not t.isascii() and read_integer(t) is not None for t in texts):
        return None
    kinds: tuple[SlotType, ...] = ("duration", "time", "number", "digits")
    durations, times, numbers, digits = (
        {text for text in texts if resolve(text, kind, now=_NOW)} for kind in kinds
    )
    needed = _SHARE * len(texts)
    # Alarm data often has one slot for both 明早七点 and 十分钟. 五分 and 三号 prove neither.
    temporal = durations | times
    if len(temporal) >= needed and not all(re.fullmatch(f"{INTEGER}[分号]", t) for t in temporal):
        return "time" if len(times) >= len(durations) else "duration"
    if len(digits) >= needed and (len(digits) > len(numbers) or _are_codes(digits)):
        return "digits"
    return "number" if len(numbers) >= needed else None


def _are_codes(texts: set[str]) -> bool:
    """Whether most of these label something rather than count it. Amounts are short or round."""
    codes = 0
    for text in texts:
        spoken_whole = not text.isascii() and read_integer(text) is not None
        amount = len(text) < 3 or (text[0] != "0" and text[-1] in "05" and len(text) < 7)
        codes += not (spoken_whole or amount)
    return 2 * codes > len(texts)
