"""The routes of OpenAI's protocol."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response

from silstm.serving.chat.forwarding import Forwarded
from silstm.serving.chat.history import recent_exchanges
from silstm.serving.chat.llm import Llm
from silstm.serving.chat.local import local_calls
from silstm.serving.chat.log import AnswerLog, conversation
from silstm.serving.chat.protocol import (
    COMPLETIONS,
    MODELS,
    NAME,
    ChatCompletionRequest,
    ChatError,
    ChatRequest,
    completion,
    model_list,
)
from silstm.serving.chat.tools import tools_of
from silstm.serving.metrics import Metrics
from silstm.serving.middleware import REFUSALS, answer, read_bytes, takes
from silstm.serving.reload import Models
from silstm.serving.settings import ChatSettings

_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": ChatError, "description": description}
    for status, description in [
        *[(status, REFUSALS[status]["description"]) for status in (401, 403, 413)],
        (400, "The body is not a chat completion request"),
        (502, "The LLM cannot be reached, or its answer was cut off"),
        (503, "Too many requests are waiting for the LLM"),
        (504, "The LLM did not answer in time"),
    ]
}


def add_chat(
    router: APIRouter, models: Models, llm: Llm | None, settings: ChatSettings, metrics: Metrics
) -> None:
    log = AnswerLog(settings.log) if settings.log else None

    @router.post(COMPLETIONS, responses=_ERRORS, openapi_extra=takes(ChatCompletionRequest))
    async def chat_completions(request: Request) -> Response:
        """Answer with tool calls where the model is sure, and otherwise ask the LLM.

        The header `X-Answered-By` is `silstm` or `llm`.
        """
        chat = ChatRequest(await read_bytes(request))
        is_turn = chat.messages[-1].get("role") == "user"
        count, calls, keep = partial(metrics.count_chat, is_turn), [], None
        if is_turn:
            exchanges, tools = recent_exchanges(chat.messages), tools_of(chat.tools)
            model = models.current
            calls = await local_calls(chat, exchanges, tools, model, settings.threshold)
            # Only an LLM that was free to call a function, or not to, says what a turn meant.
            is_free = tools and chat.options.get("tool_choice") in (None, "auto", "required")
            if log and not calls and is_free and exchanges[-1].text:
                keep = partial(log.add, tools, model.intents_by_function, conversation(exchanges))
        if llm and not calls:
            return Forwarded(llm, chat.body_for(settings.model), count, keep)
        count("local" if calls else "unanswered")
        return completion(chat, calls)

    @router.get(MODELS, responses={status: _ERRORS[status] for status in (401, 403)})
    async def chat_models() -> Response:
        """The names for a request's `model`: the LLM's own, unless `--llm-model` chooses one."""
        if llm and not settings.model and (listed := await llm.models()):
            return Response(listed, media_type="application/json")
        return answer(model_list(settings.model or NAME))
