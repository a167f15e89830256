"""Checking a slot's text against its thesaurus."""

from collections.abc import Callable, Iterable, Sequence
from heapq import nlargest
from math import exp, log
from typing import NamedTuple, get_args

from silstm.correction.evidence import MOST_CANDIDATES, Near, features, neighbours
from silstm.correction.gate import Gate, digest
from silstm.correction.paper import scan
from silstm.errors import UsageError
from silstm.files import StrPath
from silstm.lexicon.entries import Thesauri
from silstm.lexicon.forms import SHORT, hash_of, key_of, names_of, notations
from silstm.lexicon.lexicon import Lexicon
from silstm.lexicon.numbers import changes_a_number, has_number, mended
from silstm.lexicon.short_names import relations
from silstm.lexicon.thesaurus import Thesaurus
from silstm.text.pinyin import tables
from silstm.text.tokens import name_symbols
from silstm.types import Candidate, Entry, Rule

_RULES = get_args(Rule)
_DECISIVE_WEIGHT = 2.0  # how many times heavier an entry must be to win a tie
_DECISIVE_PRIOR = log(_DECISIVE_WEIGHT) - 1e-6
# An entry is offered as a candidate if it has this score, or is under one whole edit away.
_LEAST_SCORE = 0.01
_NEAR = 3
_GARBLED = 2.5  # log odds: in a garbled turn, an unlisted name is about twelve times as often wrong


class Lookup(NamedTuple):
    """`listed`: the value is in the thesaurus. `corrected`: it came from a fuzzy rewrite.

    `tied`: the text stays because its first candidates fit it equally well.
    """

    value: str
    listed: bool = False
    ids: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    corrected: bool = False
    tied: bool = False


class Judgement(NamedTuple):
    logit: float
    near: Near


def _ids(entries: Sequence[Entry], value: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([e.id for e in entries if e.id is not None and e.value == value]))


def _candidate(thesaurus: Thesaurus, value: str, score: float) -> Candidate:
    return Candidate(value, round(score, 4), _ids(thesaurus.named(key_of(value)), value))


def _rewritten(candidates: Sequence[Candidate]) -> Lookup:
    return Lookup(candidates[0].value, True, candidates[0].ids, tuple(candidates), corrected=True)


def _choose(entries: list[Entry], text: str, key: str) -> Lookup:
    """Among entries with the text's key: the one typed, then a value before an alias."""

    def rank(entry: Entry) -> tuple[bool, ...]:
        keys = [key_of(name) for name in names_of(entry)]
        return entry.value == text, text in entry.aliases, keys[0] == key, key in keys

    best = max(map(rank, entries))
    rivals: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: -(entry.weight or 0)):
        if rank(entry) == best:
            rivals.setdefault(key_of(entry.value), entry)
    first, *others = rivals.values()
    if not others or (first.weight or -1) >= _DECISIVE_WEIGHT * (others[0].weight or 0):
        return Lookup(first.value, True, _ids(entries, first.value))
    score = round(1 / len(rivals), 4)
    tied = [Candidate(e.value, score, _ids(entries, e.value)) for e in rivals.values()]
    return Lookup(text, candidates=tuple(tied[:MOST_CANDIDATES]), tied=True)


def _called(thesaurus: Thesaurus, slot: str, key: str) -> list[Entry]:
    """The entries for which an unlisted text is a short name, or "my" and a relation."""
    found = thesaurus.named(SHORT + key)
    if not found and has_number(key):
        found = [e for other in notations(key)[1:] for e in thesaurus.named(SHORT + other)]
    for name in relations(slot, key):
        found += [entry for entry in thesaurus.named(name) if entry.fuzzy]
    return found


def _by_short_name(entries: list[Entry], text: str, key: str) -> Lookup:
    found = _choose(entries, text, key)
    return _rewritten([Candidate(found.value, 1.0, found.ids)]) if found.listed else found


def judge(
    thesaurus: Thesaurus, key: str, gate: Gate, requests: Callable[[str], int] | None, m: float
) -> Iterable[tuple[float, Near, list[float]]]:
    """The nearest entries, each with its log odds before adaptation and the gate's inputs."""
    found = neighbours(thesaurus, key, requests)
    if not (chosen := found.likely()):
        return ()
    rows = features(thesaurus, found, chosen, m)
    return zip(gate.logits(rows), chosen, rows, strict=True)


def _is_tie(first: Near, other: Near) -> bool:
    return first.distance == other.distance and first.prior - other.prior < _DECISIVE_PRIOR


class Corrector:
    """Gives the thesaurus's spelling of a slot's text, where it can tell which entry was meant.

    `m` weighs pinyin edits, and `p` is the threshold of the paper's rule.
    """

    def __init__(
        self,
        thesauri: Lexicon | Thesauri | StrPath,
        *,
        rule: Rule = "gated",
        m: float = 1.8,
        p: float = 0.55,
        gate: Gate | None = None,
    ) -> None:
        if rule not in _RULES:
            raise UsageError(f"unknown corrector rule {rule!r}; choose from {', '.join(_RULES)}")
        if not (m > 0 and 0 <= p <= 1):
            raise UsageError(f"m must be above 0 and p from 0 to 1, not {m!r} and {p!r}")
        self.lexicon = Lexicon.of(thesauri)
        self.rule, self.m, self.p = rule, m, p
        self.gate = gate or Gate.default()
        self._overruling = self.gate.overruled if rule == "gated" else {}
        self._sparse = {
            slot: parts[0].segment
            for slot in self.gate.sparse
            if slot in self.lexicon.slots
            and len(parts := self.lexicon.thesauri[slot].parts) == 1
            and not parts[0].segment.is_large
            and self.gate.knows(slot, parts[0].segment.index)
        }

    def correct(self, slot: str, text: str) -> str:
        """The entry that was meant, or the text itself."""
        return self.look_up(slot, text).value

    def look_up(self, slot: str, text: str, *, fuzzy: bool = True, garbled: bool = False) -> Lookup:
        """Without `fuzzy`, only values, aliases and other notations of their numbers match.

        `garbled` says that the words around the text were misheard, so that it likely was too.
        """
        thesaurus = self.lexicon.thesauri.get(slot)
        if thesaurus is None:
            return Lookup(text)
        key = key_of(text)
        entries = thesaurus.named(key)
        if len(entries) == 1:
            hashes = self._overruling.get(slot)
            is_doubted = hashes and fuzzy and hash_of(key) in hashes
            if is_doubted and (meant := self._overruled(thesaurus, slot, key)):
                return meant
            value, _, _, id, _ = entries[0]
            if thesaurus.own and id is None and fuzzy and (own := self._own(thesaurus.own, key)):
                return _by_short_name(own, text, key)
            return Lookup(value, True, () if id is None else (id,))
        if not entries and has_number(key):
            entries = [e for k in notations(mended(key)) if k != key for e in thesaurus.named(k)]
        if entries:
            return _choose(entries, text, key)
        if not fuzzy or self.rule == "off":
            return Lookup(text)
        if self.rule == "paper":
            return self._by_paper(thesaurus, text)
        return self._by_gate(thesaurus, slot, text, key, _GARBLED * garbled)

    def _own(self, own: Thesaurus, key: str) -> list[Entry]:
        """A session's 晚风.mp3 is what its user means, though a shared list has the name 晚风."""
        return [] if self.rule != "gated" or own.named(key) else own.named(SHORT + key)

    def _by_paper(self, thesaurus: Thesaurus, text: str) -> Lookup:
        best = nlargest(MOST_CANDIDATES, scan(thesaurus, text, self.m), key=lambda pair: pair[0])
        scores: dict[str, float] = {}
        for measures, entry in best:
            scores.setdefault(entry.value, measures[0])
        candidates = [_candidate(thesaurus, v, min(s, 1.0)) for v, s in scores.items() if s > 0]
        if best and best[0][0][0] > self.p:
            return _rewritten(candidates)
        return Lookup(text, candidates=tuple(candidates))

    def _remembered(self, thesaurus: Thesaurus, meant: str | None, key: str) -> Lookup | None:
        for entry in thesaurus.hashed(int(meant[:8], 16)) if meant else ():
            name = key_of(entry.value)
            if entry.fuzzy and digest(name) == meant and not changes_a_number(key, name):
                return _rewritten([_candidate(thesaurus, entry.value, 1.0)])
        return None

    def _overruled(self, thesaurus: Thesaurus, slot: str, key: str) -> Lookup | None:
        """A misspelling in the list that the model was trained with. Any other list is believed."""
        holders = (part.segment for part in thesaurus.parts if part.segment.named(key))
        if not all(self.gate.knows(slot, segment.index) for segment in holders):
            return None
        return self._remembered(thesaurus, self.gate.misspellings[slot].get(digest(key)), key)

    def _by_gate(
        self, thesaurus: Thesaurus, slot: str, text: str, key: str, prior: float
    ) -> Lookup:
        called, sparse = _called(thesaurus, slot, key), self._sparse.get(slot)
        if (
            sparse
            and not called
            and name_symbols(text).translate(tables().sounds) not in sparse.sounds
        ):
            return Lookup(text)
        gate, heard = self.gate, digest(key)
        meant = gate.misspellings.get(slot, {}).get(heard)
        if remembered := self._remembered(thesaurus, meant, key):
            return remembered
        if called and meant != heard:
            return _by_short_name(called, text, key)
        judged = [
            Judgement(gate.adapted(slot, logit, near, row) + prior, near)
            for logit, near, row in judge(thesaurus, key, gate, gate.requests_in(slot), self.m)
        ]
        if not judged:
            return Lookup(text)
        judged.sort(key=lambda judgement: -judgement.logit)
        first = judged[0]
        tied = [j for j in judged if j is first or _is_tie(first.near, j.near)]
        chances = [1 / (1 + exp(min(-(first if j in tied else j).logit, 50))) for j in judged]
        total = max(1.0, sum(chances))
        candidates = [
            _candidate(thesaurus, judgement.near.entry.value, chance / total)
            for judgement, chance in zip(judged, chances, strict=True)
            if chance >= _LEAST_SCORE or judgement.near.distance <= _NEAR
        ]
        candidates.sort(key=lambda candidate: -candidate.score)
        if first.logit > 0 and len(tied) == 1 and meant != heard:
            return _rewritten(candidates)
        is_tied = len(tied) > 1 and (first.logit > 0 or first.near.distance <= _NEAR)
        return Lookup(text, candidates=tuple(candidates), tied=is_tied)
