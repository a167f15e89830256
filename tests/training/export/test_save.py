import base64
import json
import logging
import os
import stat

import pytest

import silstm
from silstm.lexicon import Lexicon
from silstm.training.gate import fit_gate
from silstm.training.loop import Trainer

NAMES = ["欧阳翠翎", "司徒皓轩", "Zebediah"]
CALLS = [f"麻烦接通<contact>{name}</contact>的电话" for name in NAMES]
CALLS += ["呼叫<contact>二狗||上官清漪</contact>"]
TURNS = {"call": CALLS, "stop": ["到此为止不聊了", "先挂断吧"]}


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr(Trainer, "run_epoch", lambda *_: pytest.fail("training has started"))


def test_training_never_replaces_a_folder_of_other_files(train, tmp_path, examples, no_training):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(silstm.UsageError, match=r"notes\.txt"):
        train(examples / "labelled.txt", out=tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.skipif(os.name != "posix" or os.getuid() == 0, reason="modes do not bind this user")
@pytest.mark.parametrize("out", ["", "model", "new/model"])
def test_a_read_only_destination_is_refused_before_training(
    train, tmp_path, examples, no_training, out
):
    (tmp_path / "locked").mkdir(0o555)
    with pytest.raises(silstm.UsageError, match="cannot write"):
        train(examples / "labelled.txt", out=tmp_path / "locked" / out)


def test_a_destination_under_a_file_is_refused_before_training(train, examples, write, no_training):
    with pytest.raises(silstm.UsageError, match="cannot write"):
        train(examples / "labelled.txt", out=write("") / "model")


@pytest.mark.slow
def test_no_example_or_slot_value_is_readable_in_the_folder(train, labelled):
    nlu, folder = train(labelled(TURNS))
    assert nlu.parse("呼叫二狗").slots[0].value == "上官清漪"
    assert not (folder / "seen.json").exists()
    contents = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    stored = json.loads((folder / "memorised.json").read_bytes())["entries"]
    contents += map(base64.b64decode, stored.values())
    for secret in [*NAMES, "zebediah", "上官清漪", "麻烦接通", "到此为止"]:
        forms = [secret.encode(name) for name in ("utf-8", "utf-16-le", "utf-32-le")]
        forms.append(json.dumps(secret)[1:-1].encode())
        assert not any(form in content for form in forms for content in contents), secret


def test_the_gate_confirms_no_unlisted_value_unless_it_is_asked_to():
    lexicon = Lexicon.of({"contact": ["林小舟", "欧阳翠玲"]})
    labelled = [("contact", "欧阳翠翎", "欧阳翠翎"), ("contact", "二狗", "上官清漪")]
    kept, private = (fit_gate(lexicon, labelled, keeps_unlisted=on) for on in (True, False))
    assert len(kept.misspellings["contact"]) == 2
    assert not private.misspellings


@pytest.mark.slow
def test_training_names_the_thesauri_that_it_writes(train, write, caplog):
    text = "nlu:\n- intent: call\n  examples: |\n    - 打给[二狗](contact:林小舟)\n"
    with caplog.at_level(logging.INFO, "silstm"):
        _, folder = train(write(text, "nlu.yml"), config="tiny")
    assert "readable text: contact (1)" in caplog.text
    assert [path.stem for path in (folder / "thesauri").iterdir()] == ["contact"]
    assert not (folder / "seen.json").exists()


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize("private", ["data", "thesaurus", "base"])
def test_the_folder_is_no_more_readable_than_what_it_was_made_from(train, labelled, write, private):
    paths = {"data": labelled(TURNS), "thesaurus": write("林小舟\n", "contact.txt")}
    paths["thesaurus"].parent.chmod(0o755)
    if private == "base":
        paths["base"] = train(paths["data"], config="tiny").folder
    paths[private].chmod(0o700 if private == "base" else 0o600)
    options = {"base": paths["base"]} if private == "base" else {"config": "tiny"}
    _, folder = train(paths["data"], thesauri=paths["thesaurus"].parent, **options)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
