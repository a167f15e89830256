from dataclasses import replace

import pytest

from silstm import Corrector
from silstm.model.spec import Spec
from silstm.runtime.nlu.slots import SlotFiller
from silstm.text.tokens import split_characters

SPEC = Spec(
    intents=[None, "set"],
    slots=["level", "name", "day"],
    allowed=[[], ["level", "name", "day"]],
    slot_types={"level": "number", "day": "time"},
)


def fill(text, *spans, lists=None, spec=SPEC):
    tokens, corrector = split_characters(text), Corrector(lists or {})
    return SlotFiller(spec)(text, tokens, list(spans), (1,), None, corrector, False, None)


@pytest.mark.parametrize(
    ("text", "span", "value"),
    [
        ("调到二十六度", (3, 6), 26),
        ("调到26.5度", (5, 7), 26.5),
        ("调到零下五度", (4, 6), -5),
        ("百分之三十", (3, 4), 30),
        ("调到二十二度半", (2, 5), 22.5),
        ("调到三成", (2, 3), 30),
    ],
)
def test_a_typed_slot_never_resolves_from_part_of_a_number(text, span, value):
    (slot,) = fill(text, (0, *span))
    assert slot.resolved.value == value


def test_neither_end_of_a_range_is_the_number():
    assert [slot.resolved for slot in fill("调到2-3度", (0, 3, 4))] == [None]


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


@pytest.mark.parametrize(
    ("text", "last", "end"),
    [
        ("周杰倫", 3, 3),
        ("Let It Go", 3, 9),
        ("晴天(Live)", 3, 8),
        ("晴天)", 2, 2),
        ("晴(天)了)", 3, 5),
    ],
)
def test_a_slot_takes_a_closing_bracket_only_if_it_holds_the_opening_one(text, last, end):
    assert [(slot.start, slot.end) for slot in fill(text, (1, 0, last))] == [(0, end)]


def test_a_marker_inside_a_slot_is_in_its_text_but_not_in_its_value():
    (slot,) = fill("调到二十<unk>六度", (0, 2, 6))
    assert (slot.text, slot.value, slot.resolved.value) == ("二十<unk>六度", "二十六度", 26)


@pytest.mark.parametrize(
    ("text", "spans", "names", "values"),
    [
        ("我妈妈", [(1, 0, 1), (1, 1, 3)], ["妈妈"], ["妈妈"]),
        ("我的妈妈", [(1, 0, 1), (1, 2, 4)], [], ["妈妈"]),
        ("我和妈妈", [(1, 0, 1), (1, 2, 4)], ["妈妈"], ["我", "妈妈"]),
        ("我们晚风", [(1, 0, 2), (1, 2, 4)], ["我们"], ["我们", "晚风"]),
    ],
)
def test_a_possessive_is_no_name_of_its_own(text, spans, names, values):
    assert [slot.value for slot in fill(text, *spans, lists={"name": names})] == values


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("主驾", [("主驾", 0)]),
        ("全景", []),
        ("第二牌座位", [("第二排座位", 0)]),
        ("那个后排的", [("后排", 2)]),
        ("那个左后排的", [("左后排", 2)]),
        ("把主驾跟那副驾", [("主驾", 1), ("副驾", 5)]),
        ("21号", []),
        ("林小州", [("林小州", 0)]),
    ],
)
def test_a_closed_slot_takes_listed_values_and_ties_only(text, found):
    lists = {"name": ["主驾", "副驾", "后排", "左后排", "第二排座位", "1号", "林小舟", "林小周"]}
    slots = fill(text, (1, 0, len(text)), lists=lists, spec=replace(SPEC, closed=["name"]))
    assert [(slot.value, slot.start) for slot in slots] == found
    assert all(slot.listed or len(slot.candidates) > 1 for slot in slots)


def test_a_slot_with_a_role_is_looked_up_and_typed_by_its_own_name():
    inner = ["city:from", "city:to", "day:from"]
    spec = Spec(
        intents=[None, "go"],
        slots=inner,
        allowed=[[], inner],
        slot_types={"day": "time"},
        closed=["city"],
        roles={name: tuple(name.split(":")) for name in inner},
    )
    lists = {"city": [{"value": "上海", "aliases": ["魔都"]}, "成都"]}
    spans = (2, 0, 2), (0, 3, 5), (1, 6, 8), (1, 9, 11)
    slots = fill("明天从魔都去成都或火星", *spans, lists=lists, spec=spec)
    assert [(slot.name, slot.role, slot.value) for slot in slots] == [
        ("day", "from", "明天"),
        ("city", "from", "上海"),
        ("city", "to", "成都"),
    ]
    assert slots[0].resolved.grain == "day"


@pytest.mark.parametrize(("rest", "value"), [("，再放首歌", "曾小满"), ("。<unk>", "增小满")])
def test_a_partial_transcript_corrects_the_names_of_its_finished_requests(rest, value):
    text, corrector = "打给增小满" + rest, Corrector({"name": ["曾小满"]})
    request = split_characters(text).part(0, 5)
    (slot,) = SlotFiller(SPEC)(text, request, [(1, 2, 5)], (1,), None, corrector, True, None)
    assert slot.value == value
