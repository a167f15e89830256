"""What a turn counts against each intent, slot and argument, so that a score can open its turns."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Literal, NamedTuple

from silstm.evaluation.calls import all_arguments
from silstm.evaluation.judging import Verdict

Noun = Literal["intent", "slot", "argument"]
Label = tuple[Noun, str]


class Fault(NamedTuple):
    """An intent, a slot or an argument that was missed, or else predicted wrongly."""

    noun: Noun
    name: str
    is_missed: bool


def faults(verdict: Verdict) -> Counter[Fault]:
    found: Counter[Fault] = Counter()
    gold, predicted = verdict.expected, verdict.predicted
    for has, lacks, is_missed in ((gold, predicted, True), (predicted, gold, False)):
        intents = Counter(has.intents) - Counter(lacks.intents)
        found.update(Fault("intent", name, is_missed) for name in intents.elements())
        if verdict.scores_slots:
            places = has.places() - lacks.places()
            found.update(Fault("slot", name, is_missed) for name, _, _ in places)
        arguments = all_arguments(has) - all_arguments(lacks)
        found.update(Fault("argument", name, is_missed) for name, _ in arguments.elements())
    return found


def labels_in(found: Counter[Fault]) -> frozenset[Label]:
    return frozenset((fault.noun, fault.name) for fault in found)


def confused(
    gold: Iterable[str], predicted: Iterable[str], no_intent: str
) -> Iterator[tuple[str, str]]:
    """A turn's cells off the confusion matrix's diagonal: the missed pair off with the spurious."""
    expected, found = Counter(gold), Counter(predicted)
    missed, spurious = sorted((expected - found).elements()), sorted((found - expected).elements())
    return zip_longest(missed, spurious, fillvalue=no_intent)
