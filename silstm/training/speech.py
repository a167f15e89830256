"""The model-written words and phrases of everyday speech that the augmenters draw on."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PHRASES = Path(__file__).parent / "phrases"


@dataclass(frozen=True)
class Speech:
    """`phrases/speech.toml` describes each list."""

    connectives: list[str]
    spaced_connectives: list[str]
    openers: list[str]
    closers: list[str]
    wake_words: list[str]
    nicknames: list[str]
    polite_questions: list[str]
    droppable: list[str]
    plain_negators: list[str]
    negators: list[str]
    denials: list[str]
    people: list[str]
    report_times: list[str]
    report_verbs: list[str]
    reports: list[str]
    repairs: list[str]
    retractions: list[str]
    later_repairs: list[str]
    around_answers: list[str]
    opposites: list[list[list[str]]]
    antonyms: list[list[str]]
    reorderings: list[str]
    reasons: list[str]
    synonyms: list[str]


@cache
def speech() -> Speech:
    return Speech(**tomllib.loads((PHRASES / "speech.toml").read_text("utf-8")))


@dataclass(frozen=True)
class Action:
    opposite: str
    verbs: list[str]
    also: list[str]
    complaints: list[str]

    @property
    def is_step(self) -> bool:
        return self.opposite in ("up", "down")


@dataclass(frozen=True)
class FollowUpSpeech:
    """`phrases/follow_ups.toml` describes each list."""

    small_words: list[str]
    before: list[str]
    reasons: list[str]
    after: list[str]
    same_thing: list[str]
    same_thing_more: list[str]
    same_thing_with_value: list[str]
    with_number: list[str]
    before_number: list[str]
    also: list[str]
    adding: list[str]
    repairs: list[str]
    opposite_repairs: list[str]
    own_verb: list[str]
    own_verb_again: list[str]
    around_phrases: list[str]
    endings: list[str]
    again: list[str]
    actions: dict[str, Action]
    qualities: list[dict[str, str]]


@cache
def follow_up_speech() -> FollowUpSpeech:
    lists = tomllib.loads((PHRASES / "follow_ups.toml").read_text("utf-8"))
    lists["actions"] = {
        name: Action(own.pop("opposite"), **{key: words.split() for key, words in own.items()})
        for name, own in lists["actions"].items()
    }
    lists |= {name: line.split() for name, line in lists.items() if isinstance(line, str)}
    return FollowUpSpeech(**lists)


@cache
def phrases(name: str) -> list[str]:
    return (PHRASES / f"{name}.txt").read_text("utf-8").splitlines()


@cache
def everyday_phrases() -> list[str]:
    """Side talk, and requests from many domains."""
    return [
        *phrases("chatter"),
        *phrases("requests"),
        *phrases("commands"),
        *phrases("controls"),
        *phrases("overheard"),
        *phrases("announcements"),
    ]


@cache
def any_connective() -> str:
    """A pattern for a connective of either kind of language. The longest comes first."""
    words = dict.fromkeys([*speech().connectives, *speech().spaced_connectives])
    return "|".join(sorted(words, key=len, reverse=True))
