import random

import pytest

from silstm.correction import Corrector
from silstm.errors import UsageError
from silstm.lexicon import Lexicon, matching
from silstm.text.tokens import split_characters
from silstm.types import Entry


def matches(lexicon, text):
    return sorted(lexicon.matches(split_characters(text).symbols))


def test_overlapping_entries_of_every_slot_are_found(any_size):
    lexicon = Lexicon.of({"song": ["晚风", "风吹", "晚风"], "scene": [Entry("傍晚", ("风",))]})
    assert [match for match in matches(lexicon, "放晚风吹") if match[1]] == [
        ("scene", True, 2, 3),
        ("song", True, 1, 3),
        ("song", True, 2, 4),
    ]


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("青花瓷", "轻华词"),
        ("曾小满", "增小满"),
        ("晚风2030", "晚风二零三零"),
        ("三十出头", "30出头"),
    ],
)
def test_what_sounds_like_an_entry_is_a_sound_match(any_size, entry, text):
    assert matches(Lexicon.of({"s": [entry]}), f"放{text}") == [("s", False, 1, 1 + len(text))]


def test_one_character_or_an_exact_entry_has_no_sound_match(any_size):
    lexicon = Lexicon.of({"s": ["家", Entry("青花瓷", fuzzy=False)]})
    assert matches(lexicon, "加青花词") == []


def test_latin_words_match_whole_and_turns_stay_apart(any_size):
    lexicon = Lexicon.of({"s": ["Let It Go", "晚风"]})
    assert ("s", True, 1, 4) in matches(lexicon, "放 let it GO")
    assert matches(lexicon, "outlet it go") == []
    assert list(lexicon.matches("晚\n风")) == []


def test_an_update_leaves_the_old_snapshot_as_it_was(any_size):
    old = Lexicon.of({"song": ["晚风", "青花瓷", "稻香", "晴天"], "singer": ["周杰伦"]})
    new = old.updated(add={"song": ["夜曲"]}, remove={"song": ["青花瓷"]}, replace={"singer": []})
    assert (len(old), old.slots) == (5, ("song", "singer"))
    assert (len(new), new.slots) == (4, ("song",))
    assert matches(old, "青花瓷")
    assert not matches(new, "青花瓷")
    for rule in "gated", "paper":
        assert Corrector(new, rule=rule).correct("song", "青花词") == "青花词"
        assert Corrector(new, rule=rule).correct("song", "叶曲") == "夜曲"


def test_adding_an_entry_replaces_the_one_with_its_id(any_size):
    lexicon = Lexicon.of({"s": [Entry("晚风", id="1"), Entry("晚风", id="2"), "稻香", "晴天"]})
    lexicon = lexicon.updated(add={"s": [{"value": "夜曲", "id": 1}, "稻香"]})
    assert sorted(entry.value for entry in lexicon.entries("s")) == ["夜曲", "晚风", "晴天", "稻香"]
    assert Corrector(lexicon).look_up("s", "晚风").ids == ("2",)
    assert ("s", True, 0, 2) in matches(lexicon, "晚风")


def test_after_many_updates_a_lexicon_equals_one_built_afresh(any_size, titles, monkeypatch):
    monkeypatch.setattr(matching, "_LEAST_WORTH_KEEPING", 50)
    rng, text = random.Random(1), "".join(titles)
    lists = {"a": set(titles[:200]), "b": set(titles[150:170])}
    lexicon = Lexicon.of({slot: sorted(values) for slot, values in lists.items()})
    for step in range(120):
        slot, added, removed = rng.choice("ab"), rng.sample(titles, 3), rng.sample(titles, 12)
        lexicon = lexicon.updated(add={slot: added}, remove={slot: removed})
        lists[slot] = lists[slot] - set(removed) | set(added)
        if step % 20 == 19:
            assert matches(lexicon, text) == matches(Lexicon.of(lists), text)
            assert sorted(e.value for e in lexicon.entries(slot)) == sorted(lists[slot])
            assert len(lexicon.thesauri[slot].parts) < 9


def test_replacing_swaps_thesauri_of_the_same_name():
    lexicon = Lexicon.of({"song": ["晚风"], "singer": ["周杰伦"], "city": ["上海"]})
    lexicon = Lexicon.of(lexicon, {"song": ["稻香"], "city": []})
    assert {m[0::2] for m in matches(lexicon, "晚风稻香周杰伦上海")} == {("song", 2), ("singer", 4)}


def test_a_sessions_entries_reach_no_other_session_and_no_disk(tmp_path, monkeypatch):
    shared = Lexicon.of({"contact": ["林小舟"]})
    monkeypatch.setenv("SILSTM_CACHE", str(tmp_path))
    mine = shared.overlaid(Lexicon.of({"contact": ["曾小满", "林小舟"]}))
    assert Corrector(mine).correct("contact", "增小满") == "曾小满"
    assert Corrector(mine).correct("contact", "林小州") == "林小舟"
    assert matches(mine, "林小舟") == matches(shared, "林小舟")
    assert Corrector(shared).correct("contact", "增小满") == "增小满"
    assert not matches(shared, "曾小满")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("晚风", "list of entries"),
        ({"value": "晚风"}, "list of entries"),
        (None, "list of entries"),
        ([7], "text or a dict"),
        ([{"name": "晚风"}], "has name"),
        ([{"value": None}], "must be text"),
        ([{"value": "上海", "aliases": "魔都"}], "aliases"),
        ([{"value": "晚风", "weight": float("nan")}], "weight"),
        ([{"value": "晚风", "fuzzy": "no"}], "fuzzy"),
    ],
)
def test_bad_entries_get_a_message_that_names_the_slot(items, message):
    with pytest.raises(UsageError, match=f"'song'.*{message}"):
        Lexicon.of({"song": items})
