import json
import shutil

import onnxruntime
import pytest

import silstm
from silstm.model.folder import BUILTIN


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(BUILTIN, tmp_path / "model")


def edit_manifest(model, change):
    manifest = json.loads((model / "manifest.json").read_bytes())
    change(manifest)
    (model / "manifest.json").write_text(json.dumps(manifest))


def test_the_builtin_model_is_small_and_holds_no_list_or_pickle():
    files = [path for path in BUILTIN.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 15_000_000
    assert {path.suffix for path in files} == {".json", ".onnx", ".safetensors", ".md"}
    assert all(path.read_bytes().isascii() for path in BUILTIN.glob("*.json"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: shutil.rmtree(m), "not a model folder"),
        (lambda m: (m / "manifest.json").write_text("{"), "manifest.json: damaged"),
        (lambda m: (m / "manifest.json").write_text("[]"), "manifest.json: damaged"),
        (lambda m: edit_manifest(m, lambda j: j["spec"]["intents"].pop()), "damaged or edited"),
        (lambda m: edit_manifest(m, lambda j: j.update(format_version=99)), "upgrade silstm"),
        (lambda m: (m / "encoder.onnx").write_bytes(b"x"), "encoder.onnx: damaged"),
        (lambda m: (m / "gate.json").unlink(), "gate.json: missing"),
    ],
)
def test_a_damaged_folder_gets_one_message(model, damage, message):
    damage(model)
    with pytest.raises(silstm.ModelError, match=message):
        silstm.load(model)


@pytest.mark.skipif(
    "CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA is here"
)
def test_asking_for_cuda_without_it_is_a_clear_error():
    with pytest.raises(silstm.UsageError, match="onnxruntime-gpu"):
        silstm.load(device="cuda")
