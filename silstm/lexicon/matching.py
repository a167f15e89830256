"""Finding every entry in a turn, by its symbols and by its sounds."""

from collections import Counter
from collections.abc import Sequence

from ahocorasick_rs import AhoCorasick

from silstm.lexicon.thesaurus import Part

Match = tuple[str, bool, int, int]  # slot, exact, start, end
Member = tuple[str, Part]  # a part, and the slot that it belongs to

_LEAST_WORTH_KEEPING = 1000


class Automata:
    """Small parts of any slots, searched in one pass."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        self._kinds = []
        for kind, exact in enumerate((True, False)):
            slots: dict[str, tuple[str, ...]] = {}
            for slot, part in members:
                strings = part.segment.patterns[kind]
                own = dict.fromkeys(
                    Counter(strings) - part.lost[kind] if part.removed else strings, (slot,)
                )
                shared = {s: tuple({*slots[s], slot}) for s in own.keys() & slots.keys()}
                slots |= own | shared
            find = AhoCorasick(slots, store_patterns=False).find_matches_as_indexes
            self._kinds.append((find, list(slots.values()), exact))

    def matches(self, texts: tuple[str, str]) -> list[Match]:
        return [
            (slot, exact, start, end)
            for (find, slots, exact), text in zip(self._kinds, texts, strict=True)
            for number, start, end in find(text, True)
            for slot in slots[number]
        ]


class Tries:
    """One large part. An automaton would have to be rebuilt at each start; a trie is mapped."""

    def __init__(self, member: Member) -> None:
        self.members = (member,)

    def matches(self, texts: tuple[str, str]) -> list[Match]:
        ((slot, part),) = self.members
        return [
            (slot, exact, start, start + len(found))
            for (trie, counts, longest), lost, text, exact in zip(
                part.segment.tries, part.lost, texts, (True, False), strict=True
            )
            for start in range(len(text))
            for found in trie.prefixes(text[start : start + longest])
            if found not in lost or lost[found] < counts[trie.key_id(found)]
        ]


Matcher = Automata | Tries


def matchers_for(members: Sequence[Member], old: Sequence[Matcher]) -> list[Matcher]:
    """Cover the members with few matchers, reusing the old ones that took long to build."""
    left = dict.fromkeys(members)
    matchers = []
    settled: set[Member] = set()
    for matcher in old:
        if sum(len(part) for _, part in matcher.members) < _LEAST_WORTH_KEEPING:
            continue
        settled.update(matcher.members)
        if all(member in left for member in matcher.members):
            matchers.append(matcher)
            for member in matcher.members:
                del left[member]
    matchers += [Tries(member) for member in left if member[1].segment.is_large]
    small = [member for member in left if not member[1].segment.is_large]
    # Parts that have just changed are the likeliest to change again, so they go apart.
    groups = [m for m in small if m in settled], [m for m in small if m not in settled]
    return matchers + [Automata(group) for group in groups if group]
