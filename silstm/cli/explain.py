"""`silstm explain`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import orjson
from typer import Argument, Option

from silstm.cli import dialog_options, options
from silstm.cli.display import parse_line
from silstm.errors import UsageError

if TYPE_CHECKING:
    from silstm.runtime.dialog.session import ParseOptions
    from silstm.runtime.explanations import ExplainedRequest, Explanation, ThesaurusMatch
    from silstm.types import Intent, Turn

Row = tuple[str, list[str]]  # a label, and its lines

_LABEL_WIDTH = 12
_DECIDERS = {
    "model": "the network",
    "example": "a training example with the same text",
    "answer": "its reading as the answer to the question",
    "refusal": "a later check: it asks for nothing now, has nothing to refer to, or is no answer",
    "empty": "nothing: the turn has no words",
}
_ORIGINS = {
    "said": "said",
    "inferred": "inferred from the wording",
    "carried": "carried from an earlier request",
    "default": "the session's default",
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
    intents: Annotated[
        list[str] | None, Option(metavar="NAME,...", help="The only intents to choose from.")
    ] = None,
    expect: Annotated[
        str | None, Option(metavar="SLOT", help="The slot that was just asked for.")
    ] = None,
    confirm: Annotated[bool, Option("--confirm", help="A yes or a no was just asked for.")] = False,
    choices: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A choice that was just offered. Repeatable.")
    ] = None,
    alternatives: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="Another hypothesis of the recogniser. Repeatable."),
    ] = None,
    now: dialog_options.Now = None,
    defaults: dialog_options.Defaults = None,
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
    session = nlu.session(defaults=dialog_options.defaults(defaults))
    for earlier in after or ():
        session.parse(earlier, now=now)
    hints: ParseOptions = {
        "intents": dialog_options.names(intents),
        "expect": expect,
        "confirm": confirm,
        "choices": choices or None,
        "alternatives": alternatives or (),
        "now": now,
    }
    explanation = session.explain(text, data=data or (), **hints)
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
    yield "Parse", [parse_line(turn)]
    if answer := _answer(turn):
        yield "Answer", [answer]
    if turn.left_out:
        yield "Left out", [turn.text[start:end] for start, end in turn.left_out]
    yield "Confidence", [f"{turn.parse_confidence:.2f} that the whole parse is right"]
    yield "Memory", _memory(explanation)
    yield "Thesauri", list(map(_match, sorted(explanation.matches, key=lambda m: not m.used)))
    for number, (request, intent) in enumerate(zip(requests, turn.intents, strict=True), 1):
        yield "", [""]
        if len(requests) > 1:
            yield f"Request {number}", [f"{request.text}  {_name(request.intent)}"]
        yield from _call_rows(request, intent)
        yield from _request_rows(request)
    if has_data:
        nearest = [
            f"{near.similarity:.2f}  {_name('#'.join(near.intents))}  {near.markup}  "
            f"({near.path}, line {near.line})"
            for near in explanation.nearest
        ]
        yield "", [""]
        yield "Nearest", nearest


def _answer(turn: "Turn") -> str | None:
    if turn.choice is not None:
        return f"choice {turn.choice + 1}"
    return {True: "yes", False: "no", None: None}[turn.confirmed]


def _match(match: "ThesaurusMatch") -> str:
    if match.used:
        entry = "" if match.value == match.text else f"→{match.value}"
        return f"{match.slot}: {match.text}{entry}" + ("" if match.exact else " (by sound)")
    relation = "is listed" if match.exact else f"sounds like {match.value}"
    return f"not used: {match.text} {relation} in {match.slot}"


def _memory(explanation: "Explanation") -> list[str]:
    from silstm.runtime.explanations.calls import call_text

    state, alone = explanation.state, explanation.without_memory
    if alone is None:
        return ["no earlier turn"]
    held = [call_text(past["intent"], past["arguments"]) for past in reversed(state["requests"])]
    held = [*(held or [state["intent"]]), state["interrupted"] and "a turn out of scope"]
    return ["after " + ", then ".join(filter(None, held)), "without it: " + parse_line(alone)]


def _call_rows(request: "ExplainedRequest", intent: "Intent") -> Iterator[Row]:
    from silstm.runtime.explanations.calls import remarks, value_text

    arguments = [
        f"{name}={value_text(intent.arguments[name])}  ({_ORIGINS[origin]})"
        for name, origin in request.origins.items()
    ]
    if lines := arguments + remarks(intent):
        yield "Arguments", lines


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
        legend = f"(+ speaks for {_name(request.intent)}, - against; +1 about triples its odds)"
        yield "Words", [legend, *words]
    if request.without_memory is not None:
        alone, after = request.without_memory, request.with_memory
        yield "Context", [f"{alone:.2f} on its own, {after:.2f} after what came before it"]
