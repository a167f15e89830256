"""Rules match the sentences that hassil matches, on sampled sentences and on damaged ones."""

import json
from itertools import permutations
from random import Random

import hassil
import pytest

from silstm.lexicon import Lexicon
from silstm.templates import Rules, Templates
from silstm.text.tokens import split_characters

NAMES = {"name": ["台灯", "卧室灯", "音箱"], "area": ["卧室", "客厅"], "floor": ["楼上"]}


def damaged(text, other, rng):
    cut, piece = rng.randrange(len(text)), rng.choice(other)
    return rng.choice(
        [
            text[:cut] + text[cut + 1 :],
            text[:cut] + piece + text[cut:],
            text[:cut] + piece + text[cut + 1 :],
            text[:cut] + other[rng.randrange(len(other)) :],
        ]
    )


def disagreements(document, path, count, rng):
    """The sentences that only one of the two matches, or to which they give different intents."""
    templates, theirs = Templates.read(path), hassil.Intents.from_dict(document)
    rules, lexicon = Rules(templates), Lexicon.of(NAMES)
    lists = {name: hassil.TextSlotList.from_strings(values) for name, values in NAMES.items()}
    texts = [
        templates.sample(rng, lambda name, rng: rng.choice(NAMES.get(name, ["晚风"]))).text
        for _ in range(count)
    ]
    texts += [damaged(text, rng.choice(texts), rng) for text in texts]
    found = []
    for text in filter(None, texts):
        results = list(hassil.recognize_all(text, theirs, lists))
        if any(e.is_wildcard and e.value in ("把", "的") for r in results for e in r.entities_list):
            continue  # only hassil lets a wildcard take a bare function word
        intents = {result.intent.name for result in results}
        match = rules.match(text, split_characters(text), lexicon)
        if match.intent not in intents if match else intents:
            found.append((text, match and match.template.text, intents))
    return found


def random_template(rng, depth, permuted):
    """hassil's permutations fail on Chinese, so it gets each of their orders as an alternative."""
    if not depth:
        return rng.choice(
            [*"开关灯的把", "打开", "{name}", "{area}", "{color}", "<all>", "第{n}档"]
        )
    parts = [random_template(rng, rng.randrange(depth), permuted) for _ in range(rng.randint(2, 3))]
    orders = ";".join(parts) if permuted else "|".join(map("".join, permutations(parts)))
    group = rng.choice(["".join(parts), f"({'|'.join(parts)})", f"({orders})"])
    return group + rng.choice(["", f"[{parts[0]}]"])


def random_document(seed, permuted):
    rng = Random(seed)
    sentences = [random_template(rng, 2, permuted) for _ in range(6)]
    sentences += ["放{w}[的]歌", "把{w}给{name}"]
    return {
        "language": "zh-CN",
        "settings": {"ignore_whitespace": True},
        "intents": {f"i{n}": {"data": [{"sentences": [s]}]} for n, s in enumerate(sentences)},
        "expansion_rules": {"all": "(全部|所有)[的]"},
        "lists": {
            "color": {"values": ["白", {"in": "红[色]", "out": "red"}]},
            "n": {"range": {"from": 3, "to": 40, "words": False}},
            "w": {"wildcard": True},
        },
    }


@pytest.mark.parametrize("seed", range(6))
def test_random_templates(seed, write):
    ours, theirs = random_document(seed, permuted=True), random_document(seed, permuted=False)
    assert disagreements(theirs, write(ours), 50, Random(seed)) == []


@pytest.mark.slow
def test_home_assistants_templates(corpora):
    path = corpora / "home_assistant" / "zh-CN.json"
    document = json.loads(path.read_text("utf-8"))
    for intent in document["intents"].values():
        for block in intent["data"]:
            block.pop("requires_context", None)
    assert disagreements(document, path, 1500, Random(0)) == []
