"""Scoring a model, or the predictions of any system, against labelled data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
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
        self, pairs: Iterable[tuple[str | None, str]], /, *, errors: Literal["mark"]
    ) -> Iterator[Turn]: ...


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`metrics` is the contents of metrics.json; `verdicts` has one item a labelled turn."""

    metrics: dict[str, Any]
    verdicts: list[Verdict] = field(repr=False)


def compare(gold: Corpus, predicted: Predictions, *, out_of_scope: str | None) -> Evaluation:
    """Score parses, or the examples of a prediction file: one for each gold turn, in order."""
    no_intent = out_of_scope or NO_INTENT
    verdicts = judge(gold, predicted, no_intent)
    return Evaluation(measure(verdicts, no_intent, tagged=gold.tagged), verdicts)


def evaluate(nlu: Parser, data: StrPath | Iterable[StrPath] | Corpus) -> Evaluation:
    """Parse labelled data and score it. Each session's history is the model's own predictions."""
    if not hasattr(nlu, "parse_stream"):
        raise UsageError(f"evaluate takes what silstm.load returns, not a {type(nlu).__name__}")
    gold = data if isinstance(data, Corpus) else read_corpus(data)
    return compare(gold, list(parses(nlu, gold.examples)), out_of_scope=nlu.out_of_scope)


def parses(nlu: Parser, examples: Iterable[Example]) -> Iterator[Turn]:
    return nlu.parse_stream(((e.session, e.text) for e in examples), errors="mark")
