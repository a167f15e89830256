"""The package's Jinja2 templates, with escaping always on, and the files made from them."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from silstm.files import StrPath, replacing, shared_mode

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("silstm.evaluation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["percent"] = percent
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def write_pair(
    folder: StrPath,
    json_name: str,
    figures: object,
    page_name: str,
    page: str,
    sources: Iterable[StrPath],
) -> None:
    """Write a page and its figures, each whole or not at all, and as private as `sources`."""
    mode = shared_mode(*filter(None, set(sources)))
    text = json.dumps(figures, ensure_ascii=False, indent=2) + "\n"
    with (
        replacing(Path(folder, json_name), mode=mode) as json_file,
        replacing(Path(folder, page_name), mode=mode) as page_file,
    ):
        # A lone surrogate becomes its JSON escape.
        json_file.write_text(text, "utf-8", "backslashreplace")
        page_file.write_text(page, "utf-8", "backslashreplace")


def percent(fraction: float) -> str:
    return f"{100 * fraction:.2f}"
