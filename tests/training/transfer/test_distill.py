import pytest

import silstm
from silstm.formats import read_corpus
from silstm.training.speech import PHRASES
from silstm.types import Corpus


@pytest.mark.slow
def test_a_student_learns_from_a_teacher_and_unlabelled_logs(train, write):
    """The labelled turns are a few of each kind, so what else it gets right came from the logs."""
    turns = read_corpus([PHRASES / "car.txt"]).examples
    kinds = {(e.intents, tuple(span.name for span in e.spans)): e for e in turns}
    logs = write("".join(f"{e.session}\t{e.text}\n" for e in turns))
    changes = ["training.epochs=3", "training.small_data=200", "training.batch_size=32"]
    changes += ["training.r_drop=0", "training.learning_rate=0.005", "augment.distil=8"]
    few = Corpus(list(kinds.values()))
    alone, _ = train(few, *changes, config="tiny")
    taught, _ = train(few, *changes, config="tiny", teacher="builtin", unlabelled=logs)
    scores = [
        silstm.evaluate(nlu, Corpus(turns)).metrics["joint_accuracy"] for nlu in (alone, taught)
    ]
    assert scores[1] > scores[0] + 0.05


@pytest.mark.slow
def test_teachers_of_either_backend_teach_together_without_logs(train, examples):
    data = examples / "air_conditioning.txt"
    teachers = [train(data, config=config).folder for config in ("tiny", "dgm")]
    nlu, _ = train(data, "training.epochs=2", "training.memorise=0", teacher=teachers)
    assert silstm.evaluate(nlu, data).metrics["intent_accuracy"] > 0.7


def test_a_teacher_of_other_labels_is_refused(train, examples):
    with pytest.raises(silstm.UsageError, match="which the data lacks"):
        train(examples / "smart_home.yml", config="paper", teacher="builtin")


def test_unlabelled_logs_need_a_teacher(train, examples):
    with pytest.raises(silstm.UsageError, match="teacher"):
        train(examples / "labelled.txt", unlabelled=examples / "session.txt")
