import pytest

import silstm
from silstm.formats import read_corpus


@pytest.mark.slow
def test_every_turn_is_scored_once_by_a_model_that_never_saw_it(examples):
    data = read_corpus([examples / "labelled.txt"])
    evaluation = silstm.cross_validate(
        data, 2, overrides=iter(["training.epochs=1", "training.small_data=100"])
    )
    assert [verdict.gold for verdict in evaluation.verdicts] == data.examples
    assert evaluation.metrics["joint_accuracy"] < 0.95  # a model memorises what it did see


@pytest.mark.parametrize("folds", [1, 1000])
def test_the_folds_must_fit_the_data(examples, folds):
    with pytest.raises(silstm.UsageError, match=f"folds must be from 2 .* not {folds}"):
        silstm.cross_validate(examples / "labelled.txt", folds)
