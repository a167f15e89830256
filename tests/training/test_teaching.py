import pytest

import silstm
from silstm.formats import read_corpus
from silstm.training.speech import PHRASES
from silstm.types import Corpus


def test_a_student_learns_from_a_teacher_and_unlabelled_logs(tmp_path):
    """The labelled turns are a few of each kind, so what else it gets right came from the logs."""
    turns = read_corpus([PHRASES / "car.txt"]).examples
    kinds = {(e.intents, tuple(span.name for span in e.spans)): e for e in turns}
    logs = tmp_path / "logs.txt"
    logs.write_text("".join(f"{e.session}\t{e.text}\n" for e in turns), "utf-8")
    options = {"overrides": ["training.epochs=8", "training.small_data=400", "augment.distil=3"]}
    few = Corpus(list(kinds.values()))
    alone = silstm.train(few, tmp_path / "alone", **options)
    taught = silstm.train(few, tmp_path / "taught", teacher="builtin", unlabelled=logs, **options)
    scores = [
        silstm.evaluate(nlu, Corpus(turns)).metrics["joint_accuracy"] for nlu in (alone, taught)
    ]
    assert scores[1] > scores[0] + 0.05


def test_a_teacher_of_other_labels_is_refused(tmp_path, examples):
    with pytest.raises(silstm.UsageError, match="which the data lacks"):
        silstm.train(examples / "smart_home.yml", tmp_path / "model", teacher="builtin")


def test_unlabelled_logs_need_a_teacher(tmp_path, examples):
    with pytest.raises(silstm.UsageError, match="teacher"):
        silstm.train(
            examples / "labelled.txt", tmp_path / "model", unlabelled=examples / "session.txt"
        )


def test_an_extended_model_knows_the_old_and_the_new(tmp_path, examples, nlu):
    relabelled = tmp_path / "more.txt"
    relabelled.write_text("text\tintent\n太吵了\taircon.off\n", "utf-8")
    data = [examples / "air_conditioning.txt", relabelled]
    extended = silstm.train(
        data, tmp_path / "model", base="builtin", overrides=["training.epochs=4"]
    )
    session = extended.session()
    assert session.parse("我想听青花词").slots[0].value == "青花瓷"
    assert session.peek("取消").intent == "music.pause"
    assert session.peek("太吵了").intent == "aircon.off"
    turn = session.parse("把空调调到十九度")
    assert (turn.intent, turn.slots[0].resolved.value) == ("aircon.set_temperature", 19)
    before, after = (silstm.evaluate(m, examples / "labelled.txt").metrics for m in (nlu, extended))
    assert after["joint_accuracy"] >= before["joint_accuracy"] - 0.04
