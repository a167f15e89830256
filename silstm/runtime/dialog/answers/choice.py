"""Which of the offered choices a turn picks.

A turn picks one only if all of it is understood: a place or a name, with words such as 就要 and
那个 around it. So 第二个有多远 and 给林小舟发短信 pick nothing.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from silstm.runtime.dialog.answers.confirmation import Answer, is_asked, is_non_answer
from silstm.runtime.dialog.answers.measures import by_measure
from silstm.runtime.dialog.answers.names import LIKENESSES, Names
from silstm.runtime.dialog.answers.places import PLAIN_ORDINAL, at_place, sides
from silstm.runtime.dialog.answers.words import PAUSE, word_lists
from silstm.text.clauses import split_clauses
from silstm.text.tokens import split_characters

_LONGEST = 48  # tokens; a longer turn picks only by an exact name
_MOST_AROUND = 10  # tokens on either side of the place or name
# Takes back what came before it: 第一个，不对，第二个.
_RETRACTION = (
    "不对|[说选搞]?错了|算了|等等|等一下|不好意思|还是(?=.*吧,)"
    "|不[是要行](?=[,是不])|不(?=[,不第最])"
)
# Rules out what comes after it: 不是第一个.
_EXCLUSION = "不是|不要|不想|不用|[不别](?=[选去打听放找给走发订买开关删转])|除了"
_TURNING = re.compile(f"({_RETRACTION})|({_EXCLUSION})|{PAUSE}")
# What ends an exclusion where the recogniser wrote no comma.
_INSTEAD = re.compile("(?<=..)(?=而是|我要|是|要|选|换|去|走|打给|另)")
_GIVING_UP = re.compile("(?:算|不[打去听找选])了吧?$")
_WHETHER = re.compile(r"(?<!不)([是要对行打去选])不\1")  # 是不是第一个
_DENIAL = re.compile("不[是对要行]|错了")
_AND = re.compile("[和跟与]")
# 不用林小舟 and 不要林小舟了 may drop the call altogether.
_DROPPING = re.compile("不[用想]|先不|[了啦]吧?$")
_NUMBERED = re.compile("[0-9一二两三四五六七八九十]+号?")


def read_choice(text: str, choices: Sequence[str]) -> Answer | None:
    """None if the turn does not speak of the choices. It may speak of them and pick none."""
    tokens = split_characters(text)
    if not choices or not tokens.symbols:
        return None
    chooser = _Chooser(choices)
    found = chooser.names.whole(tokens.symbols, str.__eq__) or None
    is_question = is_asked(text) or _WHETHER.search(text)
    if found is None and len(tokens.symbols) <= _LONGEST and not is_question:
        found = chooser.select(tokens.symbols, by_part=not is_non_answer(text))
        if not found:
            return chooser.follow(PAUSE.join(part.symbols for part in split_clauses(text, tokens)))
    return Answer(choice=min(found)) if found and len(found) == 1 else None


class _Chooser:
    def __init__(self, choices: Sequence[str]) -> None:
        self.names = Names(choices)
        self._choices = choices
        self._count = len(choices)
        self._excluded: set[int] = set()

    def follow(self, said: str) -> Answer | None:
        """Follow a turn that repeats itself, changes its mind, or rules a choice out."""
        chosen: set[int] | None = None
        is_ruled_out = False
        wants_the_rest = False  # the last thing said was to rule a choice out
        for role, part in _parts(said):
            is_empty = "" in _cores(part)
            # An exclusion with no object speaks of what came before it: 第一个不要了.
            if role in ("retract", "deny") or (role == "exclude" and is_empty):
                is_ruled_out |= chosen is not None
                wants_the_rest = role == "deny" and bool(chosen)
                self._excluded |= chosen or set()
                chosen = None
                continue
            if is_empty:
                continue
            if is_non_answer(part) and self.select(part, by_part=False) is None:
                if chosen:
                    return None  # 第二个，我再想想
                wants_the_rest = False
                continue
            found = self._several(part) if role == "choose" else None
            found = found or self.select(part, by_part=True)
            if found is None:
                return None
            if role == "exclude":
                is_ruled_out = True
                wants_the_rest = not _DROPPING.search(said) and not self._is_action(part)
                self._excluded |= found
                chosen = chosen and chosen - found
            else:
                found = found - self._excluded if len(found) > 1 else found
                chosen = found if chosen is None else chosen & found
        if chosen is None and wants_the_rest:
            chosen = set(range(self._count)) - self._excluded
        if chosen and len(chosen) == 1:
            return Answer(choice=min(chosen))
        if len(self._excluded) == self._count or _GIVING_UP.search(said):
            return Answer(confirmed=False)
        # 不是林小舟 may leave several, and must not reach the model as a call to 林小舟.
        return Answer() if is_ruled_out else None

    def select(self, said: str, by_part: bool) -> set[int] | None:
        """The choices that fit, by the surest way that finds any. None if it is not understood."""
        cores = [core for core in _cores(said) if core]
        if found := _first(partial(self.names.whole, alike=str.__eq__), cores):
            return found
        for core in cores:
            if (place := self._at_place(core)) is not None:
                if place or not _NUMBERED.fullmatch(core):  # 138 may be a part of a phone number
                    return place
                break
        if not by_part:
            return None
        around = word_lists("choice").values()
        cores = [core for core in cores if not any(core in words for words in around)]
        names = self.names
        for alike in LIKENESSES:
            for way in (names.whole, names.described, names.containing, names.abbreviated):
                if found := _first(partial(way, alike=alike), cores):
                    return found
        return _first(partial(by_measure, choices=self._choices), cores) or self._said_twice(said)

    def _at_place(self, said: str) -> set[int] | None:
        """The choices' own words come before their places: 左边 is 左边车窗, and 二号 is 2号线."""
        place = at_place(said, self._count, self._excluded)
        if place is None:
            return None
        if named := self.names.containing(said, str.__eq__):
            return named
        this, other = (self.names.containing(side, str.__eq__) for side in sides(said))
        if this - other and other - this:  # 前面的, of 后排 and 前排
            return this - other
        # One such character may be chance, as in 上海, so it only casts doubt on the place.
        return place & this if this else place - other

    def _is_action(self, said: str) -> bool:
        """To rule out 打给林小舟, rather than 林小舟, is not to ask for a call to anyone else."""
        has_verb = said.startswith(tuple(word_lists("choice")["verbs"]))
        return has_verb and not self.names.containing(said[:2], str.__eq__)

    def _several(self, said: str) -> set[int] | None:
        """第一个和第二个都, 前三个都: all that are named, if each is understood."""
        if not said.endswith("都"):
            return None
        found = [self.select(one, by_part=True) or set() for one in _AND.split(said[:-1])]
        return set().union(*found) if all(found) else None

    def _said_twice(self, said: str) -> set[int] | None:
        """第二个林小周, 林小周林小周: both halves have to agree."""
        if twice := re.fullmatch(r"(.{2,}?)\1+", said):
            return self.select(twice[1], by_part=True)
        ordinal = PLAIN_ORDINAL.search(said)
        cut = ordinal and (
            ordinal.start() if "" not in _cores(said[: ordinal.start()]) else ordinal.end()
        )
        if not cut or cut == len(said):
            return None
        one, other = self.select(said[:cut], by_part=True), self.select(said[cut:], by_part=True)
        return None if one is None or other is None else one & other


def _first(find: Callable[[str], set[int]], cores: Sequence[str]) -> set[int] | None:
    return next(filter(None, map(find, cores)), None)


def _parts(said: str) -> Iterator[tuple[str, str]]:
    """The stretches between pauses and turning words, each to "choose" or to "exclude".

    A word that takes back a choice is a "deny" in 第一个不对, and a "retract" in 第一个，算了.
    """
    start, is_excluded = 0, False
    for turning in _TURNING.finditer(said + PAUSE):
        part = said[start : turning.start()]
        if is_excluded:
            excluded, *instead = _INSTEAD.split(part, maxsplit=1)
            yield "exclude", excluded
            part = "".join(instead)
        yield "choose", part
        if turning[1]:
            yield "deny" if part and _DENIAL.fullmatch(turning[1]) else "retract", ""
        start, is_excluded = turning.end(), bool(turning[2])


def _cores(said: str) -> list[str]:
    """What is left after each way of stripping the words around a choice, longest first."""
    around = word_lists("choice")
    before = around["before"] | around["verbs"]
    starts, ends = {0}, {len(said)}
    for n in range(1, min(len(said), _MOST_AROUND) + 1):
        if any(said[start:n] in before for start in starts):
            starts.add(n)
        if any(said[len(said) - n : end] in around["after"] for end in ends):
            ends.add(len(said) - n)
    cores = {said[start:end] for start in starts for end in ends if start <= end}
    return sorted(cores, key=lambda core: (-len(core), core))
