"""Distil the small encoder from a large one. Run a stopped command again to resume it."""

import hashlib
import random
from pathlib import Path
from typing import Annotated

import torch
import typer

from silstm.errors import SilstmError
from silstm.files import replacing
from silstm.networks.small_encoder import PRETRAINED
from silstm.progress import log, notices
from silstm.training.devices import choose_device
from silstm.training.pretraining.student import Texts, fit_student
from silstm.training.pretraining.teacher import Teacher
from silstm.training.pretraining.text import PUBLIC_SOURCES, read_sources

_PROJECTION_TEXTS = 1000  # from each public source
_PHRASE_REPEATS = 4  # the project's own phrases are few, and the most like what users say


def pretrain(
    text: Annotated[Path, typer.Option(help="What `silstm fetch text` wrote.")] = Path("data/text"),
    work: Annotated[Path, typer.Option(help="For the teacher's states and the checkpoint.")] = Path(
        "models/pretraining"
    ),
    out: Annotated[Path, typer.Option(help="The weights file to write.")] = PRETRAINED,
    teacher: Annotated[str, typer.Option(help="A BERT.")] = "google-bert/bert-base-chinese",
    epochs: Annotated[int, typer.Option(min=1)] = 16,
    device: str = "auto",
) -> None:
    """Distil the small encoder from a large one. Run a stopped command again to resume it."""
    sources, processor = read_sources(text), choose_device(device)
    reader = Teacher(teacher, work, processor)
    sample = [
        line
        for name in PUBLIC_SOURCES
        for line in random.Random(0).sample(
            sources[name], min(_PROJECTION_TEXTS, len(sources[name]))
        )
    ]
    projection = reader.fit_projection(sample)
    texts, targets = [], []
    for name, lines in sources.items():
        repeats = 1 if name in PUBLIC_SOURCES else _PHRASE_REPEATS
        texts += lines * repeats
        targets += [reader.targets(name, lines, projection)] * repeats
    run = hashlib.sha256(repr((teacher, epochs, texts)).encode()).hexdigest()[:16]
    checkpoint = work / f"student-{run}.checkpoint"
    encoder = fit_student(Texts(texts, torch.cat(targets)), epochs, checkpoint, processor)
    with replacing(out) as draft:
        encoder.save_pretrained(draft)
    log.info("Wrote the encoder to %s", out)


if __name__ == "__main__":
    with notices():
        try:
            typer.run(pretrain)
        except SilstmError as error:
            raise SystemExit(f"error: {error}") from None
