"""Slots given as data: with their offsets, as annotation tools export them, or by value alone."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from silstm.formats.notes import quoted
from silstm.formats.spans.markup import MarkupError
from silstm.types import Span


class Given(NamedTuple):
    """One slot as a file gives it."""

    name: str
    start: Any = None
    end: Any = None
    heard: str | None = None
    value: str | None = None
    role: str | None = None

    def wanted(self, text: str) -> "Given":
        """The slot with the words to look for, and with a value only if that is another."""
        placed = isinstance(self.start, int) and isinstance(self.end, int)
        heard = self.heard or (text[self.start : self.end] if placed else None)
        return self._replace(heard=heard or self.value, value=heard and self.value)


# The keys of each of those fields, best first.
_KEYS = Given(
    "entity name slot slot_name label labels type entity_type tag",
    "start start_offset start_index start_idx start_pos startOffset startPos begin from",
    "end end_offset end_index end_idx end_pos endOffset endPos exclusive_end to",
    "text raw_value rawValue word mention",
    "value slot_value",
    "role",
)
_KEY_LISTS = [str(keys).split() for keys in _KEYS]
_MOST_DEPTH = 8


def _scalar(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value in (None, "") or isinstance(value, dict | list) else str(value)


def _offset(value: Any) -> Any:
    """3 for 3.0 or "3", as a data frame or a form leaves it."""
    written = _scalar(value) or ""
    return int(written) if written.isdecimal() and len(written) < 10 else value


def _from_item(item: Any) -> Given:
    """`{"entity": "device", "start": 1, "end": 2}`, `[1, 2, "device"]` or `["device", "灯"]`."""
    fields: list[Any] = [None] * len(_KEY_LISTS)
    if isinstance(item, dict):
        fields = [
            next((item[k] for k in keys if item.get(k) is not None), None) for keys in _KEY_LISTS
        ]
        kind = item.get("type") or item.get("label")
        if isinstance(kind, str) and "entity" in item and not {"value", "text"} & item.keys():
            fields[0], fields[3] = kind, item["entity"]  # here the entity is the words
    elif isinstance(item, list | tuple) and len(item) == 3:
        fields[:3] = item if isinstance(_offset(item[2]), int) else (item[2], *item[:2])
    elif isinstance(item, list | tuple) and len(item) == 2:
        fields[0], fields[4] = item
    name, start, end, *words = fields
    name = name[0] if isinstance(name, list) and name else name
    given = Given(name, _offset(start), _offset(end), *map(_scalar, words))
    if not isinstance(name, str) or not name.strip() or (start is None and not any(given[3:5])):
        raise MarkupError(f"{quoted(item)} is not a slot; give it an entity, a start and an end")
    return given._replace(name=name.strip())


def _from_values(name: str, value: Any, depth: int = 0) -> Iterator[Given]:
    """`"device": "灯"`, a list of such values, or an object of further slots."""
    if depth > _MOST_DEPTH:
        raise MarkupError(f"the slot {quoted(name)} is nested too deeply; give it a plain value")
    if isinstance(value, list):
        for item in value:
            yield from _from_values(name, item, depth + 1)
    elif isinstance(value, dict) and ({"start", "end"} <= value.keys() or "value" in value):
        yield _from_item(value | {"entity": name, "type": None, "label": None})
    elif isinstance(value, dict):
        for key, inner in value.items():
            if inner and isinstance(inner, list) and isinstance(inner[0], list):
                yield from (Given(name, value=key) for _ in inner)  # CLUENER: "灯": [[1, 1]]
            else:
                yield from _from_values(f"{name}.{key}", inner, depth + 1)
    elif not isinstance(value, bool) and (words := (_scalar(value) or "").strip()):
        yield Given(name, value=words)


def given_slots(data: Any) -> list[Given]:
    """The slots of a list of them, or of an object from names to values."""
    if isinstance(data, dict) and not all(isinstance(data.get(k), int) for k in ("start", "end")):
        return [slot for name, value in data.items() for slot in _from_values(str(name), value)]
    return [_from_item(item) for item in (data if isinstance(data, list | tuple) else [data])]


def _span(text: str, slot: Given) -> Span:
    name, start, end, heard, value, role = slot
    if not isinstance(start, int) or not isinstance(end, int):
        raise MarkupError(f"{quoted(name)} has no offsets; give it a start and an end as numbers")
    if heard and text[start:end] != heard:
        # The tool counts another way: in UTF-16, in tokens, or with the end included.
        places = [at for at in range(len(text)) if text.startswith(heard, at)]
        if not places:
            raise MarkupError(f"{quoted(heard)} is not in {quoted(text)}; fix the slot's text")
        start = min(places, key=lambda at: abs(at - slot.start))
        end = start + len(heard)
    is_fixed = start == end and bool(value)  # a rule's fixed slot has a value and no text
    if not 0 <= start <= end <= len(text) or (start == end and not is_fixed):
        raise MarkupError(
            f"{name:.80} runs from {start} to {end}, outside {quoted(text)}; fix the offsets"
        )
    return Span(name, start, end, value or text[start:end], role)


def placed_spans(text: str, slots: list[Given]) -> tuple[Span, ...]:
    """The spans of slots that have offsets, in order."""
    spans = sorted((_span(text, slot) for slot in slots), key=lambda span: (span.start, span.end))
    for left, right in pairwise(spans):
        if right.start < left.end:
            raise MarkupError(
                f"{left.name:.80} and {right.name:.80} overlap in {quoted(text)}; keep one of them"
            )
    return tuple(spans)


def spans_at(text: str, entities: Any) -> tuple[Span, ...]:
    return placed_spans(text, given_slots(entities))
