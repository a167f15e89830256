"""A block's `requires_context` and `excludes_context`.

The context is the session's defaults, under the `context` of each list value that is said. A
thesaurus entry has none, so its kind of device is the name of any other thesaurus that lists it.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from silstm.lexicon import Lexicon
from silstm.templates.merging import Block
from silstm.text.tokens import name_symbols


class Fit(NamedTuple):
    """What a context gives a block that it allows."""

    arguments: dict[str, Any]  # those that `slot:` asks for
    defaulted: tuple[str, ...]
    missing: tuple[str, ...]  # those that nothing gives
    is_confirmed: bool  # whether a name is known to be of a required kind


class Context(NamedTuple):
    lexicon: Lexicon
    kinds: Mapping[str, set[str]]  # by key, the values that any block names
    defaults: Mapping[str, Any]

    def fit(self, block: Block, said: Mapping[str, Any], names: Iterable[str]) -> Fit | None:
        """None if the block does not apply. `names` are the thesaurus entries that were said."""
        arguments, defaulted, missing, is_confirmed = {}, [], [], False
        names = list(names) if block.requires or block.excludes else []
        lists = {name for each in names for name in self._lists_with(each)}

        def values(key: str) -> list[Any]:
            if key in said:
                return [said[key]]
            kinds = sorted(lists & self.kinds[key])
            return kinds or ([] if self.defaults.get(key) is None else [self.defaults[key]])

        if any(v in rule.values for key, rule in block.excludes.items() for v in values(key)):
            return None
        for key, (wanted, slot) in block.requires.items():
            given = values(key)
            if fitting := [value for value in given if not wanted or value in wanted]:
                is_default = key not in said and not lists & self.kinds[key]
                is_confirmed |= not is_default
                if slot:
                    arguments[slot] = fitting[0]
                    defaulted += [slot] * is_default
            elif slot and not wanted:
                missing.append(slot)
            # A name of no known kind may be of any kind that has no thesaurus.
            elif given or not names or all(str(k) in self.lexicon.thesauri for k in wanted):
                return None
        return Fit(arguments, tuple(defaulted), tuple(missing), is_confirmed)

    def _lists_with(self, name: str) -> set[str]:
        """The thesauri that have the name, or else one that sounds like it."""
        symbols = name_symbols(name)
        found = [m for m in self.lexicon.matches(symbols) if m[2:] == (0, len(symbols))]
        return {slot for slot, exact, _, _ in found if exact} or {slot for slot, *_ in found}
