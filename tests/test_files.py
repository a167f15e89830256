import pytest

from silstm import DataError
from silstm.files import read_text, replacing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, end):
    (tmp_path / "a").write_bytes(f"青花瓷{end}导航去西湖{end}".encode(encoding))
    assert read_text(tmp_path / "a") == "青花瓷\n导航去西湖\n"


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
