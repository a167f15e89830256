"""The options that say when and where turns are said, and which arguments are scored."""

from datetime import datetime
from typing import Annotated, Any

import orjson
from typer import BadParameter, Option

from silstm.errors import UsageError


def _time(given: str) -> datetime:
    try:
        return datetime.fromisoformat(given)
    except ValueError:
        raise BadParameter(f"{given!r} is not a time such as 2027-03-01T10:00") from None


Now = Annotated[
    datetime | None,
    Option(
        metavar="TIME", parser=_time, help="When it is said, as 2027-03-01T10:00.  [default: now]"
    ),
]
Defaults = Annotated[
    list[str] | None,
    Option(metavar="NAME=VALUE", help="An argument to take where none is said. Repeatable."),
]
Arguments = Annotated[
    list[str] | None,
    Option(metavar="NAME,...", help="Score only these arguments of calls.  [default: all]"),
]


def names(given: list[str] | None) -> list[str] | None:
    """The names in an option that may be repeated, or hold several with commas."""
    return [name.strip() for each in given for name in each.split(",")] if given else None


def defaults(given: list[str] | None) -> dict[str, Any] | None:
    """A value is JSON, such as a number, or else text."""
    found = {}
    for each in given or ():
        name, _, value = (part.strip() for part in each.partition("="))
        if not name or not value:
            raise UsageError(f"--defaults takes NAME=VALUE, such as area=卧室, not {each!r}")
        try:
            found[name] = orjson.loads(value)
        except orjson.JSONDecodeError:
            found[name] = value
    return found or None
