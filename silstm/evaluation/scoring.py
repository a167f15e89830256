"""Scoring a model, or the predictions of any system, against labelled data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Protocol

from silstm.errors import UsageError
from silstm.evaluation.judging import Predictions, Verdict, judge
from silstm.evaluation.labels import NO_INTENT
from silstm.evaluation.metrics import measure
from silstm.files import StrPath
from silstm.formats import read_corpus
from silstm.types import Corpus, Example, Turn


class Parser(Protocol):
    """What `evaluate` needs of a pipeline."""

    @property
    def out_of_scope(self) -> str | None: ...

    def parse_stream(
        self,
        pairs: Iterable[tuple[str | None, str]],
        /,
        *,
        errors: Literal["mark"],
        now: datetime | None = None,
    ) -> Iterator[Turn]: ...


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`metrics` is the contents of metrics.json; `verdicts` has one item a labelled turn."""

    metrics: dict[str, Any]
    verdicts: list[Verdict] = field(repr=False)
    out_of_scope: str = NO_INTENT


def compare(
    gold: Corpus,
    predicted: Predictions,
    *,
    out_of_scope: str | None,
    arguments: Iterable[str] | None = None,
) -> Evaluation:
    """Score parses, or the examples of a prediction file: one for each gold turn, in order.

    Where the gold gives calls, `arguments` names the only ones to score.
    """
    no_intent = out_of_scope or NO_INTENT
    verdicts = judge(gold, predicted, no_intent, scored_arguments(gold, arguments))
    return Evaluation(measure(verdicts, no_intent, tagged=gold.tagged), verdicts, no_intent)


def evaluate(
    nlu: Parser,
    data: StrPath | Iterable[StrPath] | Corpus,
    *,
    now: datetime | None = None,
    arguments: Iterable[str] | None = None,
) -> Evaluation:
    """Parse labelled data and score it. Each session's history is the model's own predictions.

    `now` is when the turns were said. `arguments` names the only arguments of calls to score.
    """
    if not hasattr(nlu, "parse_stream"):
        raise UsageError(f"evaluate takes what silstm.load returns, not a {type(nlu).__name__}")
    gold = data if isinstance(data, Corpus) else read_corpus(data)
    turns = list(parses(nlu, gold.examples, now))
    return compare(gold, turns, out_of_scope=nlu.out_of_scope, arguments=arguments)


def parses(nlu: Parser, examples: Iterable[Example], now: datetime | None = None) -> Iterator[Turn]:
    clock = {"now": now} if now else {}
    return nlu.parse_stream(((e.session, e.text) for e in examples), errors="mark", **clock)


def scored_arguments(gold: Corpus, names: Iterable[str] | None) -> set[str] | None:
    """A misspelt name would leave its argument unscored, and the scores too good."""
    if names is None:
        return None
    scored = {names} if isinstance(names, str) else set(names)
    known = {name for e in gold.examples for call in e.arguments or () for name in call}
    if unknown := sorted(scored - known):
        raise UsageError(
            f"no call in the data has the argument {unknown[0]!r}; "
            f"its calls have {', '.join(sorted(known)) or 'none'}"
        )
    return scored
