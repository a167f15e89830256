"""Lists and generated recogniser errors, for fitting the default gate and for measuring it."""

import random
from collections import defaultdict
from functools import cache
from zlib import crc32

from Levenshtein import distance

from benchmarks.common import DATA
from silstm.formats import read_corpus
from silstm.lexicon import read_thesauri
from silstm.text.normalise import fold
from silstm.text.pinyin import homophones, split_fuzzily, syllable, tables

# Model-written, roughly the most frequent first.
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    "姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤"
)
GIVEN = (
    "华明文英玉国伟春秀红建平志丽小军海林芳金云晓永荣兰梅强东成生杰德敏俊新霞燕辉玲峰勇宇静艳凤庆学忠龙光"
    "美桂珍祥福飞娟涛清刚雪波萍斌丹家宏立安鹏亮慧琴洪佳婷欣子思雨浩嘉一天博凯娜超磊洋琳颖鑫健兴振正世瑞秋"
    "淑素亚宝爱元少友长连山松江良民贵全青莲香花月芬翠彩惠莉君琪怡轩涵泽晨阳梦诗雅萱瑶璐倩洁莹晶蕾薇露婉妍"
    "彤悦然睿哲豪航昊铭锋毅坤旭帅威冰兵彬滨力利礼进锦京景靖晖卫维炜玮燕岩彦焱鸣宁凡帆远源媛圆智治之芝舟"
)
FILLERS = "的了啊呀吧是就我你儿个在那这一"
# How often each kind of error is generated. A name misheard as another name cannot be told from
# a person who is not listed, so names get only errors that keep the sound.
KINDS = {
    "homophone": 24,
    "fuzzy": 8,
    "near": 12,
    "dropped": 12,
    "added": 8,
    "other": 4,
    "cut": 5,
    "respelt": 11,
    "several": 16,
}
NAME_KINDS = {"homophone": 62, "fuzzy": 18, "respelt": 20}


@cache
def lists(folder: str) -> dict[str, list[str]]:
    thesauri = read_thesauri(DATA / folder)
    return {name: list(dict.fromkeys(e.value for e in found)) for name, found in thesauri.items()}


def large_list() -> list[str]:
    """300,000 places, streets, verse lines and historical names."""
    values = sorted({value for values in lists("lexicons").values() for value in values})
    return random.Random(0).sample(values, 300_000)


def observations(split: str) -> list[tuple[str, tuple[str, str, str]]]:
    """The session, and the (slot, heard, value), of each labelled NLPCC span."""
    examples = read_corpus([DATA / f"nlpcc2018/corpus.{split}.txt"]).examples
    return [
        (example.session, (span.name, example.text[span.start : span.end], span.value))
        for example in examples
        for span in example.spans
    ]


def is_for_fitting(value: str) -> bool:
    """Half of all names may be probes in fitting; the benchmark probes with the other half."""
    return crc32(value.encode()) % 2 == 0


def modern_names(count: int, rng: random.Random) -> list[str]:
    """Distinct names from common surnames and given-name characters, a quarter of them short."""
    surnames = [1 / (rank + 4) for rank in range(len(SURNAMES))]
    given = [1 / (rank + 40) for rank in range(len(GIVEN))]
    names: dict[str, None] = {}
    while len(names) < count:
        characters = rng.choices(GIVEN, given, k=1 if rng.random() < 0.25 else 2)
        names[rng.choices(SURNAMES, surnames)[0] + "".join(characters)] = None
    return list(names)


def historical_names() -> list[str]:
    return [name for name in lists("lexicons")["ancient_names_25w"] if len(name) in (2, 3)]


@cache
def _by_half() -> dict[tuple[int, str], str]:
    groups = defaultdict(str)
    for character in tables().common[:2000]:
        for half in enumerate(split_fuzzily(syllable(character))):
            groups[half] += character
    return groups


@cache
def _substitutes(character: str, kind: str) -> list[str]:
    sound = syllable(character)
    if kind == "other":
        return list(tables().common[:2000])
    if kind == "near":
        halves = list(enumerate(split_fuzzily(sound)))
        letters = "".join(split_fuzzily(sound))
        near = [c for half in halves for c in _by_half()[half] if c not in homophones(character)]
        return [
            c
            for c in near
            if c != character
            and distance(letters, "".join(split_fuzzily(syllable(c)))) <= 1 + (len(letters) > 3)
        ]
    return [c for c in homophones(character) if (syllable(c) == sound) == (kind == "homophone")]


def mishear(value: str, kind: str, rng: random.Random, likely: str = "") -> str:
    """The value with an error of this kind; unchanged if there can be none.

    "cut" loses an end, "respelt" has homophones throughout, and "several" has two or three errors.
    A recogniser writes common characters, and those of `likely` above all.
    """
    if kind == "respelt":
        kinds = rng.choices(["homophone", "fuzzy", None], [6, 1, 3], k=len(value))
        return "".join(
            mishear(c, k, rng, likely) if k else c for c, k in zip(value, kinds, strict=True)
        )
    if kind == "several":
        usual = ["homophone", "fuzzy", "near"] + [
            "near",
            "dropped",
            "dropped",
            "added",
            "other",
        ] * (len(value) > 4)
        for each in rng.choices(usual, k=2 + (len(value) > 3 and rng.random() < 0.4)):
            value = mishear(value, each, rng, likely)
        return value
    if kind == "cut":
        lost = rng.randint(1, max(1, (len(value) - 1) // 2))
        return rng.choice([value[lost:], value[:-lost]]) if len(value) > 3 else value
    place = rng.randrange(len(value))
    before, character, after = value[:place], fold(value[place]), value[place + 1 :]
    is_latin = character.isascii() and character.isalpha()
    if kind == "dropped":
        return before + after if len(value) > 3 else value
    if kind == "added":
        extra = character if is_latin else rng.choice(FILLERS + character)
        return before + character + extra + after if len(value) > 2 else value
    if is_latin:
        return before + rng.choice("aeiouckstlnr") + after if len(value) > 4 else value
    options = _substitutes(character, kind) if syllable(character) and character > "9" else []
    if not options:
        return value
    weights = [(8 if c in likely else 1) / (rank + 3) for rank, c in enumerate(options)]
    return before + rng.choices(options, weights)[0] + after
