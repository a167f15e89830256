"""The dialog so far, as a request's `messages` tell it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from silstm.errors import UsageError
from silstm.runtime import Pipeline, Session
from silstm.runtime.dialog.state import MAX_REQUESTS
from silstm.serving.chat.protocol import Json


class Exchange(NamedTuple):
    """A user's message, and the messages that follow it up to the next."""

    messages: list[Json]

    @property
    def text(self) -> str | None:
        """What the user said, or None if there is more to it, such as a picture."""
        return text_of(self.messages[0])

    @property
    def calls(self) -> list[Any]:
        found: list[Any] = []
        for message in self.messages:
            match message:
                case {"tool_calls": [_, *_] as calls}:
                    found += calls
                case {"function_call": dict(function)}:  # the protocol's older form
                    found.append({"function": function})
        return found


def text_of(message: Json) -> str | None:
    match message.get("content"):
        case str(text):
            return text
        case list(parts) if all(isinstance(p, dict) and type(p.get("text")) is str for p in parts):
            return " ".join(part["text"] for part in parts)
    return None


def recent_exchanges(messages: Sequence[Json]) -> list[Exchange]:
    """The last exchange, after as many as a follow-up can reach: messages have no times."""
    starts = [at for at, message in enumerate(messages) if message.get("role") == "user"]
    starts = starts[-MAX_REQUESTS - 1 :]
    ends = [*starts[1:], len(messages)]
    return [Exchange(list(messages[start:end])) for start, end in zip(starts, ends, strict=False)]


def session_after(
    exchanges: Sequence[Exchange], nlu: Pipeline, intents: Mapping[str, str]
) -> Session:
    """A session that has made these exchanges' calls. `intents` are by their functions' names."""
    session, has_calls = nlu.session(), False
    for exchange in exchanges:
        calls = exchange.calls[-MAX_REQUESTS:]
        for call in calls:
            if not _remember(session, call, intents):
                _lose_the_thread(session)
        if not calls:
            if has_calls and _is_side_talk(session, exchange.text):
                session.remember(None)
            else:
                _lose_the_thread(session)
        has_calls = has_calls or bool(calls)
    return session


def _remember(session: Session, call: Any, intents: Mapping[str, str]) -> bool:
    """False for a function that the model lacks, or arguments that cannot be read."""
    try:
        arguments = call["function"].get("arguments") or {}
        given = orjson.loads(arguments) if isinstance(arguments, str) else arguments
        session.remember(intents[call["function"]["name"]], given)
    except (KeyError, TypeError, AttributeError, ValueError):
        return False
    return True


def _is_side_talk(session: Session, text: str | None) -> bool:
    """If not, it is a request that the LLM declined or asked back about."""
    try:
        return text is not None and not session.peek(text).intents[0].in_scope
    except UsageError:  # too long to parse
        return False


def _lose_the_thread(session: Session) -> None:
    """The talk has moved on to what the model cannot follow, so 它 means nothing older."""
    session.reset()
    session.remember(None)
