"""A request's share of its turn: its own tokens, less what it excludes and its sibling's thing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from silstm.model.forms import Role, tokens_at
from silstm.text.tokens import Tokens

Stretch = tuple[int, int]  # the first token, and one past the last


@dataclass(slots=True)
class Part:
    places: Sequence[int]  # of its tokens in the turn
    excluded: Sequence[Stretch] = ()
    is_aside: bool = False

    def without(self, roles: Sequence[int], *dropped: Role) -> "Part":
        """Itself, if nothing else would be left."""
        places = [place for place in self.places if roles[place] not in dropped]
        return replace(self, places=places) if 0 < len(places) < len(self.places) else self

    def trimmed(self, roles: Sequence[int], dropped: Role) -> "Part":
        """Less such tokens at its ends. Itself, if nothing else would be left."""
        own = [n for n, place in enumerate(self.places) if roles[place] != dropped]
        return replace(self, places=self.places[own[0] : own[-1] + 1]) if own else self

    def of(self, text: str, tokens: Tokens) -> tuple[str, Tokens]:
        """Its tokens, and the text with spaces for others among them, which no slot may take."""
        first, last = self.places[0], self.places[-1] + 1
        if last - first == len(self.places):
            return text, tokens.part(first, last)
        characters = list(text)
        for place in set(range(first, last)).difference(self.places):
            start, end = tokens.starts[place], tokens.ends[place]
            characters[start:end] = " " * (end - start)
        return "".join(characters), tokens_at(tokens, self.places)


def exclusions_in(places: Sequence[int], roles: Sequence[int]) -> list[Stretch]:
    """Nothing is excluded without a word that says so."""
    if all(roles[place] != Role.LINK for place in places):
        return []
    runs = (list(run) for role, run in groupby(places, roles.__getitem__) if role == Role.EXCLUDED)
    return [(run[0], run[-1] + 1) for run in runs]


def things_in(places: Sequence[int], roles: Sequence[int]) -> list[list[int]]:
    """The things that share a verb, if there are several."""
    things: list[list[int]] = []
    for place in places:
        if roles[place] == Role.THING:
            things.append([place])
        elif roles[place] == Role.THING_GOES_ON and things:
            things[-1] = list(range(things[-1][0], place + 1))
    return things if len(things) > 1 else []


def one_for_each(part: Part, roles: Sequence[int]) -> list[Part]:
    """Each of several things, with the words before the first and after the last, if any."""
    if not (things := things_in(part.places, roles)):
        return []
    shared = [place for place in part.places if roles[place] != Role.LINK]
    before = [place for place in shared if place < things[0][0]]
    after = [place for place in shared if place > things[-1][-1]]
    if not (before or after):
        return []
    return [replace(part, places=[*before, *thing, *after]) for thing in things]
