"""The errors that a user can cause. Each message names the place, the cause and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike


class SilstmError(Exception):
    """The base of every error that silstm raises on purpose."""


class DataError(SilstmError):
    """A file that cannot be read or written as it is."""

    @classmethod
    def at(cls, path: str | PathLike[str], line: int | None, message: str) -> "DataError":
        return cls(f"{path}, line {line}: {message}" if line else f"{path}: {message}")


class ConfigError(SilstmError):
    """A config with an unknown key or an impossible value."""


class ModelError(SilstmError):
    """A model folder that is missing, damaged or from a later release."""


class UsageError(SilstmError, ValueError):
    """A bad argument, such as an unknown intent, slot or device."""


class LimitError(UsageError):
    """Input past a stated limit."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional package into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SilstmError(
            f'{error.name} is not installed: in the silstm checkout, run pip install ".[{extra}]"'
        ) from error
