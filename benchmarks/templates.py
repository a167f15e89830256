"""Home Assistant's Chinese templates against its test sentences, beside plain hassil.

model  a model trained on the templates alone
rules  the templates as rules, with no model
words  how many common words fire one of 50 rules of two characters
cost   what 200 rules add to a turn that matches none

Each test's names, areas and floors are its session's thesauri. "With kinds" adds a thesaurus for
each kind of device. A noise is scored on the tests that it can change, and spares the values that
no list holds, which nothing could restore.
"""

import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from string import digits
from typing import Any, NamedTuple

import hassil

from benchmarks.common import DATA, run_parts, trained
from silstm.correction import Corrector
from silstm.lexicon import Lexicon
from silstm.templates import Rules, Templates
from silstm.text.numerals import NUMERALS
from silstm.text.pinyin import homophones, syllable
from silstm.text.tokens import split_characters
from silstm.text.words import dictionary

TEMPLATES = DATA / "home_assistant" / "zh-CN.json"
PHRASES = Path(__file__).parents[1] / "silstm" / "training" / "phrases"
OPENERS, CLOSERS = ("嗯", "那个", "呃", "请", "帮我"), ("吧", "啊", "呀", "好吗", "谢谢")
SHORT_RULES = """
    制冷 制热 除湿 送风 除霜 除雾 通风 加热 保温 预约 开灯 关灯 开窗 关窗 开门 锁门 解锁
    静音 暂停 继续 停止 播放 快进 后退 重播 收藏 切歌 接听 挂断 重拨 导航 返回 回家 取消
    确认 拍照 录像 截图 充电 回充 扫地 拖地 启动 熄火 重启 关机 休眠 唤醒 升温 降温
"""  # model-written


class Test(NamedTuple):
    text: str
    intent: str
    values: dict[str, Any]
    lists: dict[str, list[str]]
    kinds: dict[str, list[str]]  # the names again, by their kind of device


Answer = tuple[str | None, dict[str, Any]]  # an intent, and the values by slot
System = Callable[[Test], Callable[[], Answer]]  # sets a session up, and gives the call to time


@cache
def tests() -> list[Test]:
    lines = (DATA / "home_assistant" / "tests.jsonl").read_text("utf-8").splitlines()
    found = []
    for row in map(json.loads, lines):
        lists = {"name": [], "area": row["areas"], "floor": row["floors"]}
        kinds: dict[str, list[str]] = {}
        for device in row["names"]:
            lists["name"].append(device["name"])
            kinds.setdefault(device["domain"], []).append(device["name"])
        found.append(Test(row["text"], row["intent"], row["values"], lists, kinds))
    return found


def places(text: str, words: list[str]) -> set[int]:
    return {
        start + offset
        for word in words
        for start in range(len(text))
        if text.startswith(word, start)
        for offset in range(len(word))
    }


def with_homophone(test: Test, rng: random.Random, in_name: bool) -> str | None:
    """One character becomes one of the five commonest others with its toneless syllable."""
    text = test.text
    names = places(text, [name for names in test.lists.values() for name in names])
    values = places(text, [value for value in test.values.values() if isinstance(value, str)])
    elsewhere = {p for p, c in enumerate(text) if c not in NUMERALS + digits} - names - values
    choices = {
        place: alike
        for place in sorted(names if in_name else elsewhere)
        if (alike := [c for c in homophones(text[place]) if syllable(c) == syllable(text[place])])
    }
    if not choices:
        return None
    place = rng.choice(list(choices))
    return text[:place] + rng.choice(choices[place][:5]) + text[place + 1 :]


def with_filler(test: Test, rng: random.Random) -> str:
    return rng.choice([rng.choice(OPENERS) + test.text, test.text + rng.choice(CLOSERS)])


NOISES: dict[str, Callable[[Test, random.Random], str | None]] = {
    "clean": lambda test, rng: test.text,
    "homophone in a name": partial(with_homophone, in_name=True),
    "homophone elsewhere": partial(with_homophone, in_name=False),
    "filler word": with_filler,
}


def comparable(value: Any) -> float | str:
    try:
        return float(value)
    except (TypeError, ValueError):
        return str(value).strip()


def has_values(found: dict[str, Any], expected: dict[str, Any]) -> bool:
    """Whether each expected value was found. A list of them allows any one."""
    return all(
        name in found
        and comparable(found[name]) in map(comparable, v if isinstance(v, list) else [v])
        for name, v in expected.items()
    )


def score(system: System, cases: list[Test]) -> str:
    intents, values, both, seconds = 0, 0, 0, []
    for test in cases:
        parse = system(test)
        started = time.perf_counter()
        intent, found = parse()
        seconds.append(time.perf_counter() - started)
        intents += intent == test.intent
        values += intent is not None and has_values(found, test.values)
        both += intent == test.intent and has_values(found, test.values)
    shares = {"intent": intents, "values": values, "both": both}
    cells = [f"{name} {100 * count / len(cases):5.1f}%" for name, count in shares.items()]
    return f"{', '.join(cells)}, median {1e6 * statistics.median(seconds):.0f} µs"


def plain_hassil() -> System:
    """It is told each device's kind and that the speaker is in some area, as its templates ask."""
    intents = hassil.Intents.from_dict(json.loads(TEMPLATES.read_text("utf-8")))

    def prepare(test: Test) -> Callable[[], Answer]:
        lists = {slot: hassil.TextSlotList.from_strings(v) for slot, v in test.lists.items()}
        lists["name"] = hassil.TextSlotList.from_tuples(
            (name, name, {"domain": kind}) for kind, names in test.kinds.items() for name in names
        )

        def parse() -> Answer:
            best = hassil.recognize_best(
                test.text, intents, lists, intent_context={"area": "here"}, best_slot_name="name"
            )
            if best is None:
                return None, {}
            return best.intent.name, {name: entity.value for name, entity in best.entities.items()}

        return parse

    return prepare


def compare(systems: dict[str, System]) -> None:
    systems = systems | {"hassil": plain_hassil()}
    for noise, change in NOISES.items():
        rng = random.Random(0)
        cases = [test._replace(text=text) for test in tests() if (text := change(test, rng))]
        print(f"{noise}, {len(cases)} turns")
        for label, each in systems.items():
            print(f"  {label:16}  {score(each, cases)}", flush=True)


def model() -> None:
    nlu = trained("home-assistant", TEMPLATES)

    def prepare(test: Test) -> Callable[[], Answer]:
        session = nlu.session(thesauri={slot: v for slot, v in test.lists.items() if v})

        def parse() -> Answer:
            turn = session.parse(test.text)
            return turn.intent, {
                slot.name: slot.resolved.value if slot.resolved else slot.value
                for slot in turn.slots
            }

        return parse

    compare({"model": prepare})


def rules() -> None:
    matcher = Rules(Templates.read(TEMPLATES))

    def prepare(test: Test, with_kinds: bool = False) -> Callable[[], Answer]:
        lexicon = Lexicon.of(test.lists | test.kinds if with_kinds else test.lists)
        corrector = Corrector(lexicon)

        def parse() -> Answer:
            text, tokens = test.text, split_characters(test.text)
            match = matcher.match(text, tokens, lexicon)
            match = match or matcher.match_near(text, tokens, lexicon, None)
            if match is None:
                return None, {}
            values = dict(match.fixed)
            for name, start, end, value, thesaurus, *_ in match.slots:
                heard = corrector.correct(thesaurus or "", text[start:end])
                values[name] = heard if value is None else value
            return match.intent, values

        return parse

    compare({"rules": prepare, "rules with kinds": partial(prepare, with_kinds=True)})


def words() -> None:
    """Every rule is tried, as when the model refuses a turn."""
    intents = {rule: {"data": [{"sentences": [rule]}]} for rule in SHORT_RULES.split()}
    matcher, lexicon = _rules_of({"intents": intents}), Lexicon.of({})
    ranked = sorted(dictionary(), key=lambda row: -row[1])
    others = [word for word, _, _ in ranked if word not in intents][:20_000]
    fired = [w for w in others if matcher.match_near(w, split_characters(w), lexicon, None)]
    print(f"{len(intents)} rules: {len(fired)} of {len(others):,} words fire one", *fired)


def _rules_of(document: dict[str, Any]) -> Rules:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rules.json"
        path.write_text(json.dumps(document), "utf-8")
        return Rules(Templates.read(path))


def cost() -> None:
    """The rules are drawn from Home Assistant's, and the turns are the package's own phrases."""
    document = json.loads(TEMPLATES.read_text("utf-8"))
    chosen = random.Random(0).sample(Templates.read(TEMPLATES).templates, 200)
    document["intents"] = {
        f"rule{number}": {"data": [{"sentences": [template.text]}]}
        for number, template in enumerate(chosen)
    }
    matcher = _rules_of(document)
    lexicon = Lexicon.of({"name": ["台灯", "空调", "音箱"], "area": ["客厅", "卧室"]})
    micros = []
    for text in (PHRASES / "commands.txt").read_text("utf-8").splitlines():
        tokens = split_characters(text)
        started = time.perf_counter()
        if matcher.match(text, tokens, lexicon) is None:
            micros.append(1e6 * (time.perf_counter() - started))
    print(
        f"200 rules, {len(micros)} turns that match none: median {statistics.median(micros):.1f} "
        f"µs, 95th percentile {statistics.quantiles(micros, n=20)[-1]:.1f} µs"
    )


if __name__ == "__main__":
    run_parts({"model": model, "rules": rules, "words": words, "cost": cost})
