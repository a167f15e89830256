"""A set of template files, and the labels and lists that they define."""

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
from silstm.templates.document import write_document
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
        spoken: dict[str, set[str]] = {intent: set() for intent in self.intents}
        fixed: dict[str, set[str]] = {intent: set() for intent in self.intents}
        self._sources: dict[str, dict[Source, None]] = {}
        self.kinds: dict[str, set[str]] = {}
        for template in self.templates:
            fixed[template.intent].update(template.block.slots)
            for key, (values, _) in [
                *template.block.requires.items(),
                *template.block.excludes.items(),
            ]:
                self.kinds.setdefault(key, set()).update(map(str, values))
            for reference in template.expression.references:
                if reference.slot is not None:
                    spoken[template.intent].add(reference.slot)
                    self._sources.setdefault(reference.slot, {})[reference.source] = None
        self.sources = dict.fromkeys(
            r.source for t in self.templates for r in t.expression.references
        )
        defined = [s.name for s in compiler.lists.values() if s.name not in self.open_lists]
        for name in set(self.open_lists) - merged.shared.lists.keys():
            for close in get_close_matches(name, defined, 1, _MISTYPED):
                log.warning("The templates define no list {%s}; did you mean {%s}?", name, close)
        self.slots = {intent: tuple(sorted(names)) for intent, names in spoken.items()}
        self.fixed_slots = {intent: tuple(sorted(names)) for intent, names in fixed.items()}

    @classmethod
    def read(cls, paths: StrPath | Iterable[StrPath]) -> "Templates":
        """From hassil files in YAML or JSON. A broken one raises `DataError` with its line."""
        return cls(Merged.read([paths] if isinstance(paths, str | PathLike) else paths))

    def __len__(self) -> int:
        return len(self.templates)

    def to_json(self) -> str:
        """One document that reads back as the same templates."""
        return write_document(self._merged.to_dict())

    @cached_property
    def thesauri(self) -> dict[str, list[Entry]]:
        """The lists of values by slot: each `out` is a value, and its wordings are aliases."""
        thesauri = {}
        for slot, sources in self._sources.items():
            aliases: dict[str, dict[str, None]] = {}
            for source in sources:
                for forms, out, _ in source.values if isinstance(source, Values) else ():
                    for form in forms:
                        aliases.setdefault(form if out is None else value_text(out), {})[form] = (
                            None
                        )
            if aliases:
                thesauri[slot] = [
                    Entry(value, tuple(form for form in forms if form != value))
                    for value, forms in aliases.items()
                ]
        return thesauri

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
        return Example(
            walk.text,
            (template.intent,),
            tuple(walk.spans),
            None,
            template.path,
            template.line,
            arguments=(block.slots | said,),
        )
