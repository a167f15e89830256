"""Checks of what callers pass to a pipeline or a session."""

from collections.abc import Iterable, Mapping
from itertools import islice
from reprlib import repr as brief
from typing import Any

import orjson

from silstm.errors import LimitError, UsageError
from silstm.types import MAX_TURN_CHARACTERS


def check_texts(texts: Iterable[object], what: str = "a turn") -> None:
    for kind in set(map(type, texts)):
        if not issubclass(kind, str):
            raise UsageError(f"{what} is a str, not {kind.__name__}")


def iterable(items: Any, name: str) -> Iterable[Any]:
    if isinstance(items, str):
        raise UsageError(f"{name} is a list: write [{brief(items)}]")
    if not isinstance(items, Iterable):
        raise UsageError(f"{name} is a list, not {type(items).__name__}")
    return items


def json_arguments(arguments: Any, name: str) -> dict[str, Any]:
    """A copy of a mapping of arguments, in JSON's own types."""
    try:
        copy: dict[str, Any] = orjson.loads(orjson.dumps({**arguments}))
    except TypeError:
        raise UsageError(f"{name} maps names to JSON values, unlike {brief(arguments)}") from None
    return copy


def bounded_texts(items: Any, name: str, most: int) -> list[str]:
    """An ordered list of at most `most` texts, none longer than a turn may be."""
    if isinstance(items, set | frozenset | Mapping):
        raise UsageError(f"{name} is a list in order, not a {type(items).__name__}")
    texts = list(islice(iterable(items, name), most + 1))
    if len(texts) > most:
        raise LimitError(f"at most {most} {name} can be given; give the likeliest")
    check_texts(texts, f"each of the {name}")
    if any(len(text) > MAX_TURN_CHARACTERS for text in texts):
        raise LimitError(f"one of the {name} is past the limit of {MAX_TURN_CHARACTERS} characters")
    return texts
