import pytest
from hypothesis import given
from hypothesis import strategies as st

from silstm.errors import DataError
from silstm.files import text_encoding
from silstm.lexicon import read_thesauri, write_thesauri
from silstm.types import Entry

SHANGHAI = Entry("上海", ("魔都", "沪"), 9.0, "021")


@pytest.fixture
def read(tmp_path):
    def read(text, name="city.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_thesauri(tmp_path)["city"]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_list_reads_alike_however_it_was_saved(read, caplog, encoding, end):
    values = ["上海", "乌鲁木齐", '"Heroes', "你好,再见", "Name"]
    lines = [values[0], "", f" {values[1]}\t", *values[2:]]
    assert read(end.join(lines), encoding=encoding) == [Entry(value) for value in values]
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("city.txt", "value\taliases\tweight\tid\n上海\t魔都|沪\t9\t021"),
        ("city.csv", 'ID, Value, note, Weight, Aliases\n,,,,\n021,上海,"a, b",9, 魔都 | 沪\n'),
        ("city.CSV", "城市表;;;\n\nvalue;aliases;weight;id\n上海;魔都|沪;9;021;"),
        ("city.csv", "name,,,\nvalue,aliases,weight,id\n上海,魔都|沪,9,021"),
        ("city.txt.txt", "名称\t别名\t权重\t编号\n上海\t魔都|沪\t9\t021"),
    ],
)
def test_a_header_names_the_columns(read, name, text):
    assert read(text, name) == [SHANGHAI]


@pytest.mark.parametrize(("name", "text"), [("city.txt", "上海\t21"), ("city.csv", "上海,魔都")])
def test_without_a_header_only_the_first_column_is_read(read, caplog, name, text):
    assert read(text, name) == [Entry("上海")]
    assert "only the first column" in caplog.text


def test_a_credit_at_the_top_is_passed_over_with_a_notice(read, caplog):
    assert read("By@某站\n2020.12.13\n\n上海") == [Entry("上海")]
    assert "By@某站" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("value,weight\n\n上海,很高", "line 3: the weight"),
        ("value,weight\n上海,-1", "line 2: the weight"),
        ("value,id\n,7", "line 2: the value is empty"),
        ("value,id\n你好,再见,7", "line 2: more cells"),
        ('value,id\n"上海,7\n北京,8', "line 2: broken quoting"),
        ("town,weight,id\n上海,1,7", "line 1: name the column"),
    ],
)
def test_a_broken_table_is_refused_at_its_line(read, text, message):
    with pytest.raises(DataError, match=f"city.csv, {message}"):
        read(text, "city.csv")


def test_a_wrong_folder_is_refused(tmp_path):
    with pytest.raises(DataError, match="give a folder"):
        read_thesauri(tmp_path / "missing")
    (tmp_path / "song.xlsx").touch()
    with pytest.raises(DataError, match="no thesaurus here"):
        read_thesauri(tmp_path)
    (tmp_path / "song.txt").touch()
    (tmp_path / "song.csv").touch()
    with pytest.raises(DataError, match="keep one"):
        read_thesauri(tmp_path)


names = st.text('上海、，value|\\tn"=-,;\t\n ', min_size=1).map(str.strip).filter(bool)
entries = st.builds(
    Entry,
    names | st.just("value"),
    st.lists(names, max_size=3).map(tuple),
    st.none() | st.floats(0, 1e12),
    st.none() | names,
    st.booleans(),
)


@given(st.lists(entries, max_size=5))
def test_written_thesauri_read_back(tmp_path_factory, entries):
    folder = tmp_path_factory.mktemp("thesauri")
    write_thesauri({"from.city": entries}, folder)
    assert read_thesauri(folder) == {"from.city": entries}


@pytest.mark.parametrize(
    "slot",
    ["weather/attribute", "../song", ".x", "~$x", "a.txt", "a:b*?", "%41", "5%", "con", "a b"],
)
def test_any_slot_name_has_a_file_inside_the_folder(tmp_path, slot):
    write_thesauri({slot: [SHANGHAI]}, tmp_path / "lists")
    assert [path.parent.name for path in tmp_path.rglob("*.txt")] == ["lists"]
    assert read_thesauri(tmp_path / "lists") == {slot: [SHANGHAI]}


@pytest.mark.slow
def test_published_lexicons_read_as_they_are(corpora):
    thesauri = read_thesauri(corpora / "lexicons")
    assert sum(map(len, thesauri.values())) > 350_000
    assert not any(entries[0].value[0].isascii() for entries in thesauri.values())


@pytest.mark.parametrize("mark", ["、", ",", "，", "｜", "; "])
def test_aliases_are_split_as_people_type_them(read, mark):
    assert read(f"名称\t别名\n上海\t魔都{mark}沪") == [Entry("上海", ("魔都", "沪"))]


def test_beside_a_bar_a_comma_is_a_part_of_an_alias(read):
    assert read("value\taliases\n上海\tHi, Shanghai|沪")[0].aliases == ("Hi, Shanghai", "沪")


def test_a_models_own_list_keeps_its_commas_and_its_encoding(tmp_path):
    (tmp_path / "thesauri").mkdir()
    for name in ("manifest.json", "network.onnx"):
        (tmp_path / name).touch()
    (tmp_path / "thesauri/song.txt").write_text("value\taliases\nCafé\tHi, Café", "utf-8")
    with text_encoding("gbk"):
        assert read_thesauri(tmp_path / "thesauri") == {"song": [Entry("Café", ("Hi, Café",))]}


@pytest.mark.parametrize("header", ["名称", "name", "City", "value"])
def test_a_lone_header_is_no_entry_even_in_joined_files(read, header):
    assert read(f"\ufeff{header}\n上海\n\ufeff{header}\n北京\n") == [Entry("上海"), Entry("北京")]


@pytest.mark.parametrize("column", ["code", "编码", "city_id"])
def test_a_code_is_an_id_and_other_columns_are_named(read, caplog, column):
    assert read(f"{column},name,area\n021,上海,东", "city.csv") == [Entry("上海", id="021")]
    assert "not reading the columns area" in caplog.text


def test_a_total_and_a_code_fence_are_not_entries(read):
    text = "```csv\nvalue,weight\n上海,2\n北京,3\n合计,5\n```\n"
    assert [entry.value for entry in read(text, "city.csv")] == ["上海", "北京"]
