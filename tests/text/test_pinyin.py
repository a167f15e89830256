import subprocess
import sys

import pytest

from silstm.files import cache_folder
from silstm.text import pinyin
from silstm.text.pinyin import homophones, syllable, tables


@pytest.mark.parametrize(
    ("character", "reading"),
    [("瓷", "ci"), ("欧", "ou"), ("嗯", "n"), ("绿", "lv"), ("3", "san"), ("a", ""), ("🚗", "")],
)
def test_a_character_has_its_default_reading(character, reading):
    assert syllable(character) == reading


@pytest.mark.parametrize("pair", ["知资", "吃词", "山三", "南蓝", "飞黑", "京金", "1衣"])
def test_fuzzy_sounds_share_a_code(pair):
    assert len(set(pair.translate(tables().sounds))) == 1
    assert pair[0].translate(tables().sounds) != "王".translate(tables().sounds)


def test_homophones_are_other_common_characters():
    assert {"瓷", "吃"} <= set(homophones("词"))
    assert "词" not in homophones("词")
    assert homophones("a") == ""


def test_polyphones_have_their_readings_in_names_but_no_rare_ones():
    second = {c: tables().spellings[code] for c, code in tables().second.items()}
    assert [second[c] for c in "曾单长"] == ["zeng", "shan", "chang"]
    assert "王" not in second


@pytest.mark.slow
def test_a_damaged_cache_is_rebuilt_and_then_spares_importing_pypinyin():
    expected = tables()
    tables.__wrapped__()
    (cached,) = cache_folder().glob("pinyin-*.json")
    cached.write_bytes(b"1\n[]")
    assert tables.__wrapped__() == expected
    code = "import sys; from silstm.text.pinyin import *; syllable('\\u74f7'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pypinyin" not in modules


def test_a_new_release_of_a_source_gets_its_own_tables_and_checksum(monkeypatch, tmp_path):
    old, releases = tables(), pinyin._releases()
    assert [name.partition("-")[0] for name in releases] == ["jieba", "opencc", "pypinyin"]
    monkeypatch.setenv("SILSTM_CACHE", str(tmp_path))
    monkeypatch.setattr(pinyin, "_make_tables", lambda: old._replace(checksum=0))
    assert tables.__wrapped__() == old
    monkeypatch.setattr(pinyin, "_releases", lambda: [*releases[:2], "pypinyin-99.0.dist-info"])
    assert tables.__wrapped__().checksum != old.checksum
    assert len(list(tmp_path.glob("pinyin-*.json"))) == 2
