"""The teacher's token states for each text, reduced by PCA and kept on disk shard by shard."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from silstm.errors import UsageError, needs_extra
from silstm.files import replacing
from silstm.model.features.featuriser import words_of
from silstm.progress import track
from silstm.text.normalise import fold
from silstm.text.tokens import split_characters
from silstm.training.devices import has_bfloat16

_COMPONENTS = 384  # at most
_DEPTHS = (1 / 3, 2 / 3, 11 / 12)  # layers 4, 8 and 11 of BERT's twelve
_SHARD_TEXTS = 4096
_BATCH_TEXTS = 64


class Teacher:
    def __init__(self, name: str, folder: Path, device: torch.device) -> None:
        """`folder` keeps what the teacher has read, so that a stopped run reads nothing twice."""
        with needs_extra("accurate"):
            from transformers import AutoModel, AutoTokenizer
        self._name, self._folder, self._device = name, folder, device
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            model = AutoModel.from_pretrained(name)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise UsageError(f"cannot load the teacher {name!r}: {cause}") from error
        self._layers = [round(depth * model.config.num_hidden_layers) for depth in _DEPTHS]
        model.encoder.layer = model.encoder.layer[: self._layers[-1]]
        self._model = model.to(device, torch.bfloat16 if has_bfloat16(device) else torch.float32)

    def fit_projection(self, sample: Sequence[str]) -> dict[str, Tensor]:
        """Standardise each dimension of the states, and keep their principal components."""
        path = self._path("projection", sample)
        if not path.exists():
            states = self._states(sample)
            mean, deviation = states.mean(0), states.std(0)
            variances, axes = torch.linalg.eigh(((states - mean) / deviation).T.cov())
            kept = axes[:, -_COMPONENTS:] / variances[-_COMPONENTS:].mean().sqrt()
            _save({"mean": mean, "axes": kept / deviation[:, None]}, path)
        return load_file(path)

    def targets(self, source: str, texts: Sequence[str], projection: dict[str, Tensor]) -> Tensor:
        """[tokens, components]: the texts' tokens, one after another."""
        shards = []
        for start in track(range(0, len(texts), _SHARD_TEXTS), f"The teacher reads {source}"):
            shard = texts[start : start + _SHARD_TEXTS]
            if not (path := self._path(source, shard)).exists():
                reduced = (self._states(shard) - projection["mean"]) @ projection["axes"]
                _save({"targets": reduced.half()}, path)
            shards.append(load_file(path)["targets"])
        return torch.cat(shards)

    def _path(self, source: str, texts: Sequence[str]) -> Path:
        turns = [split_characters(text).symbols for text in texts]
        checksum = hashlib.sha256("\n".join([self._name, *turns]).encode()).hexdigest()
        return self._folder / f"{source}-{checksum[:16]}.safetensors"

    @torch.no_grad()
    def _states(self, texts: Sequence[str]) -> Tensor:
        """Each token's state at its first word piece."""
        turns = [list(map(fold, words_of(text, split_characters(text)))) for text in texts]
        by_length = sorted(range(len(turns)), key=lambda number: len(turns[number]))
        states: dict[int, Tensor] = {}
        for start in range(0, len(turns), _BATCH_TEXTS):
            numbers = by_length[start : start + _BATCH_TEXTS]
            pieces = self._tokenizer(
                [turns[n] for n in numbers],
                is_split_into_words=True,
                padding=True,
                return_tensors="pt",
            ).to(self._device)
            layers = self._model(**pieces, output_hidden_states=True).hidden_states
            read = torch.cat([layers[layer] for layer in self._layers], -1).float().cpu()
            for row, number in enumerate(numbers):
                spans = [pieces.word_to_tokens(row, word) for word in range(len(turns[number]))]
                states[number] = read[row, [span.start if span else 0 for span in spans]]
        return torch.cat([states[number] for number in range(len(turns))])


def _save(tensors: dict[str, Tensor], path: Path) -> None:
    with replacing(path) as draft:
        save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, draft)
