"""Checking a slot's text against its thesaurus."""

from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from silstm.files import StrPath
from silstm.lexicon.forms import key_of, spoken
from silstm.lexicon.gate import Gate, digest
from silstm.lexicon.lexicon import Lexicon, Thesauri
from silstm.text.pinyin import tables
from silstm.types import Candidate, Rule


class Lookup(NamedTuple):
    value: str
    listed: bool = False
    ids: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    corrected: bool = False


class Corrector:
    def __init__(
        self,
        thesauri: Lexicon | Thesauri | StrPath,
        *,
        rule: Rule = "gated",
        m: float = 1.8,
        p: float = 0.55,
        gate: Gate | None = None,
    ) -> None:
        self.lexicon = thesauri if isinstance(thesauri, Lexicon) else Lexicon.of(thesauri)
        self.rule, self.m, self.p, self.gate = rule, m, p, gate or Gate.default()

    def correct(self, slot: str, text: str) -> str:
        return self.look_up(slot, text).value

    def look_up(self, slot: str, text: str, *, fuzzy: bool = True) -> Lookup:
        keys, key = self.lexicon.keys.get(slot, {}), key_of(text)
        if entries := keys.get(key) or keys.get(spoken(key)):
            return Lookup(entries[0].value, True, tuple(e.id for e in entries if e.id))
        if not keys or not fuzzy or self.rule == "off":
            return Lookup(text)
        meant, sounds = self.gate.misspellings.get(digest(slot, text)), tables().sounds
        for near, _, _ in process.extract(key, list(keys), scorer=Levenshtein.distance, limit=30):
            distance = Levenshtein.distance(near.translate(sounds), key.translate(sounds))
            entry = keys[near][0]
            if entry.fuzzy and (meant == digest(slot, near) or 5 * distance + 2 < len(key)):
                return Lookup(entry.value, True, (), (Candidate(entry.value, 1.0),), True)
        return Lookup(text)
