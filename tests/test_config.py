import pytest

from silstm import ConfigError
from silstm.config import Config, load_config
from silstm.files import bundled


def test_every_named_config_loads():
    names = {path.stem for path in bundled("configs").glob("*.yaml")}
    assert names >= {"default", "paper", "dgm", "dgm-paper", "accurate"}
    configs = {name: load_config(name) for name in names}
    assert configs["default"] == Config()
    assert (configs["paper"].corrector.m, configs["paper"].corrector.p) == (1.8, 0.55)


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
        ("extends: mine.yaml", "extends itself"),
        ("extends: nothing", "no config 'nothing'"),
    ],
)
def test_a_bad_config_gets_one_message(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(ConfigError, match=message):
        load_config(tmp_path / "mine.yaml")
