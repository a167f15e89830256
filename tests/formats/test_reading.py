import pytest

from silstm.errors import DataError
from silstm.formats import read_corpus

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


def test_the_nlpcc_training_file_reads_unchanged(corpora):
    path = corpora / "nlpcc2018/corpus.train.txt"
    rows = [line.split("\t") for line in path.read_text("utf-8").split("\n") if line]
    found = [[e.session, e.text, *e.intents] for e in read_corpus([path]).examples]
    assert found == [row[:3] for row in rows]
