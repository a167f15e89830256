import pytest

from silstm.correction import Corrector
from silstm.lexicon import Lexicon
from silstm.training.gate import fit_gate
from silstm.types import Entry

FILES = [
    "林小舟 - 晚风", "晚风 - 林小舟", "林小舟-晚风", "林小舟《晚风》",
    "01. 晚风", "01 晚风", "3、晚风",
    "晚风 (Live)", "晚风（伴奏）", "【无损】晚风", "晚风.mp3", "晚風.FLAC", "晚风 feat. 林小舟",
    "音乐/07 - 林小舟 - 晚风 [Live].m4a",
]  # fmt: skip


def look_up(entries, text, fuzzy=True, **options):
    return Corrector({"slot": entries}, **options).look_up("slot", text, fuzzy=fuzzy)


@pytest.mark.parametrize("entry", FILES)
def test_a_title_finds_its_decorated_entry(any_size, entry):
    found = look_up([Entry(entry, id="7"), "晚风吹", "稻香"], "晚风")
    assert (found.value, found.listed, found.ids) == (entry, True, ("7",))


@pytest.mark.parametrize("entry", FILES)
def test_a_misheard_title_finds_it_too(entry):
    entry = entry.replace("晚风", "青花瓷").replace("晚風", "青花瓷")
    assert look_up([entry, "稻香"], "青花词").value == entry


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("义乌", "义乌市"),
        ("浦东", "浦东新区"),
        ("广西", "广西壮族自治区"),
        ("香港", "香港特别行政区"),
        ("景山", "景山街道"),
        ("我妈妈", "妈妈"),
        ("我爸", "爸爸"),
        ("晚风live", "01. 晚风 (Live).mp3"),
        ("林小舟晚风", "01. 林小舟 - 晚风.mp3"),
        ("十七岁", "02. 17岁"),
    ],
)
def test_a_name_with_a_word_more_or_less_finds_the_one_entry(any_size, text, entry):
    assert look_up([entry, "昆山市"], text).value == entry


@pytest.mark.parametrize(
    ("text", "entries"), [("晚风", ["01. 晚风", "晚风 (Live)"]), ("朝阳", ["朝阳市", "朝阳区"])]
)
def test_several_entries_that_fit_are_offered(any_size, text, entries):
    found = look_up(entries, text)
    assert (found.value, found.listed, found.tied) == (text, False, True)
    assert [candidate.value for candidate in found.candidates] == entries


@pytest.mark.parametrize("text", ["青花瓷", "青花词"])
def test_the_plain_entry_beats_its_versions(text):
    assert look_up(["青花瓷 (Live)", "青花瓷"], text).value == "青花瓷"


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("王红", "王红旗"),
        ("5倍", "1.5倍"),
        ("乐队18号", "01. 乐队17号"),
        ("沙", "沙县"),
    ],
)
def test_part_of_a_name_is_no_short_name(text, entry):
    assert not look_up([entry], text).listed


def test_exact_matching_takes_no_short_name():
    assert not look_up(["义乌市"], "义乌", fuzzy=False).listed
    assert not look_up(["义乌市"], "义乌", rule="off").listed
    assert not look_up([Entry("晚风.mp3", fuzzy=False)], "晚风").listed


def test_a_removed_entry_takes_its_short_names_with_it(any_size):
    lexicon = Lexicon.of({"slot": ["晚风.mp3", "稻香", "晴天"]})
    assert ("slot", True, 1, 3) in lexicon.matches("放晚风")
    lexicon = lexicon.updated(remove={"slot": ["晚风.mp3"]})
    assert not lexicon.matches("放晚风")
    assert not Corrector(lexicon).look_up("slot", "晚风").listed


def test_a_short_name_that_the_labels_leave_alone_stays():
    lexicon = Lexicon.of({"song": ["晚风 (Live)", "青花瓷"]})
    gate = fit_gate(lexicon, [("song", "晚风", "晚风"), ("song", "青花词", "青花瓷")])
    assert Corrector(lexicon, gate=gate).correct("song", "晚风") == "晚风"


def test_a_sessions_file_beats_a_shared_name_but_not_a_shared_entry_with_an_id():
    own = Lexicon.of({"song": ["晚风.mp3", "稻香.mp3", "晴天.mp3", "晴天"]})
    shared = Lexicon.of({"song": ["晚风", Entry("稻香", id="7")]})
    corrector = Corrector(shared.overlaid(own))
    values = [corrector.correct("song", text) for text in ("晚风", "稻香", "晴天")]
    assert values == ["晚风.mp3", "稻香", "晴天"]


def test_neither_side_of_a_dash_is_marked_for_the_tagger():
    assert not Lexicon.of({"song": ["晚风 - 林小舟"]}).matches("林小舟的晚风")


def test_a_contact_may_be_introduced():
    assert Corrector({"contact": ["林小舟"]}).correct("contact", "我同事林小舟") == "林小舟"


def test_my_father_is_a_contact_but_another_song():
    corrector = Corrector({"contact": ["父亲"], "song": ["父亲"]})
    assert corrector.correct("contact", "我的父亲") == "父亲"
    assert corrector.correct("song", "我的父亲") == "我的父亲"
