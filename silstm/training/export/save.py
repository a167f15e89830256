"""Writing a model folder, whole or not at all."""

import random
import shutil
from pathlib import Path

import orjson
from safetensors.torch import save

from silstm.errors import UsageError
from silstm.files import replacing
from silstm.lexicon import write_thesauri
from silstm.networks import Network
from silstm.runtime.features import Featuriser
from silstm.runtime.folder import CARD, GATE, MANIFEST, THESAURI, WEIGHTS, write_manifest
from silstm.runtime.stages import Array
from silstm.training.export.onnx import export
from silstm.training.trainer import Course

_SAMPLES = 400


def check_destination(out: Path) -> None:
    """Training replaces `out` whole, so it may hold nothing but an earlier model."""
    if not out.exists():
        return
    if not out.is_dir():
        raise UsageError(f"{out} is a file; give a folder for the model")
    try:
        ours = {CARD, MANIFEST, *orjson.loads((out / MANIFEST).read_bytes())["checksums"]}
    except (OSError, ValueError, KeyError, TypeError):
        ours = {CARD}
    for path in out.rglob("*"):
        name = path.relative_to(out).as_posix()
        if path.is_file() and name not in ours and path.name != ".DS_Store":
            raise UsageError(
                f"{out} holds {name}, which is no part of a model; give another folder"
            )


def save_model(out: Path, network: Network, course: Course) -> None:
    spec, lexicon = course.spec_of(network), course.lexicons[0]
    with replacing(out) as draft:
        shutil.copytree(course.folder, draft)
        draft.chmod(draft.parent.stat().st_mode & 0o755)
        export(network, draft, _samples(course), spec.max_intents, course.config.network.int8)
        if not spec.pieces:  # what `--base` starts from
            weights = {name: t.half().contiguous() for name, t in network.state_dict().items()}
            (draft / WEIGHTS).write_bytes(save(weights))
        (draft / GATE).write_bytes(orjson.dumps(course.gate.to_dict()))
        lists = {slot: list(lexicon.entries(slot)) for slot in lexicon.slots if slot in spec.slots}
        if lists and not spec.bundled_thesauri:
            write_thesauri(lists, draft / THESAURI)
        if (out / CARD).is_file():
            shutil.copy(out / CARD, draft)
        write_manifest(draft, spec, course.config.model_dump(mode="json"))
        check_destination(out)


def _samples(course: Course) -> list[dict[str, Array]]:
    """Encoder inputs of typical turns, some of them answers to a question."""
    rng, featurise = random.Random(course.seed), Featuriser(course.spec, course.folder)
    lessons = course.lessons + course.taught
    samples = []
    for lesson in rng.sample(lessons, min(len(lessons), _SAMPLES)):
        tokens = featurise.split(lesson.text)
        expect = lesson.spans[0].name if lesson.spans and rng.random() < 0.1 else None
        samples.append(featurise([lesson.text] * 2, [tokens] * 2, course.lexicons[0], expect))
    return sorted(samples, key=lambda sample: abs(sample["matches"].shape[1] - 6))
