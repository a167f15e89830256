import json

import pytest

from silstm.errors import DataError
from silstm.formats import read_corpus, read_turns, writer
from silstm.types import Intent, Slot, Turn


def turn(text, name=None, **arguments):
    return {"text": text, "calls": [{"name": name, "arguments": arguments}] if name else []}


@pytest.fixture
def lines(save):
    return lambda *records, name="a.jsonl": save(name, "\n".join(map(json.dumps, records)))


def test_arguments_are_kept_whole_and_those_that_were_said_get_spans(lines, caplog):
    given = {"position": "主驾", "level": 3, "quiet": True, "route": {"start": "家", "end": "公司"}}
    record = turn("司机那边三档从家到公司", "set", **given, mode=None, note="") | {"kind": "plain"}
    [example] = read_corpus(lines(record)).examples
    assert (example.intents, example.arguments, example.kind) == (("set",), (given,), "plain")
    assert [(span.name, span.value, span.request) for span in example.spans] == [
        ("level", "三", 0),
        ("route.start", "家", 0),
        ("route.end", "公司", 0),
    ]
    assert not caplog.records


def test_arguments_follow_their_requests_into_spoken_order(lines):
    calls = [*turn("", "play", song="晚风")["calls"], *turn("", "go", place="机场")["calls"]]
    [example] = read_corpus(lines({"text": "去机场放晚风", "calls": calls})).examples
    assert example.intents == ("go", "play")
    assert example.arguments == ({"place": "机场"}, {"song": "晚风"})


def test_each_conversation_is_a_session_and_other_turns_stand_alone(lines):
    chat = {"turns": [turn("开灯", "on"), turn("真亮")]}
    path = lines(turn("关灯", "off"), turn("开灯", "on"), chat, chat, turn("嗯"), turn("啊"))
    examples = read_corpus(path).examples
    assert [e.session for e in examples] == [None, None, "1", "1", "2", "2", None, None]
    assert (examples[3].intents, examples[3].arguments) == ((), ())
    assert len({example.session for example in read_turns(path)}) == 6


@pytest.mark.parametrize(
    ("name", "text", "names_only"),
    [
        ("b.csv", "text,intent\n关灯,off\n", True),
        ("b.jsonl", '{"text": "关灯", "calls": [{"name": "off"}]}', True),
        ("b.csv", "text,intent\n好亮,(none)\n", False),
        ("b.txt", "1\t关灯\toff\t关灯\n", False),
        ("b.jsonl", '{"text": "关灯", "intent": "off", "slots": []}', False),
        ("b.jsonl", json.dumps(turn("关灯", "off")), False),
    ],
)
def test_a_file_of_intents_alone_says_nothing_of_arguments(lines, save, name, text, names_only):
    corpus = read_corpus([lines(turn("开灯", "on", device="灯")), save(name, text)])
    assert [example.names_only for example in corpus.examples] == [False, names_only]


def test_a_broken_call_names_its_line(lines):
    broken = {"text": "开灯", "calls": [{"name": "on", "arguments": "灯"}]}
    with pytest.raises(DataError, match="line 2: the arguments of 'on'"):
        read_corpus(lines(turn("嗯"), broken))


def test_a_carried_argument_is_in_the_json_and_the_table_but_not_in_the_markup(save, caplog):
    slots, arguments = (Slot("seat", "副驾", "副驾", 0, 2),), {"target": "车窗", "seat": "副驾"}
    request = Intent("open", 1.0, 0, 5, slots, arguments=arguments, carried=("target",))
    parse = Turn("副驾也打开", (request,), slots)
    assert writer("nlpcc").line("1", parse) == "1\t副驾也打开\topen\t<seat>副驾</seat>也打开\n"
    assert writer("table").line("1", parse).endswith("seat=副驾  target=车窗 (carried)\n")
    [example] = read_corpus(save("a.jsonl", writer("jsonl").line("1", parse))).examples
    assert example.arguments == (arguments,)
    assert not caplog.records
