"""What a session remembers between turns. It names intents, so it outlives a change of model."""

from collections.abc import Mapping
from reprlib import repr as brief
from typing import Any, NamedTuple

import orjson

from silstm.errors import UsageError
from silstm.types import Arguments

STATE_VERSION = 2
MAX_REQUESTS = 4  # a pronoun seldom reaches further back
MAX_ARGUMENT_BYTES = 1024  # of one request, as JSON
CONTEXT_SECONDS = 120.0


class PastRequest(NamedTuple):
    """`time` is in seconds since 1970, or None for a turn of a file.

    `confidence` is the probability that it was parsed rightly, and that no request has been missed
    since. Whatever is carried from it is no surer.
    """

    intent: str
    arguments: Arguments
    time: float | None = None
    confidence: float = 1.0


class DialogState(NamedTuple):
    """`intent` and `interrupted` are the network's memory cell.

    `requests` are the last ones in scope, the latest first. They include those of rules, which
    the network may not know.
    """

    intent: str | None = None  # the last that was in scope
    interrupted: bool = False  # whether an out-of-scope turn came after it
    requests: tuple[PastRequest, ...] = ()

    def after(self, request: PastRequest | None, *, is_learned: bool = True) -> "DialogState":
        """None is out of scope. To the memory cell, so is an intent that was not learned."""
        if request is None:
            return DialogState(self.intent, True, self.requests)
        # Past a request that cannot be kept whole, a follow-up would refer to the wrong thing.
        requests = (request, *self.requests[: MAX_REQUESTS - 1]) if _fits(request) else ()
        if is_learned:
            return DialogState(request.intent, False, requests)
        return DialogState(self.intent, True, requests)

    def doubted(self, confidence: float) -> "DialogState":
        """After a turn that was refused only so surely: a follow-up may refer to that instead."""
        requests = (
            r._replace(confidence=round(r.confidence * confidence, 2)) for r in self.requests
        )
        return self._replace(requests=tuple(requests))

    def recent(self, now: float | None, seconds: float) -> tuple[PastRequest, ...]:
        """The requests that a follow-up at the time `now` may refer to."""
        if now is None:
            return self.requests
        return tuple(r for r in self.requests if r.time is None or abs(now - r.time) <= seconds)

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": STATE_VERSION,
            "intent": self.intent,
            "interrupted": self.interrupted,
            "requests": [
                request._asdict() | {"arguments": dict(request.arguments)}
                for request in self.requests
            ],
        }

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> "DialogState":
        """From what `to_dict` gave, in this release or an earlier one."""
        try:
            version, intent, interrupted = state["version"], state["intent"], state["interrupted"]
            if version not in (1, STATE_VERSION):
                raise UsageError(
                    f"the state has version {brief(version)}, from a later release; upgrade silstm"
                )
            requests = tuple(map(_past_request, state["requests"] if version > 1 else ()))
            if not isinstance(intent, str | None) or len(requests) > MAX_REQUESTS:
                raise TypeError
        except (KeyError, TypeError, ValueError) as error:
            if isinstance(error, UsageError):
                raise
            message = f"{brief(state)} is not a saved state; pass `session.state`"
            raise UsageError(message) from error
        return cls(intent, bool(interrupted), requests)


NEW_DIALOG = DialogState()


def _past_request(saved: Mapping[str, Any]) -> PastRequest:
    time = None if saved["time"] is None else float(saved["time"])
    request = PastRequest(
        saved["intent"], {**saved["arguments"]}, time, float(saved.get("confidence", 1))
    )
    if not (isinstance(request.intent, str) and 0 <= request.confidence <= 1 and _fits(request)):
        raise TypeError
    return request


def _fits(request: PastRequest) -> bool:
    try:
        return not request.arguments or len(orjson.dumps(request.arguments)) <= MAX_ARGUMENT_BYTES
    except orjson.JSONEncodeError:
        return False
