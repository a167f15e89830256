"""Yes, no or neither. The patterns are over the kinds of word in `words.toml`.

The two are not read alike, since a false yes acts and a false no does not. A yes is a turn that
holds consent and nothing else, while one refusal anywhere makes a no.
"""

import re
from functools import cache
from typing import NamedTuple

from silstm.runtime.dialog.answers.words import Words, pattern, split_words, vocabulary
from silstm.text.pinyin import tables
from silstm.text.tokens import split_characters
from silstm.text.words import segmenter

_UNSETTLED = re.compile(r"[?？]|(?:…|\.\.|。。)\s*$")  # it asks, or trails off

_SOFT = "[particle ba le courtesy]"
_END = "[particle ba le courtesy pause]* $"
_ACT = "[verb command undo]"
_OBJECT = "(?: to? this | to person | to noun )"
_OTHER = "unknown command undo noun"  # the words that another request needs
_KNOWN = f"[^ {_OTHER} pause]"

_ALONE = "(?! particle* ba ) (?= [particle courtesy pause] )"
_ASSENT = f"""(?: [right surely] this (?= [particle pause] )            # 正是如此
    | [me this just]? degree* yes le?                                   # 好的, 我确定
    | (?: [me this just] | noun is? )? degree* [right surely] le? (?! particle* ba )  # 地址没错
    | (?: me? modal+ | just? is+ | short_yes+ ) {_ALONE}                # 要的, 是啊, 中
    | is [this person]++ noun? (?! particle* ba )                       # 就是他
    | (?: just? modal this | just [this person] ) noun? le? )           # 就要这个
"""
# 那就帮我把它发出去吧. The listener acts, and nothing says when, how much or to whom else.
_ORDER = f"""(?: (?: [urge hurry just] pause? | me? modal | {_OBJECT} noun? )* {_ACT}
    (?: {_ACT} | result | noun | {_OBJECT} )* (?: le (?= ba ) | enough )? )"""
_PADDING = """(?: [hum hurry that_one particle ba pause] | degree* courtesy le?
    | hesitation (?! [hesitation hum particle pause]* $ ) )"""
_ALL_CONSENT = f"(?: {_ASSENT} | this enough | to this {_ACT} le | {_ORDER} | {_PADDING} )++"
# Words of consent may add up to something else.
_NO_CONSENT = """[yes right surely is person] le? just [^ this person]  # 没问题就提交
    | courtesy yes                                                      # 请确认
    | [verb command undo noun] [surely short_yes]                       # 记得
    | (?<! to ) person [verb command modal yes]                         # 是他要发
"""
# With no assent, a verb must be plainly an order, or else the turn only a hum.
_GO_AHEAD = """this enough | ^ (?! .* [undo noun] ) (?:
      .* [verb command] [result to this person le]* ba                  # 打吧
    | .* [urge hurry just this courtesy] verb [result particle pause enough]  # 赶紧打
    | [hum hesitation particle pause]* verb result? [particle courtesy pause]* $  # 打
    | hum [hum particle courtesy pause]* $ )                            # 嗯嗯
"""

_QUESTION = f"""[question what] [this person particle le]* pause $      # 打给谁
    | verb instead not verb                                             # 打还是不打
    | ^ [yes right modal is short_yes] [not lone_no] particle* pause $  # 行不
    | ^ [^ no not negator stop]* tag {_END}                             # 可以吗
"""
_POLITE_NO = "^ [right short_yes] aside? [not negator stop] .* question pause $"  # 可以不打吗
_REFUSAL = f"""(?: {_KNOWN}* (?:
      no {_SOFT}*                                                       # 算了吧
    | (?: negator | not (?! unknown{{3}} ) ) [^ le pause]* {_SOFT}*     # 别打给他了
    | [stop lone_no] {_KNOWN}* (?= pause )                              # 取消拨打
    | (?: verb what verb | [yes right] what [yes right]                 # 打什么打
        | verb done | already verb le ) (?= {_SOFT}* pause )            # 已经打了
    ) pause? )"""
_OPENING_NO = f"(?: {_KNOWN}* pause )*? {_REFUSAL}++"
_LATER_NO = f"""pause {_REFUSAL}                                        # 去西湖，不对，灵隐寺
    | [no negator] [this person]? {_END}                                # 这个号码不对
    | [not negator] .{{0,2}} le {_END}                                  # 他在开会别打了
    | [unknown hedge] le? particle? then {_ACT} {_END}                  # 等我到家再打
"""
_CORRECTION = "negator [^ pause]* unknown pause? unknown? [is modal] unknown"  # 不是王丽是李明
_AFTER_ALL = f"no {_SOFT}* [pause instead]+ [urge just hesitation]* verb {_END}"  # 算了还是打吧

# Verbs, pronouns and single characters such as 成 also make up names, so they prove nothing.
_NO_VALUE = f"""[hesitation that_one particle ba this is pause]+
    | [modal short_yes lone_no] [particle pause]+
    | (?= .* [yes right surely hum hedge no negator not stop question what tag courtesy] )
      [^ {_OTHER}]+"""


class Answer(NamedTuple):
    """`rest` is where the part of the turn that may be a command begins; None if there is none."""

    confirmed: bool | None = None
    choice: int | None = None
    rest: int | None = None


def read_confirmation(text: str) -> Answer | None:
    """None if the turn is neither a yes nor a no."""
    text = _respelt(text)
    words = split_words(text)
    if _is_consent(text, words.kinds):
        return Answer(True)
    is_question = is_asked(text) or pattern(_QUESTION).search(words.kinds)
    if is_question and not pattern(_POLITE_NO).search(words.kinds):
        return None
    return _refusal(words)


def is_asked(text: str) -> bool:
    return text.rstrip(" !！。").endswith(("?", "？"))


def is_non_answer(text: str) -> bool:
    """Whether a turn holds nothing that could be a slot's value: 随便, 不知道, 好的, 嗯."""
    return bool(pattern(_NO_VALUE).fullmatch(split_words(text).kinds))


def is_stop(text: str) -> bool:
    """Whether a turn has a word such as 取消, which is a command as well as a no."""
    return bool(pattern("stop").search(split_words(text).kinds))


def _is_consent(text: str, kinds: str) -> bool:
    return bool(
        pattern(_ALL_CONSENT).fullmatch(kinds)
        and pattern(f"{_ASSENT} | {_GO_AHEAD}").search(kinds)
        and not pattern(_NO_CONSENT).search(kinds)
        and not _UNSETTLED.search(text)
    )


def _refusal(words: Words) -> Answer | None:
    kinds = words.kinds
    if pattern(_AFTER_ALL).search(kinds):
        return None
    opening = pattern(_OPENING_NO).match(kinds)
    if opening and not pattern(_CORRECTION).search(kinds):
        has_command = pattern(f"[{_OTHER}]").search(kinds, opening.end())
        return Answer(False, rest=words.ends[opening.end() - 1] if has_command else None)
    # The model has to read such a turn whole.
    return Answer(False, rest=0) if opening or pattern(_LATER_NO).search(kinds) else None


def _respelt(text: str) -> str:
    """The word that a whole turn sounds like, as 雀定 does 确定, or else the turn as it is."""
    symbols = split_characters(text).symbols
    meant = _by_sound().get(symbols.translate(tables().syllables))
    if not meant or symbols in vocabulary() or _UNSETTLED.search(text):
        return text
    # A real word is not a misheard yes: 可疑 is not 可以.
    is_yes = vocabulary()[meant] in ("yes", "right")
    return text if is_yes and segmenter().FREQ.get(symbols) else meant


@cache
def _by_sound() -> dict[str, str]:
    """One syllable is too little to go by. A no wins over a yes of the same sound."""
    return {
        word.translate(tables().syllables): word
        for wanted in ("yes", "right", "hedge", "stop", "negator", "no")
        for word, kind in sorted(vocabulary().items())
        if kind == wanted and len(word) > 1
    }
