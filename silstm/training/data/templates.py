"""Template files as training data: one sample to learn the labels from, and more in each epoch."""

import random
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from silstm.config import Config, changed
from silstm.files import StrPath
from silstm.lexicon import Lexicon, Thesauri
from silstm.model.spec import Spec
from silstm.templates import Templates
from silstm.training.data.examples import TrainingExample, numbered
from silstm.types import MAX_TURN_CHARACTERS, Example

_SAMPLES_A_TEMPLATE, _FEWEST, _MOST = 10, 300, 20_000
_MOST_LISTED = 50_000
_INVENTED = 0.3  # of the values of a list that has a thesaurus: a session may bring others


class TemplateData:
    def __init__(
        self, paths: Sequence[str], thesauri: StrPath | Thesauri | None, seed: int
    ) -> None:
        self._paths = paths
        self._templates = Templates.read(paths)
        self.thesauri = self._templates.thesauri
        lexicon = Lexicon.of(thesauri if thesauri and paths else {})
        self._listed = {
            slot: [entry.value for entry in islice(lexicon.entries(slot), _MOST_LISTED)]
            for slot in lexicon.slots
        }
        size = len(self._templates) * _SAMPLES_A_TEMPLATE
        rng = random.Random(seed)
        drawn = (self._draw(rng) for _ in range(size and min(max(size, _FEWEST), _MOST)))
        self.examples = [e for e in drawn if len(e.text) <= MAX_TURN_CHARACTERS]

    def made(self, example: Example) -> bool:
        return example.path in self._paths

    def sample(self, rng: random.Random, spec: Spec) -> TrainingExample:
        """One whose labels are all in the spec, which a very rare slot may have missed."""
        while True:
            example = self._draw(rng)
            (intent,) = example.intents or ()
            allowed = spec.allowed[spec.intents.index(intent)] if intent in spec.intents else None
            if allowed is not None and all(span.name in allowed for span in example.spans):
                return numbered([example], spec)[0]

    def with_slot_types(self, config: Config) -> Config:
        """A range makes its slot a number, unless the config says otherwise."""
        spoken = {span.name for example in self.examples for span in example.spans}
        types = {slot: kind for slot, kind in self._templates.slot_types.items() if slot in spoken}
        return changed(config, slot_types=types | config.slot_types)

    def merged_with(self, older: Path | None) -> Templates | None:
        """All that the model keeps as rules: these, and those of its base."""
        paths: list[StrPath] = [*self._paths, *([older] if older else [])]
        return Templates.read(paths) if paths else None

    def _draw(self, rng: random.Random) -> Example:
        return self._templates.sample(rng, self._value)

    def _value(self, name: str, rng: random.Random) -> str | None:
        listed = self._listed.get(name)
        return rng.choice(listed) if listed and rng.random() > _INVENTED else None
