"""How characters sound, as tables for `str.translate` with one code point for each syllable.

pypinyin takes 0.4 s and 60 MB to import, so the tables are made from it once and cached.
"""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import orjson

from silstm.errors import DataError
from silstm.files import cache_folder, replacing
from silstm.text.normalise import fold
from silstm.text.numerals import DIGITS

_FORMAT = 3
_SOURCES = ("pypinyin", "opencc", "jieba")  # the packages whose data the tables hold
# Folding turns private-use characters into spaces, so no text collides with these codes.
_FIRST_SYLLABLE, _FIRST_SOUND, _FIRST_TONED = 0xE000, 0xE400, 0xE800
_COMMON_CHARACTERS = 3500
_LEAST_SHARE_OF_A_READING = 0.05
_INITIAL = re.compile("[zcs]h|[bpmfdtnlgkhjqxrzcsyw](?=[aeiouv])|")
_FUZZY_INITIALS = {"zh": "z", "ch": "c", "sh": "s", "n": "l", "f": "h"}
# Readings that are rare in running text but usual in surnames and places.
_IN_NAMES = (
    "曾zeng 单shan 解xie 仇qiu 区ou 查zha 朴piao 乐yue 盖ge 缪miao 翟zhai 覃qin 尉yu 种chong "
    "繁po 召shao 折she 员yun 隗wei 句gou 长chang 重chong 厦xia 蚌beng 番pan 六lu 涡guo 铅yan "
    "蔚yu 莞guan 歙she 荥ying 泌bi 浚xun 枞zong 泊po 堡pu 都du 藏zang 什shi 柏bo 莘xin "
    "茜xi 阿e 地de 的di 了liao 得dei 谁shei 薄bo 乘sheng 陂pi 牟mu"
)


class Tables(NamedTuple):
    """The first three are indexed by code point, and leave a character with no reading as it is."""

    syllables: str  # the default reading, without its tone
    sounds: str  # the fuzzy syllable, of a character or of a syllable's code
    tones: str  # the default reading with its tone
    second: dict[str, str]  # a polyphone's other usual syllable
    spellings: dict[str, str]  # the letters of each syllable's code
    common: str  # simplified characters, the most frequent first
    checksum: int = 0  # of the tables and their sources' versions: a key for what is built on them


def split_fuzzily(spelling: str) -> tuple[str, str]:
    """A syllable's initial and final, with zh/z, ch/c, sh/s, n/l, f/h and -ng/-n merged."""
    initial = _INITIAL.findall(spelling)[0]
    final = spelling[len(initial) :]
    return _FUZZY_INITIALS.get(initial, initial), final.replace("ng", "n")


def package_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _releases() -> list[str]:
    """The sources' metadata folders, such as "pypinyin-0.55.0.dist-info".

    importlib.metadata reads the same names, but is slow to import.
    """
    prefixes = tuple(f"{package}-" for package in _SOURCES)
    folders = {package_folder(package).parent for package in _SOURCES}
    names = (path.name.lower() for folder in folders for path in folder.iterdir())
    return sorted(name for name in names if name.startswith(prefixes))


def _word_frequencies() -> dict[str, int]:
    with (package_folder("jieba") / "dict.txt").open(encoding="utf-8") as lines:
        return {word: int(count) for word, count, _ in map(str.split, lines)}


def _make_tables() -> Tables:
    from pypinyin.constants import PHRASES_DICT, PINYIN_DICT
    from pypinyin.contrib.tone_convert import to_normal

    toneless = cache(to_normal)
    toned = {chr(c): r.split(",")[0] for c, r in PINYIN_DICT.items() if c < _FIRST_SYLLABLE}
    toned |= dict(zip("0123456789", map(toned.__getitem__, DIGITS), strict=True))
    first = {character: toneless(reading) for character, reading in toned.items()}

    frequency: Counter[str] = Counter()
    others: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, count in _word_frequencies().items():
        for character in word:
            frequency[character] += count
        for character, readings in zip(word, PHRASES_DICT.get(word, ()), strict=False):
            if toneless(readings[0]) != first.get(character):
                others[character][toneless(readings[0])] += count
    # A dictionary's full list of readings overmatches: it has 王 as "yu".
    second = {
        character: reading
        for character, readings in others.items()
        for reading, count in readings.most_common(1)
        if count >= _LEAST_SHARE_OF_A_READING * frequency[character]
    }
    second |= {item[0]: item[1:] for item in _IN_NAMES.split() if item[1:] != first[item[0]]}

    def codes(names: set[str], start: int) -> dict[str, str]:
        return {name: chr(start + number) for number, name in enumerate(sorted(names))}

    def table(mapping: dict[str, str]) -> str:
        plain = (" " if 0xD800 <= c < _FIRST_SYLLABLE else chr(c) for c in range(0x10000))
        return "".join([mapping.get(character, character) for character in plain])

    syllables = codes({*first.values(), *second.values()}, _FIRST_SYLLABLE)
    spellings = {code: spelling for spelling, code in syllables.items()}
    fuzzy = {spelling: "".join(split_fuzzily(spelling)) for spelling in syllables}
    sounds = codes(set(fuzzy.values()), _FIRST_SOUND)
    tones = codes(set(toned.values()), _FIRST_TONED)
    common = (c for c, _ in frequency.most_common() if c in first and c > "9" and fold(c) == c)
    return Tables(
        syllables=table({c: syllables[spelling] for c, spelling in first.items()}),
        sounds=table({c: sounds[fuzzy[spelling]] for c, spelling in (first | spellings).items()}),
        tones=table({c: tones[reading] for c, reading in toned.items()}),
        second={c: syllables[spelling] for c, spelling in second.items()},
        spellings=spellings,
        common="".join(common),
    )


@cache
def tables() -> Tables:
    version = crc32(orjson.dumps([_FORMAT, *_releases()]))
    path = cache_folder() / f"pinyin-{version:08x}.json"
    with suppress(OSError):
        checksum, _, body = path.read_bytes().partition(b"\n")
        if body and checksum == b"%d" % crc32(body):
            return Tables(*orjson.loads(body))._replace(checksum=crc32(body, version))
    made = _make_tables()
    body = orjson.dumps(list(made))
    with suppress(DataError, OSError), replacing(path) as draft:
        draft.write_bytes(b"%d\n%b" % (crc32(body), body))
    return made._replace(checksum=crc32(body, version))


def syllable(character: str) -> str:
    """The default reading without its tone, or "" if there is none. A digit reads as in Chinese."""
    return tables().spellings.get(character.translate(tables().syllables), "")


@cache
def _by_sound() -> dict[str, str]:
    groups: defaultdict[str, str] = defaultdict(str)
    for character in tables().common[:_COMMON_CHARACTERS]:
        groups[character.translate(tables().sounds)] += character
    return dict(groups)


def homophones(character: str) -> str:
    """The other common characters with the same fuzzy syllable, the most frequent first."""
    return _by_sound().get(character.translate(tables().sounds), "").replace(character, "")
