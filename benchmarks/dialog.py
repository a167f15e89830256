"""Dialog features on NLPCC test turns: two requests in a turn, `expect`, and alternatives.
The parts `answers`, `consent` and `few-shot-expect` read model-written replies in benchmarks/data.

python -m benchmarks.dialog [PART...]
"""

import json
import random
from pathlib import Path

import silstm
from benchmarks import nlpcc
from benchmarks.common import OFFICIAL, ON_DEV, run_parts, sessions_of, split, trained
from silstm.training.augment.slot_values import misheard
from silstm.types import Example, Turn

REPLIES = Path(__file__).parent / "data"
CONNECTIVES = {
    "a connective from training": ("然后", "再", "顺便", "还有"),
    "an unseen connective": (
        "紧跟着",
        "回头",
        "捎带着",
        "末了",
        "接下来",
        "顺带",
        "完事儿",
        "下一步",
    ),
    "no connective": ("",),
}
CANCELS = ("music.pause", "navigation.cancel_navigation", "phone_call.cancel")
QUESTIONS = {"music": "song", "navigation": "destination", "phone_call": "contact_name"}


def _small_model() -> silstm.Pipeline:
    return nlpcc.model("default") if ON_DEV else silstm.load(thesauri=OFFICIAL)


def _right(turn: Turn, *parts: Example) -> bool:
    """The intents in order, and each slot's name, value and owner."""
    slots = {(part.intents[0], s.name, s.value) for part in parts for s in part.spans}
    intents = [intent.name for intent in turn.intents] == [part.intents[0] for part in parts]
    return intents and {(slot.intent, slot.name, slot.value) for slot in turn.slots} == slots


def two_requests() -> None:
    nlu, rng = _small_model(), random.Random(0)
    turns = [e for e in split("nlpcc2018", "test").examples if e.intents != ("OTHERS",)]
    drawn = (rng.sample(turns, 2) for _ in range(4000))
    pairs = [(one, two) for one, two in drawn if one.intents != two.intents][:2000]
    alone = sum(all(_right(nlu.parse(part.text), part) for part in pair) for pair in pairs)
    for name, words in CONNECTIVES.items():
        right = sum(_right(nlu.parse(a.text + rng.choice(words) + b.text), a, b) for a, b in pairs)
        print(
            f"{name}: {right} of {len(pairs)} right, {right / alone:.1%} of the {alone} right alone"
        )


def expect() -> None:
    nlu, test = _small_model(), split("nlpcc2018", "test").examples
    for slot in ("destination", "contact_name"):
        answers = [e.text[s.start : s.end] for e in test for s in e.spans if s.name == slot]
        parsed = [nlu.parse(answer, expect=slot).slots for answer in answers]
        filled = sum(
            [(s.name, s.text) for s in slots] == [(slot, answer)]
            for answer, slots in zip(answers, parsed, strict=True)
        )
        print(f"bare {slot}: {filled} of {len(answers)} filled whole ({filled / len(answers):.1%})")
    kept = []
    for turns in sessions_of(test):
        session = nlu.session()
        for example in turns:
            if example.intents[0] in CANCELS:
                question = QUESTIONS[example.intents[0].split(".")[0]]
                asked = nlu.session(state=session.state).parse(example.text, expect=question)
                kept.append(asked.intent in CANCELS and not asked.slots)
            session.parse(example.text)
    print(
        f"cancels under a question: {sum(kept)} of {len(kept)} kept ({sum(kept) / len(kept):.1%})"
    )


def alternatives() -> None:
    """Each hypothesis but the true one has a homophone in a song or a singer."""
    nlu, rng = _small_model(), random.Random(0)
    counts = dict.fromkeys(("turns", "without", "with", "right first", "spoiled"), 0)
    for example in split("nlpcc2018", "test").examples:
        spans = [span for span in example.spans if span.name in ("song", "singer")]
        if not spans:
            continue
        span, text = rng.choice(spans), example.text
        wrong = [
            text[: span.start] + misheard(text[span.start : span.end], rng) + text[span.end :]
            for _ in range(6)
        ]
        if text in wrong:
            continue
        others = rng.sample([text, *wrong[1:5]], 5)
        counts["turns"] += 1
        counts["without"] += _right(nlu.parse(wrong[0]), example)
        counts["with"] += _right(nlu.parse(wrong[0], alternatives=others), example)
        if _right(nlu.parse(text), example):
            counts["right first"] += 1
            counts["spoiled"] += not _right(nlu.parse(text, alternatives=wrong[1:]), example)
    print(
        f"{counts['turns']} misheard turns: {counts['without'] / counts['turns']:.1%} right alone, "
        f"{counts['with'] / counts['turns']:.1%} with alternatives; "
        f"{counts['spoiled']} of {counts['right first']} right first hypotheses spoiled"
    )


def answers() -> None:
    """Only totals are printed, so that the set stays unseen."""
    nlu = silstm.load()
    lines = (REPLIES / "answers.jsonl").read_text("utf-8").splitlines()
    right = false_yeses = 0
    for case in map(json.loads, lines):
        turn = nlu.parse(
            case["text"], confirm=case.get("confirm", False), choices=case.get("choices")
        )
        is_no = case.get("confirmed") is False
        if "choices" in case:
            right += turn.choice == case["choice"] and (turn.confirmed is False or not is_no)
        else:
            right += turn.confirmed is case["confirmed"]
        false_yeses += is_no and turn.confirmed is True
    print(
        f"answers: {right} of {len(lines)} right ({right / len(lines):.1%}); "
        f"{false_yeses} noes read as yes"
    )


def consent() -> None:
    """Only totals are printed, so that the set stays unseen."""
    nlu, rows = silstm.load(), _rows(f"consent_{'dev' if ON_DEV else 'test'}.tsv")
    for label, name in (("yes", "plain yeses"), ("not_yes", "hedges and objections")):
        read = [nlu.parse(text, confirm=True).confirmed for text, own in rows if own == label]
        print(f"{name}: {read.count(True)} of {len(read)} read as yes")


def few_shot_expect() -> None:
    """A model of 14 examples an intent. The replies were used for tuning."""
    nlu = trained("travel", REPLIES / "travel_train.jsonl")
    filled, wrongly = [], []
    for slot, text, *value in _rows("replies_dev.tsv"):
        found = [each.text for each in nlu.parse(text, expect=slot).slots if each.name == slot]
        if value:
            filled.append(found == value)
        else:
            wrongly.append(bool(found))
    print(
        f"few-shot: {sum(filled)} of {len(filled)} values filled; "
        f"{sum(wrongly)} of {len(wrongly)} other replies filled the slot"
    )


def _rows(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (REPLIES / name).read_text("utf-8").splitlines()]


if __name__ == "__main__":
    run_parts(
        {
            "two-requests": two_requests,
            "expect": expect,
            "alternatives": alternatives,
            "answers": answers,
            "consent": consent,
            "few-shot-expect": few_shot_expect,
        }
    )
