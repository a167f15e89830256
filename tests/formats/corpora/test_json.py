import json

import pytest

from silstm.errors import DataError
from silstm.formats import read_corpus, read_turns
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


def task(text, *controls, skipped=False):
    results = [{"from_name": name, "value": {"choices": choices}} for name, choices in controls]
    return {"data": {"text": text}, "annotations": [{"result": results, "was_cancelled": skipped}]}


def intents(path):
    return [(example.text, example.intents) for example in read_corpus(path).examples]


def test_label_studios_other_choices_and_skipped_tasks_are_no_labels(save):
    tasks = [
        task("开灯", ("mood", ["calm"]), ("intent", ["on"])),
        task("嗯", skipped=True),
        task("啊", ("mood", ["angry"])),
        {"data": {"text": "哦"}, "annotations": []},
    ]
    assert intents(save("a.json", json.dumps(tasks))) == [("开灯", ("on",))]


def test_label_studios_choices_are_refused_where_any_could_be_the_intent(save):
    path = save("a.json", json.dumps([task("开灯", ("mood", ["calm"]), ("action", ["on"]))]))
    with pytest.raises(DataError, match="name its control intent"):
        read_corpus(path)


@pytest.mark.parametrize("field", ["intent", "label"])
def test_label_studios_flat_exports_give_several_choices(save, field):
    both = {"text": "开灯放歌", field: {"choices": ["on", "play"]}, "annotation_id": 1}
    rows = f'text,{field},annotation_id\n开灯放歌,"{{""choices"":[""on"",""play""]}}",1\n嗯,,2\n'
    flat = json.dumps([both, {"text": "嗯", "annotation_id": 2}])
    for path in (save("a.csv", rows), save("a.json", flat)):
        assert intents(path) == [("开灯放歌", ("on", "play"))]


@pytest.mark.parametrize(
    "answer",
    [
        {"result": "打开台灯", "message": "SUCCESS"},
        {"task_id": "a1", "result": "打开台灯", "status": 20000000, "message": "SUCCESS"},
        {"err_no": 0, "err_msg": "success.", "result": ["打开台灯", "打开太灯"]},
        {"code": 0, "message": "成功", "data": {"text": "打开台灯"}},
        {"header": {"status": 20000000}, "payload": {"result": "打开台灯"}},
        {"Response": {"Result": "打开台灯", "RequestId": "a1"}},
        {"message": "打开台灯", "result": "ok"},
        {"message": "打开台灯", "result": "ok", "status": 200},
    ],
)
def test_a_speech_services_status_is_not_the_turn(save, answer):
    failed = {"status": 40000001, "message": "Gateway:ACCESS_DENIED"}
    path = save("a.jsonl", f"{json.dumps(answer)}\n{json.dumps(failed)}")
    assert [example.text for example in read_turns(path)] == ["打开台灯"]
