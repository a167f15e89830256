import json
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

import silstm
from silstm.formats import read_turns
from silstm.model.folder import BUILTIN, open_folder
from silstm.model.graphs import open_graphs
from silstm.runtime.dialog.state import DialogState

ODD = ["", "。。。", "放" * 512, "🚗去西湖", "播放 Let It Go"]


def meaning(turn):
    """A probability's last bits depend on the shape of its batch."""
    return turn.intent, [s.to_dict() | {"confidence": round(s.confidence, 3)} for s in turn.slots]


@pytest.fixture(scope="module")
def sessions(examples):
    found = {}
    for name in ("session.txt", "labelled.txt"):
        for example in read_turns(examples / name):
            found.setdefault((name, example.session), []).append(example.text)
    return [*found.values(), ["放首歌", *ODD, "取消"], []]


def streamed(nlu, texts):
    return list(map(nlu.session().parse, texts))


def test_the_readme_turn_gives_its_intent_and_corrected_slots(nlu):
    turn = nlu.parse("我想听周杰伦的青花词")
    assert turn.intent == "music.play"
    assert 0.5 < turn.confidence <= 1
    assert [(s.name, s.text, s.value, s.start, s.end, s.listed) for s in turn.slots] == [
        ("singer", "周杰伦", "周杰伦", 3, 6, True),
        ("song", "青花词", "青花瓷", 7, 10, True),
    ]
    assert json.loads(json.dumps(turn.to_dict()))["slots"][1]["value"] == "青花瓷"


@pytest.mark.parametrize("batch_size", [1, 7, 4096])
def test_batch_equals_stream_whatever_shares_the_batch(nlu, sessions, batch_size):
    expected = [streamed(nlu, texts) for texts in sessions]
    batched = list(nlu.parse_sessions(sessions, batch_size=batch_size))
    for ours, theirs in zip(batched, expected, strict=True):
        assert list(map(meaning, ours)) == list(map(meaning, theirs))
        assert [t.confidence for t in ours] == pytest.approx(
            [t.confidence for t in theirs], abs=1e-5
        )

    order = [number for number, texts in enumerate(sessions) for _ in texts]
    random.Random(batch_size).shuffle(order)
    texts, turns = list(map(iter, sessions)), list(map(iter, expected))
    interleaved = nlu.parse_stream(((n, next(texts[n])) for n in order), batch_size=batch_size)
    assert list(map(meaning, interleaved)) == [meaning(next(turns[n])) for n in order]


def test_streams_are_lazy(nlu):
    assert len(list(islice(nlu.parse_stream((n, "下一首") for n in count()), 3))) == 3
    assert len(list(islice(nlu.parse_sessions(["下一首"] for _ in count()), 3))) == 3


@given(
    st.lists(
        st.sampled_from(["导航去", "播放", "打给"]) | st.text(st.characters(), max_size=8),
        max_size=5,
    )
)
def test_a_slot_is_the_callers_own_text(nlu, parts):
    text = "".join(parts)
    turn = nlu.parse(text)
    assert turn.text == text
    edges = [edge for slot in turn.slots for edge in (slot.start, slot.end)]
    assert edges == sorted(edges)
    assert [text[slot.start : slot.end] for slot in turn.slots] == [s.text for s in turn.slots]


@pytest.mark.parametrize("text", ["", "  ", "！"])
def test_empty_text_is_out_of_scope(nlu, text):
    assert meaning(nlu.parse(text)) == ("OTHERS", [])


def test_a_long_turn_is_refused_or_marked_in_its_place(nlu):
    with pytest.raises(silstm.LimitError, match="512"):
        nlu.parse("放" * 513)
    pairs = [(1, "放首歌"), (1, "放" * 513), (1, "取消")]
    with pytest.raises(silstm.LimitError):
        list(nlu.parse_stream(pairs))
    turns = list(nlu.parse_stream(pairs, errors="mark"))
    assert [turn.intent for turn in turns] == ["music.play", None, "music.pause"]
    assert "513" in turns[1].error


@pytest.mark.parametrize(
    "call",
    [
        lambda nlu: nlu.parse(None),
        lambda nlu: list(nlu.parse_stream(["取消"])),
        lambda nlu: list(nlu.parse_stream([1, 2])),
        lambda nlu: list(nlu.parse_stream(None)),
        lambda nlu: list(nlu.parse_stream([(["a"], "取消")])),
        lambda nlu: list(nlu.parse_stream([{"session": "a", "text": "取消"}])),
        lambda nlu: list(nlu.parse_sessions(["取消"])),
        lambda nlu: list(nlu.parse_sessions([1, 2])),
        lambda nlu: list(nlu.parse_sessions(["取消" * 100_000])),
        lambda nlu: nlu.session(state="取消" * 100_000),
        lambda nlu: pickle.dumps(nlu),
        lambda nlu: pickle.dumps(nlu.session()),
        lambda nlu: nlu.update_thesauri(add={"songs": ["晚风"]}),
        lambda nlu: nlu.relevance("放首歌"),
        lambda _: silstm.load(corrector="best"),
        lambda _: silstm.load(device="tpu"),
    ],
)
def test_a_bad_argument_is_a_short_usage_error(nlu, call):
    with pytest.raises(silstm.UsageError) as error:
        call(nlu)
    assert len(str(error.value)) < 200


def test_a_batch_moves_the_states_that_its_caller_keeps(nlu):
    states = {"a": DialogState("music.play")}
    turns = nlu.parse_batch(["取消", "导航去机场", "下一首"], ["a", "b", None], states)
    assert turns[0].intent == "music.pause"
    last = {name: state.intent for name, state in states.items()}
    assert last == {"a": "music.pause", "b": "navigation.navigation"}


def test_a_batchs_turns_are_ranked_under_their_own_memory(nlu):
    before = ["music.play", "music.play", "navigation.navigation"]
    states = [DialogState(name) for name in before]
    turns = nlu.parse_batch(["取消", "", "取消"], range(3), dict(enumerate(states)))
    expected = ["music.pause", "OTHERS", "navigation.cancel_navigation"]
    assert [turn.intent for turn in turns] == expected
    assert [turn.ranking[0].name for turn in turns] == expected


def test_a_pipeline_built_from_stages_parses_as_the_loaded_one(nlu):
    folder = open_folder(None)
    built = silstm.Pipeline.from_graphs(
        open_graphs(BUILTIN), folder.featuriser, nlu.catalogue.lexicon, gate=folder.gate
    )
    assert built.parse("我想听周杰伦的青花词") == nlu.parse("我想听周杰伦的青花词")


def test_sixteen_threads_give_the_results_of_one(nlu, sessions):
    expected = [streamed(nlu, texts) for texts in sessions]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda texts: streamed(nlu, texts), sessions * 8)) == expected * 8


def test_two_pipelines_are_independent():
    one, two = (silstm.load(thesauri={"song": [title]}) for title in ("晚风告白书", "晚风告白树"))
    assert one.parse("播放晚风告白叔").slots[0].value == "晚风告白书"
    assert two.parse("播放晚风告白叔").slots[0].value == "晚风告白树"


def test_the_paper_rule_applies_to_any_model():
    values = {
        rule: silstm.load(thesauri={"song": ["晚风吹过山"]}, corrector=rule).parse(
            "播放歌曲晚风来急"
        )
        for rule in ("gated", "paper", "off")
    }
    assert [turn.slots[0].value for turn in values.values()] == [
        "晚风来急",
        "晚风吹过山",
        "晚风来急",
    ]


def test_a_live_update_reaches_open_sessions_and_keeps_their_memory():
    nlu = silstm.load()
    session = nlu.session(thesauri={"contact_name": ["曾小满"]})
    assert not session.parse("播放晚风告白书").slots[0].listed
    nlu.update_thesauri(add={"song": [{"value": "晚风告白书", "id": n} for n in ("a", "b")]})
    assert sorted(session.peek("播放晚风告白书").slots[0].ids) == ["a", "b"]
    nlu.update_thesauri(remove={"song": ["晚风告白书"]})
    assert not session.peek("播放晚风告白书").slots[0].listed
    assert session.parse("取消").intent == "music.pause"


def test_each_turn_sees_a_whole_catalogue_while_it_changes():
    nlu = silstm.load()

    def publish(version):
        lists = {"singer": "周杰伦", "song": "青花瓷"}
        nlu.update_thesauri(
            replace={s: [{"value": v, "id": str(version)}] for s, v in lists.items()}
        )

    def versions(_):
        return [{slot.ids for slot in nlu.parse("播放周杰伦的青花瓷").slots} for _ in range(60)]

    publish(0)
    with ThreadPoolExecutor(16) as pool:
        seen = pool.map(versions, range(16))
        for version in range(1, 40):
            publish(version)
        assert {len(ids) for turns in seen for ids in turns} == {1}


@pytest.mark.slow
def test_parsing_imports_no_heavy_library():
    code = (
        "import sys, silstm; silstm.load().parse('播放青花词');"
        "print(*{'torch', 'sklearn', 'gensim', 'hassil', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_batch_encodes_a_repeated_turn_once_and_still_reads_each_session_apart(nlu):
    stages, encoded = open_graphs(BUILTIN), []

    def encoder(inputs):
        encoded.append(len(inputs["ids"]))
        return stages.encoder(inputs)

    watched = silstm.Pipeline.from_graphs(
        stages._replace(encoder=encoder), open_folder(None).featuriser, nlu.catalogue.lexicon
    )
    sessions = [["播放青花瓷", "取消"], ["导航去机场", "取消"], ["播放青花瓷", "取消"]]
    first, second, third = watched.parse_sessions(sessions)
    assert sum(encoded) == 3
    assert (first[1].intent, second[1].intent) == ("music.pause", "navigation.cancel_navigation")
    assert first[0].slots == third[0].slots and first[0].slots[0] is not third[0].slots[0]
