"""Holding turns out, so that neither a session nor a wording is on both sides."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from silstm.text.normalise import match_key
from silstm.training.data.examples import TrainingExample
from silstm.types import Example


def shuffled_groups(examples: Sequence[Example], seed: int) -> list[list[int]]:
    """The examples' numbers, session by session, in a random order.

    Turns outside any session are grouped by their wording with the slots masked: were a template
    on both sides, the held-out turns would be far easier than what users really say.
    """
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for number, example in enumerate(examples):
        wording = TrainingExample(example.text, (), example.spans).wording
        groups[example.session or (match_key(wording),)].append(number)
    return random.Random(seed).sample(list(groups.values()), len(groups))


def hold_out(
    examples: Sequence[Example], share: float, seed: int
) -> tuple[list[Example], list[Example]]:
    """The rest, and those held out. Each intent keeps at least half of its examples."""
    groups = shuffled_groups(examples, seed)
    spare = Counter(intent for example in examples for intent in example.intents or ())
    spare = Counter({intent: count // 2 for intent, count in spare.items()})
    held: list[list[int]] = []
    for group in groups:
        needed = Counter(intent for number in group for intent in examples[number].intents or ())
        if len(held) < int(share * len(groups)) and needed <= spare:
            spare -= needed
            held.append(group)
    numbers = {number for group in held for number in group}
    rest = [example for number, example in enumerate(examples) if number not in numbers]
    return rest, [examples[number] for number in sorted(numbers)]
