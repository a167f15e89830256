import logging

import pytest

from silstm.config import load_config
from silstm.formats import read_corpus
from silstm.model.memory import EMPTY, cell_of
from silstm.training.data.schema import describe
from silstm.training.memorise import memorise
from silstm.types import Example

CONFIG = load_config("default")
SPEC = describe([Example("一", (name,)) for name in ("call", "go", "play")], CONFIG, None)
CALL, GO, PLAY = 1, 2, 3


def dialog(name, *turns):
    return [Example(text, (intent,) if intent else (), session=name) for text, intent in turns]


def intents(memorised, text):
    return {cell: requests[0].intent for cell, requests in memorised.get(text).items()}


@pytest.mark.slow
@pytest.mark.parametrize("config", ["default", "dgm"])
def test_each_example_parses_as_labelled_in_its_own_context(train, examples, config):
    turns = read_corpus([examples / "labelled.txt"]).examples
    nlu, _ = train(examples / "labelled.txt", config=config)  # far too briefly to fit them
    parsed = nlu.parse_stream((example.session, example.text) for example in turns)
    for example, turn in zip(turns, parsed, strict=True):
        assert (turn.intent,) == example.intents
        # Spoken digits have their value in figures.
        slots = [(s.name, s.start, s.end, s.text if s.resolved else s.value) for s in turn.slots]
        assert slots == [span[:4] for span in example.spans]


def test_a_label_that_may_come_from_the_history_holds_only_after_that_history():
    turns = dialog("a", ("放歌", "play"), ("取消", "play")) + dialog("b", ("取消", None))
    assert intents(memorise(turns, SPEC, CONFIG, None), "取消") == {cell_of(PLAY): PLAY, EMPTY: 0}


def test_a_command_that_opens_a_session_holds_after_any_history():
    memorised = memorise(dialog("a", ("太安静了", "play")), SPEC, CONFIG, None)
    assert intents(memorised, "太安静了")[None] == PLAY


@pytest.mark.parametrize("session", [None, "a"])
def test_contradictions_are_listed_with_their_lines(caplog, session):
    turns = [
        Example("回家", ("go",), path="a.txt", line=2),
        Example("放歌", ("play",), path="a.txt", line=3),
        Example("回家！", ("play",), session=session, path="b.txt", line=7),
    ]
    with caplog.at_level(logging.WARNING, "silstm"):
        memorised = memorise(turns, SPEC, CONFIG, None)
    (listed,) = caplog.text.strip().splitlines()[1:]
    assert all(part in listed for part in ("回家", "a.txt, line 2", "b.txt, line 7"))
    assert PLAY not in intents(memorised, "回家").values()
    assert intents(memorised, "放歌") == {None: PLAY}


def test_new_labels_replace_a_bases_only_in_their_own_contexts():
    old = [*dialog("a", ("放歌", "play"), ("取消", "play")), Example("回家", ("play",))]
    new = [*dialog("b", ("打电话", "call"), ("取消", "call")), Example("回家", ("go",))]
    memorised = memorise(new, SPEC, CONFIG, memorise(old, SPEC, CONFIG, None))
    assert intents(memorised, "取消") == {cell_of(PLAY): PLAY, cell_of(CALL): CALL}
    assert intents(memorised, "回家") == {None: GO}


def test_data_past_the_limit_is_not_memorised():
    config = load_config("default", ["training.memorise=1"])
    assert memorise(dialog("a", ("放歌", "play"), ("回家", "go")), SPEC, config, None) is None
