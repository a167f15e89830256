import json

import pytest

from silstm.serving.chat.replies import Reply, data_of, split_events


def reply_of(*choices):
    reply = Reply()
    for choice in choices:
        reply.read(json.dumps({"choices": [choice]}).encode())
    return reply


def calling(**call):
    return {"delta": {"tool_calls": [call]}}


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_events_are_the_same_wherever_a_stream_is_cut(end):
    stream = b": wait\n\nevent: a\ndata: 1\n\ndata:[DONE]\n\n".replace(b"\n", end)
    for cut in range(len(stream)):
        first, rest = split_events(stream[:cut])
        second, rest = split_events(rest + stream[cut:])
        assert (list(map(data_of, first + second)), rest) == ([b"", b"1", b"[DONE]"], b"")


@pytest.mark.parametrize(
    "chunks",
    [
        [
            calling(index=0, function={"name": "a", "arguments": "{"}),
            calling(index=1, function={"name": "b", "arguments": "{}"}),
            calling(index=0, function={"name": "a", "arguments": "}"}),
        ],
        [calling(function={"name": name, "arguments": "{}"}) for name in "ab"],
    ],
    ids=["in pieces", "not numbered"],
)
def test_streamed_calls_are_put_together(chunks):
    functions = [call["function"] for call in reply_of(*chunks).message["tool_calls"]]
    assert functions == [{"name": name, "arguments": "{}"} for name in "ab"]


def test_an_answer_that_ran_out_of_tokens_has_ended_but_teaches_nothing():
    reply = reply_of({"delta": {"content": "我先"}}, {"delta": {}, "finish_reason": "length"})
    assert (reply.has_ended, reply.message) == (True, None)


def test_a_stream_has_not_ended_while_a_choice_is_open():
    assert not reply_of({"index": 1, "delta": {}}, {"index": 0, "finish_reason": "stop"}).has_ended
