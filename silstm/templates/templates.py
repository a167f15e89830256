"""A set of template files, and the labels and lists that they define."""

import json
import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate
from os import PathLike
from random import Random

from silstm.errors import UsageError
from silstm.files import StrPath
from silstm.templates.compiling import Compiler
from silstm.templates.document import as_json
from silstm.templates.expressions import Expression
from silstm.templates.lists import Range, Source, Values, value_text
from silstm.templates.merging import Block, Merged
from silstm.templates.sampling import ValueSource, Walk
from silstm.types import Entry, Example, SlotType

_MISTYPED = 0.7  # difflib's likeness: {dor} is 0.86 like door, and {floor} 0.6 like color
_MOST_DRAWS = 100  # of one template, for a sentence with one of its `required_keywords`

log = logging.getLogger("silstm")


@dataclass(frozen=True, eq=False)
class Template:
    """One sentence of a file, as written."""

    intent: str
    text: str
    path: str
    line: int
    expression: Expression = field(repr=False)
    block: Block = field(repr=False)


class Templates:
    """Made by `Templates.read`.

    `slots` has each intent's spoken slots, and `fixed_slots` those that `slots:` sets.
    `open_lists` are the `{list}`s that the files do not define: each is the thesaurus of its name.
    `kinds` has, by key, the values that the blocks' contexts name.
    """

    def __init__(self, merged: Merged) -> None:
        self._merged = merged
        self.language = merged.language
        self.skip_words = tuple(merged.skip_words)
        compiler = Compiler(merged.shared)
        self.templates: list[Template] = []
        for block in merged.blocks:
            scope = compiler.scope(block.own)
            self.templates += [
                Template(block.intent, str(text), text.path, text.line, scope.sentence(text), block)
                for text in block.sentences
            ]
        self.intents = tuple(dict.fromkeys(template.intent for template in self.templates))
        self.open_lists = tuple(compiler.open_lists)
        self.sources: dict[Source, None] = {}
        self.slots: dict[str, set[str]] = {intent: set() for intent in self.intents}
        self.fixed_slots = {name for block in merged.blocks for name in block.slots}
        self.kinds: dict[str, set[str]] = {}
        self._sources: dict[str, dict[Source, None]] = {}  # by slot
        for template in self.templates:
            for key, rule in [*template.block.requires.items(), *template.block.excludes.items()]:
                self.kinds.setdefault(key, set()).update(map(str, rule.values))
            for reference in template.expression.references:
                self.sources[reference.source] = None
                if reference.slot is not None:
                    self.slots[template.intent].add(reference.slot)
                    self._sources.setdefault(reference.slot, {})[reference.source] = None
        defined = {source.name for source in compiler.lists.values()}
        for name in compiler.open_lists.keys() - defined:
            for close in get_close_matches(name, defined, 1, _MISTYPED):
                log.warning("The templates define no list {%s}; did you mean {%s}?", name, close)

    @classmethod
    def read(cls, paths: StrPath | Iterable[StrPath]) -> "Templates":
        """From hassil files in YAML or JSON. A broken one raises `DataError` with its line."""
        return cls(Merged([paths] if isinstance(paths, str | PathLike) else paths))

    def __len__(self) -> int:
        return len(self.templates)

    def to_json(self) -> str:
        """One document that reads back as the same templates."""
        return json.dumps(as_json(self._merged.to_dict()))

    @cached_property
    def thesauri(self) -> dict[str, list[Entry]]:
        """The lists of values by slot: each `out` is a value, and its wordings are aliases."""
        aliases: dict[str, dict[str, list[str]]] = {}
        for slot, sources in self._sources.items():
            for forms, out, _ in (v for s in sources if isinstance(s, Values) for v in s.values):
                for form in forms:
                    value = form if out is None else value_text(out)
                    aliases.setdefault(slot, {}).setdefault(value, []).append(form)
        return {
            slot: [Entry(v, tuple(dict.fromkeys(f for f in own[v] if f != v))) for v in own]
            for slot, own in aliases.items()
        }

    @cached_property
    def slot_types(self) -> dict[str, SlotType]:
        """The slots that a range fills, unless a wildcard or a thesaurus fills them too."""
        kinds = {slot: set(map(type, sources)) for slot, sources in self._sources.items()}
        return {slot: "number" for slot in kinds if kinds[slot] - {Values} == {Range}}

    @cached_property
    def _cumulative_weights(self) -> list[float]:
        """An intent's share grows with the square root of its number of templates."""
        counts = Counter(template.intent for template in self.templates)
        return list(accumulate(counts[template.intent] ** -0.5 for template in self.templates))

    def sample(self, rng: Random, values: ValueSource | None = None) -> Example:
        """One random sentence, with its arguments.

        `values` fills open lists and wildcards, by the list's name. Where it gives None, a value
        is invented.
        """
        if not self.templates:
            raise UsageError("these files hold no sentence to sample")
        (template,) = rng.choices(self.templates, cum_weights=self._cumulative_weights)
        block = template.block
        for _ in range(_MOST_DRAWS):
            walk = Walk(rng, values, self.language, block)
            walk.sentence(template.expression, self.skip_words)
            if not block.keywords or any(keyword in walk.text for keyword in block.keywords):
                break
        said = {name: own if len(own) > 1 else own[0] for name, own in walk.values.items()}
        spans, where = tuple(walk.spans), (template.path, template.line)
        return Example(walk.text, (block.intent,), spans, None, *where, (), (block.slots | said,))
