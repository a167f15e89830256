"""The model folder: a manifest with a format version and checksums, and the files that it lists."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import orjson

from silstm.correction import Gate
from silstm.errors import ModelError
from silstm.files import StrPath, bundled
from silstm.lexicon import Lexicon
from silstm.model.features.featuriser import Featuriser, Finder
from silstm.model.features.pieces import Pieces
from silstm.model.features.seen import SeenValues
from silstm.model.memorised import Memorised
from silstm.model.spec import Spec

FORMAT_VERSION = 3
BUILTIN = Path(__file__).parents[1] / "pretrained"
SHIPPED = {"builtin": BUILTIN, "assistant": BUILTIN.with_name("assistant")}

MANIFEST = "manifest.json"
GATE = "gate.json"
THESAURI = "thesauri"
SEEN = "seen.json"  # hashed values for the slots that had no thesaurus
SEEN_LISTS = "seen"  # format 1 kept those values as a folder of lists
MEMORISED = "memorised.json"
TEMPLATES = "templates.json"
TOKENIZER = "tokenizer.json"
WEIGHTS = "weights.safetensors"
CARD = "README.md"  # the owner's own words: no checksum, and kept when the model is retrained

_REMEDY = "copy the model again, or retrain it"


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    spec: Spec
    config: dict[str, Any]

    @property
    def gate(self) -> Gate:
        return Gate.from_dict(self._json(GATE))

    @property
    def thesauri(self) -> Path | None:
        if self.spec.bundled_thesauri:
            return bundled(THESAURI)
        return self.path / THESAURI if (self.path / THESAURI).is_dir() else None

    @property
    def templates(self) -> Path | None:
        return self.path / TEMPLATES if (self.path / TEMPLATES).exists() else None

    @property
    def seen(self) -> Finder | None:
        if (self.path / SEEN_LISTS).is_dir():
            return Lexicon.of(self.path / SEEN_LISTS)
        stored = self._json(SEEN)
        return None if stored is None else SeenValues(**stored)

    @property
    def memorised(self) -> Memorised | None:
        stored = self._json(MEMORISED)
        return None if stored is None else Memorised(**stored)

    @property
    def featuriser(self) -> Featuriser:
        pieces = Pieces((self.path / TOKENIZER).read_text("utf-8")) if self.spec.pieces else None
        return Featuriser(self.spec, pieces, self.seen)

    def _json(self, name: str) -> Any:
        path = self.path / name
        return orjson.loads(path.read_bytes()) if path.exists() else None


def write_manifest(folder: Path, spec: Spec, config: dict[str, Any]) -> None:
    """Seal a folder whose other files are all in place."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != CARD)
    manifest = {
        "format_version": FORMAT_VERSION,
        "config": config,
        "spec": asdict(spec),
        "checksums": {path.relative_to(folder).as_posix(): _checksum(path) for path in files},
    }
    manifest["checksum"] = _own_checksum(manifest)
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=options))


def open_folder(model: StrPath | None) -> ModelFolder:
    """Check and open a model folder; None is "builtin". A name in SHIPPED is that model."""
    path = BUILTIN if model is None else Path(model)
    if isinstance(model, str):
        path = SHIPPED.get(model, path)
    try:
        manifest = orjson.loads((path / MANIFEST).read_bytes())
        version = int(manifest["format_version"])
    except OSError as error:
        raise ModelError(
            f"{path}: not a model folder ({MANIFEST}: {error.strerror}); "
            "give the folder that `silstm train --out` wrote"
        ) from error
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path / MANIFEST}: damaged; {_REMEDY}") from error
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path}: model format {version} is newer than this release's ({FORMAT_VERSION}); "
            "upgrade silstm"
        )
    if manifest.pop("checksum", None) != _own_checksum(manifest):
        raise ModelError(f"{path / MANIFEST}: damaged or edited; {_REMEDY}")
    for name, checksum in manifest["checksums"].items():
        if not (path / name).is_file():
            raise ModelError(f"{path / name}: missing from the model; {_REMEDY}")
        if _checksum(path / name) != checksum:
            hint = " (give changed lists with --thesauri)" if name.startswith(THESAURI) else ""
            raise ModelError(f"{path / name}: damaged or edited{hint}; {_REMEDY}")
    return ModelFolder(path, Spec(**manifest["spec"]), manifest["config"])


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _own_checksum(manifest: dict[str, Any]) -> str:
    return hashlib.sha256(orjson.dumps(manifest, option=orjson.OPT_SORT_KEYS)).hexdigest()
