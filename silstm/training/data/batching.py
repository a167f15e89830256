"""Lessons as padded tensors, in batches of similar length, all built ahead of the device."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from silstm.config import AugmentConfig
from silstm.lexicon import Lexicon
from silstm.runtime.features import Featuriser, Match
from silstm.runtime.spec import Spec
from silstm.runtime.tags import TokenSpan, to_tags
from silstm.text.normalise import match_key
from silstm.text.tokens import Tokens
from silstm.training.data.examples import Lesson

Batch = dict[str, Tensor]
"""The encoder's inputs, and `mask`, `memory`, `chosen`, `targets`, `tags` and `parts`."""

_MOST_TOKENS = 4096
_SORTED_BATCHES = 24


class Lists(NamedTuple):
    """The thesauri that training matches against."""

    given: Sequence[Lexicon]  # a batch takes the first, or now and then another
    seen: Lexicon  # the data's own values, for the slots that have no thesaurus
    lone: Mapping[tuple[str, str], str | None] | None  # None if the model will not keep `seen`


class Batcher:
    def __init__(
        self, spec: Spec, featuriser: Featuriser, lists: Lists, shares: AugmentConfig
    ) -> None:
        self._spec, self._featuriser, self._lists, self._shares = spec, featuriser, lists, shares
        self._slots = {slot: number for number, slot in enumerate(spec.slots)}

    def unthinned(self) -> "Batcher":
        """One that hides no thesaurus entry, and makes up no list."""
        whole = dict.fromkeys(("drop_entries", "drop_thesauri", "sample_thesauri"), 0)
        return Batcher(
            self._spec, self._featuriser, self._lists, self._shares.model_copy(update=whole)
        )

    def batches(
        self, lessons: Sequence[Lesson], size: int, rng: random.Random | None
    ) -> list[Batch]:
        """Without `rng`, nothing is shuffled and the thesauri are used as parsing uses them."""
        shuffle = rng.shuffle if rng else lambda _: None
        turns = [(lesson, self._featuriser.split(lesson.text)) for lesson in lessons]
        turns = [turn for turn in turns if turn[1].symbols]
        shuffle(turns)
        groups: list[list[tuple[Lesson, Tokens]]] = []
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

    def _batch(self, turns: Sequence[tuple[Lesson, Tokens]], rng: random.Random | None) -> Batch:
        spec, featuriser = self._spec, self._featuriser
        texts, tokens = [lesson.text for lesson, _ in turns], [turn for _, turn in turns]
        lengths = np.array([len(turn.symbols) for turn in tokens])
        length = int(lengths.max())
        symbols = "".join(turn.symbols.ljust(length + 1, "\n") for turn in tokens)
        found = self._matches(turns, symbols, rng)
        arrays = featuriser.inputs(texts, tokens, symbols, length, found)

        chosen = np.full((len(turns), spec.max_intents), -1)
        targets = np.zeros((len(turns), len(spec.intents)), np.float32)
        parts = np.ones((len(turns), spec.max_intents, length), bool)
        tags = []
        for row, (lesson, turn) in enumerate(turns):
            chosen[row, : len(lesson.intents)] = lesson.intents
            targets[row] = 0 if lesson.soft is None else lesson.soft
            if lesson.soft is None:
                targets[row, lesson.intents] = 1
            tags.append(to_tags(self._token_spans(lesson, turn), length))
            for part, (start, end) in enumerate(lesson.parts):
                parts[row, part, : bisect_right(turn.ends, start)] = False
                parts[row, part, bisect_left(turn.starts, end) :] = False
            if lesson.expect:
                featuriser.mark_expected(arrays["matches"][row], lesson.expect)
        arrays |= {
            "mask": np.arange(length) < lengths[:, None],
            "memory": np.array([lesson.memory or 0 for lesson, _ in turns]),
            "chosen": chosen,
            "targets": targets,
            "tags": np.array(tags),
            "parts": parts,
        }
        return {
            name: torch.from_numpy(np.ascontiguousarray(array)) for name, array in arrays.items()
        }

    def _matches(
        self, turns: Sequence[tuple[Lesson, Tokens]], symbols: str, rng: random.Random | None
    ) -> list[Match]:
        (given, seen, lone), shares = self._lists, self._shares
        texts, tokens = [lesson.text for lesson, _ in turns], [turn for _, turn in turns]
        find = partial(self._featuriser.find, texts, tokens, symbols)
        stride = len(symbols) // len(turns)
        found = list(find(rng.choice(given) if rng and rng.random() < 0.4 else given[0]))
        known = list(find(seen))
        for match in known if lone is not None else ():
            slot, exact, start, end = match
            lesson, turn = turns[start // stride]
            place = slot, turn.starts[start % stride], turn.ends[(end - 1) % stride]
            value = slot, match_key(lesson.text[place[1] : place[2]])
            # A value from this session alone would be new to the model in any other: so it is here.
            if rng and lone and value in lone:
                exact &= lone[value] != lesson.source and place not in [s[:3] for s in lesson.spans]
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

    def _token_spans(self, lesson: Lesson, tokens: Tokens) -> Iterator[TokenSpan]:
        taken = 0
        for span in lesson.spans:
            first = max(bisect_right(tokens.ends, span.start), taken)
            last = bisect_left(tokens.starts, span.end)
            if first < last:
                yield self._slots[span.name], first, last
                taken = last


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
