"""Whether predicted slots say what the gold ones say."""

from collections.abc import Container, Sequence

from silstm.evaluation.labels import Labels
from silstm.text.markers import without_markers
from silstm.text.normalise import tidy
from silstm.types import Span
from silstm.values import resolve

SlotKey = tuple[str, str | None, str]  # name, role, value

_DIGIT_GROUPING = str.maketrans("", "", " -")


def same_value(gold: str, predicted: str) -> bool:
    """Whether the values are equal once the gold one is normalised as a parse's values are.

    Spoken digits may be predicted as written ones, but written ones not as spoken: there the gold
    asks for the conversion.
    """
    if gold == predicted:
        return True
    spoken = without_markers(gold, 0, len(gold))
    if tidy(predicted) in (tidy(gold), tidy(spoken)):
        return True
    digits = resolve(spoken, "digits")
    return digits is not None and digits.value == predicted.translate(_DIGIT_GROUPING)


def slot_key(span: Span, gold: Sequence[Span]) -> SlotKey:
    """The name, role and value of the gold slot that `span` stands for, or else its own."""
    alike = [g for g in gold if g.name == span.name and same_value(g.value, span.value)]
    # A gold slot with no role accepts any.
    for role in (span.role, None):
        for match in alike:
            if match.role == role:
                return match.name, match.role, match.value
    return span.name, span.role, span.value


def same_slots(gold: Labels, predicted: Labels, scored: Container[str]) -> bool:
    """Whether the turn has the right set of values for the `scored` slots."""
    expected, found = (
        {slot_key(span, gold.spans) for span in side.spans if span.name in scored}
        for side in (gold, predicted)
    )
    return expected == found


def same_owners(gold: Labels, predicted: Labels) -> bool:
    """Whether each request has its own slots, of those whose owner the gold gives."""
    if len(gold.intents) == 1:
        return True
    owned = {slot_key(span, gold.spans) for span in gold.spans if span.request is not None}
    owned -= {slot_key(span, gold.spans) for span in gold.spans if span.request is None}

    def owned_key(span: Span) -> SlotKey | None:
        key = slot_key(span, gold.spans)
        return key if key in owned else None

    return gold.requests(owned_key) == predicted.requests(owned_key)
