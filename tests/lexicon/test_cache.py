import pytest

from silstm.correction import Corrector
from silstm.lexicon import Lexicon, cache, read_thesauri


@pytest.fixture
def folder(tmp_path, monkeypatch, any_size):
    monkeypatch.setenv("SILSTM_CACHE", str(tmp_path / "cache"))
    (tmp_path / "lists").mkdir()
    table = "歌单\nvalue\taliases\tweight\tid\n青花瓷\t青瓷\t3\t7\n[Live]\n晚风\n"
    (tmp_path / "lists/song.txt").write_text(table, encoding="utf-8")
    return tmp_path / "lists"


def assert_works(folder):
    lexicon = Lexicon.of(folder)
    assert Corrector(lexicon).look_up("song", "青花词")[:3] == ("青花瓷", True, ("7",))
    assert ("song", True, 1, 3) in lexicon.matches("放青瓷")
    return lexicon


def test_a_cached_thesaurus_loads_without_parsing_and_repeats_its_notices(
    folder, monkeypatch, caplog
):
    Lexicon.of(folder)
    monkeypatch.delattr(cache, "parse_thesaurus")
    caplog.clear()
    lexicon = assert_works(folder)
    assert "title" in caplog.text
    assert list(lexicon.entries("song")) == read_thesauri(folder)["song"]


def test_a_changed_file_is_indexed_again_and_old_indexes_make_room(folder, monkeypatch):
    Lexicon.of(folder)
    monkeypatch.setattr(cache, "_MOST_BYTES", 0)
    (folder / "song.txt").write_text("稻香", encoding="utf-8")
    assert [entry.value for entry in Lexicon.of(folder).entries("song")] == ["稻香"]
    assert len(list(folder.parent.rglob("*.index"))) == 1


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:99], lambda b: b"?" + b[1:], lambda b: bytes(len(b))]
)
def test_a_damaged_index_is_rebuilt(folder, damage):
    Lexicon.of(folder)
    (path,) = folder.parent.rglob("*.index")
    whole = path.read_bytes()
    path.unlink()
    path.write_bytes(damage(whole))
    assert_works(folder)
    assert path.read_bytes() == whole


def test_an_unwritable_cache_does_no_harm(folder, monkeypatch):
    monkeypatch.setenv("SILSTM_CACHE", str(folder / "song.txt" / "cache"))
    assert_works(folder)


def test_an_empty_file_is_an_empty_thesaurus(folder):
    (folder / "singer.txt").touch()
    assert assert_works(folder).slots == ("song",)
