"""Chinese numerals, read strictly and spelt out. Readers take folded text: see `normalise`.

cn2an is not used here because it reads 三四 ("three or four") as 34, and is slow to import.
"""

import re

DIGITS = "零一二三四五六七八九"  # each at the index of its value
NUMERALS = DIGITS + "〇幺两十廿卅百千万亿"  # every character of a spoken number

_SPELL = str.maketrans("0123456789", DIGITS)
_SPOKEN_DIGITS = str.maketrans(DIGITS + "〇幺壹贰叁肆伍陆柒捌玖", "0123456789" + "01123456789")
_PLAIN = str.maketrans(
    dict(zip("〇壹贰叁肆伍陆柒捌玖拾佰仟", DIGITS + "十百千", strict=True))
    | {"廿": "二十", "卅": "三十"}
)
_UNITS = (("亿", 10**8), ("万", 10**4), ("千", 1000), ("百", 100), ("十", 10))
_ONES = {digit: value for value, digit in enumerate(DIGITS) if value} | {"两": 2}
_LONGEST = 48  # far past any spoken number; it bounds the recursion and int()'s work
_is_arabic = re.compile("[0-9]+").fullmatch
# A recogniser may convert only part of a numeral: 20六 and 二10六 are both 二十六.
_CONVERTED_PART = re.compile(
    f"(?<=[{DIGITS[1:]}两])(10{{1,4}})(?![0-9])|(?<![0-9])[1-9][0-9]*0(?=[{DIGITS}〇两])"
)

is_half_converted = _CONVERTED_PART.search


def read_integer(text: str) -> int | None:
    """An unsigned numeral such as 二十六, 两百三, 3万, 20六 or 26; None if it is malformed."""
    if len(text) > _LONGEST:
        return None
    if _is_arabic(text):
        return int(text)
    text = _CONVERTED_PART.sub(_as_spoken, text.translate(_PLAIN))
    return 0 if text == "零" else _positive(text)


def _as_spoken(part: re.Match[str]) -> str:
    spelt = spell_integer(int(part[0]))
    return spelt[-1] if part[1] else spelt  # after a digit, 100 is the unit 百


def _positive(text: str) -> int | None:
    if text in _ONES:
        return _ONES[text]
    if _is_arabic(text):
        return int(text) or None
    for unit, scale in _UNITS:
        head, found, tail = text.partition(unit)
        if not found:
            continue
        count = _positive(head or "一") if scale == 10 else _positive(head)
        rest = _remainder(tail, scale)
        if count is None or rest is None or head + unit == "两十":
            return None
        return count * scale + rest if count < 10 or scale >= 10**4 else None
    return None


def _remainder(tail: str, scale: int) -> int | None:
    """What follows a unit. A lone digit fills the next place down: 两百三 is 230."""
    if not tail:
        return 0
    skips = tail[0] in "零0"
    rest = _positive(tail[1:] if skips else tail)
    if rest is None or tail == "两":  # 十两 is a weight
        return None
    if skips:
        # 二十零五 and 一百零二十 skip nothing, though people do say 十万零五千.
        return rest if rest < (scale if scale >= 10**4 else scale // 10) else None
    if rest < 10:
        return rest * scale // 10
    if tail.isascii() and rest < scale // 10:
        return None  # 1万25 may be 10,025 or 12,500
    return rest if rest < scale else None


def read_digits(text: str) -> str | None:
    """The digits of a numeral read one by one, such as 幺零零八六; None if it is anything else."""
    digits = text if text.isascii() else text.translate(_SPOKEN_DIGITS)
    return digits if digits.isascii() and digits.isdigit() else None


def spell_integer(n: int) -> str:
    """The standard written form: 10005 is 一万零五, and -15 is 负十五."""
    if n < 0:
        return "负" + spell_integer(-n)
    spelt = _spell(n)
    return spelt[1:] if spelt.startswith("一十") else spelt


def _spell(n: int) -> str:
    for unit, scale in _UNITS:
        if n >= scale:
            count, rest = divmod(n, scale)
            gap = "零" if rest < scale // 10 else ""
            return _spell(count) + unit + (gap + _spell(rest) if rest else "")
    return DIGITS[n]


def spell_digits(digits: str) -> str:
    """Each digit as its character: 2030 is 二零三零."""
    return digits.translate(_SPELL)
