import pytest

from silstm import ConfigError
from silstm.config import load_config
from silstm.training.initialize import Start, scheduled
from silstm.types import Example

CHINESE, ENGLISH = [Example("打开空调", ("on",))], [Example("turn it on", ("on",))]


@pytest.mark.parametrize(
    ("changes", "data", "encoder"),
    [
        ([], CHINESE, "pretrained"),
        (["network.backend=dgm"], CHINESE, "pretrained"),
        ([], ENGLISH, "convolutional"),
        (["network.width=64"], CHINESE, "convolutional"),
        (["features.spelling=false"], CHINESE, "convolutional"),
        (["network.pretrained=some/bert"], CHINESE, "convolutional"),
    ],
)
def test_default_gives_way_where_the_small_encoder_cannot_serve(changes, data, encoder):
    config = Start().config("default", iter([*changes, "training.epochs=7"]), data)
    assert (config.network.encoder, config.training.epochs) == (encoder, 7)


def test_asking_for_the_small_encoder_on_english_is_a_clear_error():
    with pytest.raises(ConfigError, match="reads Chinese characters"):
        Start().config("default", ["network.encoder=pretrained"], ENGLISH)


@pytest.mark.parametrize("name", ["default", "tiny"])
def test_the_schedule_is_fitted_only_where_the_config_leaves_it_open(name):
    assert scheduled(load_config(name), 3000).training.epochs > 1
    given = load_config(name, ["training.epochs=1"])
    assert scheduled(given, 3000) == given
