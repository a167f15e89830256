"""A batch's labels for the heads of `networks.heads`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from silstm.lexicon import Lexicon
from silstm.lexicon.forms import key_of
from silstm.model.graphs import Arrays
from silstm.model.parameters import ABSENT, AS_SAID
from silstm.model.spec import Spec
from silstm.networks.heads import UNLABELLED
from silstm.training.data.examples import TrainingExample


class CallLabels:
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._spec, self._lexicon = spec, lexicon
        self._places = {name: place for place, name in enumerate(spec.predicted_arguments)}
        self._columns = cache(self._columns_of)

    def __call__(self, examples: Sequence[TrainingExample]) -> Arrays:
        """`is_tagged` [turns], `values` [turns, arguments] and `follow_up` [turns, 3]."""
        arrays = {"is_tagged": np.array([not example.names_only for example in examples])}
        if self._places:
            arrays["values"] = np.array(list(map(self._values, examples)))
        if self._spec.follow_ups:
            arrays["follow_up"] = np.array(list(map(_follow_up, examples)))
        return arrays

    def _columns_of(self, intent: int) -> dict[str, dict[str, int]]:
        """For each of the intent's arguments, each value's column by its `repr`."""
        columns = self._spec.value_columns(self._spec.intents[intent])
        return {
            name: {repr(self._spec.values[column][1]): column for column in own}
            for name, own in columns.items()
        }

    def _values(self, example: TrainingExample) -> list[int]:
        targets = [UNLABELLED] * len(self._places)
        if len(example.intents) > 1 or example.names_only:
            return targets
        implied = dict(example.implied or ())
        said = {span.name: example.heard(span) for span in example.spans}
        for name, columns in self._columns(example.intents[0]).items():
            if name in said:
                column = columns.get(repr(self._meant(name, said[name])), columns[repr(AS_SAID)])
            elif example.implied is not None:
                column = columns.get(repr(implied.get(name, ABSENT)), UNLABELLED)
            else:
                continue
            targets[self._places[name]] = column
        return targets

    def _meant(self, name: str, heard: str) -> Any:
        if name in self._spec.slot_types:
            return AS_SAID
        thesaurus = self._lexicon.thesauri.get(name)
        entries = thesaurus.named(key_of(heard)) if thesaurus else ()
        return entries[0].value if entries else heard


def _follow_up(example: TrainingExample) -> tuple[int, int, int]:
    """A turn with several requests is cut before these are read."""
    if len(example.intents) > 1 or example.expect:
        return UNLABELLED, UNLABELLED, UNLABELLED
    relation = UNLABELLED if example.relation is None else example.relation
    return relation, UNLABELLED if example.repairs is None else example.repairs, example.intents[0]
