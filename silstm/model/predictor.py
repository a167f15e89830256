"""Running the network's graphs on requests of any lengths."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from silstm.lexicon import Lexicon
from silstm.model.features.featuriser import Featuriser
from silstm.model.features.word_features import continues_a_word
from silstm.model.graphs import Array, Arrays, Graphs
from silstm.model.tags import TagDecoder, TokenSpan
from silstm.text.tokens import Tokens

_TOKENS_A_CALL = 1024  # keeps a call's activations in the processor's cache

Chosen = tuple[int, ...]  # a request's intents, in spoken order; only DGM gives several


@dataclass(slots=True)
class Encoding:
    """One request's row in a call of the encoder. The call's other requests share the arrays."""

    inputs: Arrays
    outputs: Arrays
    row: int

    def get(self, name: str) -> Array | None:
        """This request's output of that name, if the model has one."""
        array = self.outputs.get(name)
        return None if array is None else array[self.row]


@dataclass(slots=True)
class Tags:
    spans: list[TokenSpan]
    certainty: list[float] | None  # each tag's probability; format 1 does not give it
    relevance: Array | None = None


class Predictor:
    """Where the model has the joined graph, a lone request's three steps are one call of it."""

    def __init__(self, graphs: Graphs, featuriser: Featuriser) -> None:
        self.graphs, self.featurise, spec = graphs, featuriser, featuriser.spec
        self._max_intents = spec.max_intents
        self._decode = TagDecoder(len(spec.slots), spec.transitions)
        self._has_slots = [
            bool(slots) if spec.masked else bool(spec.slots and (intent or slots))
            for intent, slots in enumerate(spec.allowed)
        ]

    def encode(
        self, texts: Sequence[str], tokens: Sequence[Tokens], lexicon: Lexicon, expect: str | None
    ) -> list[Encoding]:
        if len(texts) == 1:
            inputs = self.featurise(texts, tokens, lexicon, expect)
            return [Encoding(inputs, {} if self.graphs.whole else self.graphs.encoder(inputs), 0)]
        encodings: dict[int, Encoding] = {}
        for repeats in _by_length(texts, tokens):
            firsts = [places[0] for places in repeats]
            inputs = self.featurise(
                [texts[n] for n in firsts], [tokens[n] for n in firsts], lexicon, expect
            )
            outputs = self.graphs.encoder(inputs)
            for row, places in enumerate(repeats):
                encoding = Encoding(inputs, outputs, row)
                for place in places:
                    encodings[place] = encoding
        return [encodings[place] for place in range(len(texts))]

    def intents(self, encodings: Sequence[Encoding], cells: Sequence[int]) -> Arrays:
        """The intent graph's outputs for requests that follow these memory cells."""
        memory, first = np.array(cells, np.int64), encodings[0]
        if len(encodings) > 1:
            summary = np.array([self._encoded(each)["summary"][each.row] for each in encodings])
        elif self.graphs.whole and "summary" not in first.outputs:
            first.outputs = self.graphs.whole({**first.inputs, "memory": memory})
            return first.outputs
        else:
            summary = first.outputs["summary"][first.row : first.row + 1]
        return self.graphs.intents({"summary": summary, "memory": memory})

    def tag(self, encodings: Sequence[Encoding], choices: Sequence[Chosen]) -> list[Tags | None]:
        """Each request's tags, or None if its intents can have no slots."""
        found: list[Tags | None] = [None] * len(encodings)
        by_length: dict[int, list[int]] = {}
        for place, chosen in enumerate(choices):
            if len(chosen) > 1 or self._has_slots[chosen[0]]:
                by_length.setdefault(encodings[place].inputs["matches"].shape[1], []).append(place)
        for places in by_length.values():
            group = [encodings[place] for place in places]
            outputs, in_word = self.run_tags(group, [choices[place] for place in places]), None
            if "words" in group[0].inputs:
                in_word = continues_a_word(np.array([e.inputs["words"][e.row] for e in group]))
            certainty, relevance = outputs.get("certainty"), outputs.get("relevance")
            spans = self._decode(outputs["best"], outputs["emissions"], in_word, certainty)
            for row, place in enumerate(places):
                found[place] = Tags(
                    spans[row],
                    None if certainty is None else certainty[row].tolist(),
                    None if relevance is None else relevance[row],
                )
        return found

    def run_tags(self, encodings: Sequence[Encoding], choices: list[Chosen]) -> Arrays:
        """The tag graph's outputs for requests of one length."""
        outputs = encodings[0].outputs
        if "best" in outputs and choices == [(int(outputs["probabilities"].argmax()),)]:
            return outputs  # the joined graph tagged the likeliest intent
        if (size := self._max_intents) > 1:
            choices = [intents + (-1,) * (size - len(intents)) for intents in choices]
        states = np.array([self._encoded(each)["states"][each.row] for each in encodings])
        return self.graphs.tags({"states": states, "chosen": np.array(choices, np.int64)})

    def _encoded(self, encoding: Encoding) -> Arrays:
        """The encoder's own outputs, which the joined graph does not give."""
        if "states" not in encoding.outputs:
            encoding.outputs = self.graphs.encoder(encoding.inputs)
        return encoding.outputs


def _by_length(texts: Sequence[str], tokens: Sequence[Tokens]) -> Iterator[list[list[int]]]:
    """The requests of each call, all of one length. One that a batch repeats has all its places."""
    repeats: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for place, request in enumerate(tokens):
        repeats[texts[place], request.symbols].append(place)
    lengths: defaultdict[int, list[list[int]]] = defaultdict(list)
    for (_, symbols), places in repeats.items():
        lengths[len(symbols)].append(places)
    for length, requests in lengths.items():
        size = _TOKENS_A_CALL // length
        for start in range(0, len(requests), size):
            yield requests[start : start + size]
