"""Numbers with their units: 二十六度, 百分之三十, 第三个, 三块五."""

import re
from fractions import Fraction

from silstm.text.numerals import read_digits, read_integer
from silstm.types import Resolved

# A closed list, since an open one would take 一下, 十几 and 三里屯 for quantities.
_UNIT_WORDS = """
    个 位 人 个人 名 只 条 张 本 首 曲 集 期 季 章 节 页 行 句 段 篇 部 台 辆 架 件 套 份 杯 瓶 碗
    盒 包 袋 箱 罐 桶 盘 勺 片 粒 颗 枚 支 根 把 朵 棵 头 匹 双 对 副 盏 间 家 座 栋 层 楼 室 排 站
    路 号 号线 号楼 频道 次 遍 回 趟 场 局 轮 圈 步 项 组 批 笔 封 道 门 口 串 卷 册 种 股 手 票
    档 挡 级 格 星 颗星 倍 倍速 折 分 岁 周岁 晚 夜 年 个月 周 个星期 天 小时 个小时 分钟 秒 秒钟
    度 摄氏度 华氏度 分贝 瓦 千瓦 伏 安 毫安 赫兹 兆赫 兆 卡 大卡 千卡 迈 码 公里每小时 米每秒
    元 块 块钱 元钱 毛 毛钱 角 分钱 人民币 元人民币 美元 美金 欧元 日元 英镑 港币 港元 韩元
    米 公里 千米 分米 厘米 公分 毫米 里 英里 海里 尺 寸 英尺 英寸 平 平米 平方 平方米 平方公里 亩
    克 千克 毫克 公斤 斤 两 吨 磅 盎司 升 毫升 立方米 km m cm mm kg g mg l ml w kw v hz db mb gb
"""
_UNITS = {unit: unit for unit in _UNIT_WORDS.split()} | {
    "%": "percent", "°": "度", "℃": "摄氏度", "°c": "摄氏度", "℉": "华氏度", "°f": "华氏度",
    "圆": "元",
}  # fmt: skip
_LONGEST_UNIT = max(map(len, _UNITS))
_LEADING_UNITS = {"百分之": "percent", "¥": "元", "摄氏": "摄氏度", "华氏": "华氏度"}
_COLLOQUIAL = {"半": Fraction(1, 2), "一半": Fraction(1, 2), "俩": Fraction(2), "仨": Fraction(3)}
_SCALES = {
    "": 1,
    "千": 10**3,
    "万": 10**4,
    "百万": 10**6,
    "千万": 10**7,
    "亿": 10**8,
    "万亿": 10**12,
}

_PREFIXES = re.compile("(负的?|零下|-|正|零上|[+]|第)?(百分之|¥|摄氏|华氏)?(负|零下|-)?(.+)")
_GROUPED = re.compile("[1-9][0-9]{0,2}(?:,[0-9]{3})+")
_has_written_number = re.compile("[0-9]{2}").search
_DECIMAL = re.compile("([^.点]+)[.点]([^.点]+?)([百千]?万|万?亿|千|)")
_FRACTION = re.compile("(?:(.+)又)?(?:(.+)分之(.+)|([0-9]+)/([0-9]+))")
_MONEY = re.compile("(?:(.+)([块元]))?(?:(.)[毛角]|零)(?:零?(.)分?)?钱?")
# The digits after these units are decimals: 一米八五, 三十六度五, 三块五.
_SPLIT_DECIMAL = re.compile("(.+)(?:([块元度])(.)|(米)(..?)|(斤)(.)两)")
_TENTHS = re.compile("([一二两三四五六七八九十1-9]|10)成([一二三四五六七八九1-9半]?)")


def read_number(text: str) -> Resolved | None:
    if match := _TENTHS.fullmatch(text):  # 三成五 is 35%
        tens, ones = (read_integer(part.replace("半", "五")) or 0 for part in match.groups())
        return Resolved(10 * tens + ones, "percent")
    match = _PREFIXES.fullmatch("100%" if text in ("百分百", "百分之百") else text)
    if not match:
        return None
    sign, leading, inner_sign, rest = match.groups()
    quantity = _read_quantity(rest)
    if quantity is None or (sign and inner_sign):
        return None
    amount, unit = quantity
    if leading:
        if unit != ("度" if "氏" in leading else None) and unit != _LEADING_UNITS[leading]:
            return None
        unit = _LEADING_UNITS[leading]
    if sign == "第" and amount.denominator != 1:
        return None
    if inner_sign or sign in ("负", "负的", "零下", "-"):
        amount = -amount
    return Resolved(int(amount) if amount.denominator == 1 else float(amount), unit)


def read_amount(text: str) -> Fraction | None:
    """An unsigned integer, decimal or fraction with no unit."""
    if (whole := _read_whole(text)) is not None:
        return Fraction(whole)
    if match := _DECIMAL.fullmatch(text):
        whole, decimals = _read_whole(match[1]), read_digits(match[2])
        if whole is None or decimals is None or (match[3] and match[3] in match[1]):
            return None
        return Fraction(f"{whole}.{decimals}") * _SCALES[match[3]]
    if match := _FRACTION.fullmatch(text):
        below = match[2] or match[5]
        whole = read_integer(match[1] or "0")
        numerator = read_amount(match[3] or match[4])
        denominator = _SCALES.get(below) or read_integer("一百" if below == "百" else below)
        if whole is None or numerator is None or not denominator:
            return None
        return whole + numerator / denominator
    return _COLLOQUIAL.get(text)


def _read_whole(text: str) -> int | None:
    whole = read_integer(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
    if whole is None and _has_written_number(text):
        return None  # 三40 may be 三四十, and 26五 may be 26.5
    if whole is None and (digits := read_digits(text)) and digits[0] != "0":
        # 一零三 is a number read digit by digit, but 三四 and 三四五 are guesses at one.
        exact = "0" in digits or "幺" in text or (len(digits) > 2 and digits not in "123456789")
        return int(digits) if exact else None
    return whole


def _read_quantity(text: str) -> tuple[Fraction, str | None] | None:
    if (amount := read_amount(text)) is not None:
        return amount, None
    for cut in range(max(1, len(text) - _LONGEST_UNIT - 1), len(text)):
        head, tail = text[:cut], text[cut:]
        unit = _UNITS.get(tail.replace("半", "", 1))
        # The 千 of 一万五千米 belongs to the number, and 两两 or 三两 may be a guess.
        if unit is None or (tail[0] == "千" and "万" in head) or text in ("两两", "一两", "三两"):
            continue
        amount = read_amount(head)
        if amount is not None and "半" not in tail:
            return amount, unit
        if amount and amount.denominator == 1 and (tail[-1] == "半" or tail[:2] == "个半"):
            return amount + Fraction(1, 2), unit
    return _read_split_decimal(text)


def _read_split_decimal(text: str) -> tuple[Fraction, str] | None:
    if (match := _MONEY.fullmatch(text)) and (match[1] or match[3]):
        whole, unit, places = (
            match[1] or "0",
            match[2] or "元",
            (match[3] or "0") + (match[4] or ""),
        )
    elif match := _SPLIT_DECIMAL.fullmatch(text):
        whole, unit, places = filter(None, match.groups())
    else:
        return None
    count, decimals = read_integer(whole), read_digits(places.replace("两", "二"))
    if count is None or decimals is None:
        return None
    return Fraction(f"{count}.{decimals}"), unit
