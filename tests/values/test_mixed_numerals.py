import re
from datetime import datetime, timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from silstm import Corrector, resolve
from silstm.text.numerals import read_integer, spell_integer


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("20六度", "number", 26),
        ("二10六度", "number", 26),
        ("二十6度", "number", 26),
        ("20六点五度", "number", 26.5),
        ("百分之30五", "number", 35),
        ("100二十", "number", 120),
        ("100零五", "number", 105),
        ("1零3", "number", 103),
        ("20两", "number", 20),
        ("10五分钟", "duration", timedelta(minutes=15)),
        ("7点30五", "time", datetime(2027, 1, 1, 19, 35)),
        ("10二月20五号", "time", datetime(2027, 12, 25)),
        ("20二八年", "time", datetime(2028, 1, 1)),
        ("1380零幺", "digits", "138001"),
    ],
)
def test_a_half_converted_numeral_has_its_spoken_value(text, kind, value):
    assert resolve(text, kind, now=datetime(2027, 1, 1, 10)).value == value


@pytest.mark.parametrize("text", ["三40", "26五", "30四十", "10一二个", "1万25"])
def test_one_with_two_readings_is_none(text):
    assert resolve(text, "number") is None


@settings(max_examples=500)
@given(st.integers(1, 99_999), st.integers(0, 8), st.integers(1, 9))
@example(26, 0, 2)
def test_a_numeral_with_any_part_in_digits_is_right_or_none(number, start, length):
    spelt = spell_integer(number)
    before, part, after = spelt[:start], spelt[start : start + length], spelt[start + length :]
    value = read_integer(part)
    # A part that stops before its unit, as 一百二 does in 一百二十, is another number by itself.
    if value is None or (len(part) > 1 and re.match("[十百千万]", after)):
        return
    found = resolve(f"{before}{value}{after}", "number")
    assert found is None or found.value == number


def test_a_half_converted_numeral_finds_the_entry_with_its_number():
    corrector = Corrector({"place": ["人民路206号", "人民路26号"]})
    assert corrector.correct("place", "人民路20六号") == "人民路26号"
