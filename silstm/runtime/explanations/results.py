"""What an explanation holds."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from silstm.runtime.explanations.calls import Origin
from silstm.types import Ranked, Turn

Decider = Literal["model", "rule", "example", "answer", "refusal", "empty"]


@dataclass(frozen=True)
class Word:
    """`without` is the intent's probability with the word left out.

    `weight` is the fall in its log odds: above 0, the word speaks for the intent.
    """

    text: str
    start: int
    end: int
    weight: float
    without: float


@dataclass(frozen=True)
class RulePlace:
    """A template as it is written, and where."""

    template: str
    path: str
    line: int


@dataclass(frozen=True)
class ThesaurusMatch:
    """Words of the turn that name an entry `exact`ly, or else sound like it.

    It is `used` if a slot of the parse has that entry for those words.
    """

    slot: str
    text: str
    value: str
    start: int
    end: int
    exact: bool
    used: bool


@dataclass(frozen=True)
class NearExample:
    """A labelled turn, with a `similarity` from 0 to 1."""

    text: str
    intents: tuple[str, ...]
    markup: str
    similarity: float
    path: str
    line: int


@dataclass(frozen=True)
class ExplainedRequest:
    """`ranking`, `words` and the probabilities are the network's own, whatever decided.

    `with_memory` is None for an intent that only a rule has, and `without_memory` is None then or
    if nothing came before the request: no turn, no question, and no request of the same turn.
    It is decided by a refusal if an intent was chosen for it, and a later check then dropped that.
    `origins` says where each of its arguments came from.
    """

    intent: str | None
    text: str
    start: int
    end: int
    decided_by: Decider
    rule: RulePlace | None = None
    ranking: tuple[Ranked, ...] = ()
    words: tuple[Word, ...] = ()
    with_memory: float | None = None
    without_memory: float | None = None
    origins: dict[str, Origin] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "ranking": [ranked._asdict() for ranked in self.ranking],
            "words": list(map(asdict, self.words)),
        }


@dataclass(frozen=True)
class Explanation:
    """`requests` has one for each of `turn.intents`.

    `state` is the memory before the turn, and `without_memory` is the parse with an empty one, or
    None if it was empty.
    """

    turn: Turn
    requests: Sequence[ExplainedRequest]
    state: dict[str, Any]
    without_memory: Turn | None
    matches: Sequence[ThesaurusMatch]
    nearest: Sequence[NearExample]

    @property
    def ranking(self) -> tuple[Ranked, ...]:
        """The first request's."""
        return self.requests[0].ranking

    @property
    def words(self) -> tuple[Word, ...]:
        """The first request's."""
        return self.requests[0].words

    @property
    def rule(self) -> RulePlace | None:
        """The first request's."""
        return self.requests[0].rule

    def to_dict(self) -> dict[str, Any]:
        return {
            "turn": self.turn.to_dict(),
            "requests": [request.to_dict() for request in self.requests],
            "state": self.state,
            "without_memory": self.without_memory.to_dict() if self.without_memory else None,
            "matches": list(map(asdict, self.matches)),
            "nearest": [asdict(near) | {"intents": list(near.intents)} for near in self.nearest],
        }
