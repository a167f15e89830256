"""An immutable snapshot of every slot's thesaurus."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from silstm.files import StrPath
from silstm.lexicon.cache import load_segment
from silstm.lexicon.entries import Thesauri, checked
from silstm.lexicon.folder import thesaurus_files
from silstm.lexicon.matching import Match, Matcher, matchers_for
from silstm.lexicon.thesaurus import Part, Thesaurus
from silstm.text.pinyin import tables
from silstm.types import Entry

_EMPTY = Thesaurus()


class Lexicon:
    """Made by `Lexicon.of`. Safe to share between threads: each change gives a new snapshot."""

    def __init__(self, thesauri: dict[str, Thesaurus], matchers: Sequence[Matcher]) -> None:
        self.thesauri = thesauri
        self.slots = tuple(slot for slot, thesaurus in thesauri.items() if thesaurus.size)
        self._matchers = matchers

    @classmethod
    def _reusing(cls, thesauri: dict[str, Thesaurus], old: Sequence[Matcher] = ()) -> "Lexicon":
        members = [(slot, part) for slot, thesaurus in thesauri.items() for part in thesaurus.parts]
        return cls(thesauri, matchers_for(members, old))

    @classmethod
    def of(cls, *sources: "Lexicon | Thesauri | StrPath") -> "Lexicon":
        """From folders, whose indexes are cached on disk, or from lists, which never are.

        A later source's thesauri replace an earlier one's of the same names.
        """
        if len(sources) == 1 and isinstance(sources[0], Lexicon):
            return sources[0]
        found: dict[str, Thesaurus | Path] = {}
        for source in sources:
            if isinstance(source, Lexicon):
                found |= source.thesauri
            elif isinstance(source, str | PathLike):
                found |= thesaurus_files(source)
            else:
                found |= {slot: Thesaurus.of(entries) for slot, entries in checked(source).items()}
        return cls._reusing(
            {
                slot: Thesaurus([Part(load_segment(item))]) if isinstance(item, Path) else item
                for slot, item in found.items()
            }
        )

    def __len__(self) -> int:
        return sum(thesaurus.size for thesaurus in self.thesauri.values())

    def entries(self, slot: str) -> Iterable[Entry]:
        return self.thesauri.get(slot, _EMPTY)

    def updated(
        self,
        add: Thesauri | None = None,
        remove: Thesauri | None = None,
        replace: Thesauri | None = None,
    ) -> "Lexicon":
        """Replace whole lists, then remove entries by value, then add or replace them by id."""
        additions, removals = checked(add), checked(remove)
        thesauri = self.thesauri | {s: Thesaurus.of(e) for s, e in checked(replace).items()}
        for slot, entries in removals.items():
            if slot in thesauri:
                thesauri[slot] = thesauri[slot].without({entry.value for entry in entries}, set())
        for slot, entries in additions.items():
            thesauri[slot] = thesauri.get(slot, _EMPTY).extended(entries)
        return self._reusing(thesauri, self._matchers)

    def overlaid(self, session: "Lexicon") -> "Lexicon":
        """A view of both, with the session's entries first. Nothing is copied or indexed."""
        both = {
            slot: Thesaurus([*own.parts, *self.thesauri.get(slot, _EMPTY).parts], own)
            for slot, own in session.thesauri.items()
        }
        return Lexicon(self.thesauri | both, [*self._matchers, *session._matchers])

    def matches(self, symbols: str) -> list[Match]:
        """Each (slot, exact, start, end) once, in no order.

        An exact match is a value's or an alias's own symbols. The other kind is two or more tokens
        with a fuzzy entry's sounds, whether or not they match it exactly too.
        """
        texts = symbols, symbols.translate(tables().sounds)
        if len(self._matchers) == 1:
            return self._matchers[0].matches(texts)
        return list({match for matcher in self._matchers for match in matcher.matches(texts)})
