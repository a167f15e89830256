"""What an earlier release wrote still opens, and parses as it did. See write_fixtures.py."""

import json
import tarfile
from datetime import datetime
from pathlib import Path

import pytest
import yaml

import silstm
from silstm.config import load_config, merge

HERE = Path(__file__).parent
MODELS = sorted(f"{p.parent.name}/{p.name.partition('.')[0]}" for p in HERE.glob("*/*.tar.xz"))


@pytest.fixture(scope="module", params=MODELS)
def released(request, tmp_path_factory):
    """A model's folder, and the record of how its own release parsed with it."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(HERE / f"{request.param}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder, json.loads((HERE / f"{request.param}.json").read_text("utf-8"))


def memory_of(state):
    return state["intent"], state["interrupted"]


def check_parses(session, recorded, now):
    for old in recorded:
        turn = session.parse(old["text"], now=datetime.fromisoformat(now))
        assert [intent.name for intent in turn.intents] == old["intents"], old["text"]
        # Integer kernels round differently from one processor to another.
        confidences = [intent.confidence for intent in turn.intents]
        assert confidences == pytest.approx(old["confidences"], abs=0.01), old["text"]
        assert len(turn.slots) == len(old["slots"]), old["text"]
        for slot, fields in zip(turn.slots, old["slots"], strict=True):
            assert {field: slot.to_dict()[field] for field in fields} == fields


def test_a_released_model_parses_as_it_did(released):
    folder, record = released
    session = silstm.load(folder).session()
    check_parses(session, record["dialog"], record["now"])
    assert memory_of(session.state) == memory_of(record["state"])


def test_a_released_session_state_resumes(released):
    folder, record = released
    session = silstm.load(folder).session(state=record["state"])
    assert memory_of(session.state) == memory_of(record["state"])
    check_parses(session, record["resumed"], record["now"])


@pytest.mark.parametrize(
    "released", [f"e0cfeab/{name}" for name in ("default", "dgm", "extended")], indirect=True
)
def test_a_released_models_memorised_examples_keep_their_corrected_values(released):
    (request,) = silstm.load(released[0], corrector="off").parse("我想听周杰伦的青花词").intents
    assert (request.source, request.arguments["song"]) == ("example", "青花瓷")


@pytest.mark.parametrize("path", sorted(HERE.glob("*/config.yaml")))
def test_a_releases_config_keys_still_load(path):
    loaded = load_config(path).model_dump(mode="json")
    assert merge(loaded, yaml.safe_load(path.read_text("utf-8"))) == loaded


@pytest.mark.slow
@pytest.mark.parametrize(
    "released",
    ["17e832f/dgm", "17e832f/extended", "e0cfeab/default", "e0cfeab/templates"],
    indirect=True,
)
def test_a_released_model_can_be_extended(released, examples, tmp_path, monkeypatch):
    monkeypatch.setattr("silstm.training.transfer.replay._REPLAYED", 1000)
    monkeypatch.setattr("silstm.training.transfer.replay._SEARCH_ROUNDS", 1)
    folder, record = released
    base = silstm.load(folder)
    extended = silstm.train(
        examples / "air_conditioning.txt",
        tmp_path / "model",
        base=folder,
        overrides=["training.epochs=1", "training.small_data=100"],
    )
    assert {*base.intents, "aircon.on", "aircon.off"} <= set(extended.intents)
    assert set(base.slots) <= set(extended.slots)
    known = record["dialog"][0]["text"]
    assert extended.parse(known).intent == base.parse(known).intent
