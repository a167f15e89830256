"""Two models on the same turns: what was fixed and what broke, or on a log, where they differ."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from silstm.errors import UsageError
from silstm.evaluation.cards import Earlier, histories
from silstm.evaluation.differences import difference, side_by_side
from silstm.evaluation.faults import Label, faults, labels_in
from silstm.evaluation.judging import Verdict
from silstm.evaluation.labels import Labels
from silstm.evaluation.scoring import compare, parses, scored_arguments
from silstm.evaluation.significance import SIGNIFICANCE_LEVEL, sign_flip_test
from silstm.files import StrPath
from silstm.formats import read_corpus, read_turns
from silstm.types import Corpus, Example

if TYPE_CHECKING:
    from silstm.runtime import Pipeline

KEPT_DIFFERENCES = 2_000
_GAINS = {"fixed": 1, "changed": 0, "broken": -1}
_SAMPLED_TURNS = 200  # enough to tell a labelled file from a log


@dataclass(frozen=True, slots=True)
class Change:
    """A turn on which the models differ.

    With `gold`, its `kind` is fixed, broken, or changed: neither of those, yet it moves an F1.
    `moved` has the intents, slots and arguments whose scores it moves.
    On a log its `kind` is intent, slot, value, argument or owner.
    """

    kind: str
    example: Example
    old: Labels
    new: Labels
    gold: Labels | None = None
    history: Sequence[Earlier] = field(default=(), repr=False)
    moved: frozenset[Label] = frozenset()


@dataclass(frozen=True, slots=True)
class Comparison:
    """`figures` are those of comparison.json. Of a log, `changes` holds only the first."""

    figures: dict[str, Any]
    changes: list[Change] = field(repr=False)
    sources: Sequence[StrPath] = ()  # the data's paths, which decide who may read a report


def compare_models(
    old: "Pipeline",
    new: "Pipeline",
    data: StrPath | Iterable[StrPath] | Corpus,
    *,
    now: datetime | None = None,
    arguments: Iterable[str] | None = None,
    on_difference: Callable[[Change], object] | None = None,
) -> Comparison:
    """Compare two models on labelled data, or on logs with no labels.

    A log is streamed, and `on_difference` is called with each of its turns that differs.
    `now` and `arguments` are as for `evaluate`.
    """
    paths: list[StrPath] = []
    if isinstance(data, Corpus):
        is_labelled = any(example.intents is not None for example in data.examples)
    else:
        paths = [data] if isinstance(data, str | os.PathLike) else list(data)
        is_labelled = not paths or any(map(_is_labelled, paths))
    if is_labelled:
        gold = data if isinstance(data, Corpus) else read_corpus(paths)
        comparison = _on_labels(old, new, gold, now, arguments)
    elif arguments is not None:
        raise UsageError("a log has no labelled calls, so no arguments can be chosen for scoring")
    else:
        turns = data.examples if isinstance(data, Corpus) else _logged_turns(paths)
        comparison = _on_log(side_by_side(old, new, turns, now), on_difference)
    return replace(comparison, sources=paths)


def _is_labelled(path: StrPath) -> bool:
    if not Path(path).is_file():  # a pipe can be read only once, so it is taken for a log
        return Path(path).is_dir()
    with closing(read_turns(path, slots=False)) as turns:
        return any(turn.intents is not None for turn in islice(turns, _SAMPLED_TURNS))


def _logged_turns(paths: Sequence[StrPath]) -> Iterator[Example]:
    for number, path in enumerate(paths, 1):
        for example in read_turns(path, slots=False):
            # Each file's sessions are its own, as in labelled data.
            is_apart = number > 1 and example.session is not None
            yield replace(example, session=f"{example.session}@{number}") if is_apart else example


def _on_labels(
    old: "Pipeline",
    new: "Pipeline",
    gold: Corpus,
    now: datetime | None,
    arguments: Iterable[str] | None,
) -> Comparison:
    # A model with no name for out-of-scope speech takes the other's, which the gold may use.
    shared = new.out_of_scope or old.out_of_scope
    scored = scored_arguments(gold, arguments)
    before, after = (
        compare(
            gold,
            list(parses(nlu, gold.examples, now)),
            out_of_scope=nlu.out_of_scope or shared,
            arguments=scored,
        )
        for nlu in (old, new)
    )
    pairs = list(zip(before.verdicts, after.verdicts, strict=True))
    changes = [
        change
        for pair, history in zip(pairs, histories(after.verdicts), strict=True)
        if (change := _change(*pair, history))
    ]
    kinds = Counter(change.kind for change in changes)
    gains = _gains_by_session(changes)
    p_value = sign_flip_test(gains)
    figures = {
        "labelled": True,
        "turns": len(pairs),
        "fixed": kinds["fixed"],
        "broken": kinds["broken"],
        "changed_sessions": len(gains),
        "p_value": p_value,
        "significant": p_value < SIGNIFICANCE_LEVEL,
        "intents": _by_intent(pairs),
        "old": before.metrics,
        "new": after.metrics,
    }
    return Comparison(figures, changes)


def _change(old: Verdict, new: Verdict, history: Sequence[Earlier]) -> Change | None:
    if old.predicted == new.predicted:
        return None
    before, after = faults(old), faults(new)
    moved = labels_in((before - after) + (after - before))
    kind = "changed"
    if old.right != new.right:
        kind = "fixed" if new.right else "broken"
        moved |= {("intent", name) for name in new.expected.intents}
    elif not moved:
        return None
    return Change(kind, new.gold, old.predicted, new.predicted, new.expected, history, moved)


def _gains_by_session(changes: Iterable[Change]) -> list[int]:
    """One wrong turn can spoil the next through the memory, so a session is one observation."""
    gains: Counter[str | int] = Counter()
    for number, change in enumerate(changes):
        session = change.example.session
        gains[number if session is None else session] += _GAINS[change.kind]
    return [gain for gain in gains.values() if gain]


def _by_intent(pairs: Iterable[tuple[Verdict, Verdict]]) -> dict[str, dict[str, float]]:
    """The joint accuracy of each gold intent's turns, from the greatest loss to no change."""
    outcomes: defaultdict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for old, new in pairs:
        for intent in set(new.expected.intents):
            outcomes[intent][old.right, new.right] += 1
    rows = {
        intent: {
            "turns": n.total(),
            "fixed": n[False, True],
            "broken": n[True, False],
            "old": (n[True, True] + n[True, False]) / n.total(),
            "new": (n[True, True] + n[False, True]) / n.total(),
        }
        for intent, n in sorted(outcomes.items())
    }

    def rank(intent: str) -> tuple[bool, float]:
        fixed, broken = rows[intent]["fixed"], rows[intent]["broken"]
        return not (fixed or broken), fixed - broken

    return {intent: rows[intent] for intent in sorted(rows, key=rank)}


def _on_log(
    parsed: Iterable[tuple[Example, Labels, Labels]],
    on_difference: Callable[[Change], object] | None,
) -> Comparison:
    changes: list[Change] = []
    kinds: Counter[str] = Counter()
    moves: Counter[tuple[str, str]] = Counter()
    turns = 0
    for example, before, after in parsed:
        turns += 1
        if (kind := difference(before, after)) is None:
            continue
        change = Change(kind, example, before, after)
        kinds[kind] += 1
        if kind == "intent":
            moves[before.joined(), after.joined()] += 1
        if len(changes) < KEPT_DIFFERENCES:
            changes.append(change)
        if on_difference:
            on_difference(change)
    if not turns:
        raise UsageError("there is no turn to compare; give a labelled file or a log")
    figures = {
        "labelled": False,
        "turns": turns,
        "differing": kinds.total(),
        "kinds": dict(kinds),
        "intent_changes": [{"old": a, "new": b, "turns": n} for (a, b), n in moves.most_common()],
    }
    return Comparison(figures, changes)
