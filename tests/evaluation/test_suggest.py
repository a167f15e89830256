import random
from types import SimpleNamespace

import pytest

from silstm.errors import UsageError
from silstm.evaluation.suggest import candidates, suggest
from silstm.types import Example, Intent, Turn


class Scripted:
    """A model that gives each text the intent and the confidence that the test says."""

    out_of_scope = None
    spec = SimpleNamespace(intents=[None])

    def __init__(self, script):
        self.script = script

    def parse_batch(self, texts, sessions, cells):
        parses = [(text, *self.script[text]) for text in texts]
        return [Turn(t, (Intent(i, c, 0, len(t)),), parse_confidence=c) for t, i, c in parses]


def picked(script, count, repeats=()):
    log = (Example(text) for text in [*script, *repeats])
    return [pick.turn.text for pick in suggest(Scripted(script), log, count)]


def unrelated(count, seed=0):
    rng = random.Random(seed)
    return ["".join(chr(rng.randrange(0x4E00, 0x9000)) for _ in range(6)) for _ in range(count)]


def test_the_unsure_come_first_and_the_certain_never():
    script = {"开灯": ("on", 1.0), "放首歌": ("play", 0.9), "去机场": ("go", 0.2)}
    assert picked(script, 5) == ["去机场", "放首歌"]


def test_a_frequent_turn_comes_first_and_once():
    script = dict.fromkeys(["放首歌", "去机场", "去机场。"], ("a", 0.5))
    assert picked(script, 5, ["去机场"] * 3) == ["去机场", "放首歌"]


def test_rewordings_of_one_thing_leave_room_for_others():
    alike = {f"请把空调的温度调到{n}": ("set", 0.1) for n in range(300)}
    others = {text: (f"intent{n % 5}", 0.5) for n, text in enumerate(unrelated(30))}
    assert 1 <= sum(text in alike for text in picked(alike | others, 20)) <= 4


def test_refused_turns_take_a_quarter_at_most():
    noise = dict.fromkeys(unrelated(200), (None, 0.3))
    requests = dict.fromkeys(unrelated(40, seed=1), ("a", 0.9))
    assert 1 <= sum(text in noise for text in picked(noise | requests, 20)) <= 5
    assert len(picked(noise, 20)) == 20


def test_a_full_pool_keeps_what_is_frequent(monkeypatch):
    monkeypatch.setattr(candidates, "POOL", 100)
    script = dict.fromkeys([*unrelated(2000), "去机场"], ("a", 0.5))
    log = [Example(text) for rare in script for text in (rare, "去机场")]
    kept = candidates.gather(Scripted(script), log, 5000)
    assert len(kept) < 100
    assert {each.turn.text: each.count for each in kept}["去机场"] == 2002


def test_too_large_a_count_is_refused():
    with pytest.raises(UsageError, match="2,000"):
        picked({}, 2001)
