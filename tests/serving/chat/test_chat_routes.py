"""OpenAI's own client, against a server with a stand-in LLM behind it."""

import json
import socket
from contextlib import ExitStack

import httpx
import openai
import pytest

from silstm.errors import UsageError
from silstm.formats import read_corpus
from silstm.serving.settings import MAX_BODY_BYTES, ChatSettings

PATH, ROUTE, NAVIGATE = "/v1/chat/completions", "导航去机场", "navigation-navigation"
TOKEN = {"Authorization": "Bearer sesame"}

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


def client_of(server, key="sesame"):
    http = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0, http_client=http)


def user(text):
    return {"role": "user", "content": text}


@pytest.fixture(scope="module")
def log_file(tmp_path_factory):
    return tmp_path_factory.mktemp("log") / "llm.jsonl"


@pytest.fixture(scope="module")
def front(start_for_module, llm, log_file):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LLM_API_KEY", "sk-operator")
        options = "--token", "sesame", "--llm-requests", 3, "--llm-log", log_file
        return start_for_module("--llm", llm.url, "--llm-model", "small", *options)


@pytest.fixture(scope="module")
def impatient(start_for_module, llm):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("LLM_API_KEY", raising=False)
        return start_for_module("--llm", f"{llm.url}/?version=2", "--llm-timeout", 2)


@pytest.fixture
def ask(tool):
    """Who answered, and the message, as the client puts it together."""

    def message(server, *messages, stream=False):
        tools = list(map(tool, [NAVIGATE, "navigation-cancel_navigation", "get_weather"]))
        given = {"model": "large", "tools": tools}
        given["messages"] = [user(m) if isinstance(m, str) else m for m in messages]
        with client_of(server) as client:
            if not stream:
                raw = client.chat.completions.with_raw_response.create(**given)
                return raw.headers["X-Answered-By"], raw.parse().choices[0].message
            with client.chat.completions.stream(**given) as chunks:
                message = chunks.get_final_completion().choices[0].message
                return chunks._response.headers["X-Answered-By"], message

    return message


def calls_of(message):
    return [(c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or ()]


def count(server, outcome):
    name = f'silstm_chats_total{{last="user",outcome="{outcome}"}} '
    lines = server.http.get("/metrics", headers=TOKEN).text.splitlines()
    return sum(float(line.removeprefix(name)) for line in lines if line.startswith(name))


@pytest.mark.slow
@both_ways
def test_a_command_is_answered_here_and_the_rest_by_the_llm(front, llm, ask, stream):
    asked, local, forwarded = len(llm.requests), count(front, "local"), count(front, "llm")
    by, route = ask(front, ROUTE, stream=stream)
    assert (by, calls_of(route)) == ("silstm", [(NAVIGATE, {"destination": "机场"})])
    result = {"role": "tool", "tool_call_id": route.tool_calls[0].id, "content": "ok"}
    by, cancel = ask(front, ROUTE, route, result, "取消", stream=stream)
    assert (by, calls_of(cancel)) == ("silstm", [("navigation-cancel_navigation", {})])
    assert len(llm.requests) == asked

    by, words = ask(front, ROUTE, route, result, stream=stream)
    assert (by, words.content) == ("llm", "你好呀")
    by, weather = ask(front, "导航去机场然后查一下杭州的天气", stream=stream)
    assert (by, calls_of(weather)) == ("llm", [("get_weather", {"place": "杭州"})])
    assert json.loads(llm.requests[-1][1])["messages"] == [user("导航去机场然后查一下杭州的天气")]
    assert (count(front, "local") - local, count(front, "llm") - forwarded) == (2, 1)


@pytest.mark.slow
def test_a_local_stream_ends_with_its_usage_if_that_is_asked_for(front, tool):
    given = {"messages": [user(ROUTE)], "tools": [tool(NAVIGATE)], "stream": True}
    with client_of(front) as client:
        create = client.chat.completions.create
        *_, last, usage = create(model="large", stream_options={"include_usage": True}, **given)
    assert (last.choices[0].finish_reason, usage.usage.total_tokens) == ("tool_calls", 0)


@pytest.mark.slow
def test_the_llm_gets_the_request_as_it_came_and_only_the_operators_key(front, impatient, llm):
    body = {"model": "large", "messages": [user("你好")], "seed": 2**70, "vendor": {"a": 0.10}}
    raw = json.dumps(body, indent=1).encode()
    for server in (front, front, impatient):
        server.http.post(f"{PATH}?token=sesame", content=raw, headers=TOKEN | {"X-Api-Key": "own"})
    (_, _, address), (headers, renamed, again), (plain_headers, unchanged, _) = llm.requests[-3:]
    assert (json.loads(renamed), unchanged) == (body | {"model": "small"}, raw)
    assert (headers["Authorization"], plain_headers["Authorization"]) == (
        "Bearer sk-operator",
        None,
    )
    assert (headers["X-Api-Key"], headers["Cookie"], again) == (None, None, address)
    assert llm.paths[-2:] == [PATH, f"{PATH}?version=2"]


@pytest.mark.slow
@both_ways
def test_with_no_llm_the_rest_gets_a_message_with_no_call(server, ask, stream):
    by, message = ask(server, "给我讲个笑话", stream=stream)
    assert (by, message.content or "", message.tool_calls) == ("silstm", "", None)


@pytest.mark.slow
def test_the_models_are_those_that_can_be_asked_for(server, front, impatient):
    names = [[model.id for model in client_of(s).models.list()] for s in (server, front, impatient)]
    assert names == [["silstm"], ["small"], ["large"]]


@pytest.mark.slow
def test_training_reads_the_log_of_the_llms_answers(front, ask, log_file):
    log_file.write_text("")
    _, route = ask(front, ROUTE)
    result = {"role": "tool", "tool_call_id": route.tool_calls[0].id, "content": "ok"}
    ask(front, ROUTE, route, result)
    ask(front, ROUTE, route, result, "杭州天气怎么样", stream=True)
    ask(front, "给我讲个笑话")
    front.http.post(PATH, json={"messages": [user("放首歌")]}, headers=TOKEN)  # it has no tools
    with pytest.raises(openai.APIError):
        ask(front, "<cut>", stream=True)
    corpus = read_corpus([log_file])
    assert [tool.name for tool in corpus.tools][::2] == ["navigation.navigation", "get_weather"]
    assert NAVIGATE not in log_file.read_text("utf-8")
    assert [(e.text, e.intents, e.arguments) for e in corpus.examples if not e.context_only] == [
        ("杭州天气怎么样", ("get_weather",), ({"place": "杭州"},)),
        ("给我讲个笑话", (), ()),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("<limited>", 429, "slow down"),
        ("<unknown key>", 502, "LLM_API_KEY"),
        ("<other form>", 400, "too long"),
        ("<gateway>", 502, "status 502"),
        ("<redirect>", 502, "status 307"),
        ("<no completion>", 502, "no chat completion"),
        ("<cut>", 502, "cut off"),
    ],
)
def test_the_llms_failure_is_an_error_in_openais_form(front, llm, ask, text, status, words):
    with pytest.raises(openai.APIStatusError) as caught:
        ask(front, text)
    error = caught.value
    assert (error.status_code, error.response.headers["Retry-After"]) == (status, "7")
    assert words in error.body["message"] and "sk-operator" not in error.message
    assert "/elsewhere" not in llm.paths


@pytest.mark.slow
def test_a_stream_that_is_cut_off_ends_in_an_error(front, ask):
    with pytest.raises(openai.APIError, match="cut off"):
        ask(front, "<cut>", stream=True)


@pytest.mark.slow
@pytest.mark.parametrize(("text", "stream"), [("<silent>", False), ("<stalled>", True)])
def test_a_slow_llm_is_given_up(impatient, llm, ask, wait, text, stream):
    with pytest.raises(openai.APIError, match="within 2 seconds"):
        ask(impatient, text, stream=stream)
    wait(lambda: not llm.held)


@pytest.mark.slow
def test_an_llm_that_is_down_fails_only_its_own_requests(start, ask):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        server = start("--llm", f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        with pytest.raises(openai.InternalServerError, match="cannot be reached"):
            ask(server, "给我讲个笑话", stream=True)
        assert (ask(server, ROUTE)[0], count(server, "failed")) == ("silstm", 1)
        assert [model.id for model in client_of(server).models.list()] == ["silstm"]


@pytest.mark.slow
def test_open_requests_are_bounded_and_end_when_their_clients_leave(front, llm, ask, wait):
    left = count(front, "abandoned")
    with ExitStack() as streams:
        body = {"messages": [user("<stalled>")], "stream": True}
        for _ in range(3):
            streams.enter_context(front.http.stream("POST", PATH, json=body, headers=TOKEN))
        wait(lambda: len(llm.held) == 3)
        with pytest.raises(openai.InternalServerError, match="--llm-requests"):
            ask(front, "给我讲个笑话")
        assert ask(front, ROUTE)[0] == "silstm"
    wait(lambda: not llm.held)
    with pytest.raises(httpx.ReadTimeout):
        front.http.post(PATH, json={"messages": [user("<silent>")]}, headers=TOKEN, timeout=0.5)
    wait(lambda: count(front, "abandoned") == left + 4 and not llm.held)
    assert ask(front, "给我讲个笑话")[0] == "llm"
    assert front.log == f"Serving on {front.url}\n"


@pytest.mark.slow
def test_a_refused_request_gets_openais_form_of_error_and_is_not_passed_on(front, llm):
    asked = len(llm.requests)
    with pytest.raises(openai.AuthenticationError) as caught:
        client_of(front, "wrong").chat.completions.create(model="large", messages=[user("你好")])
    assert "token" in caught.value.body["message"]
    bodies = [b"{", b"[]", b"{}", b'{"messages": [1]}', b'{"a":' + b"[" * 100_000]
    for body, status in [*[(body, 400) for body in bodies], (b" " * (MAX_BODY_BYTES + 1), 413)]:
        response = front.http.post(PATH, content=body, headers=TOKEN)
        assert response.status_code == status
        assert response.json()["error"]["type"] == "invalid_request_error"
    assert len(llm.requests) == asked


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"log": "llm.jsonl"}, "need --llm"),
        ({"llm": "localhost:11434"}, "base URL"),
        ({"llm": "http://localhost:port/v1"}, "base URL"),
        ({"llm": "http://localhost/v1/chat/completions"}, "base URL"),
        ({"llm": "http://me:secret@localhost/v1"}, "LLM_API_KEY"),
        ({"llm": "http://localhost/v1", "api_key": "sk-\nsecret"}, "LLM_API_KEY"),
    ],
)
def test_a_bad_setting_is_named_before_the_start(settings, named):
    with pytest.raises(UsageError, match=named) as caught:
        ChatSettings(**settings)
    assert "secret" not in str(caught.value)
