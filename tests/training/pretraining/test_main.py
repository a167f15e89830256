import json
import logging
import zipfile

import pytest

from silstm import DataError, UsageError
from silstm.networks.small_encoder import SmallEncoder
from silstm.training.pretraining import text
from silstm.training.pretraining.__main__ import pretrain
from silstm.training.pretraining.teacher import Teacher

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path, toy_bert, monkeypatch):
    monkeypatch.setattr(text, "_DICTIONARY_WORDS", 100)
    monkeypatch.setattr(text, "phrases", lambda _: ["打开车窗", "播放 Let It Go"])
    folder = tmp_path / "text"
    folder.mkdir()
    (folder / "cped_train.csv").write_text("Utterance\n今天路上车不多，我们早点走\n", "utf-8")
    dialog = {"messages": [{"message": "你听过这首歌吗？", "content": "帮我找一家酒店。"}]}
    (folder / "kdconv_music.json").write_text(json.dumps([dialog]))
    with zipfile.ZipFile(folder / "crosswoz_train.json.zip", "w") as archive:
        archive.writestr("train.json", json.dumps({"1": dialog}))
    options = {"text": folder, "work": tmp_path / "work", "out": tmp_path / "encoder.safetensors"}
    options |= {"teacher": str(toy_bert), "epochs": 3, "device": "cpu"}
    return lambda **changes: pretrain(**options | changes)


def test_an_encoder_is_distilled_and_a_second_run_repeats_nothing(
    run, tmp_path, caplog, monkeypatch
):
    with caplog.at_level(logging.INFO, "silstm"):
        run()
    losses = [record.args[2] for record in caplog.records if record.msg.startswith("Epoch %d")]
    assert len(losses) == 3
    assert losses[-1] < losses[0]
    SmallEncoder(0, 0).load_pretrained(tmp_path / "encoder.safetensors")

    monkeypatch.setattr(Teacher, "_states", lambda *_: pytest.fail("the teacher reads again"))
    run(out=tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "encoder.safetensors").read_bytes()


def test_missing_text_and_a_missing_teacher_are_clear_errors(run, tmp_path):
    with pytest.raises(DataError, match="silstm fetch text"):
        run(text=tmp_path)
    with pytest.raises(UsageError, match="cannot load the teacher"):
        run(teacher=str(tmp_path))
