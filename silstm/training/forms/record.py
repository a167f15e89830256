"""The forms that each intent's own examples have, which it therefore keeps."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from silstm.model.forms import CLAUSES, THINGS, Form, Reading, form_reader, without_spans
from silstm.model.spec import Spec
from silstm.runtime.nlu.cuts import cut
from silstm.runtime.nlu.exclusions import EXCLUDE
from silstm.runtime.nlu.parts import exclusions_in, things_in
from silstm.text.function_words import NEGATORS, OPERATING_VERBS, any_of
from silstm.text.tokens import Tokens, split_characters
from silstm.types import Example

_PLAUSIBLE, _LIKELY = 0.4, 0.6
# The form network misreads a few turns in a hundred, so fewer than this show nothing.
_LEAST_SHARE = 0.03
# What is only inferred from other wordings needs many of them.
_TYPICAL = 0.2
_STOPPING = re.compile("关|停|取消|退出|结束|挂|断|熄|灭|静音")
_OPERATING = re.compile(any_of(OPERATING_VERBS))
_FORBIDDING = re.compile(
    f"{any_of(NEGATORS)}[^了啦]+"
)  # 别走高速, which may be read as a plain wish
_IMPLIED = {
    "stopping": "stop",
    "forbidding": "negated",
    "inquiry": "state",
    "talk": "reported",
    CLAUSES: CLAUSES,
}


def with_forms(spec: Spec, examples: Sequence[Example], base: Spec | None) -> Spec:
    """The spec with `forms` and `excluding_slots`. A base's intents keep what they had."""
    if spec.tokens != "characters":
        return spec
    texts: defaultdict[str, set[str]] = defaultdict(set)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    values, excluded = Counter[str](), Counter[str]()
    for example, tokens, reading in _read(examples, spec):
        (intent,) = example.intents or ()
        texts[intent].add(example.text)
        counts[intent].update(_features(example, tokens, reading, spec))
        stretches = exclusions_in(range(len(tokens.symbols)), reading.roles()) if reading else ()
        for span in example.spans:
            start, end = tokens.covering(span.start, span.end)
            name = spec.without_role(span.name)
            values[name] += 1
            excluded[name] += any(start < last and first < end for first, last in stretches)
    forms = dict(base.forms or {}) if base else {}
    if base and base.forms is None:  # an older model's intents stay as they were
        forms = {name: [f.name.lower() for f in Form] for name in base.intents[1:] if name}
    for intent, seen in counts.items():
        shares = {name: count / len(texts[intent]) for name, count in seen.items()}
        kept = {name for name in shares if shares[name] >= _LEAST_SHARE}.difference(_IMPLIED)
        kept.update(form for name, form in _IMPLIED.items() if shares.get(name, 0) >= _TYPICAL)
        if _takes_talk(shares, spec):
            kept.add("talk")
        forms[intent] = sorted(kept.union(forms.get(intent, ())) - {"order", "operating"})
    slots = {name for name in values if excluded[name] >= _TYPICAL * values[name]}
    slots.update({EXCLUDE}.intersection(spec.slots), base.excluding_slots if base else ())
    share = sum(seen[CLAUSES] for seen in counts.values()) / (sum(map(len, texts.values())) or 1)
    return replace(spec, forms=forms, clause_share=round(share, 3), excluding_slots=sorted(slots))


def _takes_talk(shares: Mapping[str, float], spec: Spec) -> bool:
    """A model of few examples refuses talk outright, but only for an intent that operates things.

    People ask for anything else in too many ways: 春节晚会的小品精选.
    """
    if spec.refuses_unfamiliar and shares.get("operating", 0) < _TYPICAL:
        return True
    return shares.get("talk", 0) >= _TYPICAL


def _read(
    examples: Sequence[Example], spec: Spec
) -> Iterator[tuple[Example, Tokens, Reading | None]]:
    """Each different turn that is one request in scope."""
    distinct = {
        (example.text, example.intents): example
        for example in examples
        if len(example.intents or ()) == 1 and example.intents != (spec.intents[0],)
    }
    spoken = [(e, t) for e in distinct.values() if (t := split_characters(e.text)).symbols]
    texts, turns = [e.text for e, _ in spoken], [tokens for _, tokens in spoken]
    readings = form_reader()(texts, turns, [True] * len(spoken))
    return ((e, tokens, reading) for (e, tokens), reading in zip(spoken, readings, strict=True))


def _features(example: Example, tokens: Tokens, reading: Reading | None, spec: Spec) -> set[str]:
    found = set()
    frame = without_spans(tokens, [(span.start, span.end) for span in example.spans])
    if _STOPPING.search(frame.symbols):
        found.add("stopping")
    if _OPERATING.search(frame.symbols):
        found.add("operating")
    if _FORBIDDING.fullmatch(tokens.symbols):
        found.add("forbidding")
    if any(spec.slot_types.get(span.name) in ("time", "duration") for span in example.spans):
        found.add("postponed")
    if len({span.name for span in example.spans}) < len(example.spans):
        found.add(THINGS)
    if reading is None:
        return found
    places = range(len(tokens.symbols))
    # The label is no more the first clause's than the last's: 打开车窗不对打开天窗.
    clauses = [reading.forms_of(range(*each)) for each in pairwise(cut(reading.cuts)[0])]
    forms = {form for form in Form if all(chances[form] > _PLAUSIBLE for chances in clauses)}
    if forms - {Form.ORDER, Form.POSTPONED} and example.spans:
        # A name's own words are no form. A time's are, even in a slot: 十分钟后关灯.
        without_names = form_reader().forms_of(example.text, frame, 0, len(example.text))
        forms = set() if without_names[Form.ORDER] > _LIKELY else forms
    if things_in(places, reading.roles()):
        found.add(THINGS)
    if len(clauses) > 1:
        found.add(CLAUSES)
    if Form.NEGATED in forms:
        forms.add(Form.STOP)
    return found | {form.name.lower() for form in forms}
