"""Whether the model answers a request by itself, and with which calls."""

from collections.abc import Sequence
from typing import Any

from silstm.serving.chat.history import Exchange, session_after
from silstm.serving.chat.protocol import ChatRequest, Json
from silstm.serving.chat.tools import Tools
from silstm.serving.microbatch import aside
from silstm.serving.reload import Model
from silstm.tool_calls import function_name
from silstm.types import MAX_TURN_CHARACTERS, Turn


async def local_calls(
    request: ChatRequest,
    exchanges: Sequence[Exchange],
    tools: Tools,
    model: Model,
    threshold: float,
) -> list[Json]:
    """The calls for the last exchange, a user's message alone. With none, it is for the LLM."""
    *earlier, last = exchanges
    text, choice = last.text, request.options.get("tool_choice")
    is_open = tools and choice != "none" and request.options.get("n") in (None, 1)
    if not is_open or text is None or len(text) > MAX_TURN_CHARACTERS:
        return []

    def parse() -> Turn:
        return session_after(earlier, model.nlu, model.intents_by_function).parse(text)

    length = len(text) + sum(len(each.text or "") for each in earlier if not each.calls)
    turn = parse() if model.is_quick(length) else await aside(parse)
    if not (turn.parse_confidence >= threshold and _is_whole(turn)):
        return []
    requests = [(intent.name or "", intent.arguments) for intent in turn.intents]
    names = {name: name if name in tools else function_name(name) for name, _ in requests}
    functions = [names[name] for name, _ in requests]
    if len(functions) > 1 and request.options.get("parallel_tool_calls") is False:
        return []
    if not _allows(choice, functions):
        return []
    is_valid = all(tools.accepts(names[name], arguments) for name, arguments in requests)
    return turn.to_tool_calls(names=names) if is_valid else []


def _is_whole(turn: Turn) -> bool:
    """Whether its calls say all that the turn does. They cannot say that one replaces another."""
    is_repaired = any(intent.replaces for intent in turn.intents[1:])
    return not (turn.left_out or is_repaired) and all(each.is_complete for each in turn.intents)


def _allows(choice: Any, functions: list[str]) -> bool:
    """Whether a `tool_choice` allows calls of these functions."""
    match choice:
        case None | "auto" | "required":
            return True
        case {"type": "function", "function": {"name": name}}:
            return functions == [name]
        case {"type": "allowed_tools", "allowed_tools": {"tools": list(allowed)}}:
            return all(any(_allows(tool, [name]) for tool in allowed) for name in functions)
    return False
