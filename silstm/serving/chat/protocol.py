"""OpenAI's forms of a request, a completion and an error."""

import time
from typing import Any, Literal
from uuid import uuid4

import msgspec
import orjson
from fastapi import HTTPException, Response
from pydantic import BaseModel, ConfigDict, Field

COMPLETIONS, MODELS = "/v1/chat/completions", "/v1/models"
ANSWERED_BY = "X-Answered-By"
NAME = "silstm"  # as a model, and as one who answers
EVENT_STREAM = "text/event-stream"
DONE = b"[DONE]"

Json = dict[str, Any]

# The values stay bytes: most of a request is its tools, which seldom change.
_read_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_read_messages = msgspec.json.Decoder(list[Json]).decode
_OPTIONS = ("stream", "stream_options", "tool_choice", "parallel_tool_calls", "n")
_EXAMPLE: Json = {
    "model": NAME,
    "messages": [{"role": "user", "content": "导航去机场"}],
    "tools": [
        {
            "type": "function",
            "function": {
                "name": "navigation-navigation",
                "parameters": {"type": "object", "properties": {"destination": {"type": "string"}}},
            },
        }
    ],
}


class ChatRequest:
    """What a local answer depends on. The rest is for the LLM to judge."""

    def __init__(self, body: bytes) -> None:
        self._body = body
        try:
            fields = self._fields = _read_fields(body)
            self.messages = _read_messages(fields.get("messages", b"[]"))
            self.options = {k: msgspec.json.decode(fields[k]) for k in _OPTIONS if k in fields}
        except (ValueError, RecursionError) as error:
            raise HTTPException(
                400, f"the body is not a chat completion request: {error}"
            ) from None
        if not self.messages:
            raise HTTPException(400, "messages: give at least one")
        self.tools = bytes(fields.get("tools", b"[]"))

    def body_for(self, model: str | None) -> bytes:
        return self._body if model is None else msgspec.json.encode(self._fields | {"model": model})


class ChatCompletionRequest(BaseModel):
    """As OpenAI's. Other keys go to the LLM as they came."""

    model_config = ConfigDict(extra="allow", json_schema_extra={"examples": [_EXAMPLE]})

    model: str | None = None
    messages: list[Json] = Field(min_length=1)
    tools: list[Json] | None = None
    tool_choice: Literal["auto", "required", "none"] | Json | None = None
    parallel_tool_calls: bool | None = None
    stream: bool | None = None


class ChatError(BaseModel):
    """As OpenAI's."""

    error: Json


def error_of(status: int, message: str) -> Json:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


def event(data: bytes) -> bytes:
    return b"data: " + data + b"\n\n"


def completion(request: ChatRequest, calls: list[Json]) -> Response:
    """A local answer. With no calls it is an empty message."""
    head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": NAME}
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    message: Json = {"role": "assistant", "content": None if calls else ""}
    end = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    if not request.options.get("stream"):
        choice = end | {"message": message | ({"tool_calls": calls} if calls else {})}
        whole = head | {"object": "chat.completion", "choices": [choice], "usage": usage}
        return Response(orjson.dumps(whole), 200, {ANSWERED_BY: NAME}, "application/json")
    deltas = [message, *({"tool_calls": [call | {"index": n}]} for n, call in enumerate(calls))]
    chunks: list[Json] = [
        *({"choices": [{"index": 0, "finish_reason": None, "delta": delta}]} for delta in deltas),
        {"choices": [end | {"delta": {}}]},
    ]
    match request.options:
        case {"stream_options": {"include_usage": True}}:
            chunks.append({"choices": [], "usage": usage})
    data = [orjson.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    return Response(b"".join(map(event, [*data, DONE])), 200, {ANSWERED_BY: NAME}, EVENT_STREAM)


def model_list(name: str) -> Json:
    return {
        "object": "list",
        "data": [{"id": name, "object": "model", "created": 0, "owned_by": NAME}],
    }
