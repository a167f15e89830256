"""Running the network's stages on turns of any lengths."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from silstm.lexicon import Lexicon
from silstm.runtime.features import Featuriser
from silstm.runtime.intents import Chosen
from silstm.runtime.stages import Array, Stages
from silstm.runtime.tags import TagDecoder, TokenSpan
from silstm.runtime.word_features import continues_a_word
from silstm.text.tokens import Tokens

_TOKENS_A_CALL = 1024  # keeps a call's activations in the processor's cache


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


class Tags(NamedTuple):
    spans: list[TokenSpan]
    certainty: list[float] | None  # each tag's probability; format 1 does not give it
    relevance: Array | None = None


class Predictor:
    def __init__(self, stages: Stages, featuriser: Featuriser) -> None:
        self.stages, self.featurise, spec = stages, featuriser, featuriser.spec
        self._max_intents = spec.max_intents
        self._gives_certainty = spec.confidence is not None
        self._decode = TagDecoder(len(spec.slots), spec.transitions)
        self._has_slots = [
            bool(slots) if spec.masked else bool(spec.slots and (intent or slots))
            for intent, slots in enumerate(spec.allowed)
        ]

    def encode(
        self, texts: Sequence[str], tokens: Sequence[Tokens], lexicon: Lexicon, expect: str | None
    ) -> tuple[Array, list[Group]]:
        """Each turn's summary for the intent stage, and the states for the tag stage."""
        groups, summaries = [], []
        for rows in _by_length(tokens):
            inputs = self.featurise(
                [texts[row] for row in rows], [tokens[row] for row in rows], lexicon, expect
            )
            summary, states, *boundaries = self.stages.encoder(inputs)
            summaries.append(summary)
            in_word = continues_a_word(inputs["words"]) if "words" in inputs else None
            groups.append(Group(rows, states, in_word, *boundaries))
        if len(groups) == 1:
            return summaries[0], groups
        order = np.argsort(np.concatenate([group.rows for group in groups]))
        return np.concatenate(summaries)[order], groups

    def tag(self, groups: Sequence[Group], choices: Sequence[Chosen]) -> dict[int, Tags]:
        """The tags of the turns, by row, whose chosen intents can have slots."""
        found: dict[int, Tags] = {}
        for group in groups:
            if kept := [n for n, row in enumerate(group.rows) if self._needs_tags(choices[row])]:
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
        inputs["memory"] = np.array([cell], np.int64)
        scores, best, emissions, *certainty = self.stages.whole(inputs)
        (probabilities,) = scores.tolist()
        intent = probabilities.index(max(probabilities))
        if not self._has_slots[intent]:
            return probabilities, intent, None
        (spans,) = self._decode(best, emissions, None, *certainty)
        return probabilities, intent, Tags(spans, certainty[0].tolist()[0] if certainty else None)

    def _needs_tags(self, chosen: Chosen) -> bool:
        return len(chosen) > 1 or self._has_slots[chosen[0]]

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


def _by_length(tokens: Sequence[Tokens]) -> Iterator[list[int]]:
    lengths: dict[int, list[int]] = {}
    for row, turn in enumerate(tokens):
        lengths.setdefault(len(turn.symbols), []).append(row)
    for length, rows in lengths.items():
        size = _TOKENS_A_CALL // length
        for start in range(0, len(rows), size):
            yield rows[start : start + size]
