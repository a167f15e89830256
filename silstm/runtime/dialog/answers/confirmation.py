"""Yes, no or neither.

The two are not read alike, since a false yes acts and a false no does not. One refusal anywhere
makes a no, while a yes needs every word to be understood.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from silstm.runtime.dialog.answers.phrases import UNKNOWN, Phrase, is_asked, segment

_YES = {"affirm", "yes", "local_yes"}
_NO = {"no", "negator", "stop"}
_IDLE = {"filler", "hum"}
_PARTICLES = "[了啦啊呀吧哦哈的呢]*"
# What may follow a yes and take it back, in words that the lists do not have.
_RESERVATION = re.compile(
    "[不别没莫甭唔勿非错改换再先才但另停关等晚明]|还是|应该|自己|回头|[以之]后"
)
_ANOTHER_REQUEST = re.compile("然后|顺便|另外|还有")
_NEGATED_VERB = re.compile(f"(?:不|别|甭|不要|不用|不想).{{1,2}}{_PARTICLES}")
_CLOSING_NO = re.compile(
    f"(?:不对|错了|算了|不[用要]了|[都也]不[是对要行]|[别不].{{1,2}}了){_PARTICLES}$"
)
_PUT_OFF = re.compile(
    f"(?:^等.+|完.{{0,2}}|[后了会儿天上午候])再.{{1,2}}{_PARTICLES}$"
)  # 等我到家再打
_OR_NOT = re.compile("(?:[行好是对中成要]|可以)[不没]$")
_UNDECIDED = re.compile(r"(.{1,2})呢?还是不\1[呢啊呀好]*$")  # 打还是不打呢
_POLITE_REFUSAL = re.compile("(?:可以|能)先?[不别].+[吗么]$")  # 可以不打吗
# With no plain yes, these make a verb something other than "go ahead": 我走了, 开快点, 来一首.
_NOT_GOING_AHEAD = re.compile("(?<![帮给替])我|.还是|[家个首都了点]$")
_SELF_CORRECTION = re.compile("是.+是")


class Answer(NamedTuple):
    """`rest` is where the part of the turn that may be a command begins; None if there is none."""

    confirmed: bool | None = None
    choice: int | None = None
    rest: int | None = None


def read_confirmation(text: str) -> Answer | None:
    """None if the turn is neither a yes nor a no."""
    phrases = segment(text)
    if not _is_understood(phrases):
        misheard = segment(text, by_sound=True)
        phrases = misheard if _is_understood(misheard) else phrases
    if not phrases:
        return None
    if not _is_understood(phrases):
        return _before_other_words(text, phrases)
    if _is_question(text, phrases):
        return None
    if _has(phrases, _NO):
        return _refusal(phrases)
    return Answer(True) if _is_consent(text, phrases) else None


def is_non_answer(text: str) -> bool:
    """Whether a turn holds nothing that could be a slot's value: 随便, 不知道, 好的, 嗯."""
    phrases = segment(text)
    is_negated = _has(phrases, _NO)
    return bool(phrases) and not _has(phrases, {UNKNOWN} if is_negated else {UNKNOWN, "local_yes"})


def is_stop(text: str) -> bool:
    """Whether a turn has a word such as 取消, which is a command as well as a no."""
    return _has(segment(text), {"stop"})


def _has(phrases: Sequence[Phrase], kinds: set[str]) -> bool:
    return any(phrase.kind in kinds for phrase in phrases)


def _is_understood(phrases: Sequence[Phrase]) -> bool:
    return not _has(phrases, {UNKNOWN})


def _joined(phrases: Sequence[Phrase]) -> str:
    return "".join(phrase.symbols for phrase in phrases)


def _is_question(text: str, phrases: Sequence[Phrase]) -> bool:
    """A question that no later no settles: 是吗 and 行不, but neither 什么，不对 nor 别打了好吗."""
    if _UNDECIDED.search(_joined(phrases)):
        return True
    if _POLITE_REFUSAL.search(_joined(phrases)):
        return False
    meant = [phrase for phrase in phrases if phrase.kind not in _IDLE]
    if meant and meant[-1].kind == "tag":
        return not _has(meant, _NO)
    if not any(phrase.ends_clause for phrase in phrases[:-1]) and _OR_NOT.search(_joined(phrases)):
        return not _has(phrases[:-1], _NO)
    asked = [n for n, phrase in enumerate(meant) if phrase.kind in ("question", "tag")]
    return is_asked(text) or (bool(asked) and not _has(meant[asked[-1] :], _NO))


def _refusal(phrases: Sequence[Phrase]) -> Answer | None:
    """What a turn of known words with a no among them comes to."""
    last_no = max(n for n, phrase in enumerate(phrases) if phrase.kind in _NO)
    no, *later = phrases[last_no:]
    if no.kind == "stop" and _has(later, {"echo"}) and not _has(phrases, {"no", "negator"}):
        return None  # 取消导航
    if no.kind == "negator" and not no.ends_clause:
        _, later = _clause_and_rest(later)
    if _has(later, {"echo"}) and no.symbols != "不是" and no.kind == "no":
        return Answer(False, rest=no.end)  # 算了，打电话
    has_turned = "还是" in _joined(later) or (no.ends_clause and _has(later, {"affirm", "action"}))
    # 算了还是打吧 may be a yes after all, or a wish for something else.
    return None if has_turned and _has(later, _YES | {"action"}) else Answer(False)


def _clause_and_rest(phrases: Sequence[Phrase]) -> tuple[list[Phrase], list[Phrase]]:
    size = next((n + 1 for n, phrase in enumerate(phrases) if phrase.ends_clause), 0)
    return list(phrases[:size]), list(phrases[size:])


def _is_consent(text: str, phrases: Sequence[Phrase]) -> bool:
    if _has(phrases, {"hedge"}):
        return False
    waits = [n for n, phrase in enumerate(phrases) if phrase.kind == "wait"]
    if waits:
        # 等一下，好的 has made up its mind, but 等一下打 has not.
        return _has(phrases[waits[-1] :], {"affirm", "yes"})
    if _has(phrases, {"affirm", "yes"}):
        return True
    if _has(phrases, {"local_yes", "action"}):
        # With an object it may be another command: 开始导航, 来首歌.
        return not _has(phrases, {"echo"}) and not _NOT_GOING_AHEAD.search(_joined(phrases))
    hesitates = re.search(r"…|\.\.|。。|[那这呃额唔我]", text)
    return phrases[0].kind == "hum" and not hesitates and not _has(phrases, {"echo"})


def _before_other_words(text: str, phrases: Sequence[Phrase]) -> Answer | None:
    """An answer that shares its turn with other words, which may be a command."""
    rest = list(phrases)
    while rest:
        clause, later = _clause_and_rest(rest)
        if refusal := _opening_no(clause, later):
            # 导航去西湖，不对，灵隐寺 is one command, which the model has to read whole.
            earlier = phrases[: len(phrases) - len(rest)]
            return refusal if _is_understood(earlier) else Answer(False, rest=0)
        rest = later
    if is_asked(text) or _has(phrases, {"question", "tag"}):
        return None
    if _PUT_OFF.search(_joined(phrases)):
        return Answer(False, rest=0)
    if _has(phrases, {"hedge", "wait"}):
        return None
    if _CLOSING_NO.search(_joined(phrases)):
        return Answer(False, rest=0)
    return _opening_yes(phrases)


def _opening_no(clause: Sequence[Phrase], later: Sequence[Phrase]) -> Answer | None:
    known = list(takewhile(lambda phrase: phrase.kind != UNKNOWN, clause))
    noes = [n for n, phrase in enumerate(known) if phrase.kind in _NO]
    if not noes or clause[-1].kind == "question" or _has(known[: noes[0]], {"echo", "action"}):
        return None
    no, after = clause[noes[-1]], clause[noes[-1] + 1 :]
    if all(phrase.kind in _IDLE for phrase in after):
        return Answer(False, rest=clause[-1].end)
    if _SELF_CORRECTION.search(no.symbols + _joined(after)):
        return Answer(False, rest=0)
    if no.kind == "no" and len(no.symbols) > 1 and no.symbols not in ("重新", "换个", "没有"):
        return Answer(False, rest=_past_particles(no, after))
    if len(noes) > 1 or no.symbols == "没有":
        return Answer(False, rest=known[noes[-2]].end if len(noes) > 1 else 0)
    if no.kind != "negator" or no.symbols in ("没", "表", "莫"):
        return None  # 取消闹钟, 错过了, 没电了, 莫干山
    if _NEGATED_VERB.fullmatch(no.symbols + _joined(after)):
        return Answer(False, rest=clause[-1].end)
    # 别打了导航去西湖: the 了 closes the no, and a command follows.
    if closed := [phrase for phrase in known[noes[-1] :] if phrase.symbols == "了"]:
        return Answer(False, rest=closed[0].end)
    # 不要打给林小舟: what is negated is no command. 别克 negates nothing.
    is_negated = len(no.symbols) > 1 or after[0].kind != UNKNOWN
    return Answer(False, rest=clause[-1].end if later else None) if is_negated else None


def _past_particles(no: Phrase, after: Sequence[Phrase]) -> int:
    particles = takewhile(lambda phrase: re.fullmatch(_PARTICLES, phrase.symbols), after)
    return [no, *particles][-1].end


def _opening_yes(phrases: Sequence[Phrase]) -> Answer | None:
    """对，打给林小舟; 对就是林小舟; 好的顺便放首歌."""
    opening = list(takewhile(lambda phrase: phrase.kind in _YES | _IDLE, phrases))
    said = _joined(phrases)
    if _has(phrases, _NO) or not _has(opening, {"affirm", "yes"}):
        return None
    for n, (phrase, following) in enumerate(pairwise(phrases[: len(opening) + 1]), 1):
        before, rest = phrases[:n], said[len(_joined(phrases[:n])) :]
        if _ANOTHER_REQUEST.match(rest) and _has(before, {"affirm", "yes"}):
            return Answer(True, rest=phrase.end)
        is_apart = phrase.ends_clause or following.symbols == "就是"
        if is_apart and _has(before, {"affirm"}) and not _RESERVATION.search(rest):
            return Answer(True, rest=None if following.symbols == "就是" else phrase.end)
    return None
