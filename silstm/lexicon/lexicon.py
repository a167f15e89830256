"""An immutable snapshot of every slot's thesaurus."""

from collections.abc import Iterable, Mapping
from typing import Any

from ahocorasick_rs import AhoCorasick

from silstm.errors import UsageError
from silstm.files import StrPath
from silstm.lexicon.forms import key_of, patterns
from silstm.lexicon.thesauri import read_thesauri
from silstm.text.pinyin import tables
from silstm.types import Entry

Thesauri = Mapping[str, Iterable[str | Entry | Mapping[str, Any]]]


def _entries(slot: str, items: Any) -> list[Entry]:
    if isinstance(items, str):
        raise UsageError(f"the thesaurus for {slot!r} must be a list, such as [{items!r}]")
    return [
        Entry(i) if isinstance(i, str) else i if isinstance(i, Entry) else Entry(**i) for i in items
    ]


class Lexicon:
    def __init__(self, lists: dict[str, list[Entry]]) -> None:
        self._lists = lists
        self.slots = tuple(slot for slot in lists if lists[slot])
        self.keys: dict[str, dict[str, list[Entry]]] = {}
        owners: list[dict[str, dict[str, None]]] = [{}, {}]
        for slot in self.slots:
            keys = self.keys[slot] = {}
            for entry in lists[slot]:
                for name in (entry.value, *entry.aliases):
                    keys.setdefault(key_of(name), []).append(entry)
            for found, strings in zip(owners, patterns(lists[slot]), strict=True):
                for string in strings:
                    found.setdefault(string, {})[slot] = None
        self._automata = [(AhoCorasick(list(o)), list(o.values())) for o in owners]

    @classmethod
    def of(cls, thesauri: "Thesauri | StrPath") -> "Lexicon":
        if not isinstance(thesauri, Mapping):
            return cls(read_thesauri(thesauri))
        return cls({slot: _entries(slot, items) for slot, items in thesauri.items()})

    def __len__(self) -> int:
        return sum(map(len, self._lists.values()))

    def entries(self, slot: str) -> Iterable[Entry]:
        return self._lists.get(slot, ())

    def replaced(self, other: "Lexicon") -> "Lexicon":
        return Lexicon(self._lists | other._lists)

    def overlaid(self, session: "Lexicon") -> "Lexicon":
        return self.updated(add=session._lists)

    def updated(
        self,
        add: Thesauri | None = None,
        remove: Thesauri | None = None,
        replace: Thesauri | None = None,
    ) -> "Lexicon":
        lists = self._lists | {s: _entries(s, items) for s, items in (replace or {}).items()}
        for slot, items in (remove or {}).items():
            gone = {entry.value for entry in _entries(slot, items)}
            lists[slot] = [e for e in lists.get(slot, ()) if e.value not in gone]
        for slot, items in (add or {}).items():
            new = _entries(slot, items)
            ids = {entry.id for entry in new} - {None}
            lists[slot] = [e for e in lists.get(slot, ()) if e.id not in ids] + new
        return Lexicon(lists)

    def matches(self, symbols: str) -> Iterable[tuple[str, bool, int, int]]:
        texts = symbols, symbols.translate(tables().sounds)
        return [
            (slot, exact, start, end)
            for (automaton, owners), text, exact in zip(
                self._automata, texts, (True, False), strict=True
            )
            for number, start, end in automaton.find_matches_as_indexes(text, overlapping=True)
            for slot in owners[number]
        ]
