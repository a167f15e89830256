"""The options of the commands that score calls."""

from datetime import datetime
from typing import Annotated

from typer import BadParameter, Option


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
Arguments = Annotated[
    list[str] | None,
    Option(metavar="NAME,...", help="Score only these arguments of calls.  [default: all]"),
]


def names(given: list[str] | None) -> list[str] | None:
    """The names in an option that may be repeated, or hold several with commas."""
    return [name.strip() for each in given for name in each.split(",")] if given else None
