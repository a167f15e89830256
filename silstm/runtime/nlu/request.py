"""What the stages of a turn work on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from silstm.model.memorised import LabelledRequest
from silstm.model.predictor import Chosen, Encoding, Tags
from silstm.text.tokens import Tokens
from silstm.types import Turn

if TYPE_CHECKING:  # hassil is imported only for a model that has rules
    from silstm.runtime.dialog.state import PastRequest
    from silstm.templates import RuleMatch


class Limit(NamedTuple):
    """The intents that the application allows, and whether it has just asked a question."""

    intents: frozenset[int]
    asking: bool
    of_rules: frozenset[str] = frozenset()  # those that only a rule has


@dataclass(slots=True)
class Options:
    """What the caller says about the turns, beside their texts. See `Session.parse`."""

    limit: Limit | None = None
    expect: str | None = None
    confirm: bool = False
    choices: Sequence[str] = ()
    alternatives: Sequence[str] = ()
    partial: bool = False
    now: datetime | None = None
    time: float | None = None  # of a live turn, in seconds since 1970
    defaults: Mapping[str, Any] | None = None


class Matched(NamedTuple):
    """A rule's match, or the labels of a training example with the same text."""

    rule: "RuleMatch | None" = None
    labels: Sequence[LabelledRequest] = ()


class Phrasing(NamedTuple):
    """How a request is put, where that may be other than as a plain order."""

    text: str  # the whole turn, with its tokens and their encoding
    tokens: Tokens
    encoding: Encoding
    places: Sequence[int]  # of the request's own tokens
    forms: list[float]  # the probability of each `Form`
    excluded: Sequence[tuple[int, int]]  # stretches of tokens
    is_aside: bool  # to another request of the turn


@dataclass(slots=True)
class Request:
    """A turn, or one part of a turn that holds several. Each stage fills in the next fields."""

    text: str  # the whole turn's, in which the tokens have their places
    tokens: Tokens
    encoding: Encoding
    is_part: bool = False
    certainty: float = 1.0  # the product of the probabilities of all that was decided so far
    phrasing: Phrasing | None = None
    cell: int = 0  # the memory before it
    past: "Sequence[PastRequest]" = ()  # the requests that it may refer to, the latest first
    probabilities: list[float] = field(default_factory=list)
    chosen: Chosen = (0,)
    continuing: Mapping[str | None, float] | None = None  # by chosen intent: that it follows up
    repairs: bool = False
    trust: float = 1.0  # its confidence, whether or not it is complete
    matched: Matched | None = None
    tags: Tags | None = None
    parse: Turn = field(init=False)

    @property
    def leans_on_last(self) -> bool:
        """Whether its intent was chosen as a follow-up's."""
        return (self.continuing or {}).get(self.parse.intent, 0) > 0.5
