import pytest

from silstm import Corrector
from silstm.runtime.slots import SlotFiller
from silstm.runtime.spec import Spec
from silstm.text.tokens import split_characters

SPEC = Spec(
    intents=[None, "set"],
    slots=["level", "name", "day"],
    allowed=[[], ["level", "name", "day"]],
    slot_types={"level": "number", "day": "time"},
)


def fill(text, *spans, lists=None):
    tokens, corrector = split_characters(text), Corrector(lists or {})
    return SlotFiller(SPEC)(text, tokens, list(spans), (1,), None, corrector, False, None)


@pytest.mark.parametrize(
    ("text", "span", "value"),
    [
        ("调到二十六度", (3, 6), 26),
        ("调到26.5度", (5, 7), 26.5),
        ("调到零下五度", (4, 6), -5),
        ("百分之三十", (3, 4), 30),
    ],
)
def test_a_typed_slot_never_resolves_from_part_of_a_number(text, span, value):
    (slot,) = fill(text, (0, *span))
    assert slot.resolved.value == value


def test_a_name_takes_whole_written_numbers_but_no_neighbouring_numeral():
    assert [slot.text for slot in fill("去125号", (1, 2, 5))] == ["125号"]
    assert [slot.text for slot in fill("放一五月天", (1, 2, 5))] == ["五月天"]
    assert [slot.text for slot in fill("13800", (1, 0, 2), (1, 2, 5))] == ["13800"]
    assert [slot.text for slot in fill("12 34", (1, 0, 2), (1, 2, 4))] == ["12", "34"]


def test_a_typed_slot_is_never_corrected():
    (slot,) = fill("下个星期日", (2, 0, 5), lists={"day": ["下个星期一", "下个星期曰"]})
    assert (slot.value, slot.resolved.grain, slot.resolved.value.weekday()) == (
        "下个星期日",
        "day",
        6,
    )


def test_a_name_repeated_through_a_turn_is_looked_up_once(monkeypatch):
    lists = {"name": ["广东爱情故事"]}
    (alone,) = fill("广东爱晴故事", (1, 0, 6), lists=lists)
    asked, look_up = [], Corrector.look_up

    def counted(self, slot, text, **options):
        asked.append(text)
        return look_up(self, slot, text, **options)

    monkeypatch.setattr(Corrector, "look_up", counted)
    starts = range(0, 60, 6)
    slots = fill("广东爱晴故事" * 10, *((1, start, start + 6) for start in starts), lists=lists)
    assert asked == ["广东爱晴故事"]
    assert [slot.start for slot in slots] == list(starts)
    assert {(slot.value, slot.candidates) for slot in slots} == {("广东爱情故事", alone.candidates)}
