"""Gathering the parts of an explanation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from silstm.errors import LimitError
from silstm.files import StrPath
from silstm.lexicon import Lexicon
from silstm.model.memory import EMPTY
from silstm.runtime.catalogue import Catalogue
from silstm.runtime.dialog.state import NEW_DIALOG, DialogState
from silstm.runtime.engine import Engine, Utterance
from silstm.runtime.explanations.calls import origins
from silstm.runtime.explanations.occlusion import Occlusion
from silstm.runtime.explanations.results import (
    ExplainedRequest,
    Explanation,
    RulePlace,
    ThesaurusMatch,
)
from silstm.runtime.nlu.confidence import Ranking
from silstm.runtime.nlu.request import Options, Request
from silstm.text.markers import without_markers
from silstm.text.normalise import tidy
from silstm.text.tokens import Tokens
from silstm.types import Turn

MOST_MATCHES = 20


def explain(
    engine: Engine,
    catalogue: Catalogue,
    text: str,
    state: DialogState,
    options: Options,
    data: StrPath | Iterable[StrPath],
) -> Explanation:
    (utterance,) = engine.understand([text], [0], {0: state}, catalogue, options)
    turn, heard = engine.turn_of(utterance, options), utterance.heard
    if turn.error:
        raise LimitError(turn.error)
    alone = None
    if state != NEW_DIALOG:
        (alone,) = engine.parse([text], [None], {}, catalogue, options)
    nearest = []
    if data:
        from silstm.runtime.explanations.nearest import nearest_examples

        nearest = nearest_examples(heard, data)
    requests = list(_requests(engine, catalogue.lexicon, turn, utterance, options.expect))
    matches = _matches(catalogue, heard, engine.predictor.featurise.split(heard), turn)
    return Explanation(turn, requests, state.to_dict(), alone, matches, nearest)


def _requests(
    engine: Engine, lexicon: Lexicon, turn: Turn, utterance: Utterance, expect: str | None
) -> Iterator[ExplainedRequest]:
    names, parts = engine.spec.intents, utterance.requests
    # DGM finds several intents in one part.
    occluded = cache(lambda place: Occlusion(engine.predictor, lexicon, parts[place], expect))
    owners = {id(intent): n for n, part in enumerate(parts) for intent in part.parse.intents}
    for intent in turn.intents:
        start, end = intent.start, intent.end
        request = ExplainedRequest(intent.name, turn.text[start:end], start, end, "empty")
        if not parts or (utterance.answer and not intent.in_scope):
            yield replace(request, decided_by="answer") if utterance.answer else request
            continue
        place = owners.get(id(intent), 0)
        part = parts[place]
        is_refused = not intent.in_scope and _chose_an_intent(engine, part)
        request = replace(
            request,
            decided_by="refusal" if is_refused else intent.source,
            rule=None if is_refused else _rule_place(part),
            origins=origins(intent),
            ranking=tuple(Ranking(names, part.probabilities)),
        )
        if intent.name in names:
            number, occlusion = names.index(intent.name), occluded(place)
            request = replace(
                request,
                words=occlusion.words(number, turn.text),
                with_memory=part.probabilities[number],
                without_memory=None if part.cell == EMPTY else occlusion.without_memory(number),
            )
        yield request


def _chose_an_intent(engine: Engine, request: Request) -> bool:
    if request.matched and request.matched.rule:
        return not engine.spec.is_out_of_scope(request.matched.rule.intent)
    return any(request.chosen)


def _rule_place(request: Request) -> RulePlace | None:
    if request.matched is None or request.matched.rule is None:
        return None
    template = request.matched.rule.template
    return RulePlace(template.text, template.path, template.line)


def _matches(catalogue: Catalogue, text: str, tokens: Tokens, turn: Turn) -> list[ThesaurusMatch]:
    """The longest matches, less those inside another of the same slot, in spoken order."""
    found = catalogue.lexicon.matches(tokens.symbols)
    found.sort(key=lambda match: (match[2] - match[3], not match[1], match))
    slots = [*turn.slots, *(slot for intent in turn.intents for slot in intent.excluded)]
    kept: list[ThesaurusMatch] = []
    for slot, exact, first, last in found:
        start, end = tokens.starts[first], tokens.ends[last - 1]
        if any(each.slot == slot and each.start <= start and end <= each.end for each in kept):
            continue
        said = tidy(without_markers(text, start, end))
        entry = catalogue.corrector.look_up(slot, said, fuzzy=not exact)
        value = entry.candidates[0].value if entry.candidates and not entry.listed else entry.value
        used = any(
            (each.name, each.value) == (slot, value) and each.start < end and start < each.end
            for each in slots
        )
        kept.append(ThesaurusMatch(slot, text[start:end], value, start, end, exact, used))
        if len(kept) == MOST_MATCHES:
            break
    return sorted(kept, key=lambda match: (match.start, match.end, match.slot))
