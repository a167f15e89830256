"""The recogniser's other hypotheses vote on a slot's value: one that is listed beats a guess."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from silstm.correction import Corrector
from silstm.model.spec import Spec
from silstm.text.markers import without_markers
from silstm.text.normalise import match_key, tidy
from silstm.types import Candidate, Slot, Turn


def vote(turn: Turn, others: Sequence[Turn], corrector: Corrector, spec: Spec) -> None:
    """Change the values of `turn`'s slots in place, but for those that are never corrected."""
    fixed = {*spec.uncorrected, *spec.slot_types}
    for slot in turn.slots:
        if slot.name in fixed or _is_listed(slot, turn, corrector):
            continue
        if turn.partial and not match_key(turn.text[slot.end :]):
            continue
        votes: dict[tuple[str, tuple[str, ...]], float] = defaultdict(float)
        for rank, other in enumerate(others, 1):
            for heard in _counterparts(slot, turn, other):
                found = corrector.look_up(slot.name, heard, fuzzy=False)
                if found.listed:
                    votes[found.value, found.ids] += 1 / rank
        if votes:
            total = sum(votes.values())
            ranked = sorted(votes, key=votes.__getitem__, reverse=True)
            voted = [Candidate(value, votes[value, ids] / total, ids) for value, ids in ranked]
            values = {candidate.value for candidate in voted}
            slot.candidates = (*voted, *(c for c in slot.candidates if c.value not in values))
            slot.value, slot.ids, slot.listed = voted[0].value, voted[0].ids, True


def _is_listed(slot: Slot, turn: Turn, corrector: Corrector) -> bool:
    heard = tidy(without_markers(turn.text, slot.start, slot.end))
    return not slot.text or corrector.look_up(slot.name, heard, fuzzy=False).listed


def _counterparts(slot: Slot, turn: Turn, other: Turn) -> Iterator[str]:
    """What another hypothesis heard in the slot's place."""
    from rapidfuzz.distance import Levenshtein

    start, end = len(other.text), 0
    for block in Levenshtein.opcodes(turn.text, other.text):
        if block.tag == "insert" and slot.start <= block.src_start <= slot.end:
            start, end = min(start, block.dest_start), max(end, block.dest_end)
        elif block.src_start < slot.end and slot.start < block.src_end:
            shift = block.dest_start - block.src_start
            start = min(start, min(max(block.src_start, slot.start) + shift, block.dest_end))
            end = max(end, min(min(block.src_end, slot.end) + shift, block.dest_end))
    found = {other.text[start:end]}
    # The other hypothesis's own slot, where it covers that place: never a mere part of it.
    found |= {
        s.text for s in other.slots if s.name == slot.name and s.start <= start < end <= s.end
    }
    return iter(sorted(found - {""}))
