from datetime import datetime

import pytest

from silstm.values import resolve

NOW = datetime(2027, 1, 1, 10)  # a Friday


@pytest.mark.parametrize(
    ("text", "first", "rule"),
    [
        ("每天晚上十点", "2027-01-01 22:00", "FREQ=DAILY"),
        ("每晚十点半", "2027-01-01 22:30", "FREQ=DAILY"),
        ("每天七点", "2027-01-02 07:00", "FREQ=DAILY"),
        ("工作日早上七点", "2027-01-04 07:00", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("周一到周五八点", "2027-01-04 08:00", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("每周一", "2027-01-04", "FREQ=WEEKLY;BYDAY=MO"),
        ("每周三十点", "2027-01-06 10:00", "FREQ=WEEKLY;BYDAY=WE"),
        ("每周一三五下午三点", "2027-01-01 15:00", "FREQ=WEEKLY;BYDAY=MO,WE,FR"),
        ("每个周末九点", "2027-01-02 09:00", "FREQ=WEEKLY;BYDAY=SA,SU"),
        ("每月十五号", "2027-01-15", "FREQ=MONTHLY"),
        ("每年三月五号上午九点", "2027-03-05 09:00", "FREQ=YEARLY"),
    ],
)
def test_a_repeating_time_is_its_next_occurrence_with_a_rule(text, first, rule):
    resolved = resolve(text, "time", now=NOW)
    assert (resolved.value, resolved.repeat) == (datetime.fromisoformat(first), rule)
    assert resolved.to_dict()["repeat"] == rule
