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


def says(text, **more):
    return {"role": "assistant", "content": text, **more}


def result(text):
    return {"role": "tool", "content": text}


def labels(path):
    return [(e.text, e.intents) for e in read_corpus(path).examples]


CALL = reply(("call", {"contact": "妈妈"}))
LAMP = {"name": "on", "arguments": {"device": "灯"}}
OTHER = [user("关灯"), reply(("off", {}))]
OFF = ("关灯", ("off",))


@pytest.mark.parametrize("question", ["要打给妈妈吗？", "確定要撥打嗎", "即将拨打妈妈的电话。"])
@pytest.mark.parametrize("answer", ["好的", "對", "嗯，打吧", "是的。", "OK"])
def test_a_call_after_consent_belongs_to_the_request(log, question, answer):
    path = log([user("给妈妈打电话"), says(question), user(answer), CALL])
    [example] = read_corpus(path).examples
    assert (example.text, example.intents) == ("给妈妈打电话", ("call",))
    assert (example.arguments, example.names_only) == (({"contact": "妈妈"},), False)


@pytest.mark.parametrize(
    "between",
    [
        [says("打给谁？"), user("妈妈")],
        [says("请告诉我联系人。"), user("妈妈吧"), says("确认拨打吗？"), user("确认")],
        [says("小舟还是妈妈？"), user("第二个")],
    ],
)
def test_a_request_whose_arguments_came_later_labels_its_name_alone(log, between):
    [example] = read_corpus(log([user("打个电话"), *between, CALL])).examples
    assert (example.text, example.intents, example.names_only) == ("打个电话", ("call",), True)


@pytest.mark.parametrize(
    ("first", "question"),
    [("今天好累", "要不要联系一下家人？"), ("妈妈的生日是哪天", "五月一日。要打给她吗？")],
)
def test_what_the_assistant_proposed_labels_nothing(log, caplog, first, question):
    assert labels(log([user(first), says(question), user("好的"), CALL], OTHER)) == [OFF]
    assert "2 in this file" in caplog.text


@pytest.mark.parametrize(
    ("first", "question", "answer", "value", "is_labelled"),
    [
        ("设个闹钟", "几点？", "明天早上七点", "07:00", True),
        ("调下温度", "好的，调到多少？", "二十六度", 26, True),
        ("天气怎么样", "好的，哪个城市？", "北京", "北京", True),
        ("查下天气", "哪个城市？", "魔都", "上海", False),
    ],
)
def test_an_answer_is_never_the_request(log, first, question, answer, value, is_labelled):
    path = log([user(first), says(question), user(answer), reply(("do", {"a": value}))], OTHER)
    assert labels(path) == [(first, ("do",))] * is_labelled + [OFF]


def test_an_offer_of_help_is_no_asking_back(log):
    assert labels(log([user("你好"), says("你好！有什么可以帮您？"), *OTHER])) == [
        ("你好", ()),
        OFF,
    ]


def test_a_request_that_was_asked_about_and_dropped_is_not_out_of_scope(log):
    assert labels(log([user("导航"), says("去哪里？"), *OTHER])) == [OFF]


@pytest.mark.parametrize(
    "message",
    [
        {"role": "tool_call", "content": json.dumps(LAMP)},
        {"role": "function_call", "content": json.dumps([LAMP])},
        {"role": "assistant", "function_call": LAMP},
        {"type": "function_call", "call_id": "1", **LAMP},
        says(f"<think>{{'a': 1}}</think>好的<tool_call>\n{json.dumps(LAMP)}\n</tool_call>"),
        says(f"```json\n{json.dumps(LAMP)}\n```"),
        says(json.dumps(LAMP)),
        says([{"type": "tool_use", "id": "1", "name": "on", "input": LAMP["arguments"]}]),
        {"role": "model", "parts": [{"functionCall": {"name": "on", "args": LAMP["arguments"]}}]},
    ],
)
def test_a_call_is_read_in_each_vendors_shape(log, message):
    done = user([{"type": "tool_result", "content": "ok"}])
    path = log([{"role": "USER", "content": "开灯"}, message, done, says("已为您打开")])
    [example] = read_corpus(path).examples
    assert (example.text, example.intents) == ("开灯", ("on",))
    assert example.arguments == ({"device": "灯"},)


@pytest.mark.parametrize(
    "message",
    [
        says('<tool_call>{"name": "on", "argu'),
        says("<tool_call><function=on></function></tool_call>"),
        says("on(device='灯')"),
        says("Action: on\nAction Input: 灯"),
        says('```json\n{"name": "小舟", "age": 3}\n```'),
        says("好的，已为您打开"),
        says(None),
        says("不会", weight=0),
        reply(("play", {})) | {"weight": 0},
        {"role": "assistant", "tool_calls": [{"function": {"name": "on", "arguments": '{"d'}}]},
        {"role": "robot", "content": "好"},
        "好",
    ],
)
def test_a_reply_that_is_unclear_or_bad_gives_no_label(log, caplog, message):
    assert labels(log([user("开灯"), message, *OTHER])) == [OFF]
    assert "gets no label" in caplog.text


@pytest.mark.parametrize(
    "first",
    [
        [CALL, result("ok")],
        [reply(("call", {"contact": "妈"})), result('{"error": "no such contact"}')],
        [reply(("play", {})) | {"weight": 0}],
    ],
)
def test_a_call_that_is_tried_again_is_one_request(log, first):
    [example] = read_corpus(log([user("给妈妈打电话"), *first, CALL])).examples
    assert (example.intents, example.arguments) == (("call",), ({"contact": "妈妈"},))


def test_calls_one_after_another_are_several_requests(log):
    steps = [reply(("on", {"device": "灯"})), result('{"error": null}'), reply(("on", {"d": "窗"}))]
    assert labels(log([user("开灯开窗"), *steps])) == [("开灯开窗", ("on", "on"))]


@pytest.mark.parametrize(
    "record",
    [
        {
            "conversations": [
                {"from": "human", "value": "开灯"},
                {"from": "function_call", "value": json.dumps(LAMP)},
                {"from": "observation", "value": "ok"},
                {"from": "gpt", "value": "好了"},
            ]
        },
        {"input": "开灯", "output": [{"type": "reasoning"}, {"type": "function_call", **LAMP}]},
        {
            "request": {"messages": [user("开灯")]},
            "response": {"choices": [{"message": reply(("on", {}))}]},
        },
        [user("开灯"), reply(("on", {}))],
        {
            "messages": [
                user("开灯"),
                says("", tool_calls=[{"type": "custom", "custom": {"name": "on", "input": "灯"}}]),
            ]
        },
    ],
)
def test_a_conversation_is_found_in_each_kind_of_record(save, record):
    assert labels(save("a.jsonl", f"{json.dumps(record)}\n" * 2)) == [("开灯", ("on",))] * 2


def test_a_chats_own_tools_are_gathered_and_are_no_messages(save):
    tools = [{"type": "function", "function": {"name": "on"}}]
    chat = {"messages": [user("你好"), says("你好")], "tools": tools}
    corpus = read_corpus(save("a.jsonl", json.dumps(chat)))
    assert ([e.intents for e in corpus.examples], [t.name for t in corpus.tools]) == ([()], ["on"])


def test_a_line_that_was_cut_off_is_counted_and_passed_over(save, caplog):
    line = json.dumps({"messages": OTHER})
    assert labels(save("a.jsonl", f"{line[:30]}\n{line}\n{line[:5]}")) == [OFF]
    assert "2 in this file" in caplog.text


def test_the_servers_log_gives_its_tools_and_history_as_context(save, caplog):
    first = [user("杭州天气"), reply(("weather", {"place": "杭州"})) | {"weight": 0}]
    lines = [
        {"tools": [{"type": "function", "function": {"name": "weather"}}]},
        {"messages": [*first, result("晴"), says("晴天")]},
        {"messages": [*first, user("那明天呢"), reply(("weather", {"place": "杭州"}))]},
    ]
    corpus = read_corpus(save("a.jsonl", "\n".join(map(json.dumps, lines))))
    assert [tool.name for tool in corpus.tools] == ["weather"]
    assert [(e.text, e.session, e.context_only, e.arguments) for e in corpus.examples] == [
        ("杭州天气", "2", True, ({"place": "杭州"},)),
        ("那明天呢", "2", False, ({"place": "杭州"},)),
    ]
    assert not caplog.records
