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


@pytest.mark.parametrize(
    ("data", "cuts"),
    [
        (ENGLISH * 100, True),
        (ENGLISH * 3000, False),
        (ENGLISH * 3000 + [Example("turn it on and then off", ("on", "off"))] * 100, True),
        (CHINESE * 3000, True),
    ],
    ids=["few", "plenty", "mixed", "Chinese"],
)
def test_dgm_cuts_unless_plenty_of_spaced_turns_hold_one_request_each(data, cuts):
    assert Start().config("dgm", [], data).network.boundaries == cuts


@pytest.mark.parametrize(("rare", "rectify"), [(0, "penalty"), (2, "off")])
def test_dgm_keeps_no_lists_where_many_intents_are_rare(rare, rectify):
    data = [Example(f"fly to gate {n}", ("fly",)) for n in range(3000)]
    data += [Example("what is it", (f"rare{n}",)) for n in range(rare)]
    config = Start().config("dgm", [], data)
    assert (config.network.rectify, config.features.seen_values) == (rectify, not rare)


def test_the_users_own_settings_win_over_what_the_data_decides(write):
    own = write("extends: dgm\nnetwork: {boundaries: true}\n", "own.yaml")
    network = Start().config(own, ["network.rectify=mask"], ENGLISH * 3000).network
    assert (network.boundaries, network.rectify) == (True, "mask")


@pytest.mark.parametrize("name", ["default", "accurate"])
def test_only_dgm_cuts_a_spaced_turn(name):
    assert not Start().config(name, [], ENGLISH).network.boundaries
