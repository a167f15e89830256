"""Chat logs as conversations: each call labels the request that led to it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from silstm.formats.calls import values
from silstm.formats.corpora.messages import Exchange, exchanges, role
from silstm.formats.notes import Notes
from silstm.formats.records import Record
from silstm.formats.spans.locating import places
from silstm.text.function_words import PARTICLES, QUESTION_WORDS
from silstm.text.script import simplified_character
from silstm.types import MAX_TURN_CHARACTERS, SlotType

_SPOKEN_TYPES: tuple[SlotType, ...] = ("time", "duration", "number")
_LONGEST_CONSENT = 24  # characters
_has_question_word = re.compile("|".join(QUESTION_WORDS)).search
_asks = re.compile(r"[?？]|[吗呢]\W*$|是否|请(问|告|说|提供|确认|选)").search
_OFFER_OF_HELP = re.compile(
    r"[^。！!，,]*(有(什么|啥).{0,8}(帮|需要|吩咐|效劳)|什么(帮助|服务)|做[点些]?什么"
    r"|还(有|需要)(其[他它]|别的|什么)|anything else|(how|what) (can|may) i)[^。！!]*",
    re.IGNORECASE,
)
_asks_to_confirm = re.compile("确[认定]|confirm|sure", re.IGNORECASE).search
_is_consent = re.compile(
    r"\W*(好|是|对|嗯|行|要|可以|确[认定]|没错|没问题|ok|okay|yes|sure)+"
    rf"[的了{''.join(PARTICLES)}]*(\W+\w{{0,4}})?\W*",
    re.IGNORECASE,
).fullmatch
_chooses = re.compile(r"\W*[就选]?(第.|最后一|[这那前后])[个条首家]\w?\W*").fullmatch
_tells_first = re.compile(r"(?:好的?\W)?+.*[。！，,!]\s*\w", re.DOTALL).match
_is_empty_talk = re.compile(rf"[\W就是的{''.join(PARTICLES)}]*").fullmatch


def messages_of(item: dict[str, Any]) -> list[Any]:
    """The messages of a record, under any keys, with those of a logged request and response."""
    found = []
    for key, value in item.items():
        if isinstance(value, list) and any(map(role, value[:4])):
            found += value
        elif key in ("request", "response", "body") and isinstance(value, dict):
            found += messages_of(value)
        elif key == "choices" and isinstance(value, list):
            found += [c["message"] for c in value[:1] if isinstance(c, dict) and "message" in c]
    asked = item.get("input")
    return [{"role": "user", "content": asked}, *found] if found and type(asked) is str else found


def _simplified(text: str) -> str:
    return "".join(map(simplified_character, text))


def _agrees(exchange: Exchange) -> bool:
    return len(exchange.text) < _LONGEST_CONSENT and bool(_is_consent(_simplified(exchange.text)))


def _is_open(exchange: Exchange) -> bool:
    """Whether the assistant has left a message unanswered, or has asked back."""
    asks = _asks(_OFFER_OF_HELP.sub("", _simplified(exchange.reply[-200:]))[-40:])
    return bool(asks) or not (exchange.reply or exchange.calls)


def _said(exchange: Exchange, wanted: set[str]) -> set[str]:
    return {value for value in wanted if places(exchange.text, value)}


def _is_bare(exchange: Exchange, wanted: set[str]) -> bool:
    """Whether a message is only consent, a choice, a time, an amount or the calls' values."""
    from silstm.values import find_values

    text = exchange.text[:MAX_TURN_CHARACTERS]
    cuts = [place for value in wanted for place in places(text, value)]
    if _agrees(exchange) and not cuts:
        return True
    cuts += [found[:2] for kind in _SPOKEN_TYPES for found in find_values(text, kind)]
    rest = "".join(c for at, c in enumerate(text) if not any(a <= at < b for a, b in cuts))
    return bool(_is_empty_talk(rest) or _chooses(_simplified(text)))


def _is_answer(last: Exchange, waiting: list[Exchange], wanted: set[str]) -> bool:
    """Whether a message only answers the assistant, so that its calls were asked for earlier."""
    said = _said(last, wanted)
    return _is_bare(last, wanted) or any(_said(earlier, wanted) - said for earlier in waiting)


def _is_request(first: Exchange, answer: Exchange, wanted: set[str]) -> bool:
    """Whether a message asked for the calls. If not, the assistant may have proposed them."""
    is_answered = _has_question_word(_simplified(first.text)) and _tells_first(first.reply)
    if is_answered or not first.reply:
        return False
    is_echoed = not set(pairwise(first.text)).isdisjoint(pairwise(first.reply))
    is_confirmed = is_echoed or _asks_to_confirm(_simplified(first.reply))
    return bool(_said(first, wanted) or is_confirmed or not _agrees(answer))


def _labels(chat: list[Exchange]) -> dict[int, Record]:
    """The labels of the messages for which the log shows them, by their places."""
    labels: dict[int, Record] = {}
    start = 0  # of the messages that wait for an outcome
    for at, last in enumerate(chat):
        before = chat[at - 1] if at else None
        if last.calls and before and not before.calls and _agrees(last):
            start = min(start, at - 1)  # consent shows that the reply before it was a question
        waiting = chat[start:at]
        wanted = {value for call in last.calls for _, value in values(call.get("arguments", {}))}
        if not last.is_clear:
            labels.pop(start, None)
        elif not last.calls:
            if _is_open(last):
                continue
            if not waiting:
                labels[at] = {"calls": []}
        elif before and (waiting or _is_open(before)) and _is_answer(last, waiting, wanted):
            labels.pop(start, None)
            whole = (n for n in range(start, at) if not _is_bare(chat[n], wanted))
            owner = next((n for n in whole if _said(chat[n], wanted)), start)
            if waiting and _is_request(chat[owner], chat[owner + 1], wanted):
                is_whole = owner == at - 1 and _agrees(last)
                labels[owner] = {"calls": last.calls, "names_only": not is_whole}
                chat[owner].is_muted = last.is_muted
        elif not (waiting and wanted) or _said(last, wanted):  # else it may answer in other words
            labels[at] = {"calls": last.calls}
        start = at + 1
    return labels


def chat_turns(messages: list[Any], line: int, notes: Notes) -> Iterator[Record]:
    """A record for each of the user's messages. In a corpus, only for those that have a label."""
    chat = exchanges(messages, keeps_muted=notes.has_history)
    labels = _labels(chat)
    for at, exchange in enumerate(chat):
        is_history = exchange.is_muted and notes.has_history
        if not exchange.text.strip():
            notes.count("a message with no text or an unknown role is passed over", line)
        elif at in labels and (is_history or not exchange.is_muted):
            yield {"text": exchange.text, "context_only": is_history} | labels[at]
        elif not notes.labelled_only:
            yield {"text": exchange.text}
        elif not is_history:
            why = "its reply has weight 0" if exchange.is_muted else "no call is clearly its own"
            notes.count(f"a user's message gets no label, as {why}", line)
