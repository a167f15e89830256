import pytest

from silstm import ConfigError
from silstm.config import load_config
from silstm.training.data.schema import describe
from silstm.types import Example, Span


def spec_of(names, *changes, base=None):
    turns = [Example("去成都", (name,), (Span(f"{name}_slot", 1, 3, "成都"),)) for name in names]
    return describe(turns, load_config("default", changes), base)


@pytest.mark.parametrize(
    ("names", "changes", "expected"),
    [
        (["go", "OTHERS", "chat"], [], "OTHERS"),
        (["go", "chat"], [], "chat"),
        (["go", "chat"], ["out_of_scope="], None),
        (["go", "noise"], ["out_of_scope=noise"], "noise"),
        (["go"], [], None),
    ],
)
def test_the_out_of_scope_label_comes_first(names, changes, expected):
    assert spec_of(names, *changes).intents[0] == expected


@pytest.mark.parametrize("new", ["chat", "other"])
@pytest.mark.parametrize("old", [["OTHERS", "go"], ["go"], ["OTHERS", "chat", "go", "other"]])
def test_a_bases_labels_keep_their_numbers(old, new):
    base = spec_of(old)
    extended = spec_of(["alarm", new], base=base)
    assert extended.intents[: len(base.intents)] == base.intents
    assert extended.slots[: len(base.slots)] == base.slots
    assert {"alarm", new} <= set(extended.intents[1:])


@pytest.mark.parametrize(
    ("change", "base", "message"),
    [
        ("out_of_scope=nosie", None, "out_of_scope is 'nosie'.* go, noise"),
        ("out_of_scope=noise", ["OTHERS", "go"], "must stay the base's, 'OTHERS'"),
        ("out_of_scope=go", ["go"], "out_of_scope is 'go'"),
        ("closed_slots=[city]", None, "closed_slots names 'city'"),
        ("slot_types.city=text", None, "slot_types names 'city'"),
    ],
)
def test_a_configured_name_that_does_not_fit_is_an_error(change, base, message):
    with pytest.raises(ConfigError, match=message):
        spec_of(["go", "noise"], change, base=base and spec_of(base))
