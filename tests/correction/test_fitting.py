import json
import random

import pytest

from silstm.correction import Corrector, Gate
from silstm.correction import gate as gate_module
from silstm.correction.evidence import INPUTS
from silstm.errors import ModelError
from silstm.lexicon import Lexicon
from silstm.training.gate import fit_gate


def trained(thesauri, observations):
    return fit_gate(Lexicon.of(thesauri), observations, 0)


def test_data_without_corrections_leaves_the_default():
    assert trained({"song": ["晚风"]}, [("song", "晚风", "晚风")]) == Gate.default()


def test_a_misspelling_is_remembered_without_its_text():
    gate = trained({"song": ["Let It Go"]}, [("song", "来踢狗", "Let It Go")])
    stored = json.dumps(gate.to_dict(), ensure_ascii=False)
    assert stored.isascii()
    assert "letitgo" not in stored.lower().replace(" ", "")
    gate = Gate.from_dict(json.loads(stored))
    assert Corrector({"song": ["let it go"]}, gate=gate).correct("song", "来踢狗") == "let it go"
    for thesauri in {"song": ["晚风"]}, {"song": ["来踢狗", "Let It Go"]}:
        assert Corrector(thesauri, gate=gate).correct("song", "来踢狗") == "来踢狗"


def test_a_value_that_the_data_leaves_alone_is_left_alone():
    gate = trained({"song": ["青花瓷"]}, [("song", "青花词", "青花词")])
    assert Corrector({"song": ["青花瓷"]}, gate=gate).correct("song", "青花词") == "青花词"


def test_memory_never_changes_a_number():
    thesauri = {"road": ["人民路26号"]}
    gate = trained(thesauri, [("road", "人民路25号", "人民路26号")] * 5)
    assert Corrector(thesauri, gate=gate).correct("road", "人民路25号") == "人民路25号"


def test_a_listed_misspelling_is_overruled_only_in_the_list_that_was_trained_on(titles):
    shared = Lexicon.of({"song": [*titles, "青花瓷", "青花词"]})
    gate = fit_gate(shared, [("song", "青花词", "青花瓷")] * 2, 0)
    assert Corrector(shared, gate=gate).correct("song", "青花词") == "青花瓷"
    assert Corrector(shared, gate=gate, rule="off").correct("song", "青花词") == "青花词"
    for lexicon in (
        {"song": ["青花瓷", "青花词"]},
        shared.overlaid(Lexicon.of({"song": ["青花词"]})),
    ):
        assert Corrector(lexicon, gate=gate).correct("song", "青花词") == "青花词"


def test_the_gate_learns_the_datas_kind_of_error_for_its_own_list_alone(titles):
    rng = random.Random(0)
    errors = [("song", t[0] + rng.choice("甲乙丙丁") + t[2:], t) for t in titles if len(t) == 3]
    seen, unseen = errors[:110], errors[110:]
    gate = trained({"song": titles}, seen)
    assert gate == trained({"song": titles}, seen)

    def fixed(values, gate):
        corrector = Corrector({"song": values}, gate=gate)
        return sum(corrector.correct(slot, heard) == value for slot, heard, value in unseen)

    assert fixed(titles, gate) > fixed(titles, None) + len(unseen) / 2
    others = [value for _, _, value in unseen]
    assert fixed(others, gate) == fixed(others, None)


@pytest.mark.parametrize("fields", [{"hidden": [[1.0]]}, {"colour": 1}, {"output": []}])
def test_damaged_weights_are_refused(fields):
    with pytest.raises(ModelError):
        Gate.from_dict(Gate.default().to_dict() | fields)


def test_a_gate_for_other_inputs_is_refused_by_name():
    fields = Gate.default().to_dict()
    assert fields["inputs"] == list(INPUTS)
    assert len(set(INPUTS)) == len(fields["hidden"]) - 1
    fields["inputs"][4:6] = fields["inputs"][5], fields["inputs"][4]
    with pytest.raises(ModelError, match=f"{INPUTS[5]}.*{INPUTS[4]}.*train again"):
        Gate.from_dict(fields)


def test_a_gate_with_no_names_loads_only_while_the_inputs_are_the_first_ones(monkeypatch):
    fields = Gate.default().to_dict()
    del fields["inputs"]
    assert Gate.from_dict(fields) == Gate.default()
    monkeypatch.setattr(gate_module, "INPUTS", INPUTS[::-1])
    with pytest.raises(ModelError, match="train again"):
        Gate.from_dict(fields)
