"""The plain texts that fill the patterns: open dialog, jieba's words, and the project's phrases."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from silstm.formats import read_corpus
from silstm.text.function_words import (
    CONJUNCTIONS,
    CONNECTIVES,
    NEGATIONS,
    QUESTION_PARTICLES,
    QUESTION_WORDS,
    any_of,
)
from silstm.text.words import dictionary
from silstm.training.pretraining.text import read_sources
from silstm.training.speech import PHRASES, phrases

# These texts have no form labels, so each list takes only those whose words leave little doubt.
_QUESTION = re.compile(
    f"{any_of(QUESTION_WORDS, QUESTION_PARTICLES)}|(.)[不没]\\1|[不没]$|没有$|多[大高远长]"
)
_DONE = re.compile("[开关]|[了着][吗没么]")
_NEGATION = re.compile(any_of(NEGATIONS))
_NOT_ONE_ORDER = re.compile(
    f"{any_of(CONJUNCTIONS, CONNECTIVES)}|除|算了|错了|还是|[等后醒叫]|了..|[天早晚午点]."
)
_MAY_BE_ORDER = re.compile(
    "^.{0,2}[把别快请帮给来去开关放要想]|不[要用许准]|[吧下点]$|[太好真].了?$"
)
_STOP = re.compile("(别|不|甭).{1,5}[了啦]")
_RETRACTED = re.compile("算了|不对|错了|还是|不是|别|不要|不用|除|然后|再|顺便")
_SHORTEST_SENTENCE, _LONGEST_LINE, _LONGEST_SENTENCE = 6, 8, 20


def read_lists(text_folder: Path) -> dict[str, list[str]]:
    lists = _dialog(text_folder) | _words() | _phrases() | _sessions()
    return {name: [text for text in texts if text.isalnum()] for name, texts in lists.items()}


def _statements(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if not _QUESTION.search(text)]


def _dialog(folder: Path) -> dict[str, list[str]]:
    sources = read_sources(folder)
    talk = [
        text
        for text in sources["cped"] + sources["kdconv"][::4]
        if _SHORTEST_SENTENCE <= len(text) <= _LONGEST_SENTENCE and not _MAY_BE_ORDER.search(text)
    ]
    return {
        "sentence": _statements(talk),
        "open_question": [
            text for text in talk if _QUESTION.search(text) and not _DONE.search(text)
        ],
        "line": [text for text in sources["cped"] if len(text) <= _LONGEST_LINE],  # as a title
        "travel_talk": sources["crosswoz"],
    }


def _words() -> dict[str, list[str]]:
    def words(least: int, *parts: str) -> list[str]:
        return [w for w, count, part in rows if part in parts and count >= least and 1 < len(w) < 5]

    rows = list(dictionary())
    return {
        "character": [word[0] for word in words(300, "n", "v", "a", "nr", "ns")],
        "noun": words(30, "n", "nz", "vn"),
        "name": words(20, "nr"),
        "city": words(300, "ns"),
        "anyverb": [word for word in words(200, "v") if not _NEGATION.search(word)],
        "adverb": [word for word in words(100, "c", "d", "f") if not _NEGATION.search(word)],
    }


def _phrases() -> dict[str, list[str]]:
    asked = [*phrases("commands"), *phrases("controls"), *phrases("requests")]
    return {
        "order_phrase": [
            text
            for text in _statements(asked)
            if not (_NEGATION.search(text) or _NOT_ONE_ORDER.search(text))
        ],
        "question_phrase": [text for text in asked if _QUESTION.search(text)],
        "chatter": [
            text
            for text in _statements([*phrases("chatter"), *phrases("overheard")])
            if len(text) >= _SHORTEST_SENTENCE - 1 and not _MAY_BE_ORDER.search(text)
        ],
    }


def _sessions() -> dict[str, list[str]]:
    """The requests and names of the labelled sessions, and their turns that must do nothing."""
    lists = defaultdict(list)
    slots = {"song": "title", "singer": "singer", "destination": "place"}
    for name in ("car", "driving", "idle"):
        for example in read_corpus([PHRASES / f"{name}.txt"]).examples:
            text, intents = example.text, example.intents or ()
            for span in example.spans:
                if span.name in slots:
                    lists[slots[span.name]].append(text[span.start : span.end])
            if intents == ("OTHERS",):
                if name == "idle" and len(text) >= _SHORTEST_SENTENCE:
                    lists["spoken_idle"].append(text)
            elif len(intents) == 1 and _STOP.search(text):
                lists["spoken_stop"].append(text)
            elif len(intents) == 1 and not _RETRACTED.search(text):
                is_bare = any(span.end - span.start > len(text) - 2 for span in example.spans)
                lists["spoken_name" if is_bare else "spoken_order"].append(text)
    return lists
