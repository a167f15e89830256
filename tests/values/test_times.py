import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from silstm.text.numerals import spell_digits, spell_integer
from silstm.types import Resolved
from silstm.values import resolve
from silstm.values.times import revised_time

NOW = datetime(2027, 1, 1, 10)  # a Friday
NEW_YORK = ZoneInfo("America/New_York")


def cases(grain, table):
    return [(text, value, grain) for value, texts in table.items() for text in texts.split("|")]


PERIODS = [
    *cases("day", {
        "2027-01-01": "今天|今日|今儿个|周五|这周五|元旦|1号|一月一号|元月1日|今天周五",
        "2027-01-02": "明天|明日|星期六|周末|这个周末|本周六|一天后|明天(周六)",
        "2027-01-03": "后天|礼拜天|周日|这个星期天|两天以后|过两天",
        "2027-01-04": "大后天|周一|下周一|下个礼拜一|下周的周一|一月的第一个星期一",
        "2027-01-05": "大大后天",
        "2027-01-08": "下周的今天|一周后|一个星期之后",
        "2027-01-09": "下周末|下个周末",
        "2027-01-10": "下个星期日|下週日",
        "2027-01-13": "下下周三|两周后的周三",
        "2027-01-15": "十五号|本月15日|腊八节|今年腊月初八",
        "2027-01-16": "半个月后",
        "2027-01-31": "月底|这个月底|本月最后一天|31号",
        "2027-02-05": "除夕|大年三十|今年除夕",
        "2027-02-06": "春节|大年初一|今年正月初一|农历2027年一月一日",
        "2027-02-20": "元宵节|正月十五",
        "2027-02-28": "下个月底|二月底",
        "2027-03-01": "两个月后",
        "2027-03-05": "三月五号|3月5日|三月五|2027-03-05|2027/3/5|2027.3.5|27年3月5日|阳历三月五号",
        "2027-04-05": "清明节",
        "2027-05-09": "母亲节|五月第二个星期天",
        "2027-07-01": "半年后",
        "2027-09-15": "中秋节|农历八月十五",
        "2027-10-01": "国庆节|国庆节那天|十月一号星期五",
        "2027-12-25": "圣诞节|聖誕節|下个圣诞节|这个圣诞节",
        "2026-12-25": "上个圣诞节",
        "2027-09-30": "国庆节前一天|十月一号的前一天",
        "2028-01-01": "明年今天|一年后的今天",
        "2028-01-26": "明年春节",
        "2028-02-29": "二月二十九号",
        "2026-12-31": "昨天|上个月31号|去年最后一天",
        "2026-12-29": "大前天|三天前|这周二",
        "2026-12-23": "上周三",
        "1998-10-01": "九八年国庆|一九九八年十月一日",
        "2025-07-25": "2025年闰六月初一",
    }),
    *cases("week", {"2026-12-28": "这周|本星期", "2027-01-04": "下周|下一个礼拜"}),
    *cases("month", {"2027-01-01": "这个月|一月", "2027-02-01": "下个月|二月份|2027-02"}),
    *cases("month", {"2028-03-01": "明年三月", "2026-12-01": "上月|去年12月"}),
    *cases("year", {"2027-01-01": "今年", "2025-01-01": "前年", "2008-01-01": "08年|两千零八年"}),
    *cases("year", {"2030-01-01": "二〇三〇年|大后年"}),
]  # fmt: skip
INSTANTS = [
    *cases("hour", {
        "2027-01-01 12:00": "十二点|中午十二点|上午12点",
        "2027-01-01 13:00": "中午一点|一点钟|13时",
        "2027-01-01 15:00": "三点|今天三点|下午三点整|3pm|周五下午三点|在三点的时候",
        "2027-01-01 08:00": "今天早上八点|今早八点",
        "2027-01-01 22:00": "十点|晚10点|夜里十点",
        "2027-01-02 00:00": "零点|今晚十二点|半夜12点|凌晨十二点|今天24点|今晚零点|12am",
        "2027-01-02 02:00": "凌晨两点|今晚两点|半夜两点|今晚凌晨两点|明天凌晨两点",
        "2027-01-02 07:00": "早上七点|明天七点|明儿早上七点|明天，早上七点|明天早7点",
        "2027-01-02 12:00": "明天十二点",
        "2027-01-03 00:00": "明晚十二点",
        "2027-01-04 10:00": "周一十点",
        "2027-01-04 15:00": "三天后的下午三点|过三天下午三点",
        "2027-01-05 12:00": "周二十二点",
        "2027-01-06 15:00": "下周三下午3点|下周三15点",
        "2027-01-08 09:00": "周五上午九点",
        "2027-02-05 20:00": "除夕晚上八点|除夕夜八点",
        "2027-02-10 08:00": "大年初五早上八点",
        "2026-12-31 21:00": "昨晚九点",
    }),
    *cases("minute", {
        "2027-01-02 07:30": "明早七点半|０７：３０|明天7:30|明天早上7点30分|明早 七點半。",
        "2027-01-01 20:15": "今晚八点一刻|8:15 P.M.|20:15|晚上八点过一刻",
        "2027-01-01 14:10": "两点十分|两点十|2点10|下午02:10",
        "2027-01-01 14:05": "两点零五|两点五分|两点过五分",
        "2027-01-01 19:50": "差十分八点|八点差十分|晚上差十分八点",
        "2027-01-01 11:45": "差一刻十二点|十一点三刻",
        "2027-01-01 23:55": "今晚差五分十二点",
        "2027-01-01 07:30": "2027-01-01 7:30|2027-01-01T07:30",
        "2027-01-01 10:10": "十分钟后|过十分钟|再过10分钟|十分钟之后|十点十分",
        "2027-01-02 10:00": "明天这个时候|24小时后",
        "2027-01-01 11:30": "一个半小时以后",
        "2027-01-01 09:30": "半小时前",
        "2027-01-02 12:00": "一天两小时后",
    }),
    *cases("second", {
        "2027-01-01 10:00:00": "现在",
        "2027-01-01 10:00:30": "三十秒后|半分钟后",
        "2027-01-01 15:04:05": "15:04:05|下午三点四分五秒",
    }),
]  # fmt: skip


@pytest.mark.parametrize(("text", "value", "grain"), PERIODS + INSTANTS)
def test_a_time_resolves_with_its_grain(text, value, grain):
    assert resolve(text, "time", now=NOW) == Resolved(datetime.fromisoformat(value), None, grain)


NOT_TIMES = """
    过一会儿 几点 三四点 七点多 七点左右 七点前 三点后 三点到五点 明天和后天 明天吧 最近
    每小时 每年中秋节
    十分钟 三点五 七 周 早 周八 二月三十号 2027年2月29日 十三月 32号 二十五点 八点六十 24:61 3/5
    早上十五点 下午零点 下周三点 明年八点 三月八点 明天周一 三月后 十五日前 2030年后 三四年 20年
    五月天 三里屯 正月三十一 农历十三月初一 2027年闰六月初一 2500年春节 九万年后 99999999999天后
    过十分钟前 月初 小年 2027.3 2027-01-02T07:30Z 一个月两小时后 那天
    今年五月第五个周三
"""


@pytest.mark.parametrize("text", NOT_TIMES.split())
def test_vague_partial_and_impossible_times_are_none(text):
    assert resolve(text, "time", now=NOW) is None


@pytest.mark.parametrize(
    ("text", "value", "part"),
    [
        ("明天早上", "2027-01-02 06:00", "morning"),
        ("上午", "2027-01-01 08:00", "morning"),
        ("周一下午", "2027-01-04 12:00", "afternoon"),
        ("周五晚", "2027-01-01 18:00", "evening"),
        ("今晚", "2027-01-01 18:00", "evening"),
        ("凌晨", "2027-01-02 00:00", "early morning"),
    ],
)
def test_a_part_of_the_day_is_its_start_and_its_name(text, value, part):
    assert resolve(text, "time", now=NOW) == Resolved(datetime.fromisoformat(value), part, "hour")


@pytest.mark.parametrize(
    ("now", "text", "value"),
    [
        ("2027-01-02 00:10", "十二点半", "2027-01-02 00:30"),
        ("2027-01-02 00:10", "今晚两点", "2027-01-02 02:00"),
        ("2027-01-02 00:10", "今晚八点", "2027-01-02 20:00"),
        ("2027-01-01 23:58", "差五分零点", "2027-01-02 23:55"),
        ("2027-01-31 10:00", "一个月后", "2027-02-28"),
        ("2027-01-31 10:00", "30号", "2027-03-30"),
        ("2027-01-03 10:00", "周末", "2027-01-03"),
        ("2027-01-03 10:00", "下周一", "2027-01-04"),
        ("2027-06-15 10:00", "三月", "2028-03-01"),
        ("2027-06-15 10:00", "六月", "2027-06-01"),
        ("2026-10-01 10:00", "今年腊月初八", "2027-01-15"),
        ("2027-01-01 10:00:37.5", "十分钟后", "2027-01-01 10:10:37"),
    ],
)
def test_the_reading_follows_the_clock(now, text, value):
    resolved = resolve(text, "time", now=datetime.fromisoformat(now))
    assert resolved.value == datetime.fromisoformat(value)


@pytest.mark.parametrize(
    ("now", "text", "value"),
    [
        ((3, 14, 1, 30), "一小时后", "2027-03-14T03:30:00-04:00"),
        ((3, 13, 22, 0), "明早七点", "2027-03-14T07:00:00-04:00"),
        ((3, 13, 22, 0), "凌晨两点半", "2027-03-14T03:30:00-04:00"),
        ((3, 13, 22, 0), "两天后", "2027-03-15T00:00:00-04:00"),
        ((11, 7, 1, 30), "一小时后", "2027-11-07T01:30:00-05:00"),
        ((11, 7, 1, 45), "一点半", "2027-11-07T01:30:00-05:00"),
        ((1, 1, 10, 0), "2027-01-02T07:30:00+08:00", "2027-01-01T18:30:00-05:00"),
    ],
)
def test_times_are_right_across_zones_and_clock_changes(now, text, value):
    resolved = resolve(text, "time", now=datetime(2027, *now, tzinfo=NEW_YORK))
    assert resolved.value.isoformat() == value
    assert resolved.value.tzinfo is NEW_YORK


def test_the_default_clock_is_local_and_naive():
    before = datetime.now().replace(microsecond=0)
    assert before <= resolve("现在", "time").value <= datetime.now()


def spell_clock(moment, spell):
    part = ["凌晨", "上午", "下午", "晚上"][moment.hour // 6]
    minutes = {0: "", 15: "一刻", 30: "半"}.get(moment.minute, spell(moment.minute) + "分")
    return f"{part}{spell(moment.hour % 12 or moment.hour)}点{minutes}"


def test_spelt_times_come_back():
    rng = random.Random(4)
    for _ in range(500):
        now = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=rng.randrange(10**6))
        minutes = rng.randrange(1, 14 * 24 * 60)
        moment, spell = now + timedelta(minutes=minutes), rng.choice([spell_integer, str])
        clock, days = spell_clock(moment, spell), (moment.date() - now.date()).days
        date = f"{spell(moment.month)}月{spell(moment.day)}号"
        week = ["这", "下", "下下"][(now.weekday() + days) // 7]
        for text in (
            f"{spell(minutes)}分钟后",
            f"{date}{clock}",
            f"{spell_digits(str(moment.year))}年{date}{clock}",
            f"{week}周{'一二三四五六日'[moment.weekday()]}{clock}",
            f"{spell(days)}天后{clock}" if days else clock,
        ):
            assert resolve(text, "time", now=now).value == moment, (text, now)


@pytest.mark.parametrize(
    ("cantonese", "mandarin"),
    [
        ("聽日朝早八點", "明天早上八点"),
        ("聽朝七點半", "明天早上七点半"),
        ("琴晚十點", "昨晚十点"),
        ("後日下晝三點搭三", "后天下午三点十五"),
        ("今日晏晝兩點四個字", "今天下午两点二十"),
        ("半個鐘之後", "半小时后"),
        ("個半鐘後", "一个半小时后"),
        ("而家", "现在"),
    ],
)
def test_a_cantonese_time_means_what_the_mandarin_does(cantonese, mandarin):
    assert resolve(cantonese, "time", now=NOW) == resolve(mandarin, "time", now=NOW) is not None


@pytest.mark.parametrize(
    ("earlier", "text", "expected"),
    [
        ("2027-03-02T07:00", "七点半", "2027-03-02T07:30"),
        ("2027-03-02T20:00", "七点", "2027-03-02T19:00"),
        ("2027-03-02T07:00", "下午三点", "2027-03-02T15:00"),
        ("2027-03-02T07:00", "后天", "2027-03-03T07:00"),
        ("2027-03-02T00:00", "后天", "2027-03-03T00:00"),
        ("2027-03-02T07:00", "今天十一点", "2027-03-01T11:00"),
        ("2027-03-02T07:00", "十分钟后", "2027-03-01T10:10"),
        ("2027-03-01T10:30", "九点", "2027-03-01T21:00"),
    ],
)
def test_a_revised_time_keeps_what_it_leaves_out_and_is_never_past(earlier, text, expected):
    now = datetime(2027, 3, 1, 10)
    said = resolve(text, "time", now=now)
    revised = revised_time(text, said, datetime.fromisoformat(earlier), now)
    assert revised.value == datetime.fromisoformat(expected)
