import random
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from silstm.errors import UsageError
from silstm.training.augment.typed_values import invent
from silstm.values import resolve

KINDS = ["number", "digits", "time", "duration"]
PIECES = [
    *"零一两三十百万01半点分秒刻差个天周月年号初闰上下今明大前后过的第负块毛米度%.:-/,²",
    *("29", "2027", "9999999", "小时", "农历", "正月", "大年", "春节", "冬至", "晚上", "分之"),
]


def test_an_unknown_kind_names_the_known_ones():
    with pytest.raises(UsageError, match=r"'date'.*number, digits, time, duration"):
        resolve("明天", "date")
    with pytest.raises(UsageError, match="'date'"):
        invent("date", "明天", random.Random(0))


@pytest.mark.parametrize("kind", KINDS)
def test_empty_and_very_long_texts_are_none(kind):
    for text in ["", " ", "。", "\ud800", "一分" * 256, "下" * 511 + "周", "明天" + "周六" * 255]:
        assert resolve(text, kind) is None


@given(st.text(), st.sampled_from(KINDS))
def test_a_value_with_a_stray_word_is_none(text, kind):
    assert resolve(text + "猫", kind) is None
    assert resolve("猫" + text, kind) is None


def test_jumbled_words_give_a_value_or_none_at_any_clock():
    rng = random.Random(5)
    clocks = [datetime(2027, 1, 1), datetime.min, datetime.max.replace(tzinfo=UTC)]
    found = set()
    for _ in range(4000):
        text = "".join(rng.choices(PIECES, k=rng.randint(1, 6)))
        found |= {kind for kind in KINDS if resolve(text, kind, now=rng.choice(clocks))}
    assert found == set(KINDS)


@pytest.mark.slow
def test_a_phone_number_loads_no_grammar():
    program = (
        "import sys; from silstm.values import resolve; resolve('10086', 'digits');"
        "assert not {'silstm.values.times', 'silstm.values.numbers', 'borax'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
