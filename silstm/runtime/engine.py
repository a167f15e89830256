"""The one primitive: parse an ordered batch of (session, text). Every interface wraps it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from silstm.errors import UsageError
from silstm.lexicon import Lexicon
from silstm.model.features.featuriser import words_of
from silstm.model.graphs import Array
from silstm.model.memory import after, cell_of
from silstm.model.predictor import Group, Predictor, Tags
from silstm.runtime.catalogue import Catalogue
from silstm.runtime.nlu.intents import Chosen, choose_intents
from silstm.runtime.nlu.matcher import Matched, Matcher
from silstm.runtime.nlu.segmenter import CUT_THRESHOLD, cut, joined
from silstm.runtime.nlu.turns import NO_HINTS, Hints, TurnBuilder
from silstm.text.tokens import Tokens
from silstm.types import MAX_TURN_CHARACTERS, Relevance, Turn

_NO_TOKENS = Tokens("", (), ())


@dataclass(slots=True)
class _Requests:
    """What the network parses: a turn, or each part of one that holds several requests."""

    texts: Sequence[str]  # the whole turn's, in which the tokens have their places
    tokens: Sequence[Tokens]
    sessions: Sequence[Hashable]
    turns: Sequence[int]  # the turn that each belongs to
    certainty: dict[int, float] = field(default_factory=dict)  # by row: that the cuts are right


class Step(NamedTuple):
    """How one part of a turn was decided."""

    tokens: Tokens
    cell: int  # the memory before it
    probabilities: list[float]
    explicit: Matched | None


class Engine:
    def __init__(self, predictor: Predictor, explicit: Matcher) -> None:
        self.spec = predictor.featurise.spec
        self.explicit = explicit
        self._predictor = predictor
        self._split = predictor.featurise.split
        self._build = TurnBuilder(self.spec)

    def split(self, text: str) -> Tokens:
        """A turn's tokens. One past the length limit has none."""
        return self._split(text) if len(text) <= MAX_TURN_CHARACTERS else _NO_TOKENS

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
        kept = [n for n, turn in enumerate(tokens) if turn.symbols]
        if not kept:
            return [self._build.passed_over(text, hints) for text in texts]
        if len(kept) == len(texts):
            return self._parse(_Requests(texts, tokens, sessions, kept), cells, catalogue, hints)
        spoken = _Requests(
            [texts[n] for n in kept],
            [tokens[n] for n in kept],
            [sessions[n] for n in kept],
            range(len(kept)),
        )
        parsed = iter(self._parse(spoken, cells, catalogue, hints))
        return [
            next(parsed) if turn.symbols else self._build.passed_over(text, hints)
            for text, turn in zip(texts, tokens, strict=True)
        ]

    def parse_one(
        self, text: str, cell: int, catalogue: Catalogue, hints: Hints
    ) -> tuple[Turn, int]:
        """One turn, and the memory cell after it: `parse`, in a single call where that can be."""
        tokens = self.split(text)
        if not tokens.symbols:
            return self._build.passed_over(text, hints), cell
        if not self._predictor.stages.whole or hints.limit or self.explicit.may_answer(tokens):
            cells: dict[Hashable, int] = {0: cell}
            (turn,) = self._parse(_Requests([text], [tokens], [0], [0]), cells, catalogue, hints)
            return turn, cells[0]
        lexicon, corrector = catalogue
        scores, intent, tags = self._predictor.run_whole(text, tokens, cell, lexicon, hints.expect)
        turn = self._build.predicted(text, tokens, (intent,), scores, tags, corrector, hints)
        return turn, after(cell, intent)

    def trace(
        self, text: str, cell: int, catalogue: Catalogue, hints: Hints
    ) -> tuple[Turn, list[Step]]:
        """One turn, and how each of its parts was decided."""
        tokens = self.split(text)
        if not tokens.symbols:
            return self._build.passed_over(text, hints), []
        steps: list[Step] = []
        turns = _Requests([text], [tokens], [0], [0])
        return self._parse(turns, {0: cell}, catalogue, hints, steps)[0], steps

    def network_only(self) -> "Engine":
        """The same model with no rules and no memorised examples."""
        return Engine(self._predictor, Matcher(self.spec))

    def answer(self, turn: Turn, intent: int, catalogue: Catalogue, hints: Hints) -> Turn:
        """The whole of a turn as the value of the slot that was asked for."""
        assert hints.expect
        tokens, (lexicon, corrector) = self._split(turn.text), catalogue
        summaries, _ = self._predictor.encode([turn.text], [tokens], lexicon, hints.expect)
        cells: dict[Hashable, int] = {0: cell_of(intent)}
        _, scores = choose_intents(
            self._predictor.stages.intents, summaries, [0], cells, hints.limit
        )
        length = len(tokens.symbols)
        tags = Tags([(self.spec.slot_number(hints.expect), 0, length)], [1.0] * length)
        return self._build.predicted(
            turn.text, tokens, (intent,), scores[0], tags, corrector, hints
        )

    def relevance(self, turn: Turn, lexicon: Lexicon) -> Relevance:
        tokens = self._split(turn.text)
        known = [intent.name for intent in turn.intents if intent.name in self.spec.intents]
        names = list(dict.fromkeys(known))[: self.spec.max_intents] or [self.spec.intents[0]]
        if not tokens.symbols:
            return Relevance([], names, [[]])
        _, (group,) = self._predictor.encode([turn.text], [tokens], lexicon, None)
        chosen = tuple(map(self.spec.intent_number, names))
        _, _, _, *weights = self._predictor.run_tags(group.states, [chosen])
        if not weights:
            raise UsageError("this model has no token-intent graph; train one with --config dgm")
        return Relevance(words_of(turn.text, tokens), names, weights[0][0, : len(names)].tolist())

    def _parse(
        self,
        turns: _Requests,
        cells: dict[Hashable, int],
        catalogue: Catalogue,
        hints: Hints,
        steps: list[Step] | None = None,
    ) -> list[Turn]:
        predictor, (lexicon, corrector) = self._predictor, catalogue
        summaries, groups = predictor.encode(turns.texts, turns.tokens, lexicon, hints.expect)
        requests = turns
        if parts := self._parts(turns, groups, lexicon):
            requests = _in_parts(turns, parts)
            summaries, groups = self._encode_parts(
                requests, parts, summaries, groups, lexicon, hints
            )
        texts, tokens = requests.texts, requests.tokens
        explicit: dict[int, Matched] = {}
        among = self._allowed_rules(hints)

        def overrule(row: int, cell: int, probabilities: list[float]) -> Chosen | None:
            is_part = requests.turns[row] in parts
            found = self.explicit.find(
                texts[row], tokens[row], cell, probabilities, lexicon, among, is_part
            )
            if found and found.match is None and not self._is_allowed(found, hints):
                found = None
            if steps is not None:
                steps.append(Step(tokens[row], cell, probabilities, found))
            if found is None:
                return None
            explicit[row] = found
            return self._intents_of(found)[-1:]

        choices, scores = choose_intents(
            predictor.stages.intents,
            summaries,
            requests.sessions,
            cells,
            hints.limit,
            overrule if self.explicit or steps is not None else None,
        )
        for row in explicit:
            choices[row] = (0,)  # which needs no tags
        tags, certainty = predictor.tag(groups, choices), requests.certainty
        parsed = [
            self._explicit_turn(texts[row], tokens[row], explicit[row], catalogue, hints)
            if row in explicit
            else self._build.predicted(
                texts[row],
                tokens[row],
                chosen,
                scores[row],
                tags.get(row),
                corrector,
                hints,
                certainty.get(row, 1.0),
            )
            for row, chosen in enumerate(choices)
        ]
        if requests is turns:
            return parsed
        for session in requests.sessions:
            if isinstance(session, _Passing):
                cells.pop(session, None)
        by_turn = groupby(zip(requests.turns, parsed, strict=True), lambda pair: pair[0])
        return [joined([part for _, part in own]) for _, own in by_turn]

    def _parts(
        self, turns: _Requests, groups: list[Group], lexicon: Lexicon
    ) -> dict[int, list[Tokens]]:
        """The parts of the turns, by row, that hold several requests."""
        found: dict[int, list[Tokens]] = {}
        for rows, _, _, boundaries in groups:
            if boundaries is None:
                break
            for n, highest in enumerate(boundaries.max(1).tolist()):
                if highest > CUT_THRESHOLD:
                    row = rows[n]
                    parts, turns.certainty[row] = cut(turns.tokens[row], boundaries[n])
                    if len(parts) > 1:
                        found[row] = parts
        return self.explicit.recut(turns.texts, turns.tokens, found, lexicon)

    def _encode_parts(
        self,
        requests: _Requests,
        parts: dict[int, list[Tokens]],
        summaries: Array,
        groups: list[Group],
        lexicon: Lexicon,
        hints: Hints,
    ) -> tuple[Array, list[Group]]:
        """The encoding of the whole turns, with that of its parts in place of each one cut."""
        fresh = [row for row, turn in enumerate(requests.turns) if turn in parts]
        texts, tokens = [requests.texts[r] for r in fresh], [requests.tokens[r] for r in fresh]
        own_summaries, own_groups = self._predictor.encode(texts, tokens, lexicon, hints.expect)
        summaries = summaries[list(requests.turns)]
        summaries[fresh] = own_summaries
        moved = {turn: row for row, turn in enumerate(requests.turns)}
        merged = [group._replace(rows=[fresh[n] for n in group.rows]) for group in own_groups]
        for group in groups:
            uncut = group.only([n for n, turn in enumerate(group.rows) if turn not in parts])
            merged.append(uncut._replace(rows=[moved[turn] for turn in uncut.rows]))
        return summaries, merged

    def _intents_of(self, found: Matched) -> Chosen:
        """An intent that only a rule has is out of scope to the network and its memory."""
        if found.match is None:
            return tuple(request.intent for request in found.requests)
        names = self.spec.intents
        return (names.index(found.match.intent) if found.match.intent in names else 0,)

    def _allowed_rules(self, hints: Hints) -> list[str] | None:
        """The intents whose rules may answer, or None for all."""
        limit = hints.limit
        if limit is None or limit.asking:
            return None
        allowed = limit.of_rules | {self.spec.intents[number] for number in limit.intents}
        return [n for n in self.explicit.intents if n in allowed or self.spec.is_out_of_scope(n)]

    def _is_allowed(self, found: Matched, hints: Hints) -> bool:
        """Whether an example's labels may answer."""
        if hints.expect and not found.requests[0].intent:
            return False  # a bare name that was labelled as nothing may well be the answer now
        if hints.limit is None or hints.limit.asking:
            return True
        return hints.limit.intents.issuperset(filter(None, self._intents_of(found)))

    def _explicit_turn(
        self, text: str, tokens: Tokens, found: Matched, catalogue: Catalogue, hints: Hints
    ) -> Turn:
        if found.match:
            return self._build.ruled(text, tokens, found.match, catalogue.corrector, hints)
        parts = [
            self._build.labelled(text, tokens, request, catalogue.corrector, hints)
            for request in found.requests
        ]
        return joined(parts)


class _Passing:
    """A session of one turn, so that its later requests remember its earlier ones."""


def _in_parts(turns: _Requests, parts: dict[int, list[Tokens]]) -> _Requests:
    owners: list[int] = []
    tokens, sessions, certainty = [], [], {}
    for row, session in enumerate(turns.sessions):
        own = parts.get(row, [turns.tokens[row]])
        certainty[len(owners)] = turns.certainty.get(row, 1.0)
        owners += [row] * len(own)
        tokens += own
        sessions += [_Passing() if session is None and row in parts else session] * len(own)
    return _Requests([turns.texts[row] for row in owners], tokens, sessions, owners, certainty)
