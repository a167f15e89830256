"""Ruling out nearly every template before any is tried. A set of templates is an integer's bits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from silstm.templates.expressions import Expression, Feature
from silstm.templates.lattice import Lattice
from silstm.templates.lists import Wildcard

_CLAUSES = (
    8  # kept for each template, as more rule out little; `_satisfied` halves this three times
)


class Index:
    def __init__(self, expressions: Sequence[Expression]) -> None:
        self._count = count = len(expressions)
        self.everything = (1 << count) - 1
        # Bit `k * count + n` stands for the clause k of the template n.
        satisfies: defaultdict[Feature, int] = defaultdict(int)
        holds: defaultdict[str, int] = defaultdict(int)
        self._unconditional = self._wild = 0
        uses = Counter(f for each in expressions for f in set[Feature]().union(*each.clauses))
        for number, expression in enumerate(expressions):
            rarest = sorted(
                expression.clauses, key=lambda clause: sum(map(uses.__getitem__, clause))
            )
            for place in range(_CLAUSES):
                bit = 1 << (place * count + number)
                if place >= len(rarest):
                    self._unconditional |= bit
                    continue
                for feature in rarest[place]:
                    satisfies[feature] |= bit
            for character in expression.characters:
                holds[character] |= 1 << number
            if any(isinstance(r.source, Wildcard) for r in expression.references):
                self._wild |= 1 << number
        self._satisfies, self._holds = dict(satisfies), dict(holds)
        self._with_any_list = self._unconditional
        for feature, bits in satisfies.items():
            if not isinstance(feature, str):
                self._with_any_list |= bits

    def _satisfied(self, bits: int, features: Iterable[Feature]) -> int:
        for more in filter(None, map(self._satisfies.get, features)):
            bits |= more
        bits &= bits >> 4 * self._count
        bits &= bits >> 2 * self._count
        return bits & bits >> self._count

    def by_characters(self, characters: str) -> int:
        """The templates whose required characters are among these."""
        return self._satisfied(self._with_any_list, characters)

    def by_lattice(self, lattice: Lattice) -> int:
        """Those whose required lists were found too, and that have a place for each character."""
        features = [*"".join(lattice.characters), *lattice.edges]
        return self.holding(lattice) & self._satisfied(self._unconditional, features)

    def holding(self, lattice: Lattice) -> int:
        fitting, holds = self.everything, self._holds
        for position, characters in enumerate(lattice.characters):
            if not lattice.covered >> position & 1:
                holders = 0
                for character in characters:
                    holders |= holds.get(character, 0)
                fitting &= holders
        return fitting | self._wild
