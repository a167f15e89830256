"""Gathering the parts of an explanation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from silstm.errors import LimitError
from silstm.files import StrPath
from silstm.lexicon import Lexicon
from silstm.model.memory import EMPTY, to_state
from silstm.runtime.catalogue import Catalogue
from silstm.runtime.dialog.wake import restore
from silstm.runtime.engine import Engine, Step
from silstm.runtime.explanations.occlusion import Occlusion
from silstm.runtime.explanations.results import (
    ExplainedRequest,
    Explanation,
    RulePlace,
    ThesaurusMatch,
)
from silstm.runtime.nlu.confidence import Ranking
from silstm.runtime.nlu.turns import Hints
from silstm.text.markers import without_markers
from silstm.text.normalise import tidy
from silstm.text.tokens import Tokens
from silstm.types import Turn

MOST_MATCHES = 20


def explain(
    engine: Engine,
    catalogue: Catalogue,
    text: str,
    heard: str,
    cell: int,
    hints: Hints,
    data: StrPath | Iterable[StrPath],
) -> Explanation:
    """`heard` is the text with its wake words blanked out."""
    turn, steps = engine.trace(heard, cell, catalogue, hints)
    if turn.error:
        raise LimitError(turn.error)
    alone = None
    if cell != EMPTY:
        alone = restore(engine.trace(heard, EMPTY, catalogue, hints)[0], text)
    nearest = []
    if data:
        from silstm.runtime.explanations.nearest import nearest_examples

        nearest = nearest_examples(heard, data)
    requests = list(_requests(engine, catalogue.lexicon, restore(turn, text), heard, steps))
    matches = _matches(catalogue, heard, engine.split(heard))
    return Explanation(turn, requests, to_state(cell, engine.spec), alone, matches, nearest)


def _requests(
    engine: Engine, lexicon: Lexicon, turn: Turn, heard: str, steps: list[Step]
) -> Iterator[ExplainedRequest]:
    names, network = engine.spec.intents, engine.network_only()
    # DGM finds several requests in one step.
    occluded = cache(lambda place: Occlusion(network, lexicon, heard, steps[place]))
    for intent in turn.intents:
        start, end = intent.start, intent.end
        request = ExplainedRequest(intent.name, turn.text[start:end], start, end, "empty")
        if not steps:
            yield request
            continue
        place = sum(step.tokens.starts[0] <= start for step in steps[1:])
        step = steps[place]
        request = replace(
            _with_decider(request, step), ranking=tuple(Ranking(names, step.probabilities))
        )
        if intent.name in names:
            number, occlusion = names.index(intent.name), occluded(place)
            request = replace(
                request,
                words=occlusion.words(number, turn.text),
                with_memory=step.probabilities[number],
                without_memory=None if step.cell == EMPTY else occlusion.without_memory(number),
            )
        yield request


def _with_decider(request: ExplainedRequest, step: Step) -> ExplainedRequest:
    if step.explicit is None:
        return replace(request, decided_by="model")
    if step.explicit.match is None:
        return replace(request, decided_by="example")
    template = step.explicit.match.template
    place = RulePlace(template.text, template.path, template.line)
    return replace(request, decided_by="rule", rule=place)


def _matches(catalogue: Catalogue, text: str, tokens: Tokens) -> list[ThesaurusMatch]:
    """The longest matches, less those inside another of the same slot, in spoken order."""
    found = catalogue.lexicon.matches(tokens.symbols)
    found.sort(key=lambda match: (match[2] - match[3], not match[1], match))
    kept: list[ThesaurusMatch] = []
    for slot, exact, first, last in found:
        start, end = tokens.starts[first], tokens.ends[last - 1]
        if any(each.slot == slot and each.start <= start and end <= each.end for each in kept):
            continue
        said = tidy(without_markers(text, start, end))
        entry = catalogue.corrector.look_up(slot, said, fuzzy=not exact)
        value = entry.candidates[0].value if entry.candidates and not entry.listed else entry.value
        kept.append(ThesaurusMatch(slot, text[start:end], value, start, end, exact))
        if len(kept) == MOST_MATCHES:
            break
    return sorted(kept, key=lambda match: (match.start, match.end, match.slot))
