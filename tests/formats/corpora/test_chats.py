import json

import pytest

from silstm.formats import read_corpus, read_turns


def user(text):
    return {"role": "user", "content": text}


def reply(*calls):
    functions = [{"name": name, "arguments": json.dumps(given)} for name, given in calls]
    return {"role": "assistant", "tool_calls": [{"function": each} for each in functions]}


@pytest.fixture
def log(save):
    return lambda *chats: save("log.jsonl", "\n".join(json.dumps({"messages": c}) for c in chats))


def test_a_conversation_is_a_session_and_each_call_a_request(log):
    first = [
        {"role": "system", "content": "你是车载助手"},
        user("打开空调再打开车窗"),
        reply(("open", {"device": "空调", "quiet": True}), ("open", {"device": "车窗"})),
        {"role": "tool", "content": "ok"},
        {"role": "assistant", "content": "好了"},
        user([{"type": "text", "text": "谢谢"}]),
        {"role": "assistant", "content": "不客气"},
    ]
    second = [user("从成都到拉萨"), reply(("go", {"start": "成都", "end": "拉萨"}))]
    found = [
        (e.session, e.text, e.intents, [(s.name, s.value, s.request) for s in e.spans])
        for e in read_corpus(log(first, second)).examples
    ]
    assert found == [
        (
            "1",
            "打开空调再打开车窗",
            ("open", "open"),
            [("device", "空调", 0), ("device", "车窗", 1)],
        ),
        ("1", "谢谢", (), []),
        ("2", "从成都到拉萨", ("go",), [("start", "成都", 0), ("end", "拉萨", 0)]),
    ]


@pytest.mark.parametrize(
    ("text", "value", "place"),
    [
        ("调到二十六度", 26, (2, 5)),
        ("调到26度", 26.0, (2, 4)),
        ("调到二十六点五度", 26.5, (2, 7)),
        ("调到零下五度", -5, (2, 5)),
        ("调一下到一档", 1, (4, 5)),
        ("从26调到2档", 2, (5, 6)),
        ("打幺零零八六", "10086", (1, 6)),
        ("调到二十六度", 6, None),
    ],
)
def test_a_number_is_found_however_it_was_said(log, text, value, place):
    [example] = read_corpus(log([user(text), reply(("set", {"n": value}))])).examples
    assert [(span.start, span.end) for span in example.spans] == ([place] if place else [])


def test_calls_are_put_in_spoken_order(log):
    calls = reply(("play", {"song": "晚风"}), ("go", {"place": "机场"}))
    assert read_corpus(log([user("去机场放晚风"), calls])).examples[0].intents == ("go", "play")


def test_a_message_with_no_reply_is_parsed_but_not_learned(log):
    path = log([user("开灯"), reply(("on", {})), user("关灯")])
    assert [e.text for e in read_corpus(path).examples] == ["开灯"]
    assert [e.intents for e in read_turns(path)] == [("on",), None]


def test_a_call_with_broken_arguments_is_counted_and_passed_over(log, caplog):
    path = log([user("开灯"), reply(("on", "灯"))], [user("关灯"), reply(("off", {}))])
    assert [e.text for e in read_corpus(path).examples] == ["关灯"]
    assert "line 1: a user's message gets no label" in caplog.text
