"""Mandarin's function words, which mean the same in every domain. The lists are model-written.

They are in simplified script and lower case, as a turn's token symbols are. A Latin word has a
symbol of its own, so pass a list through `symbols_of` before comparing it with a turn.
"""

import re
from collections.abc import Iterable

from silstm.text.tokens import name_symbols


def _words(words: str) -> tuple[str, ...]:
    return tuple(words.split())


# Between two requests. The first kind says that what follows is a further request.
ADDITIVES = _words("然后 接着 顺便 另外 还有 同时 而且 并且 以及")
CONNECTIVES = (*ADDITIVES, *_words("之后 并 再 先"))
# Between two things of one request.
CONJUNCTIONS = _words("和 跟 与 及 以及 还有")

# Sounds made while thinking, and at the end of a clause. 吗 and 呢 ask, so they are no particles.
HESITATIONS = _words("嗯 呃 额 啊 哎 唉 诶 哦 噢 喔 哎呀 那个 这个 就是 那啥 那什么")
PARTICLES = _words("啊 呀 吧 啦 哦 噢 喔 嘛 哈 呗 咯 喽 嘞 咧 哟 噻")
QUESTION_PARTICLES = _words("吗 么 呢")
QUESTION_WORDS = _words(
    "什么 啥 谁 哪 几 多少 多久 怎么 咋 如何 为什么 为啥 干嘛 是否 是不是 有没有"
)
COURTESIES = _words("请 请你 麻烦 麻烦你 帮我 帮忙 劳驾 谢谢 谢谢你 多谢 感谢 please thanks")

# Words that change no request, wherever they stand.
FILLERS = _words("嗯 呃 啊 呀 那个 请问 麻烦你 帮我 谢谢 谢谢你 多谢 好吗 好吧 um uh please thanks")
# Fillers that may also be a part of a name, as in 酒吧 and 哈尔滨.
DOUBTFUL_FILLERS = _words(
    "额 吧 啦 哦 噢 喔 哎 唉 诶 嘛 哈 呗 喂 那 请 这个 那么 就是 然后 好的 一下 请你 麻烦 帮忙 你好"
)

# Every negation has one of these characters, though not all that has one is a negation: 别克.
NEGATIONS = _words("不 别 没 勿 甭 莫")
# Before a verb, these tell the listener not to do it.
NEGATORS = _words("不 别 甭 勿 莫 不要 不用 不想 不需要 不必 不许 不准 无需")

# After a thing's name, these begin or mark something that is said of it, as adverbs do.
AUXILIARIES = _words("是 就是 还是 会 能 了 没 没有 对")
# The object of these verbs is a thing or a place, and never free text.
OPERATING_VERBS = _words(
    "打开 开启 启动 开一下 开开 关闭 关掉 关上 关了 关一下 "
    "调到 调成 调高 调低 调大 调小 调亮 调暗 升高 降低 加大 减小 设为 设成 "
    "锁上 解锁 打扫 清扫"
)

SPEAKER_PRONOUNS = _words("我 我们 咱 咱们 俺")
LISTENER_PRONOUNS = _words("你 您")
# These refer to something said before.
PERSON_PRONOUNS = _words("他 她 他们 她们")
THING_PRONOUNS = _words("它 它们 这个 那个 这些 那些")
PLACE_PRONOUNS = _words("这里 那里 这儿 那儿 这边 那边 这个地方 那个地方 那地方")


def symbols_of(words: Iterable[str]) -> frozenset[str]:
    return frozenset(map(name_symbols, words))


def any_of(*lists: Iterable[str]) -> str:
    """A regular expression, over token symbols, for the longest word of these lists."""
    words = symbols_of(word for words in lists for word in words)
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))})"
