import json
from dataclasses import asdict

from hypothesis import given
from hypothesis import strategies as st

from silstm.model.features.seen import SeenValues

values = st.lists(st.text("林小舟周\U00040001", min_size=1, max_size=4), max_size=6)


@given(values, values, st.text("林小舟周\U00040001", max_size=12))
def test_matches_equal_a_plain_search_after_extending_and_saving(songs, names, text):
    older = SeenValues.of({"song": songs, "name": names[:2]}, None)
    saved = json.dumps(asdict(SeenValues.of({"name": names[2:]}, older)))
    expected = {
        (slot, True, start, start + len(value))
        for slot, own in [("song", songs), ("name", names)]
        for value in own
        for start in range(len(text))
        if text.startswith(value, start)
    }
    assert sorted(SeenValues(**json.loads(saved)).matches(text)) == sorted(expected)


def test_many_values_are_found_with_the_few_that_an_older_model_saw(titles):
    older = SeenValues.of({"name": ["林", "林小舟"]}, None)
    songs = [title + ending for title in titles for ending in ("", "歌")]
    seen = SeenValues.of({"song": songs, "name": ["周"]}, older)
    assert len(seen.lengths) > len(older.lengths)
    assert all(("song", True, 1, 1 + len(song)) in seen.matches(f"放{song}") for song in songs)
    assert [match[2:] for match in seen.matches("林小舟周林")] == [(0, 1), (0, 3), (3, 4), (4, 5)]


def test_no_value_can_be_read_in_what_is_saved():
    seen = SeenValues.of({"name": ["林小舟"]}, None)
    assert json.dumps(asdict(seen), ensure_ascii=False).isascii()
