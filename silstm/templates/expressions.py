"""A template with its rules and lists resolved, and what is known of it without expanding it."""

from collections.abc import Iterator
from itertools import permutations, product
from math import factorial, prod

from silstm.templates.lists import Source, Wildcard

Feature = str | Source  # a character of a turn, or a list that is found in it
Clause = frozenset[Feature]


class Expression:
    size = 0  # the states of its automaton
    optionals = 0  # counted in its automaton too
    depth = nodes = 1
    wordings = 1
    may_be_empty = False
    starts_wild = ends_wild = joins_wildcards = False
    characters: frozenset[str] = frozenset()
    references: tuple["Reference", ...] = ()
    clauses: tuple[Clause, ...] = ()  # a turn that matches has a feature from each


class Literal(Expression):
    """`text` is as written, and `key` is what a turn must hold."""

    def __init__(self, text: str, key: str) -> None:
        self.text, self.key = text, key
        self.size = len(key)
        self.may_be_empty = not key
        self.characters = frozenset(key)
        self.clauses = tuple(frozenset([character]) for character in key)


class Reference(Expression):
    """A `{list:slot}`. hassil's `{@list}` fills no slot."""

    size = 1

    def __init__(self, source: Source, slot: str | None) -> None:
        self.source, self.slot = source, slot
        self.references = (self,)
        self.starts_wild = self.ends_wild = isinstance(source, Wildcard)
        self.clauses = () if self.starts_wild else (frozenset([source]),)


class Group(Expression):
    def __init__(self, items: list[Expression]) -> None:
        self.items = items
        self.size = sum(item.size for item in items)
        self.optionals = sum(item.optionals for item in items)
        self.depth = 1 + max((item.depth for item in items), default=0)
        self.nodes = 1 + sum(item.nodes for item in items)
        self.characters = self.characters.union(*(item.characters for item in items))
        self.references = tuple(dict.fromkeys(r for item in items for r in item.references))
        self.starts_wild = any(item.starts_wild for item in items)
        self.ends_wild = any(item.ends_wild for item in items)
        self.joins_wildcards = any(item.joins_wildcards for item in items)


class Choice(Group):
    def __init__(self, items: list[Expression]) -> None:
        super().__init__(items)
        self.wordings = sum(item.wordings for item in items)
        self.may_be_empty = any(item.may_be_empty for item in items)
        self.optionals += self.may_be_empty
        if all(item.clauses for item in items):
            self.clauses = tuple(
                Clause().union(*(item.clauses[end] for item in items)) for end in (0, -1)
            )


class _All(Group):
    def __init__(self, items: list[Expression]) -> None:
        super().__init__(items)
        self.wordings = prod(item.wordings for item in items)
        self.may_be_empty = all(item.may_be_empty for item in items)
        self.clauses = tuple(dict.fromkeys(c for item in items for c in item.clauses))


class Chain(_All):
    def __init__(self, items: list[Expression]) -> None:
        super().__init__(items)
        self.starts_wild = self.ends_wild = False
        at_start = True
        for item in items:
            self.joins_wildcards |= self.ends_wild and item.starts_wild
            self.starts_wild |= at_start and item.starts_wild
            self.ends_wild = item.ends_wild or (self.ends_wild and item.may_be_empty)
            at_start &= item.may_be_empty


class AnyOrder(_All):
    def __init__(self, items: list[Expression]) -> None:
        super().__init__(items)
        # The automaton has a copy of an item for each set of the others that may follow it.
        copies = 2 ** (len(items) - 1)
        self.size *= copies
        self.optionals *= copies
        self.nodes *= copies
        self.wordings *= factorial(len(items))
        self.joins_wildcards |= any(
            first.ends_wild and second.starts_wild for first, second in permutations(items, 2)
        )


def wordings(expression: Expression) -> Iterator[str]:
    """Every text of an expression that names no list."""
    if isinstance(expression, Literal):
        yield expression.text
    elif isinstance(expression, Choice):
        for item in expression.items:
            yield from wordings(item)
    elif isinstance(expression, Group):
        parts = [list(wordings(item)) for item in expression.items]
        for order in permutations(parts) if isinstance(expression, AnyOrder) else [tuple(parts)]:
            yield from map("".join, product(*order))
