import csv

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from silstm.formats import read_corpus, read_turns, writer
from silstm.types import Intent, Slot, Span, Turn

AWKWARD = st.sampled_from([*'\\\t\n\r<>|=+-@"#, tn灯', "</b>", "<b>", "||", "[a](b)", "text"])
TEXT = st.lists(AWKWARD | st.characters(codec="utf-8"), max_size=6).map("".join)


def turn_of(before, heard, value, after):
    slot = Slot("song", heard, value or heard, len(before), len(before + heard))
    return Turn(before + heard + after, (Intent("play", 0.9),), (slot,) if heard else ())


@pytest.mark.parametrize("name", ["nlpcc", "jsonl"])
@given(turns=st.lists(st.builds(turn_of, TEXT, TEXT, TEXT, TEXT), min_size=1, max_size=3))
@example(turns=[turn_of(" ", "", "", ""), turn_of("", " ", "\\", "")])
@example(turns=[turn_of("🚗下一首", "", "", "")])
@example(turns=[turn_of("O", "", "", "")] * 3)
@example(turns=[turn_of('"a"', "", "", "")])
def test_our_own_output_reads_back(tmp_path_factory, name, turns):
    path = tmp_path_factory.getbasetemp() / "output"
    path.write_bytes("".join(writer(name).line("s1", turn) for turn in turns).encode())
    assert [(e.session, e.text, e.intents, e.spans) for e in read_turns(path)] == [
        ("s1", t.text, ("play",), tuple(Span(s.name, s.start, s.end, s.value) for s in t.slots))
        for t in turns
    ]


@pytest.mark.parametrize("name", ["nlpcc", "jsonl"])
def test_several_intents_none_and_a_refusal_read_back(save, name):
    turns = [
        Turn("去机场再放歌", (Intent("go", 0.9), Intent("play", 0.8))),
        Turn("桌蓝", (Intent(None, 0.9),)),
        Turn("很长", (Intent("OTHERS", 0.0),), error="too long"),
    ]
    path = save("output", "".join(writer(name).line("=1", turn) for turn in turns))
    examples = read_corpus([path], lenient=True).examples
    assert [e.intents for e in examples] == [("go", "play"), (), ()]
    assert {e.session for e in examples} == {"=1"}


def test_the_table_shows_corrections_and_no_control_characters():
    line = writer("table").line("1", turn_of("\x1b[2J放", "红斗", "红豆", "\n"))
    assert line.split() == ["1", r"\x1b[2J放红斗\n", "play", "0.90", "song=红斗→红豆"]


@pytest.mark.parametrize("name", ["nlpcc", "jsonl"])
@pytest.mark.parametrize("slot_name", ["weather/attribute", "to city", "#1", "/<a|b>/", "%41"])
def test_requests_read_back_with_their_stretches_slots_and_roles(save, name, slot_name):
    place = Slot(slot_name, "主驾", "主驾", 0, 2, role="for whom")
    first, second = Slot("device", "窗", "车窗", 3, 4), Slot("device", "灯", "灯", 6, 7)
    intents = (Intent("c#_on", 0.9, 0, 4, (first,)), Intent("c#_on", 0.8, 5, 7, (place, second)))
    turn = Turn("主驾开窗再开灯", intents, (place, first, second))
    [example] = read_corpus(save("output", writer(name).line("1", turn))).examples
    assert (example.intents, example.parts) == (("c#_on", "c#_on"), ((0, 4), (5, 7)))
    assert example.spans == (
        Span(slot_name, 0, 2, "主驾", "for whom", 1),
        Span("device", 3, 4, "车窗", None, 0),
        Span("device", 6, 7, "灯", None, 1),
    )


def test_only_a_turn_with_several_requests_marks_them():
    slot = Slot("device", "窗", "窗", 1, 2)
    intents = (Intent("ask_c#", 0.9, 0, 2, (slot,)), Intent("off", 0.8, 2, 4))
    one, two = (writer("nlpcc").line("1", Turn("开窗关掉", intents[:n], (slot,))) for n in (1, 2))
    assert one == "1\t开窗关掉\task_c#\t开<device>窗</device>关掉\n"
    assert two == "1\t开窗关掉\task_c##off\t<#1>开<device>窗</device></#1><#2>关掉</#2>\n"


@pytest.mark.parametrize("text", ['"=1+1"', " =1+1", "＝1+1", '"'])
def test_no_cell_is_a_formula_once_a_spreadsheet_has_unquoted_it(save, text):
    line = writer("nlpcc").line(text, Turn(text, (Intent("play", 0.9),)))
    [cells] = csv.reader([line], delimiter="\t")
    assert cells == ["\\" + text, "\\" + text, "play", "\\" + text]
    assert next(read_turns(save("output", line))).text == text
