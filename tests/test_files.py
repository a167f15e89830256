import os
from pathlib import Path

import pytest

from silstm import DataError, UsageError
from silstm.files import named_encoding, read_text, replacing, shared_mode, text_encoding


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, end):
    (tmp_path / "a").write_bytes(f"青花瓷{end}导航去西湖{end}".encode(encoding))
    assert read_text(tmp_path / "a") == "青花瓷\n导航去西湖\n"


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_file_is_as_private_as_the_most_private_that_it_quotes(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs").chmod(0o755)
    (tmp_path / "logs" / "a").touch(0o600)
    with replacing(tmp_path / "out", mode=shared_mode(tmp_path / "logs")) as draft:
        assert draft.stat().st_mode & 0o777 == 0o600


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DataError, match=r"absent\.txt: No such file"):
        read_text(tmp_path / "absent.txt")


def test_an_interrupted_write_leaves_the_old_folder_and_nothing_else(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "old").write_text("kept")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "model") as draft:
        draft.mkdir()
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "old"]

    with replacing(tmp_path / "model") as draft:
        draft.mkdir()
        (draft / "new").touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "new"]


@pytest.mark.parametrize("encoding", ["big5", "gbk", "utf-16-le", "utf-16-be"])
def test_traditional_text_needs_no_mark(tmp_path, encoding):
    (tmp_path / "a").write_bytes("導航去機場\n打電話給陳國華\n我想聽一首歌\n".encode(encoding))
    assert read_text(tmp_path / "a") == "導航去機場\n打電話給陳國華\n我想聽一首歌\n"


@pytest.mark.parametrize("saved", ["gbk", "big5", "shift_jis", "utf-16-le"])
def test_a_named_encoding_reads_a_list_of_one_name(tmp_path, saved):
    (tmp_path / "a").write_bytes("山田\n".encode(saved))
    with text_encoding(saved):
        assert read_text(tmp_path / "a") == "山田\n"


@pytest.mark.parametrize(
    ("text", "saved"), [("陳國華\n林志偉\n黃淑芬\n", "big5"), ("山田太郎\nさくら\n", "shift_jis")]
)
def test_a_short_list_needs_no_named_encoding(tmp_path, text, saved):
    (tmp_path / "a").write_bytes(text.encode(saved))
    assert read_text(tmp_path / "a") == text


def test_a_named_encoding_wins_over_valid_utf_8(tmp_path):
    (tmp_path / "a").write_bytes("郑伟\n谢伟\n".encode("gbk"))
    with text_encoding("gbk"):
        assert read_text(tmp_path / "a") == "郑伟\n谢伟\n"
    assert named_encoding() is None


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(UsageError, match="no encoding is called"), text_encoding(name):
        pass


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize("is_folder", [False, True])
def test_what_replaces_something_private_is_private_throughout(tmp_path, is_folder):
    make, target = Path.mkdir if is_folder else Path.touch, tmp_path / "out"
    make(target, 0o700 if is_folder else 0o600)
    with replacing(target) as draft:
        make(draft)
        assert [path.stat().st_mode & 0o077 for path in tmp_path.iterdir()] == [0, 0]
    assert target.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_private_folder_stays_so_where_it_replaces_a_public_one(tmp_path):
    (tmp_path / "out").mkdir(0o755)
    with replacing(tmp_path / "out") as draft:
        draft.mkdir(0o700)
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o700
