import pytest

from silstm.errors import DataError
from silstm.formats import read_turns
from silstm.types import Span


@pytest.mark.parametrize(
    "text",
    [
        '{"session_id": 7, "text": "关灯", "intent": "off", "markup": "关<device>灯</device>"}\n',
        '{"会话": "7", "文本": "关[灯](device)", "意图": ["off"]}',
        '[\n{"session_id": 7, "text": "关灯", "intent": {"name": "off"},\n'
        '"entities": [{"entity": "device", "start": 1, "end": 2}]}]',
    ],
)
def test_records_give_their_labels_in_any_notation(save, text):
    [e] = read_turns(save("a.json", text))
    assert (e.session, e.text, e.intents) == ("7", "关灯", ("off",))
    assert e.spans == (Span("device", 1, 2, "灯"),)


def test_labels_and_ids_are_optional(save):
    examples = read_turns(save("log", '{"text": 10086}\n\n{"text": "取消"}\n'))
    found = [(e.session, e.text, e.intents) for e in examples]
    assert found == [("1", "10086", None), ("2", "取消", None)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "关灯"', "not JSON"),
        ('{"said": "关灯"}', "not a turn"),
        ('{"text": "关", "intent": "a", "slots": [{"name": "x", "start": 0, "end": 2}]}', "x runs"),
    ],
)
def test_a_bad_record_names_its_line(save, line, cause):
    with pytest.raises(DataError, match=f"line 2: {cause}"):
        list(read_turns(save("a.jsonl", '{"text": "开灯"}\n' + line)))
