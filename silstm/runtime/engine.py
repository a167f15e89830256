"""The one primitive: parse an ordered batch of (session, text). Every interface wraps it."""

from collections.abc import Hashable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from silstm.errors import UsageError
from silstm.lexicon import Lexicon
from silstm.runtime.catalogue import Catalogue
from silstm.runtime.features import Featuriser, words_of
from silstm.runtime.intents import Limit, choose_intents
from silstm.runtime.memory import after, cell_of
from silstm.runtime.slots import SlotFiller
from silstm.runtime.spec import Spec
from silstm.runtime.stages import Array, Stages
from silstm.runtime.tags import TagDecoder
from silstm.text.tokens import Tokens
from silstm.types import MAX_TURN_CHARACTERS, Intent, Relevance, Turn

_TOKENS_A_CALL = 1024  # keeps a call's activations in the processor's cache
_NO_TOKENS = Tokens("", (), ())


class Hints(NamedTuple):
    limit: Limit | None = None
    expect: str | None = None
    partial: bool = False
    now: datetime | None = None


NO_HINTS = Hints()


class _Group(NamedTuple):
    """Turns with the same number of tokens, by their rows among the turns that have any."""

    rows: list[int]
    states: Array


class Engine:
    def __init__(self, spec: Spec, stages: Stages, folder: Path | None = None) -> None:
        self.spec = spec
        self._stages = stages
        self._featurise = Featuriser(spec, folder)
        self._decode = TagDecoder(len(spec.slots), spec.transitions)
        self._fill = SlotFiller(spec)
        self._tagged = [
            bool(slots) if spec.masked else bool(spec.slots and (intent or slots))
            for intent, slots in enumerate(spec.allowed)
        ]

    def split(self, text: str) -> Tokens:
        """A turn's tokens. One past the length limit has none."""
        return self._featurise.split(text) if len(text) <= MAX_TURN_CHARACTERS else _NO_TOKENS

    def parse(
        self,
        texts: Sequence[str],
        sessions: Sequence[Hashable],
        cells: dict[Hashable, int],
        catalogue: Catalogue,
        hints: Hints = NO_HINTS,
    ) -> list[Turn]:
        """Parse turns in order, moving each session's memory cell in `cells`.

        A turn with no tokens, or past the limit, leaves its session's memory as it is.
        """
        tokens = list(map(self.split, texts))
        if all(turn.symbols for turn in tokens):
            return self._parse(texts, tokens, sessions, cells, catalogue, hints)[0] if texts else []
        kept = [n for n, turn in enumerate(tokens) if turn.symbols]
        parsed = iter(
            self.parse(
                [texts[n] for n in kept], [sessions[n] for n in kept], cells, catalogue, hints
            )
        )
        return [
            next(parsed) if turn.symbols else self._passed_over(text, hints)
            for text, turn in zip(texts, tokens, strict=True)
        ]

    def parse_one(
        self, text: str, cell: int, catalogue: Catalogue, hints: Hints
    ) -> tuple[Turn, int]:
        """One turn, and the memory cell after it: `parse`, in a single call where that can be."""
        tokens = self.split(text)
        limit, expect, partial, now = hints
        if not (whole := self._stages.whole) or limit or not tokens.symbols:
            cells: dict[Hashable, int] = {0: cell}
            return self.parse([text], [0], cells, catalogue, hints)[0], cells[0]
        inputs = self._featurise([text], [tokens], catalogue.lexicon, expect)
        inputs["memory"] = np.array([cell], np.int64)
        scores, best, emissions = whole(inputs)
        (probabilities,) = scores.tolist()
        intent = probabilities.index(confidence := max(probabilities))
        turn = Turn(text, (Intent(self.spec.intents[intent], confidence),), (), partial)
        if self._tagged[intent] and (spans := self._decode(best, emissions)[0]):
            turn.slots = self._fill(
                text, tokens, spans, (intent,), None, catalogue.corrector, partial, now
            )
        return turn, after(cell, intent)

    def answer(self, turn: Turn, intent: int, catalogue: Catalogue, hints: Hints) -> Turn:
        """The whole of a turn as the value of the slot that was asked for."""
        assert hints.expect
        tokens = self._featurise.split(turn.text)
        summaries, _ = self._encode([turn.text], [tokens], catalogue.lexicon, hints.expect)
        cells: dict[Hashable, int] = {0: cell_of(intent)}
        _, scores = choose_intents(self._stages.intents, summaries, [0], cells, hints.limit)
        span = self.spec.slot_number(hints.expect), 0, len(tokens.symbols)
        slots = self._fill(
            turn.text,
            tokens,
            [span],
            (intent,),
            None,
            catalogue.corrector,
            hints.partial,
            hints.now,
        )
        reported = Intent(self.spec.intents[intent], scores.item(0, intent))
        return Turn(turn.text, (reported,), slots, turn.partial)

    def scored(
        self, texts: Sequence[str], memory: Sequence[int], catalogue: Catalogue
    ) -> tuple[list[Turn], Array]:
        """Parse turns that each follow a given memory cell, with every intent's probability."""
        tokens = list(map(self.split, texts))
        turns = [self._passed_over(text, NO_HINTS) for text in texts]
        scores = np.zeros((len(texts), len(self.spec.intents)), np.float32)
        scores[:, 0] = 1
        if kept := [n for n, turn in enumerate(tokens) if turn.symbols]:
            cells: dict[Hashable, int] = dict(enumerate(memory))
            said, split = [texts[n] for n in kept], [tokens[n] for n in kept]
            parsed, scores[kept] = self._parse(said, split, kept, cells, catalogue, NO_HINTS)
            for n, turn in zip(kept, parsed, strict=True):
                turns[n] = turn
        return turns, scores

    def relevance(self, turn: Turn, lexicon: Lexicon) -> Relevance:
        tokens = self._featurise.split(turn.text)
        names = [intent.name for intent in turn.intents]
        if not tokens.symbols:
            return Relevance([], names, [[]])
        _, (group,) = self._encode([turn.text], [tokens], lexicon, None)
        _, _, *weights = self._tag(group.states, [tuple(map(self.spec.intent_number, names))])
        if not weights:
            raise UsageError("this model has no token-intent graph; train one with --config dgm")
        return Relevance(words_of(turn.text, tokens), names, weights[0][0, : len(names)].tolist())

    def _parse(
        self,
        texts: Sequence[str],
        tokens: list[Tokens],
        sessions: Sequence[Hashable],
        cells: dict[Hashable, int],
        catalogue: Catalogue,
        hints: Hints,
    ) -> tuple[list[Turn], Array]:
        limit, expect, partial, now = hints
        names, tagged, corrector = self.spec.intents, self._tagged, catalogue.corrector
        summaries, groups = self._encode(texts, tokens, catalogue.lexicon, expect)
        choices, scores = choose_intents(self._stages.intents, summaries, sessions, cells, limit)
        turns = [
            Turn(text, (Intent(names[chosen[0]], best),), (), partial)
            for text, chosen, best in zip(texts, choices, scores.max(1).tolist(), strict=True)
        ]
        for row, several in enumerate(choices) if self.spec.max_intents > 1 else ():
            turns[row].intents = tuple([Intent(names[n], scores.item(row, n)) for n in several])
        for rows, states in groups:
            kept = [n for n, row in enumerate(rows) if tagged[(c := choices[row])[0]] or len(c) > 1]
            if not kept:
                continue
            if len(kept) < len(rows):
                rows, states = [rows[n] for n in kept], states[kept]
            chosen = [choices[row] for row in rows]
            best, emissions, *relevance = self._tag(states, chosen)
            for n, spans in enumerate(self._decode(best, emissions)):
                if spans:
                    row = rows[n]
                    weights = relevance[0][n] if relevance else None
                    turns[row].slots = self._fill(
                        texts[row], tokens[row], spans, chosen[n], weights, corrector, partial, now
                    )
        return turns, scores

    def _encode(
        self, texts: Sequence[str], tokens: list[Tokens], lexicon: Lexicon, expect: str | None
    ) -> tuple[Array, list[_Group]]:
        groups = []
        summaries = None
        for rows in _by_length(tokens):
            if len(rows) == len(texts):
                summary, states = self._stages.encoder(
                    self._featurise(texts, tokens, lexicon, expect)
                )
                return summary, [_Group(rows, states)]
            summary, (group,) = self._encode(
                [texts[row] for row in rows], [tokens[row] for row in rows], lexicon, expect
            )
            if summaries is None:
                summaries = np.empty((len(texts), summary.shape[1]), summary.dtype)
            summaries[rows] = summary
            groups.append(_Group(rows, group.states))
        assert summaries is not None
        return summaries, groups

    def _tag(self, states: Array, chosen: list[tuple[int, ...]]) -> list[Array]:
        size = self.spec.max_intents
        if size > 1:
            chosen = [intents + (-1,) * (size - len(intents)) for intents in chosen]
        return self._stages.tags({"states": states, "chosen": np.array(chosen, np.int64)})

    def _passed_over(self, text: str, hints: Hints) -> Turn:
        if len(text) <= MAX_TURN_CHARACTERS:
            return Turn(text, (Intent(self.spec.intents[0], 1.0),), (), hints.partial)
        error = (
            f"the turn has {len(text):,} characters and the limit is {MAX_TURN_CHARACTERS}; "
            "split it into shorter turns"
        )
        return Turn(text, (Intent(None, 0.0),), (), hints.partial, error)


def _by_length(tokens: list[Tokens]) -> Iterator[list[int]]:
    lengths: dict[int, list[int]] = {}
    for row, turn in enumerate(tokens):
        lengths.setdefault(len(turn.symbols), []).append(row)
    for length, rows in lengths.items():
        size = _TOKENS_A_CALL // length
        for start in range(0, len(rows), size):
            yield rows[start : start + size]
