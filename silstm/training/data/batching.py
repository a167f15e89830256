"""Examples as padded tensors, in batches of similar length, all built ahead of the device."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from silstm.config import AugmentConfig
from silstm.lexicon import Lexicon
from silstm.model.features.featuriser import Featuriser, Match
from silstm.model.features.seen import SeenValues
from silstm.model.graphs import Array
from silstm.model.memory import EMPTY
from silstm.model.spec import Spec
from silstm.model.tags import TokenSpan, to_tags
from silstm.text.normalise import match_key
from silstm.text.tokens import Tokens
from silstm.training.calls.labels import CallLabels
from silstm.training.data.examples import TrainingExample

Batch = dict[str, Tensor]
"""The encoder's inputs, `mask`, `memory`, `inaction`, `garbled`, `weights`, and the labels."""
Tokenised = tuple[TrainingExample, Tokens]

_MOST_TOKENS = 4096
_SORTED_BATCHES = 24


def moved(batch: Batch, device: torch.device) -> Batch:
    return {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}


class Lists(NamedTuple):
    """The thesauri that training matches against."""

    given: Sequence[Lexicon]  # a batch takes the first, or now and then another
    seen: Lexicon  # the data's own values, for the slots that have no thesaurus
    lone: Mapping[tuple[str, str], str | None] | None  # None if the model will not keep `seen`
    older: SeenValues | None = None  # place names, and the values that a base model kept


class Batcher:
    def __init__(
        self, spec: Spec, featuriser: Featuriser, lists: Lists, shares: AugmentConfig
    ) -> None:
        self._spec, self._featuriser, self._lists, self._shares = spec, featuriser, lists, shares
        self._slots = {slot: number for number, slot in enumerate(spec.slots)}
        self._calls = CallLabels(spec, lists.given[0])

    def unthinned(self) -> "Batcher":
        """One that hides no thesaurus entry, and makes up no list."""
        whole = dict.fromkeys(("drop_entries", "drop_thesauri", "sample_thesauri"), 0)
        return Batcher(
            self._spec, self._featuriser, self._lists, self._shares.model_copy(update=whole)
        )

    def batches(
        self, examples: Sequence[TrainingExample], size: int, rng: random.Random | None
    ) -> list[Batch]:
        """Without `rng`, nothing is shuffled and the thesauri are used as parsing uses them."""
        shuffle = rng.shuffle if rng else lambda _: None
        turns = [(example, self._featuriser.split(example.text)) for example in examples]
        turns = [turn for turn in turns if turn[1].symbols]
        shuffle(turns)
        groups: list[list[Tokenised]] = []
        for start in range(0, len(turns), size * _SORTED_BATCHES):
            groups.append([])
            for turn in sorted(
                turns[start : start + size * _SORTED_BATCHES], key=lambda t: len(t[1].symbols)
            ):
                if len(groups[-1]) >= min(size, _MOST_TOKENS // len(turn[1].symbols)):
                    groups.append([])
                groups[-1].append(turn)
        shuffle(groups)
        return [self._batch(group, rng) for group in groups]

    def _batch(self, turns: Sequence[Tokenised], rng: random.Random | None) -> Batch:
        featuriser = self._featuriser
        texts, tokens = [example.text for example, _ in turns], [turn for _, turn in turns]
        lengths = np.array([len(turn.symbols) for turn in tokens])
        length = int(lengths.max())
        symbols = "".join(turn.symbols.ljust(length + 1, "\n") for turn in tokens)
        found = self._matches(turns, symbols, rng)
        arrays = featuriser.inputs(texts, tokens, symbols, length, found)

        for row, (example, _) in enumerate(turns):
            if example.expect:
                featuriser.mark_expected(arrays["matches"][row], example.expect)
        arrays |= self._labels(turns, length)
        arrays |= self._calls([example for example, _ in turns])
        arrays["mask"] = np.arange(length) < lengths[:, None]
        arrays["inaction"] = np.array([example.inaction for example, _ in turns])
        arrays["garbled"] = np.array([_garbled(example) for example, _ in turns], np.float32)
        arrays["weights"] = np.array([example.weight for example, _ in turns], np.float32)
        arrays["memory"] = np.array([example.memory or EMPTY for example, _ in turns])
        return {
            name: torch.from_numpy(np.ascontiguousarray(array)) for name, array in arrays.items()
        }

    def _labels(self, turns: Sequence[Tokenised], length: int) -> dict[str, Array]:
        """What the losses read.

        chosen   [turns, intents in a turn]  the distinct intents, padded with -1
        targets  [turns, intents]            all 0 where the intent head has no one right answer
        tags     [turns, tokens]
        parts    [turns, chosen, tokens]     where each chosen intent is spoken
        starts   [turns, tokens]             1 where a later request starts; -1 where unknown
        """
        spec = self._spec
        distinct = [[*dict.fromkeys(filter(None, e.intents))] or [0] for e, _ in turns]
        most = max(spec.max_intents, *map(len, distinct))
        chosen = np.full((len(turns), most), -1)
        targets = np.zeros((len(turns), len(spec.intents)), np.float32)
        parts = np.ones((len(turns), most, length), bool)
        starts = np.zeros((len(turns), length), np.float32)
        tags = []
        for row, ((example, tokens), intents) in enumerate(zip(turns, distinct, strict=True)):
            chosen[row, : len(intents)] = intents
            if example.soft is not None:
                targets[row] = example.soft
            elif len(intents) <= spec.max_intents and not example.fragment:
                targets[row, intents] = 1
            tags.append(to_tags(self._token_spans(example, tokens), length))
            if not example.parts:
                starts[row] = -(len(example.intents) > 1)
                continue
            parts[row, : len(intents)] = False
            for intent, (start, end) in zip(example.intents, example.parts, strict=True):
                first, last = tokens.covering(start, end)
                starts[row, first : first + 1] = first > 0
                if intent in intents:
                    parts[row, intents.index(intent), first:last] = True
        tagged = np.array(tags)
        return {
            "chosen": chosen,
            "targets": targets,
            "tags": tagged,
            "parts": parts,
            "starts": starts,
        }

    def _matches(
        self, turns: Sequence[Tokenised], symbols: str, rng: random.Random | None
    ) -> list[Match]:
        (given, seen, lone, older), shares = self._lists, self._shares
        texts, tokens = [example.text for example, _ in turns], [turn for _, turn in turns]
        find = partial(self._featuriser.find, texts, tokens, symbols)
        stride = len(symbols) // len(turns)
        found = list(find(rng.choice(given) if rng and rng.random() < 0.4 else given[0]))
        found += find(older) if older else ()
        known = list(find(seen))
        for match in known if lone is not None else ():
            slot, exact, start, end = match
            example, turn = turns[start // stride]
            place = slot, turn.starts[start % stride], turn.ends[(end - 1) % stride]
            value = slot, match_key(example.text[place[1] : place[2]])
            # A value from this session alone would be new to the model in any other: so it is here.
            if rng and lone and value in lone:
                exact &= lone[value] != example.source and place not in [
                    s[:3] for s in example.spans
                ]
            if exact:
                found.append(match)
        if rng is None:
            return found
        found = list(
            _thinned(found, stride, 1 - shares.drop_thesauri, 1 - shares.drop_entries, rng)
        )
        if rng.random() < 2 * shares.sample_thesauri:  # as if a user had brought such lists
            found += _thinned(known, stride, 0.5, 0.7, rng)
        return found

    def _token_spans(self, example: TrainingExample, tokens: Tokens) -> Iterator[TokenSpan]:
        taken = 0
        for span in example.spans:
            first, last = tokens.covering(span.start, span.end)
            first = max(first, taken)
            if first < last:
                yield self._slots[span.name], first, last
                taken = last


def _garbled(example: TrainingExample) -> int:
    """-1 where it is unknown, or where no slot could be corrected."""
    is_known = example.spans and not example.parts and example.soft is None
    return example.garbled if is_known else -1


def _thinned(
    found: Iterable[Match], stride: int, lists: float, entries: float, rng: random.Random
) -> Iterator[Match]:
    """Keep each turn's lists, and each entry of those, at random: no user's list is complete."""
    kept: dict[tuple[str, int, int], bool] = {}
    for match in sorted(found):
        slot, _, start, end = match
        whole = kept.setdefault((slot, start // stride, -1), rng.random() < lists)
        if whole and kept.setdefault((slot, start, end), rng.random() < entries):
            yield match
