"""The arguments of `silstm.load` as one value, for a process that loads later, or again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import silstm
from silstm.files import StrPath
from silstm.types import Rule

if TYPE_CHECKING:
    from silstm import Pipeline
    from silstm.lexicon import Thesauri


@dataclass(frozen=True)
class LoadOptions:
    """An option that is None keeps the default of `load`."""

    model: StrPath | None = None
    thesauri: "StrPath | Thesauri | None" = None
    corrector: Rule | None = None
    rules: StrPath | Iterable[StrPath] | None = None
    wake_words: Iterable[str] | None = None
    context_seconds: float | None = None
    device: str | None = None

    def load(self) -> "Pipeline":
        given: dict[str, Any] = {k: value for k, value in vars(self).items() if value is not None}
        return silstm.load(**given)

    @property
    def rule_files(self) -> list[Path]:
        rules = [self.rules] if isinstance(self.rules, str | PathLike) else self.rules or ()
        return list(map(Path, rules))

    @property
    def paths(self) -> list[Path]:
        """The user's own files and folders that loading reads."""
        return [*filter(None, map(_on_disk, [self.model, self.thesauri])), *self.rule_files]

    def absolute(self) -> Self:
        """The same options, for a process with another working folder."""
        return replace(
            self,
            model=_on_disk(self.model) or self.model,
            thesauri=_on_disk(self.thesauri) or self.thesauri,
            rules=[path.absolute() for path in self.rule_files],
        )


def _on_disk(given: object) -> Path | None:
    """None for a shipped model's name, and for thesauri that are given as a mapping."""
    is_path = isinstance(given, PathLike) or (isinstance(given, str) and Path(given).exists())
    return Path(str(given)).absolute() if is_path else None
