import pytest

from silstm.errors import UsageError
from silstm.evaluation import compare, evaluate
from silstm.formats import read_corpus
from silstm.types import Intent, Turn


@pytest.mark.parametrize(
    ("name", "joint", "macro"), [("a.txt", 0.842804, 0.850359), ("b.txt", 0.775140, 0.824624)]
)
@pytest.mark.slow
def test_scores_equal_those_of_the_organisers_script(corpora, name, joint, macro):
    folder = corpora / "nlpcc2018"
    gold = read_corpus([folder / "corpus.test.txt"])
    predicted = read_corpus([folder / "third-party-predictions" / name], lenient=True)
    metrics = compare(gold, predicted.examples, out_of_scope="OTHERS").metrics
    assert (round(metrics["joint_accuracy"], 6), round(metrics["macro_f1"], 6)) == (joint, macro)


class OpensThenStops:
    out_of_scope = None

    def parse_stream(self, pairs, *, errors):
        sessions = set()
        for session, text in pairs:
            yield Turn(text, (Intent("stop" if session in sessions else "open", 1.0),))
            sessions.add(session)


@pytest.mark.parametrize("given", [str, lambda path: iter([path]), lambda p: read_corpus([p])])
def test_evaluate_streams_the_sessions_of_a_path_or_a_corpus(tmp_path, given):
    path = tmp_path / "gold.txt"
    path.write_text("1\t开\topen\t开\n2\t开\topen\t开\n1\t停\tstop\t停\n2\t开\topen\t开\n", "utf-8")
    verdicts = evaluate(OpensThenStops(), given(path)).verdicts
    assert [verdict.right for verdict in verdicts] == [True, True, True, False]


def test_a_path_in_place_of_a_pipeline_is_a_clear_error(examples):
    with pytest.raises(UsageError, match=r"silstm\.load"):
        evaluate("models/car", examples / "labelled.txt")
