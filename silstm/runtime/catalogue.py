"""The thesauri that a pipeline shares with its sessions, replaced whole when they change."""

import threading
from collections.abc import Collection, Mapping
from typing import NamedTuple, get_args

from silstm.correction import Corrector, Gate
from silstm.errors import UsageError
from silstm.lexicon import Lexicon, Thesauri
from silstm.model.spec import Spec
from silstm.types import Rule


class Catalogue(NamedTuple):
    """One whole state of the thesauri. A turn reads a single one from start to end."""

    lexicon: Lexicon
    corrector: Corrector


class SharedCatalogue:
    """Holds the `current` catalogue. Threads may read it while another updates it."""

    def __init__(
        self,
        spec: Spec,
        lexicon: Lexicon,
        gate: Gate | None,
        rule: Rule | None,
        rule_lists: Collection[str] = (),
    ) -> None:
        """`rule_lists` are the thesauri that rules read, beside those of the model's slots."""
        if rule not in (None, *get_args(Rule)):
            raise UsageError(f"unknown corrector {rule!r}; use gated, paper or off")
        self._spec = spec
        self._gate = gate
        self._rule_lists = rule_lists
        self._rule = rule or spec.rule
        self._updating = threading.Lock()
        self.current = self.of(lexicon)

    def of(self, lexicon: Lexicon) -> Catalogue:
        """A catalogue of other thesauri, with the same corrector settings."""
        spec = self._spec
        corrector = Corrector(lexicon, rule=self._rule, m=spec.m, p=spec.p, gate=self._gate)
        return Catalogue(lexicon, corrector)

    def update(
        self, add: Thesauri | None, remove: Thesauri | None, replace: Thesauri | None
    ) -> None:
        for change in (add, remove, replace):
            self.check_slots(change)
        with self._updating:
            lexicon = self.current.lexicon.updated(add=add, remove=remove, replace=replace)
            self.current = self.of(lexicon)

    def check_slots(self, thesauri: object) -> None:
        if isinstance(thesauri, Mapping):
            for slot in thesauri:
                if slot not in self._rule_lists:
                    self._spec.slot_number(slot)
