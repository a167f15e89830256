import pytest

from silstm import ConfigError
from silstm.config import load_config
from silstm.files import bundled


def test_every_named_config_loads():
    names = {path.stem for path in bundled("configs").glob("*.yaml")}
    assert names >= {"default", "paper", "dgm", "dgm-paper", "accurate", "tiny"}
    configs = {name: load_config(name) for name in names}
    assert configs["default"].network.encoder == "pretrained"
    assert (configs["paper"].corrector.m, configs["paper"].corrector.p) == (1.8, 0.55)


@pytest.mark.parametrize("name", ["paper", "dgm-paper"])
def test_the_published_configs_train_on_the_turns_as_they_are(name):
    config = load_config(name)
    assert not any(config.augment.model_dump(exclude={"drop_entries", "balance"}).values())
    assert not config.training.memorise


def test_a_file_that_extends_nothing_changes_the_default(tmp_path):
    (tmp_path / "mine.yaml").write_text("training:\n  epochs: 3\n")
    assert load_config(tmp_path / "mine.yaml") == load_config("default", ["training.epochs=3"])


def test_a_file_extends_a_named_config_and_overrides_come_last(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("extends: dgm\ncorrector:\n  rule: off\ntraining:\n  epochs: 3\n")
    config = load_config(path, ["training.epochs=010"])
    assert (config.network.backend, config.corrector.rule) == ("dgm", "off")
    assert config.training.epochs == 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("training:\n  epocs: 3", "unknown key training.epocs; the keys here are epochs"),
        ("training:\n  epochs: many", "training.epochs is 'many'"),
        ("training: [", "not valid YAML"),
        ("- a", "key: value"),
        pytest.param("a: " + "[" * 2000 + "]" * 2000, "nested too deeply", id="deep lists"),
        pytest.param("a: " + "{a: " * 2000 + "}" * 2000, "nested too deeply", id="deep keys"),
        pytest.param("training: " + "x" * 100_000, "training is 'xx", id="a long value"),
        pytest.param("? " + "x" * 100_000 + "\n: 1", "unknown key xx", id="a long key"),
        pytest.param("extends: " + "x" * 100_000, "no config 'xx", id="a long name"),
        ("training: &a\n  epochs: *a", "not valid YAML"),
        ("extends: mine.yaml", "extends itself"),
        ("extends: nothing", "no config 'nothing'"),
    ],
)
def test_a_bad_config_gets_one_message(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(ConfigError, match=message) as error:
        load_config(tmp_path / "mine.yaml")
    assert len(str(error.value)) < 600


@pytest.mark.parametrize(
    "override",
    ["training.epochs", "x" * 5000, "training.epochs=" + "[" * 2000, "a." * 2000 + "b=1"],
    ids=["no value", "long", "deep value", "deep key"],
)
def test_a_bad_override_gets_one_short_message(override):
    with pytest.raises(ConfigError) as error:
        load_config("default", [override])
    assert len(str(error.value)) < 600
