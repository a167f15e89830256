import json
import logging

import pytest
import torch

import silstm
from silstm.formats import read_corpus
from silstm.training import loop
from silstm.training.data.split import hold_out
from silstm.types import Corpus, Example, Span

QUICK = ["training.epochs=3", "training.small_data=200", "augment.balance=0"]


def weights(model):
    return json.loads((model / "manifest.json").read_bytes())["checksums"]


def stop_after(monkeypatch, epochs):
    run_epoch = loop.Learner.run_epoch

    def stopping(self, batches, count, epoch):
        if epoch == epochs:
            raise KeyboardInterrupt
        return run_epoch(self, batches, count, epoch)

    monkeypatch.setattr(loop.Learner, "run_epoch", stopping)


@pytest.mark.parametrize("config", ["default", "paper"])
def test_a_model_fits_its_data_and_reloads(tmp_path, examples, config):
    data = examples / "labelled.txt"
    changes = ["training.small_data=600", "training.epochs=14", "training.held_out=0"]
    changes += ["training.learning_rate=0.005", "training.batch_size=32"]
    silstm.train(data, tmp_path / "model", config=config, overrides=changes)
    nlu = silstm.load(tmp_path / "model", corrector="off")
    metrics = silstm.evaluate(nlu, data).metrics
    assert min(metrics["intent_accuracy"], metrics["slot_f1"]) > 0.9
    texts = [example.text for example in read_corpus([data]).examples]
    (batched,) = nlu.parse_sessions([texts])
    streamed = map(nlu.session().parse, texts)
    assert [(t.intent, t.slots) for t in batched] == [(t.intent, t.slots) for t in streamed]


def test_one_seed_gives_one_model(tmp_path, examples):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        silstm.train(
            examples / "labelled.txt", tmp_path / name, overrides=QUICK, seed=seed, device="cpu"
        )
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


@pytest.mark.parametrize(("config", "epochs"), [("default", 2), ("dgm", 1), ("dgm-paper", 2)])
def test_a_stopped_run_leaves_no_model_and_resumes_to_the_same_one(
    tmp_path, examples, monkeypatch, caplog, config, epochs
):
    def train(name):
        silstm.train(
            examples / "labelled.txt", tmp_path / name, config=config, overrides=QUICK, device="cpu"
        )

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, epochs)
        train("stopped")
    assert [path.name for path in tmp_path.iterdir()] == ["stopped.checkpoint"]
    with caplog.at_level(logging.INFO, "silstm"):
        train("stopped")
    assert f"Resuming after epoch {epochs}" in caplog.text
    train("unbroken")
    assert weights(tmp_path / "stopped") == weights(tmp_path / "unbroken")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["stopped", "unbroken"]


def test_whole_sessions_are_held_out(examples):
    kept, held = hold_out(read_corpus([examples / "labelled.txt"]).examples, 0.3, seed=0)
    assert kept and held
    assert not {example.session for example in kept} & {example.session for example in held}


def test_training_never_replaces_a_folder_of_other_files(tmp_path, examples):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(silstm.UsageError, match=r"notes\.txt"):
        silstm.train(examples / "labelled.txt", tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_data_with_no_slots_sessions_or_out_of_scope_turns_trains(tmp_path, caplog):
    rows = {"你好": "greet", "您好": "greet", "再见": "bye", "拜拜": "bye", "谢谢": "thank"}
    data = [
        Example(text, (intent,), path="a.csv", line=n)
        for n, (text, intent) in enumerate(rows.items(), 2)
    ]
    nlu = silstm.train(Corpus(data), tmp_path / "model", overrides=["training.small_data=500"])
    assert {text: nlu.parse(text).intent for text in rows} == rows
    assert nlu.parse("他们单位下个月要搬家").intent is None
    (warning,) = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert "intents with one example: 1 (the first is a.csv, line 6)" in warning


@pytest.mark.parametrize(
    ("example", "message"),
    [
        (Example("开灯", None, path="a.txt", line=3), "a.txt, line 3: the turn has no label"),
        (Example("开" * 513, ("on",), path="a.txt", line=4), "line 4: the turn is over the limit"),
        (Example("开灯关门", ("on", "off"), path="a.txt", line=5), "line 5: .* --config dgm"),
        (Example("！", ("on",)), "no turn with an intent"),
    ],
)
def test_data_that_cannot_be_learned_stops_the_run(tmp_path, example, message):
    with pytest.raises(silstm.DataError, match=message):
        silstm.train(Corpus([example]), tmp_path / "model")


def test_the_config_sets_types_and_turns_correction_off(tmp_path):
    data = [
        Example(f"打给{name}", ("call",), (Span("name", 2, 2 + len(name), name),))
        for name in ("曾小满", "林小舟", "贺文轩", "王姐")
    ] + [
        Example(f"去{room}", ("go",), (Span("room", 1, 4, room),)) for room in ("101", "205", "318")
    ]
    changes = ["training.small_data=300", "corrector.skip=[name]", "slot_types.room=text"]
    nlu = silstm.train(Corpus(data), tmp_path / "model", overrides=changes)
    (slot,) = nlu.session(thesauri={"name": ["曾小满"]}).parse("打给增小满").slots
    assert slot.value == "增小满"
    assert nlu.parse("去205").slots[0].resolved is None


def test_cross_validation_scores_every_turn_once(examples):
    data = read_corpus([examples / "labelled.txt"])
    evaluation = silstm.cross_validate(data, 2, overrides=QUICK)
    assert [verdict.gold for verdict in evaluation.verdicts] == data.examples


@pytest.mark.skipif(torch.cuda.is_available(), reason="CUDA is here")
def test_asking_for_cuda_without_it_is_a_clear_error(tmp_path, examples):
    with pytest.raises(silstm.UsageError, match="CUDA is not available"):
        silstm.train(examples / "labelled.txt", tmp_path / "model", device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("config", ["default", "dgm"])
def test_a_model_trained_on_cuda_parses_on_the_cpu(tmp_path, examples, config):
    silstm.train(examples / "labelled.txt", tmp_path / "model", config=config, device="cuda")
    nlu = silstm.load(tmp_path / "model", device="cpu")
    assert silstm.evaluate(nlu, examples / "labelled.txt").metrics["intent_accuracy"] > 0.9
