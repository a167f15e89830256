"""Fresh spoken values for training, shaped like a seen one so that they fit its sentence."""

import re
from collections.abc import Callable
from datetime import datetime
from random import Random

from silstm.text.numerals import spell_digits, spell_integer
from silstm.types import SlotType
from silstm.values.cleaning import NUMERALS, clean
from silstm.values.resolution import check_kind, resolve

_NOW = datetime(2024, 1, 1)
_SAME_FAMILY = 0.7
_WEEK_WORDS = ("周", "周", "星期", "礼拜")
_PARTS = {
    "早上": (5, 10), "早晨": (5, 9), "上午": (7, 11), "中午": (11, 13), "下午": (13, 18),
    "傍晚": (17, 19), "晚上": (18, 24), "夜里": (22, 26), "凌晨": (1, 5),
}  # fmt: skip
_FESTIVALS = ("元旦", "春节", "除夕", "清明节", "劳动节", "端午节", "中秋节", "国庆节", "圣诞节")


def invent(kind: SlotType, like: str, rng: Random) -> str:
    """A random value that resolves as `kind`, in Chinese or Arabic numerals."""
    check_kind(kind)
    voice = _Voice(rng)
    if kind == "duration":
        return voice.duration()
    if kind == "time":
        return voice.time(like)
    return voice.digits(like) if kind == "digits" else voice.number(like)


class _Voice:
    """Says one value, keeping to one notation."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.arabic = rng.random() < 0.4

    def pick(self, *words: str) -> str:
        return self.rng.choice(words)

    def say(self, n: int) -> str:
        return str(n) if self.arabic else spell_integer(n)

    def count(self, n: int) -> str:
        """A number before a measure word, where 2 is 两."""
        return re.sub("^二(?=$|[百千万])", "两", self.say(n))

    def some(self, low: int, high: int) -> str:
        return self.count(self.rng.randint(low, high))

    def digits(self, like: str) -> str:
        seen = resolve(like, "digits")
        length = len(str(seen.value)) if seen else self.rng.choice((3, 5, 8, 11))
        if length > 2 and self.rng.random() < 0.3:
            length = self.rng.randint(max(3, length - 2), length + 2)
        digits = "".join(self.rng.choices("0123456789", k=min(length, 32)))
        if length == 11:  # a mobile number
            digits = "1" + self.pick(*"35789") + digits[2:]
        return digits if self.arabic else spell_digits(digits).replace("一", self.pick("一", "幺"))

    def number(self, like: str) -> str:
        seen = resolve(like, "number")
        if seen is None or not isinstance(seen.value, int | float):
            return self.say(self.rng.randint(0, 100))
        text, unit, size = clean(like), seen.unit or "", abs(seen.value)
        ordinal = text.startswith("第")
        top = 100 if unit == "percent" else max(12, min(int(size * 3), 10**9))
        n = self.rng.randint(1, top)
        if n > 100 and self.rng.random() < 0.7:
            n = round(n, 2 - len(str(n)))
        labels = ordinal or unit in ("", "percent") or unit[0] in "号楼路频两"
        amount = self.say(n) if labels else self.count(n)
        decimals = 0.6 if size % 1 else 0.1 if unit.endswith(("度", "元", "米", "里", "斤")) else 0
        if not ordinal and self.rng.random() < decimals:
            amount = self.say(n) + ("." if self.arabic else "点") + self.say(self.rng.randint(1, 9))
        if unit == "percent":
            spoken = f"{amount}%" if self.arabic and self.rng.random() < 0.7 else f"百分之{amount}"
        else:
            spoken = "第" * ordinal + amount + unit
        if seen.value < 0 or (unit.endswith("度") and size < 15 and self.rng.random() < 0.2):
            spoken = ("零下" if unit.endswith("度") else "-" if self.arabic else "负") + spoken
        # A few pairs read otherwise together, such as 一 and 两.
        fresh = resolve(spoken, "number")
        return spoken if fresh and fresh.unit == seen.unit else like

    def duration(self) -> str:
        rng = self.rng
        hours, seconds = self.pick("小时", "个小时", "个小时", "个钟头"), self.pick("秒", "秒钟")
        minutes = self.count(rng.choice((rng.randint(1, 59), 5 * rng.randint(1, 24))))
        forms = {
            f"{minutes}分钟": 8,
            f"{self.some(1, 12)}{hours}": 3,
            f"{self.some(1, 90)}{seconds}": 3,
            f"{self.some(1, 5)}个半{self.pick('小时', '小时', '钟头')}": 2,
            f"{self.some(1, 5)}{hours}{self.some(10, 59)}{self.pick('分', '分钟')}": 2,
            f"{self.some(1, 9)}分{self.pick('半', '半钟', self.some(10, 59) + '秒')}": 1.5,
            self.pick("半" + hours, "半" + hours, "一刻钟", "三刻钟", "半分钟"): 2,
            f"{rng.randint(0, 4)}.5{self.pick('小时', '个小时')}": 0.5,
            self.some(1, 10) + self.pick("天", "天", "天半", "周", "个星期"): 1.5,
        }
        return rng.choices(list(forms), list(forms.values()))[0]

    def time(self, like: str) -> str:
        families = [self.offset, self.day, self.clock, self.day_and_clock, self.day_and_part]
        family = self._family_of(like)
        if family is None or self.rng.random() > _SAME_FAMILY:
            family = self.rng.choices(families, (3, 2, 3, 4, 1))[0]
        return family()

    def _family_of(self, like: str) -> Callable[[], str] | None:
        seen, text = resolve(like, "time", now=_NOW), clean(like)
        if seen is None:
            return None
        if seen.grain in ("day", "week", "month", "year"):
            return self.day
        if seen.unit:
            return self.day_and_part
        if re.search("^再?过|[前后]$", text):
            return self.offset
        has_day = re.search(f"[今明昨天周期拜月节]|[{NUMERALS}][日号]", text)
        return self.day_and_clock if has_day else self.clock

    def offset(self) -> str:
        form = self.pick("{}后", "{}后", "{}后", "{}以后", "{}之后", "过{}", "再过{}")
        return form.format(self.duration())

    def day(self) -> str:
        if self.rng.random() < 0.9:
            return self._single_day()
        return self.pick(
            "下周", "这个星期", "下个月", "明年", f"{self.say(self.rng.randint(1, 12))}月份"
        )

    def _single_day(self) -> str:
        rng = self.rng
        week = self.pick(*_WEEK_WORDS)
        which = self.pick("", "", "下", "下", "下个", "这", "这个", "本", "下下", "上")
        month = self.say(rng.randint(1, 12)) + "月"
        day = self.say(rng.randint(1, 28)) + self.pick("号", "号", "日")  # in every month
        year = str(rng.randint(2020, 2039))
        forms = {
            self.pick("今天", "明天", "明天", "明天", "后天", "后天", "大后天", "昨天", "前天"): 8,
            which + week + self.pick(*"一二三四五六日", "末" if week == "周" else "天"): 6,
            month + day: 3,
            self.pick("", "", "下个月", "这个月", "下月") + day: 2,
            self.pick("明", "今", year if self.arabic else spell_digits(year))
            + f"年{month}{day}": 1,
            self.some(1, 9)
            + self.pick("天", "天", "周", "个月")
            + self.pick("后", "以后", "前"): 1.5,
            self.pick(*_FESTIVALS): 1,
        }
        return rng.choices(list(forms), list(forms.values()))[0]

    def clock(self, part: str | None = None) -> str:
        rng = self.rng
        if part is None:
            part = self.pick(*_PARTS) if rng.random() < 0.65 else ""
        hour = rng.randint(*_PARTS.get(part, (1, 23)))
        if part or rng.random() < 0.8:
            hour = (hour - 1) % 12 + 1
        minute = rng.choice((rng.randint(1, 59), 5 * rng.randint(1, 11)))
        if self.arabic and rng.random() < 0.3:
            return f"{part}{hour}:{rng.choice((0, 30, minute)):02}"
        minutes = ("" if minute > 9 else "0" if self.arabic else "零") + self.say(minute)
        forms = {
            "": 6, "钟": 2, "整": 0.5, "半": 4, minutes: 3, minutes + "分": 3, "一刻": 1,
            "三刻": 0.4, f"差{self.say(rng.choice((5, 10)))}分": 0.3,
        }  # fmt: skip
        return f"{part}{self.count(hour)}点{rng.choices(list(forms), list(forms.values()))[0]}"

    def day_and_clock(self) -> str:
        if self.rng.random() < 0.25:
            day, part = self.rng.choice((("明", "早上"), ("今", "晚上"), ("明", "晚上")))
            return day + part[0] + self.clock(part).removeprefix(part)
        return self._single_day() + self.clock()

    def day_and_part(self) -> str:
        if self.rng.random() < 0.2:
            return self.pick("今晚", "明早", "明晚", *_PARTS)
        return self._single_day() + self.pick(*_PARTS)
