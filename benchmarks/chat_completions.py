"""`/v1/chat/completions` with one cockpit's 447 tools, in front of a stand-in LLM on loopback.

    python -m benchmarks.chat_completions [replay] [latency] [streams]

`replay` trains two models. The other parts use the first of them.
"""

import asyncio
import json
import multiprocessing
import resource
import socket
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from http.client import HTTPConnection
from statistics import median, quantiles

import msgspec
from aiohttp import web

from benchmarks.common import DATA, MODELS, ON_DEV, run_parts, trained
from benchmarks.serving import serving
from silstm.evaluation.calls import argument_keys

COCKPIT = DATA / "cockpit"
BEFORE, AFTER = "cockpit-before-log", "cockpit-after-log"
PATH = "/v1/chat/completions"
CHAT, SLOW = "给我讲个笑话", "给我讲个很长的故事"
REQUESTS = 500  # for each latency
STREAMS = 1000
FEW_TOOLS = 20


@cache
def rows(split):
    lines = (COCKPIT / f"calls_{split}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


@cache
def all_tools():
    return json.loads((COCKPIT / "tools.json").read_text("utf-8"))


def train(name, *logs):
    """On the functions' names alone, half of the whole calls, and any logs."""
    MODELS.mkdir(parents=True, exist_ok=True)
    half = MODELS / "cockpit-half.jsonl"
    half.write_text("".join(json.dumps(row) + "\n" for row in rows("train")[::2]))
    data = [COCKPIT / "utterances_train.jsonl", half, *logs]
    trained(name, data, tools=COCKPIT / "tools.json")


def stand_in(listener, gold):
    """It gives the gold calls at once, and for SLOW a word a second without end."""

    async def complete(request):
        fields = msgspec.json.decode(await request.read(), type=dict[str, msgspec.Raw])
        text = msgspec.json.decode(fields["messages"])[-1]["content"]
        if text == SLOW:
            stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
            await stream.prepare(request)
            while True:
                await stream.write(b'data: {"choices":[{"index":0,"delta":{"content":"."}}]}\n\n')
                await asyncio.sleep(1)
        functions = [c | {"arguments": json.dumps(c["arguments"])} for c in gold.get(text, ())]
        calls = [{"type": "function", "function": function} for function in functions]
        message = {"role": "assistant"} | ({"tool_calls": calls} if calls else {"content": "好。"})
        return web.json_response({"choices": [{"message": message, "finish_reason": "stop"}]})

    app = web.Application()
    app.router.add_post(PATH, complete)
    web.run_app(app, sock=listener, print=None, handler_cancellation=True, backlog=2 * STREAMS)


@contextmanager
def in_front(model, labelled=(), **chat):
    """A server of this model, and the port of the stand-in behind it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        gold, port = {row["text"]: row["calls"] for row in labelled}, listener.getsockname()[1]
        llm = multiprocessing.Process(target=stand_in, args=(listener, gold))
        llm.start()
    chat |= {"llm": f"http://127.0.0.1:{port}/v1", "model": "stand-in"}
    try:
        with serving(model=str((MODELS / model).resolve()), chat=chat) as server:
            yield server, port
    finally:
        llm.kill()


def body_of(text, tools, **options):
    body = {"model": "any", "messages": [{"role": "user", "content": text}], "tools": tools}
    return json.dumps(body | options, ensure_ascii=False).encode()


def local_answers(server, labelled, tools):
    """The rows that are answered locally, each with its calls."""
    answers = []
    for row in labelled:
        reply = server.http.post(PATH, content=body_of(row["text"], tools)).raise_for_status()
        if reply.headers["X-Answered-By"] == "silstm":
            functions = [c["function"] for c in reply.json()["choices"][0]["message"]["tool_calls"]]
            answers.append(
                (row, [f | {"arguments": json.loads(f["arguments"])} for f in functions])
            )
    return answers


def meaning(calls):
    return Counter((call["name"], frozenset(argument_keys(call["arguments"]))) for call in calls)


def replay():
    """The share of the test turns answered locally, before and after learning from the log."""
    train(BEFORE)
    log, logged = (MODELS / "cockpit-log.jsonl").resolve(), rows("train")[1::2]
    log.unlink(missing_ok=True)
    with in_front(BEFORE, logged, log=str(log)) as (server, _):
        passed_on = len(logged) - len(local_answers(server, logged, all_tools()))
    print(f"The LLM answered {passed_on} of the other {len(logged)} training turns.")
    train(AFTER, log)
    test = rows("dev" if ON_DEV else "test")
    print("| Model | Turns | Answered locally | Of those, wholly right |\n|---|---|---|---|")
    for name, model in [("Before the log", BEFORE), ("After it", AFTER)]:
        with in_front(model, test) as (server, _):
            answers = local_answers(server, test, all_tools())
        right = sum(meaning(calls) == meaning(row["calls"]) for row, calls in answers)
        shares = f"{len(answers) / len(test):.1%} | {right / (len(answers) or 1):.1%}"
        print(f"| {name} | {len(test)} | {shares} |", flush=True)


def local_bodies(server, count):
    """Requests that are answered locally, with `count` tools, and those tools."""
    answers = local_answers(server, rows("dev"), all_tools())
    uses = Counter(call["name"] for _, calls in answers for call in calls)
    tools = sorted(all_tools(), key=lambda tool: -uses[tool["function"]["name"]])[:count]
    texts = [row["text"] for row, _ in local_answers(server, [row for row, _ in answers], tools)]
    if not texts:
        raise SystemExit("the model answers no turn locally")
    return [body_of(text, tools) for text in texts], tools


def milliseconds(port, bodies):
    """Of each request, sent one at a time by a client that adds little of its own."""
    times = []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for number in range(REQUESTS):
            start = time.perf_counter()
            connection.request("POST", PATH, bodies[number % len(bodies)])
            reply = connection.getresponse()
            reply.read()
            times.append(1000 * (time.perf_counter() - start))
            if reply.status != 200:
                raise SystemExit(f"a request failed with status {reply.status}")
    return times


def latency():
    train(BEFORE)
    print("| Tools | Request | Median, ms | p99, ms | Server's CPU, ms |\n|---|---|---|---|---|")
    with in_front(BEFORE) as (server, llm_port):
        for count in (len(all_tools()), FEW_TOOLS):
            local, tools = local_bodies(server, count)
            chat = [body_of(CHAT, tools)]
            direct = median(milliseconds(llm_port, chat))
            for name, bodies, less in [("Local", local, 0), ("Added by forwarding", chat, direct)]:
                before = server.cpu_seconds()
                times = [each - less for each in milliseconds(server.http.base_url.port, bodies)]
                cpu = 1000 * (server.cpu_seconds() - before) / REQUESTS
                figures = f"{median(times):.2f} | {quantiles(times, n=100)[-1]:.2f} | {cpu:.2f}"
                print(f"| {count} | {name} | {figures} |", flush=True)


def streams():
    """Local answers and memory while streams, each with all the tools, wait for a slow LLM."""
    train(BEFORE)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4 * STREAMS + 1024, most_files), most_files))
    body = body_of(SLOW, all_tools(), stream=True)
    head = (
        f"POST {PATH} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode()
    )
    print("| Open streams | Local answer, median ms | Resident memory |\n|---|---|---|")
    with in_front(BEFORE) as (server, _):
        port, (local, _) = server.http.base_url.port, local_bodies(server, len(all_tools()))

        def report():
            took, held = median(milliseconds(port, local)), server.metric("silstm_llm_requests")
            print(f"| {held:,.0f} | {took:.2f} | {server.megabytes():.0f} MB |", flush=True)

        report()
        for _ in range(2):  # a leak would grow the second time
            with ExitStack() as held:
                for _ in range(STREAMS):
                    client = held.enter_context(socket.create_connection(("127.0.0.1", port)))
                    client.sendall(head + body)
                    if not client.recv(4096).startswith(b"HTTP/1.1 200"):
                        raise SystemExit("a stream was refused")
                report()
            time.sleep(2)
            report()


if __name__ == "__main__":
    run_parts({"replay": replay, "latency": latency, "streams": streams})
