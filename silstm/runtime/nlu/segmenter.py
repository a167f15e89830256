"""Cutting a turn into its requests, and joining their parses again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from math import prod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from silstm.lexicon import Lexicon
from silstm.model.forms import CLAUSES, THINGS, Reading, Role, form_reader
from silstm.model.graphs import Array
from silstm.model.memory import EMPTY
from silstm.model.predictor import Encoding, Predictor
from silstm.runtime.nlu import cuts
from silstm.runtime.nlu.clauses import along_rules, rules_confirm, wordings
from silstm.runtime.nlu.matcher import Matcher
from silstm.runtime.nlu.parts import Part, exclusions_in, one_for_each
from silstm.runtime.nlu.request import Phrasing, Request
from silstm.text.tokens import Tokens
from silstm.types import MAX_TURN_CHARACTERS, Intent, Turn

if TYPE_CHECKING:
    from silstm.templates import RuleMatch

_SHORTEST_NAME = 3  # tokens; a large thesaurus lists many a word of two
_LONGEST_JUDGED = 48  # tokens; past this, reading each cut's sides costs much and gains nothing
_SURE = 0.9


class _Whole(NamedTuple):
    """A turn before it is cut."""

    text: str
    tokens: Tokens
    encoding: Encoding
    reading: Reading | None
    lexicon: Lexicon
    expect: str | None  # a reply to a question is most likely one value
    encoded: dict[tuple[int, ...], Encoding]  # the parts that were read to judge a cut, by places


class Segmenter:
    def __init__(self, predictor: Predictor, matcher: Matcher) -> None:
        self._predictor, self._spec = predictor, predictor.featurise.spec
        self._covers, self._rules = matcher.covers, matcher.own_rules
        self._is_older = self._spec.forms is None  # it parses as it did, but for rules
        reads_forms = self._spec.tokens == "characters" and (self._rules or not self._is_older)
        self._read = form_reader() if reads_forms else None

    def __call__(
        self, texts: Sequence[str], lexicon: Lexicon, expect: str | None
    ) -> list[list[Request]]:
        """Each turn's requests, encoded. A turn with no tokens, or past the limit, has none."""
        encode, split = self._predictor.encode, self._predictor.featurise.split
        found: list[list[Request]] = [[] for _ in texts]
        spoken = {
            turn: tokens
            for turn, text in enumerate(texts)
            if len(text) <= MAX_TURN_CHARACTERS and (tokens := split(text)).symbols
        }
        batch = [texts[turn] for turn in spoken], list(spoken.values())
        encodings = encode(*batch, lexicon, expect)
        may_be_cut = list(map(_may_be_cut, encodings))
        in_full = [True] * len(spoken) if self._rules else may_be_cut
        readings = self._read(*batch, in_full) if self._read else [None] * len(spoken)
        unread: list[Request] = []
        for turn, text, tokens, encoding, reading, is_doubtful in zip(
            spoken, *batch, encodings, readings, may_be_cut, strict=True
        ):
            may_have_ruled_clauses = self._rules and len(text) > len(tokens.symbols)
            if reading or may_have_ruled_clauses or is_doubtful:
                whole = _Whole(text, tokens, encoding, reading, lexicon, expect, {})
                found[turn] = self._requests(whole)
                unread += [r for r in found[turn] if r.is_part and r.encoding is encoding]
            else:
                found[turn].append(Request(text, tokens, encoding))
        if unread:
            batch = [part.text for part in unread], [part.tokens for part in unread]
            for part, encoding in zip(unread, encode(*batch, lexicon, expect), strict=True):
                part.encoding = encoding
        return found

    def _requests(self, turn: _Whole) -> list[Request]:
        """A part that has not been encoded by itself has the whole turn's encoding."""
        text, tokens, encoding, reading, *_ = turn
        parts, certainty = self._parts(turn)
        requests = []
        for part in parts:
            is_part = len(part.places) < len(tokens.symbols)
            own = turn.encoded.get(tuple(part.places), encoding)
            requests.append(request := Request(*part.of(text, tokens), own, is_part))
            if reading:
                forms = reading.forms_of(part.places)
                request.phrasing = Phrasing(
                    *turn[:3], part.places, forms, part.excluded, part.is_aside
                )
        requests[0].certainty = certainty  # the doubt about the cuts is counted once
        if reading and self._is_older and not any(self._is_ruled(turn, part) for part in parts):
            return self._requests(turn._replace(reading=None))
        return requests

    def _parts(self, turn: _Whole) -> tuple[list[Part], float]:
        """The turn's parts, and the probability that they are right."""
        text, tokens, encoding, reading, lexicon, expect, _ = turn
        length = len(tokens.symbols)
        whole = [Part(range(length))]
        match = self._rules.match(text, tokens, lexicon) if self._rules else None
        if match and not match.wildcards:
            return whole, 1.0

        # The boundary head never saw a rule's sentence, so it has no say in a wildcard.
        boundaries = None if match else encoding.get("boundaries")
        own = None if boundaries is None else (np.tanh(boundaries / 2) + 1) / 2
        chances = np.zeros(length) if own is None else own.copy()
        roles = reading.roles() if reading else [int(Role.PLAIN)] * length
        judge = None
        if (reading or not self._is_older) and not expect:
            chances = np.maximum(chances, reading.cuts if reading else 0)
            judge = partial(self._chance_of_cut, turn, own)
        if judge or reading:
            _spare_names(turn, chances, roles)
        if reading:
            _spare_roles(reading, chances, roles)
        if match:
            _spare_own_words(match, tokens, chances, roles)
        edges, certainty = cuts.cut(chances, judge)
        if self._rules:
            edges = along_rules(text, tokens, edges, self._rules, lexicon)
            if len(edges) > 2 and rules_confirm(text, tokens, edges, self._rules, lexicon):
                certainty = 1.0

        parts = [Part(range(*each)) for each in pairwise(edges)]
        if reading:
            certainty *= reading.certainty_of_roles()
            parts = [each for part in parts for each in self._by_roles(turn, part, roles)]
        if parts != whole and not match and self._covers(text, tokens, lexicon):
            return whole, 1.0
        return parts, certainty

    def _chance_of_cut(
        self, turn: _Whole, own: Array | None, first: int, place: int, last: int
    ) -> float:
        reading, stretches = turn.reading, [range(first, place), range(place, last)]
        shared = cuts.around(reading.cuts, place) if reading else 0.0
        if reading and shared > _SURE:
            before, after = (np.argmax(reading.forms_of(each)) for each in stretches)
            if before != after:  # such as an order and a question, which few models learn apart
                return shared
        chance = None if own is None else cuts.around(own, place)
        if cuts.by_networks(shared, chance) < cuts.HOPELESS:
            return min(shared, chance or 0)
        if len(turn.tokens.symbols) > _LONGEST_JUDGED:
            return cuts.unread(shared, chance)
        *guesses, whole = self._guesses(turn, list(map(Part, stretches)))
        if chance is not None and self._keeps(whole.intent, CLAUSES):
            return chance
        return cuts.weighed(shared, chance, guesses, whole, self._spec.clause_share)

    def _by_roles(self, turn: _Whole, part: Part, roles: list[int]) -> Iterator[Part]:
        """The part without what is no request, or one for each of its several things."""
        if excluded := exclusions_in(part.places, roles):
            part = replace(part, excluded=excluded)
            if not self._spec.excluding_slots:  # the model never learnt such words
                rest = part.without(roles, Role.EXCLUDED, Role.LINK)
                part = (
                    part if self._is_ruled(turn, part) and not self._is_ruled(turn, rest) else rest
                )
        elif len(part.places) < len(roles):
            part.is_aside = all(roles[place] == Role.ASIDE for place in part.places)
            part = part.trimmed(roles, Role.LINK)  # the model might take one for a part of a name
        each = one_for_each(part, roles)
        if each:
            *guesses, _ = self._guesses(turn, each)
            intent, *others = {guess.intent for guess in guesses}
            each = each if others or not self._keeps(intent, THINGS) else []
        for own in each or [part]:
            # A reason helps the network, but a rule would miss the request or take the reason in.
            bare = own.trimmed(roles, Role.ASIDE) if self._rules and Role.ASIDE in roles else None
            yield bare if bare and self._is_ruled(turn, bare) else own

    def _guesses(self, turn: _Whole, parts: Sequence[Part]) -> list[cuts.Guess]:
        """What each part asks for, with no memory, and then what the whole turn does."""
        texts, tokens = zip(*(part.of(turn.text, turn.tokens) for part in parts), strict=True)
        keys = [tuple(part.places) for part in parts]
        for key, text, own in zip(keys, texts, tokens, strict=True):
            if key not in turn.encoded:
                (turn.encoded[key],) = self._predictor.encode(
                    [text], [own], turn.lexicon, turn.expect
                )
        encodings = [*map(turn.encoded.__getitem__, keys), turn.encoding]
        scores = self._predictor.intents(encodings, [EMPTY] * len(encodings))["probabilities"]
        guesses = [
            cuts.Guess(self._spec.intents[best] if best else None, max(own[1:]))
            for best, own in zip(scores.argmax(1).tolist(), scores.tolist(), strict=True)
        ]
        if len(parts) == 2 and guesses[0].intent and guesses[0].intent == guesses[1].intent:
            rivals = self._are_rivals(guesses[0].intent, encodings[:2], tokens)
            guesses[:2] = [guess._replace(rivals=rivals) for guess in guesses[:2]]
        for place, words in enumerate(zip(texts, tokens, strict=True)):
            if match := self._rule_for(*words, turn.lexicon):
                guesses[place] = cuts.Guess(match.intent, 1.0)
        return guesses

    def _are_rivals(
        self, intent: str, encodings: Sequence[Encoding], sides: Sequence[Tokens]
    ) -> bool:
        """Whether two sides have different values for an argument that takes only one."""
        spec, parameters = self._spec, self._spec.parameters_of(intent)
        found = self._predictor.tag(encodings, [(spec.numbers[intent],)] * 2)
        before, after = (
            {spec.argument_of(spec.slots[n]): side.symbols[a:b] for n, a, b in tags.spans}
            if tags
            else {}
            for tags, side in zip(found, sides, strict=True)
        )
        return any(
            parameters.get(name, {}).get("count") == "one" and after.get(name, value) != value
            for name, value in before.items()
        )

    def _keeps(self, intent: str | None, feature: str) -> bool:
        """Whether single requests in the intent's examples have this."""
        return feature in (self._spec.forms or {}).get(intent or "", ())

    def _is_ruled(self, turn: _Whole, part: Part) -> bool:
        return bool(self._rules and self._rule_for(*part.of(turn.text, turn.tokens), turn.lexicon))

    def _rule_for(self, text: str, tokens: Tokens, lexicon: Lexicon) -> "RuleMatch | None":
        rules = self._rules
        matches = (rules.match(text, each, lexicon) for each in wordings(tokens)) if rules else ()
        return next(filter(None, matches), None)


def _may_be_cut(encoding: Encoding) -> bool:
    boundaries = encoding.get("boundaries")
    return boundaries is not None and max(boundaries.tolist()) > cuts.CUT_THRESHOLD


def _spare_roles(reading: Reading, chances: Array, roles: list[int]) -> None:
    """Only the form network may cut at an exclusion or among things: a half would act wrongly."""
    if Role.EXCLUDED in roles or roles.count(Role.THING) > 1:
        for place in np.flatnonzero(np.array(roles) >= Role.LINK).tolist():
            chances[place : place + 2] *= reading.cuts[place : place + 2] > _SURE


def _spare_names(turn: _Whole, chances: Array, roles: list[int]) -> None:
    """Leave a listed name whole, such as the song 我和我的祖国."""
    for _, exact, first, last in turn.lexicon.matches(turn.tokens.symbols):
        if exact and last - first >= _SHORTEST_NAME:
            chances[first + 1 : last] = 0
            if Role.LINK in (inside := set(roles[first:last])) and len(inside) > 1:
                roles[first:last] = [Role.PLAIN] * (last - first)


def _spare_own_words(match: "RuleMatch", tokens: Tokens, chances: Array, roles: list[int]) -> None:
    """Where a rule matches the whole turn, only what its wildcards took is open to question."""
    values = {n for slot in match.slots for n in range(*tokens.covering(slot.start, slot.end))}
    own = set(range(len(roles))) - values
    if any(roles[place] == Role.LINK for place in own):  # as in 对比{a}和{b}
        roles[:] = [Role.PLAIN] * len(roles)
    for place in own:
        chances[place : place + 2], roles[place] = 0, Role.PLAIN


def joined(parts: Sequence[Turn]) -> Turn:
    """One turn from the parses of its parts. A part that is out of scope is left out."""
    if len(parts) == 1:
        return parts[0]
    kept = [turn for turn in parts if turn.intents[0].in_scope]
    if kept:
        lead, intents = kept[0], tuple(intent for turn in kept for intent in turn.intents)
    else:  # a refusal is as sure as its least sure part
        lead = min(parts, key=lambda turn: turn.confidence)
        start, end = parts[0].intents[0].start, parts[-1].intents[-1].end
        intents = (Intent(lead.intent, lead.confidence, start, end, in_scope=False),)
    refused = [turn.intents[0] for turn in parts if not turn.intents[0].in_scope]
    by_rule = all(turn.source == "rule" for turn in kept or parts)
    return replace(
        lead,
        intents=intents,
        slots=tuple(slot for turn in kept for slot in turn.slots),
        parse_confidence=prod(turn.parse_confidence for turn in parts),
        source="rule" if by_rule else "model",
        left_out=tuple((i.start, i.end) for i in refused) if kept else (),
    )


def without_repeats(parts: Sequence[Turn]) -> list[Turn]:
    """A speaker who says the same again, in whatever words, still makes one request."""
    return [next(same) for _, same in groupby(parts, _meaning)]


def _meaning(turn: Turn) -> object:
    if not turn.intents[0].in_scope:
        return id(turn)
    slots = [(slot.name, slot.value) for slot in turn.slots]
    return [(intent.name, intent.arguments, intent.excluded) for intent in turn.intents], slots


def assign_to_intents(turn: Turn, tokens: Tokens, relevance: Array) -> None:
    """Give each of DGM's intents its own slots, and the text around its relevant tokens."""
    cores = []
    for intent, weights in zip(turn.intents, relevance, strict=False):
        intent.slots = tuple(slot for slot in turn.slots if slot.intent == intent.name)
        centre = round(float(weights @ np.arange(len(weights))))
        start = min([tokens.starts[centre], *(slot.start for slot in intent.slots)])
        cores.append((start, max([tokens.ends[centre], *(slot.end for slot in intent.slots)])))
    middles = [(end + start) // 2 for (_, end), (start, _) in pairwise(cores)]
    edges = pairwise([tokens.starts[0], *middles, tokens.ends[-1]])
    for intent, (start, end), core in zip(turn.intents, edges, cores, strict=True):
        intent.start, intent.end = min(start, core[0]), max(end, core[1])
