"""What a near match forgives: homophones and fillers."""

from collections.abc import Iterable

from silstm.lexicon.forms import key_of, names_of, patterns, profiles, readings
from silstm.lexicon.index import make_query
from silstm.lexicon.thesaurus import Thesaurus
from silstm.templates.numbers import NUMBER_CHARACTERS
from silstm.text.pinyin import tables
from silstm.text.tokens import split_characters

# Words that change no request. Negations and the question words 吗 and 呢 do, so they are not here.
_FILLERS = "嗯 呃 啊 呀 那个 请问 麻烦你 帮我 谢谢 谢谢你 多谢 好吗 好吧 um uh please thanks"
# These may also be a part of what a wildcard takes, as in 酒吧 and 哈尔滨.
_DOUBTFUL_FILLERS = """
    额 吧 啦 哦 噢 喔 哎 唉 诶 嘛 哈 呗 喂 那 请
    这个 那么 就是 然后 好的 一下 请你 麻烦 帮忙 你好
"""
IS_DOUBTFUL = dict.fromkeys(_FILLERS.split(), False) | dict.fromkeys(
    _DOUBTFUL_FILLERS.split(), True
)
_NEGATIONS = "不别没勿甭莫"


def _syllables(character: str) -> set[str]:
    default = character.translate(tables().syllables)
    return {default, tables().second.get(character, default)}


def _sounds(character: str) -> set[str]:
    return {syllable.translate(tables().sounds) for syllable in _syllables(character)}


def sound_patterns(text: str) -> list[str]:
    """The ways that a text may sound: toneless, with zh/z, n/l and the like merged."""
    return [reading.translate(tables().sounds) for reading in readings(text)]


def _may_stand_for(heard: str, meant: str) -> bool:
    """A negation is never taken for its homophone, nor 十 for 四."""
    if heard in NUMBER_CHARACTERS and meant in NUMBER_CHARACTERS:
        return _syllables(heard) == _syllables(meant)
    return heard == meant or heard not in _NEGATIONS


def count_homophones(heard: str, meant: str) -> int | None:
    """The differences between two texts that sound alike; None if one must not be forgiven."""
    pairs = [pair for pair in zip(heard, meant, strict=False) if pair[0] != pair[1]]
    return len(pairs) if all(_may_stand_for(*pair) for pair in pairs) else None


class Homophones:
    """Finds, among the templates' characters, those that sound as a heard one does."""

    def __init__(self, characters: Iterable[str]) -> None:
        self._by_sound: dict[str, list[str]] = {}
        for character in sorted(characters):
            for sound in _sounds(character):
                self._by_sound.setdefault(sound, []).append(character)

    def of(self, heard: str) -> str:
        """The heard character, then the others."""
        alike = {c for sound in _sounds(heard) for c in self._by_sound.get(sound, ())}
        return heard + "".join(
            [c for c in sorted(alike) if c != heard and _may_stand_for(heard, c)]
        )


def values_by_sound(thesaurus: Thesaurus, heard: str) -> set[str]:
    """The values of the entries that sound as this text does."""
    key = key_of(heard)
    if not (heard_profiles := profiles(key)):
        return set()
    query = make_query(heard_profiles)
    sounds = split_characters(heard).symbols.translate(tables().sounds)
    entries = {
        part.segment.entries[number]
        for part in thesaurus.parts
        for number in part.segment.index.shortlist(query).entries
        if number not in part.removed
    }
    return {
        entry.value
        for entry in entries
        for name in names_of(entry)
        if sounds in patterns([entry._replace(value=name, aliases=())]).sounds
        and count_homophones(key, key_of(name)) is not None
    }
