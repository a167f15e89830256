import pytest

from silstm.errors import DataError
from silstm.formats import read_corpus, read_turns
from silstm.types import Corpus

SESSION = "1\t放歌\tplay\n1\t取消\tpause\n"


def sessions(*paths):
    return [example.session for example in read_corpus(paths).examples]


def test_sessions_of_different_files_do_not_collide(save):
    path = save("a.txt", SESSION)
    found = sessions(path, save("b.txt", SESSION), path)
    assert found[0::2] == found[1::2]
    assert len(set(found)) == 3


def test_a_sheet_has_sessions_only_if_it_shows_them(save):
    assert sessions(save("a.csv", "text,intent\n开灯,on\n关灯,off\n\n")) == [None, None]
    assert sessions(save("b.csv", "id,text,intent\n1,开灯,on\n2,关灯,off\n")) == [None, None]
    assert sessions(save("c.csv", "text,intent\n开灯,on\n关,off\n\n开,on\n")) == ["1", "1", "2"]


def test_a_folder_is_read_without_its_stray_files(save):
    for stray in ("README.txt", "~$a.xlsx", ".a.txt", "notes.md", "thesauri/song.txt"):
        save(f"data/{stray}", "红豆")
    save("data/more/b.csv", "text,intent\n开灯,on\n")
    corpus = read_corpus([save("data/a.txt", SESSION).parent])
    assert [example.text for example in corpus.examples] == ["放歌", "取消", "开灯"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "holds no examples"), (SESSION + "2\t取消\n", "line 3: this turn has no intent")],
)
def test_training_data_must_be_labelled(save, text, message):
    with pytest.raises(DataError, match=message):
        read_corpus([save("a.txt", text)])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DataError, match=r"absent\.txt: No such file"):
        read_corpus([tmp_path / "absent.txt"])


def test_predictions_may_hold_broken_markup_and_unparsed_turns(save):
    path = save("a.txt", "1\t放歌\tplay\t放<song>歌\n1\t很长\t!unparsed\t很长\n")
    examples = read_corpus([path], lenient=True).examples
    found = [(e.text, e.intents, e.spans) for e in examples]
    assert found == [("放歌", ("play",), ()), ("很长", (), ())]


@pytest.mark.slow
def test_the_nlpcc_training_file_reads_unchanged(corpora):
    path = corpora / "nlpcc2018/corpus.train.txt"
    rows = [line.split("\t") for line in path.read_text("utf-8").split("\n") if line]
    found = [[e.session, e.text, *e.intents] for e in read_corpus([path]).examples]
    assert found == [row[:3] for row in rows]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "language: zh-CN\nintents:\n  on:\n    data:\n      - sentences: [开灯]\n"),
        ("a.yml", "lists:\n  room:\n    values: [客厅]\n"),
        ("a.yaml", "language: zh-CN\ndata:\n- sentences: [开灯]\n"),
        ("a.json", '{"intents": {"on": {"data": [{"sentences": ["开灯"]}]}}}'),
        ("a.json", '{\n"skip_words": ["请"]\n}'),
    ],
)
def test_templates_are_listed_and_not_read(save, name, text):
    path = save(name, text)
    assert read_corpus(path) == Corpus([], templates=[str(path)])
    with pytest.raises(DataError, match="holds templates"):
        list(read_turns(path))


def test_a_rasa_domain_is_not_templates(save):
    save("data/domain.yml", "intents:\n- greet\n")
    assert read_corpus(save("data/a.txt", SESSION).parent).templates == []


def test_streamed_examples_stand_alone_where_a_corpus_has_no_sessions(save):
    def streamed(text):
        return [example.session for example in read_turns(save("a.txt", text))]

    assert streamed("text\tintent\n开灯\ton\n关灯\toff\n\n") == ["1", "2"]
    assert streamed("text\tintent\n开灯\ton\n关\toff\n\n开\ton\n") == ["1", "1", "2"]
    assert streamed("text\n开灯\n关灯\n") == ["1", "1"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", SESSION * 2 + "LONG\n"),
        ("a.txt", "LONG\n" + SESSION + "2\t放\tplay\t<a>LONG</a>\n"),
        ("a.csv", "text,intent\nLONG,on\n"),
        ("a.jsonl", '{"text": "LONG", "intent": "a", "slots": [["LONG"]]}'),
        ("a.yml", "nlu:\n- intent: a\n  examples: |\n    LONG\n"),
        ("a.txt", "a O\nb O\nc LONG\nPlay\n"),
    ],
)
def test_a_huge_line_gets_a_short_message(save, caplog, name, text):
    with pytest.raises(DataError) as caught:
        read_corpus(save(name, text.replace("LONG", "长" * 140_000)))
    assert len(str(caught.value) + caplog.text) < 1000


@pytest.mark.parametrize(("name", "gap"), [("a.csv", ","), ("a.csv", ""), ("a.tsv", "\t")])
@pytest.mark.parametrize("count", [2, 20])
def test_an_empty_row_leaves_examples_standing_alone(save, name, gap, count):
    rows = ["开灯,on", "关灯,off"] * (count // 2)
    text = "\n".join(["text,intent", *rows, gap, *rows]).replace(",", gap or ",")
    assert sessions(save(name, text)) == [None] * count * 2
    assert len({example.session for example in read_turns(save(name, text))}) == count * 2


def test_blank_lines_between_intents_are_not_sessions(save):
    groups = (f"开{n},on{n}\n打开{n},on{n}\n" for n in range(5))
    assert sessions(save("a.csv", "text,intent\n" + "\n".join(groups))) == [None] * 10


def test_blank_lines_between_short_dialogs_are_sessions(save):
    path = save("a.csv", "text,intent\n" + "开灯,on\n关了,off\n再开,on\n\n" * 3)
    assert sessions(path) == [*"111222333"]


def test_a_recognisers_times_are_not_session_ids(save):
    lines = ["0.320 -- 1.920: 导航去机场", "2.500 -- 3.100: 取消"]
    assert [example.text for example in read_turns(save("a.txt", "\n".join(lines)))] == lines
