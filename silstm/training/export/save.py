"""Writing a model folder, whole or not at all."""

import logging
import os
import random
import shutil
import stat
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from silstm.correction import Gate
from silstm.errors import UsageError
from silstm.files import StrPath, replacing
from silstm.lexicon import write_thesauri
from silstm.model import folder
from silstm.model.features.seen import SeenValues
from silstm.model.graphs import Array
from silstm.model.memorised import Memorised
from silstm.model.spec import Spec
from silstm.networks import Network
from silstm.networks.small_encoder import without_pretrained
from silstm.networks.weights import write_weights
from silstm.templates import Templates
from silstm.training.data.dataset import Dataset
from silstm.training.export.onnx import export

_SAMPLES = 200

log = logging.getLogger("silstm")


@dataclass(kw_only=True)
class Model:
    network: Network
    spec: Spec
    dataset: Dataset
    gate: Gate
    memorised: Memorised | None
    templates: Templates | None
    sources: Iterable[StrPath]  # the files and folders that it was made from


def check_destination(out: Path) -> None:
    """Training replaces `out` whole, so it may hold nothing but an earlier model."""
    try:
        with TemporaryDirectory(dir=next(filter(Path.exists, out.parents))):
            pass
    except OSError as error:
        raise UsageError(f"cannot write {out} ({error.strerror}); give another folder") from error
    if not out.exists():
        return
    if not out.is_dir():
        raise UsageError(f"{out} is a file; give a folder for the model")
    if not os.access(out, os.W_OK):
        raise UsageError(f"cannot write {out} (it is read-only); give another folder")
    try:
        listed = orjson.loads((out / folder.MANIFEST).read_bytes())["checksums"]
        ours = {folder.CARD, folder.MANIFEST, *listed}
    except (OSError, ValueError, KeyError, TypeError):
        ours = {folder.CARD}
    for path in out.rglob("*"):
        name = path.relative_to(out).as_posix()
        if path.is_file() and name not in ours and path.name != ".DS_Store":
            raise UsageError(
                f"{out} holds {name}, which is no part of a model; give another folder"
            )


def save_model(out: Path, model: Model, seed: int) -> None:
    spec, config, featuriser = model.spec, model.dataset.data.config, model.dataset.featuriser
    mode = _folder_mode(model.sources)
    with replacing(out) as draft:
        draft.mkdir(mode, exist_ok=True)
        samples = _samples(model.dataset, random.Random(seed))
        export(model.network, draft, samples, spec.max_intents, config.network.int8)
        if featuriser.pieces:
            (draft / folder.TOKENIZER).write_text(featuriser.pieces.serialised, "utf-8")
        else:  # what `--base` starts from
            weights = without_pretrained(model.network.state_dict(), "encoder.pretrained.")
            write_weights(weights, draft / folder.WEIGHTS, int8_tables=True)
        (draft / folder.GATE).write_bytes(orjson.dumps(model.gate.to_dict()))
        if isinstance(featuriser.seen, SeenValues):
            (draft / folder.SEEN).write_bytes(orjson.dumps(asdict(featuriser.seen)))
        if model.memorised:
            (draft / folder.MEMORISED).write_bytes(orjson.dumps(model.memorised))
        if model.templates:
            (draft / folder.TEMPLATES).write_text(model.templates.to_json(), "utf-8")
        if not spec.bundled_thesauri:
            _write_thesauri(model, draft / folder.THESAURI)
        if (out / folder.CARD).is_file():
            shutil.copy(out / folder.CARD, draft)
        folder.write_manifest(draft, spec, config.model_dump(mode="json"))
        check_destination(out)
        if out.exists():  # the new folder takes this one's mode
            out.chmod(out.stat().st_mode & mode)


def _folder_mode(sources: Iterable[StrPath]) -> int:
    """The group and others may open the folder only if they can read all the data."""
    mode = 0o777
    given = [Path(source) for source in sources if source]
    for path in filter(Path.exists, [*given, *(inner for p in given for inner in p.glob("*"))]):
        for reading, whole in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
            if not path.stat().st_mode & reading:
                mode &= ~whole
    return mode


def _write_thesauri(model: Model, target: Path) -> None:
    lexicon = model.dataset.data.lexicon
    lists = {
        slot: list(lexicon.entries(slot)) for slot in lexicon.slots if slot in model.spec.slots
    }
    if lists:
        write_thesauri(lists, target)
        sizes = ", ".join(f"{slot} ({len(entries):,})" for slot, entries in lists.items())
        log.info("The model holds these thesauri as readable text: %s", sizes)


def _samples(dataset: Dataset, rng: random.Random) -> list[dict[str, Array]]:
    """Encoder inputs of typical turns, some of them answers to a question."""
    featurise, lexicon = dataset.featuriser, dataset.data.lexicon
    examples = dataset.sampler.epoch(rng)
    samples = []
    for example in rng.sample(examples, min(len(examples), _SAMPLES)):
        if (tokens := featurise.split(example.text)).symbols:
            samples.append(featurise([example.text] * 2, [tokens] * 2, lexicon, example.expect))
    return sorted(samples, key=lambda sample: abs(sample["matches"].shape[1] - 6))
