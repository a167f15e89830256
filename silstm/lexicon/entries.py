"""Checking the entries that callers give as strings, dicts and `Entry` values."""

from collections.abc import Iterable, Mapping
from math import inf
from numbers import Integral, Real
from typing import Any

from silstm.errors import UsageError
from silstm.types import Entry

Thesauri = Mapping[str, Iterable[str | Entry | Mapping[str, Any]]]


def _text(text: object, what: str) -> str:
    if not isinstance(text, str):
        raise UsageError(f"{what} must be text, not {text!r}")
    return text.strip().encode(errors="replace").decode()  # a lone surrogate cannot be stored


def _entry(item: object) -> Entry:
    if isinstance(item, str):
        return Entry(_text(item, "a value"))
    if isinstance(item, Mapping):
        if "value" not in item or not item.keys() <= set(Entry._fields):
            raise UsageError(
                f"an entry has a value and optionally {', '.join(Entry._fields[1:])}, "
                f"but one has {', '.join(map(str, item)) or 'no field'}"
            )
        item = Entry(
            **{name: field for name, field in item.items() if field is not None or name == "value"}
        )
    if not isinstance(item, Entry):
        raise UsageError(f"an entry must be text or a dict with a value, not {item!r}")
    value, aliases, weight, id, fuzzy = item
    if not _is_list(aliases):
        raise UsageError(f"the aliases of {value!r} must be a list, such as [{aliases!r}]")
    if weight is not None and not (isinstance(weight, Real) and 0 <= weight < inf):
        raise UsageError(f"the weight of {value!r} must be a number from 0 up, not {weight!r}")
    if fuzzy not in (True, False):
        raise UsageError(f"fuzzy must be true or false for {value!r}, not {fuzzy!r}")
    return Entry(
        _text(value, "a value"),
        tuple(filter(None, [_text(alias, "an alias") for alias in aliases])),
        None if weight is None else float(weight),
        None if id is None else _text(str(id) if isinstance(id, Integral) else id, "an id") or None,
        bool(fuzzy),
    )


def _is_list(items: object) -> bool:
    return isinstance(items, Iterable) and not isinstance(items, str | bytes | Mapping | Entry)


def checked(thesauri: Thesauri | None) -> dict[str, list[Entry]]:
    """Each slot's entries, without blank ones."""
    if thesauri is None:
        return {}
    if not isinstance(thesauri, Mapping):
        raise UsageError('thesauri must map slot names to lists, such as {"song": ["晚风"]}')
    lists = {}
    for slot, items in thesauri.items():
        try:
            _text(slot, "a slot's name")
            if not _is_list(items):
                raise UsageError(f"give a list of entries, such as [{items!r:.60}]")
            lists[slot] = [entry for entry in map(_entry, items) if entry.value]
        except UsageError as error:
            raise UsageError(f"the thesaurus for {slot!r}: {error}") from None
    return lists
