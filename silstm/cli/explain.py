"""`silstm explain`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import orjson
from typer import Argument, Option

from silstm.cli import options
from silstm.errors import UsageError
from silstm.formats.writers import describe

if TYPE_CHECKING:
    from silstm.runtime.explanations import ExplainedRequest, Explanation

Row = tuple[str, list[str]]  # a label, and its lines

_LABEL_WIDTH = 12
_DECIDERS = {
    "model": "the network",
    "example": "a training example with the same text",
    "empty": "nothing: the turn has no words",
}


def explain(
    text: Annotated[str, Argument(metavar="TEXT", help="One turn.")],
    model: options.Model = None,
    data: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Labelled turns, of which the nearest are shown. Repeatable."),
    ] = None,
    after: Annotated[
        list[str] | None, Option(metavar="TEXT", help="An earlier turn of the session. Repeatable.")
    ] = None,
    thesauri: options.Thesauri = None,
    rules: options.Rules = None,
    wake_word: options.WakeWords = None,
    format: Annotated[Literal["text", "json"], Option(help="How it is written.")] = "text",
    corrector: options.Corrector = None,
    device: options.ParseDevice = "cpu",
) -> None:
    """Show why a turn is parsed as it is."""
    from silstm.evaluation.terminal import printable

    if any("\ud800" <= character <= "\udfff" for character in text):
        raise UsageError("the turn is not in the terminal's encoding; set the terminal to UTF-8")
    nlu = options.load(model, thesauri, rules, wake_word, corrector, device)
    session = nlu.session()
    for earlier in after or ():
        session.parse(earlier)
    explanation = session.explain(text, data=data or ())
    if format == "json":
        print(orjson.dumps(explanation.to_dict(), option=orjson.OPT_INDENT_2).decode())
        return
    for label, lines in _rows(explanation, has_data=bool(data)):
        for number, line in enumerate(lines or ["none"]):
            print(f"{'' if number else label:{_LABEL_WIDTH}}{printable(line)}".rstrip())


def _name(intent: str | None) -> str:
    return intent or "(none)"


def _rows(explanation: "Explanation", *, has_data: bool) -> Iterator[Row]:
    turn, requests = explanation.turn, explanation.requests
    yield "Turn", [turn.text]
    yield "Parse", ["  ".join(describe(turn))]
    yield "Confidence", [f"{turn.parse_confidence:.2f} that every intent and slot is right"]
    yield "Memory", _memory(explanation)
    matches = [
        f"{match.slot}: {match.text}"
        + (f"→{match.value}" if match.value != match.text else "")
        + ("" if match.exact else " (by sound)")
        for match in explanation.matches
    ]
    yield "Thesauri", matches
    for number, request in enumerate(requests, 1):
        yield "", [""]
        if len(requests) > 1:
            yield f"Request {number}", [f"{request.text}  {_name(request.intent)}"]
        yield from _request_rows(request)
    if has_data:
        nearest = [
            f"{near.similarity:.2f}  {_name('#'.join(near.intents))}  {near.markup}  "
            f"({near.path}, line {near.line})"
            for near in explanation.nearest
        ]
        yield "", [""]
        yield "Nearest", nearest


def _memory(explanation: "Explanation") -> list[str]:
    state, alone = explanation.state, explanation.without_memory
    if alone is None:
        return ["empty"]
    held = [state["intent"], state["interrupted"] and "a turn out of scope"]
    return [
        "after " + ", then ".join(filter(None, held)),
        "without it: " + "  ".join(describe(alone)),
    ]


def _request_rows(request: "ExplainedRequest") -> Iterator[Row]:
    if rule := request.rule:
        yield "Decided by", [f"the rule at {rule.path}, line {rule.line}: {rule.template}"]
    else:
        yield "Decided by", [_DECIDERS[request.decided_by]]
    if request.ranking:
        ranking = [f"{confidence:.2f}  {_name(name)}" for name, confidence in request.ranking]
        if request.decided_by != "model":
            ranking.insert(0, "(the network's, which did not decide)")
        yield "Ranking", ranking
    words = [f"{w.weight:+5.1f}  {w.text}  ({w.without:.2f} without it)" for w in request.words]
    if words:
        yield "Words", [f"(log odds for {_name(request.intent)})", *words]
    if request.without_memory is not None:
        change = f"{request.without_memory:.2f} to {request.with_memory:.2f}"
        yield "By memory", [f"{_name(request.intent)} went from {change}"]
