import pytest

from silstm.errors import DataError
from silstm.formats import read_corpus


def labels(corpus):
    return [(e.text, e.intents, [(s.name, s.value) for s in e.spans]) for e in corpus.examples]


def test_bio_words_are_joined_with_spaces(save):
    path = save("a.txt", "play O\nblue B-song\nmoon I-song\nrain B-song\nPlay#Stop\n\nhi O\nGreet")
    corpus = read_corpus([path])
    assert labels(corpus) == [
        ("play blue moon rain", ("Play", "Stop"), [("song", "blue moon"), ("song", "rain")]),
        ("hi", ("Greet",), []),
    ]
    assert corpus.tagged
    assert {e.session for e in corpus.examples} == {None}


def test_bioes_characters_are_joined_without_spaces(save):
    path = save("a.txt", "放\tO\tB\nd\tB-style\tB\nj\tE-style\tE\n雨\tS-song\tS\nPlay\n")
    assert labels(read_corpus([path])) == [("放dj雨", ("Play",), [("style", "dj"), ("song", "雨")])]


def test_latin_words_among_chinese_keep_their_spaces(save):
    path = save("a.txt", "播放 O\nLet B-song\nIt I-song\n吧 O\nPlay\n")
    assert labels(read_corpus([path])) == [("播放Let It吧", ("Play",), [("song", "Let It")])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a O\nb O\nc X-y\nPlay\n", "line 3: 'X-y' is not a tag"),
        ("a O\nPlay\n\nb O\n\n", "line 4: the turn ends without an intent"),
    ],
)
def test_a_broken_token_file_names_the_line(save, text, message):
    with pytest.raises(DataError, match=message):
        read_corpus([save("a.txt", text)])


def test_a_seq_folder_reads_and_checks_its_tag_counts(save):
    save("train/seq.in", "play blue moon\nstop\n")
    save("train/label", "Play\nStop\n")
    folder = save("train/seq.out", "O B-song I-song\nO\n").parent
    corpus = read_corpus([folder])
    assert corpus.tagged
    assert labels(corpus)[0] == ("play blue moon", ("Play",), [("song", "blue moon")])

    save("train/seq.out", "O B-song I-song\nO O\n")
    with pytest.raises(DataError, match=r"seq\.out, line 2: 2 tags for the 1 tokens"):
        read_corpus([folder])


@pytest.mark.slow
def test_both_layouts_of_a_public_corpus_agree(corpora):
    folder = corpora / "mixatis_clean"
    as_lines = labels(read_corpus([folder / "test.txt"]))
    assert len(as_lines) == 828
    assert as_lines == labels(read_corpus([folder / "test-as-folder"]))


def test_a_seq_folder_may_have_no_spaces_and_a_tag_a_character(save):
    save("train/seq.in", "打开台灯\n")
    save("train/label", "on\n")
    folder = save("train/seq.out", "O O B-device I-device\n").parent
    assert labels(read_corpus([folder])) == [("打开台灯", ("on",), [("device", "台灯")])]


@pytest.mark.parametrize(
    "text",
    [
        "# id = 1\n# text = 打开台灯\n# intent = on\n1\t打开\ton\tO\n2\t台灯\ton\tB-a/b\n\n",
        "1\t打开\ton\tO\n2\t台灯\ton\tB-a/b",
        "# intent: on\n打开 O\n台灯 B-a/b\n",
    ],
)
def test_conll_takes_its_intent_from_a_comment_or_a_column(save, text):
    corpus = read_corpus(save("a.conll", text))
    assert corpus.tagged
    assert labels(corpus) == [("打开台灯", ("on",), [("a/b", "台灯")])]


@pytest.mark.slow
def test_xsid_reads_in_its_original_form(corpora):
    folder = corpora / "domains/xsid"
    original, made = (labels(read_corpus(folder / n)) for n in ("zh.valid.conll", "train.jsonl"))
    assert len(original) == 300
    assert str(original).replace(" ", "") == str(made).replace(" ", "")
