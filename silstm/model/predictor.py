"""Running the network's stages on turns of any lengths."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from silstm.lexicon import Lexicon
from silstm.model.features.featuriser import Featuriser
from silstm.model.features.word_features import continues_a_word
from silstm.model.graphs import Array, Graphs
from silstm.model.memory import cell_count
from silstm.model.tags import TagDecoder, TokenSpan
from silstm.text.tokens import Tokens

_TOKENS_A_CALL = 1024  # keeps a call's activations in the processor's cache

Chosen = tuple[int, ...]  # a request's intents, in spoken order; only DGM gives several


class Group(NamedTuple):
    """Turns with the same number of tokens, by their rows in the batch."""

    rows: list[int]
    states: Array
    in_word: Array | None  # the tokens that continue a word
    boundaries: Array | None = None

    def only(self, places: list[int]) -> "Group":
        if len(places) == len(self.rows):
            return self
        in_word = None if self.in_word is None else self.in_word[places]
        return Group([self.rows[n] for n in places], self.states[places], in_word)


@dataclass(slots=True)
class Tags:
    spans: list[TokenSpan]
    certainty: list[float] | None  # each tag's probability; format 1 does not give it
    relevance: Array | None = None


class Predictor:
    def __init__(self, stages: Graphs, featuriser: Featuriser) -> None:
        self.stages, self.featurise, spec = stages, featuriser, featuriser.spec
        self._max_intents = spec.max_intents
        self._gives_certainty = spec.confidence is not None
        self._decode = TagDecoder(len(spec.slots), spec.transitions)
        self._cells = list(np.arange(cell_count(len(spec.intents)), dtype=np.int64)[:, None])
        self._has_slots = [
            bool(slots) if spec.masked else bool(spec.slots and (intent or slots))
            for intent, slots in enumerate(spec.allowed)
        ]

    def encode(
        self, texts: Sequence[str], tokens: Sequence[Tokens], lexicon: Lexicon, expect: str | None
    ) -> tuple[Array, list[Group]]:
        """Each turn's summary for the intent stage, and the states for the tag stage."""
        groups, summaries = [], []
        for repeats in _by_length(texts, tokens):
            inputs = self.featurise(
                [texts[rows[0]] for rows in repeats],
                [tokens[rows[0]] for rows in repeats],
                lexicon,
                expect,
            )
            summary, states, *boundaries = self.stages.encoder(inputs)
            in_word = continues_a_word(inputs["words"]) if "words" in inputs else None
            outputs: list[Any] = [summary, states, in_word, *boundaries]
            rows = list(chain.from_iterable(repeats))
            if len(rows) > len(repeats):
                counts = np.fromiter(map(len, repeats), np.intp)
                outputs = [None if each is None else each.repeat(counts, 0) for each in outputs]
            summaries.append(outputs[0])
            groups.append(Group(rows, *outputs[1:]))
        if len(tokens) == 1:
            return summaries[0], groups
        order = np.argsort(np.concatenate([group.rows for group in groups]))
        return np.concatenate(summaries).take(order, 0), groups

    def tag(self, groups: Sequence[Group], choices: Sequence[Chosen]) -> dict[int, Tags]:
        """The tags of the turns, by row, whose chosen intents can have slots."""
        found: dict[int, Tags] = {}
        is_needed = [len(chosen) > 1 or self._has_slots[chosen[0]] for chosen in choices]
        for group in groups:
            if kept := [n for n, row in enumerate(group.rows) if is_needed[row]]:
                rows, states, in_word, _ = group.only(kept)
                outputs = self.run_tags(states, [choices[row] for row in rows])
                found.update(zip(rows, self._tags(in_word, *outputs), strict=True))
        return found

    def run_tags(self, states: Array, chosen: list[Chosen]) -> list[Any]:
        """The best tags, the emissions, the certainty or None, and any relevance."""
        if (size := self._max_intents) > 1:
            chosen = [intents + (-1,) * (size - len(intents)) for intents in chosen]
        outputs = self.stages.tags({"states": states, "chosen": np.array(chosen, np.int64)})
        return outputs if self._gives_certainty else [*outputs[:2], None, *outputs[2:]]

    def run_whole(
        self, text: str, tokens: Tokens, cell: int, lexicon: Lexicon, expect: str | None
    ) -> tuple[list[float], int, Tags | None]:
        """One turn's probabilities, intent and tags in a single call, if the model has that."""
        assert self.stages.whole
        inputs = self.featurise([text], [tokens], lexicon, expect)
        inputs["memory"] = self._cells[cell]
        scores, best, emissions, *certainty = self.stages.whole(inputs)
        (probabilities,) = scores.tolist()
        intent = probabilities.index(max(probabilities))
        if not self._has_slots[intent]:
            return probabilities, intent, None
        (spans,) = self._decode(best, emissions, None, *certainty)
        return probabilities, intent, Tags(spans, certainty[0].tolist()[0] if certainty else None)

    def _tags(
        self,
        in_word: Array | None,
        best: Array,
        emissions: Array,
        certainty: Array | None,
        relevance: Array | None = None,
    ) -> list[Tags]:
        spans, absent = self._decode(best, emissions, in_word, certainty), [None] * len(best)
        rows = absent if certainty is None else certainty.tolist()
        return list(map(Tags, spans, rows, absent if relevance is None else relevance))


def _by_length(texts: Sequence[str], tokens: Sequence[Tokens]) -> Iterator[list[list[int]]]:
    """The turns of each call, all of one length. A turn that a batch repeats has all its rows."""
    repeats: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for row, turn in enumerate(tokens):
        repeats[texts[row], turn.symbols].append(row)
    lengths: defaultdict[int, list[list[int]]] = defaultdict(list)
    for (_, symbols), rows in repeats.items():
        lengths[len(symbols)].append(rows)
    for length, turns in lengths.items():
        size = _TOKENS_A_CALL // length
        for start in range(0, len(turns), size):
            yield turns[start : start + size]
