"""Cutting a turn into its requests, and joining their parses again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import prod

import numpy as np

from silstm.lexicon import Lexicon
from silstm.model.graphs import Array
from silstm.model.predictor import Predictor
from silstm.runtime.nlu.clauses import along_rules
from silstm.runtime.nlu.matcher import Matcher
from silstm.runtime.nlu.request import Request
from silstm.text.tokens import Tokens
from silstm.types import MAX_TURN_CHARACTERS, Intent, Turn

CUT_THRESHOLD = -3.0  # log odds: a turn whose every boundary lies below is surely one request
_LIKELY, _SURE = 0.5, 0.97
_SHORTEST_REQUEST = 2  # tokens


class Segmenter:
    def __init__(self, predictor: Predictor, matcher: Matcher) -> None:
        self._encode, self._split = predictor.encode, predictor.featurise.split
        self._matcher = matcher

    def __call__(
        self, texts: Sequence[str], lexicon: Lexicon, expect: str | None
    ) -> list[list[Request]]:
        """Each turn's requests, encoded. A turn with no tokens, or past the limit, has none."""
        found: list[list[Request]] = [[] for _ in texts]
        spoken = {
            turn: tokens
            for turn, text in enumerate(texts)
            if len(text) <= MAX_TURN_CHARACTERS and (tokens := self._split(text)).symbols
        }
        wholes = self._encode([texts[t] for t in spoken], list(spoken.values()), lexicon, expect)
        parts: list[tuple[int, Tokens, float]] = []
        for (turn, tokens), encoding in zip(spoken.items(), wholes, strict=True):
            own, certainty = self._parts(texts[turn], tokens, encoding.get("boundaries"), lexicon)
            if len(own) == 1:
                found[turn].append(Request(texts[turn], tokens, encoding, False, certainty))
            else:  # the doubt about the cuts is counted once
                parts += [(turn, part, 1 if n else certainty) for n, part in enumerate(own)]
        if parts:
            turns, pieces, _ = zip(*parts, strict=True)
            encodings = self._encode([texts[turn] for turn in turns], pieces, lexicon, expect)
            for (turn, part, certainty), encoding in zip(parts, encodings, strict=True):
                found[turn].append(Request(texts[turn], part, encoding, True, certainty))
        return found

    def _parts(
        self, text: str, tokens: Tokens, boundaries: Array | None, lexicon: Lexicon
    ) -> tuple[list[Tokens], float]:
        parts, certainty = [tokens], 1.0
        if boundaries is not None and max(boundaries.tolist()) > CUT_THRESHOLD:
            parts, certainty = cut(tokens, boundaries)
        if rules := self._matcher.own_rules:
            parts = along_rules(text, tokens, parts, rules, lexicon)
        if len(parts) > 1 and self._matcher.covers(text, tokens, lexicon):
            parts = [tokens]
        return parts, certainty


def cut(tokens: Tokens, boundaries: Array) -> tuple[list[Tokens], float]:
    """The requests' tokens, and the probability that the cuts are right.

    Where a request may start at a token or at its neighbour, their probabilities add up.
    """
    chances = (np.tanh(boundaries / 2) + 1) / 2
    length, places, certainty = len(chances), [0], 1.0
    for place in np.argsort(-chances).tolist():
        if boundaries[place] < CUT_THRESHOLD:
            break
        if all(abs(place - edge) >= _SHORTEST_REQUEST for edge in (*places, length)):
            chance = min(float(chances[place - 1 : place + 2].sum()), 1)
            # In 关窗打开座椅加热, a doubtful cut on each side of 打开 is really one cut.
            is_crowded = any(abs(place - edge) == _SHORTEST_REQUEST for edge in places[1:])
            if is_cut := chance > (_SURE if is_crowded else _LIKELY):
                places.append(place)
            certainty *= chance if is_cut else 1 - float(chances[place])
    return [tokens.part(*edges) for edges in pairwise([*sorted(places), length])], certainty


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
