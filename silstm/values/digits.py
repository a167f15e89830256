"""Digit strings: phone numbers, codes and the like, where leading zeros count."""

import re

from silstm.text.numerals import read_digits, read_integer
from silstm.types import Resolved

# Radio speech says 洞 and 拐 for 0 and 7, and recognisers often write 么 for 幺.
_SPOKEN = str.maketrans("么洞拐勾", "幺零七九", " -,、()")
_REPEAT = re.compile("([两三四五六七八九2-9])个(.)")


def read_digit_string(text: str) -> Resolved | None:
    """Read 幺三八 0013-8000, 幺三九四个八 or a number said whole, such as 一百一十."""
    plain = text.removeprefix("+").translate(_SPOKEN)
    plain = _REPEAT.sub(lambda match: match[2] * (read_integer(match[1]) or 0), plain)
    if text.startswith("-"):
        return None
    # 两 counts as a digit only in a long string: 两三 is "two or three".
    digits = read_digits(plain.replace("两", "二") if len(plain) > 2 else plain)
    if digits is not None:
        return Resolved("+" + digits if text.startswith("+") else digits)
    whole = read_integer(text)
    return None if whole is None else Resolved(str(whole))
