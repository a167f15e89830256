"""What the data says about a model: its intents, slots, slot types and kind of token."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from silstm.config import Config
from silstm.errors import ConfigError, DataError
from silstm.model.features.featuriser import words_of
from silstm.model.features.vocabulary import checksum
from silstm.model.spec import OUT_OF_SCOPE_NAMES, Spec
from silstm.text.tokens import split_words
from silstm.training.augment.multi_intent import MOST_COMPOSED
from silstm.training.forms.record import with_forms
from silstm.training.speech import speech
from silstm.types import Example, SlotType, Span
from silstm.values import infer_type

_ALSO_OUT_OF_SCOPE = ("other", "none", "其他", "其它", "chat", "chitchat", "闲聊")

Roles = dict[str, tuple[str, str]]

log = logging.getLogger("silstm")


def describe(
    examples: Sequence[Example], config: Config, base: Spec | None, roles: Roles | None = None
) -> Spec:
    """A base model's labels keep their numbers, and new ones follow them."""
    roles = (base.roles if base else {}) | (roles or {})
    names = sorted({name for example in examples for name in example.intents or ()})
    out_of_scope = out_of_scope_name(names, config, base)
    known = [*(base.intents[1:] if base else ()), *names]
    intents = list(dict.fromkeys([out_of_scope, *known]))
    if len(intents) < 2:
        raise DataError(f"the data holds no turn with an intent but {out_of_scope}; add some")
    allowed: dict[str | None, set[str]] = defaultdict(set)
    if base:
        allowed.update(zip(base.intents, map(set, base.allowed), strict=True))
    values: dict[str, list[str]] = defaultdict(list)
    # Turns with one intent come first: a turn with several says little about whose slot is whose.
    for example in sorted(examples, key=lambda example: len(example.intents or ())):
        owners = example.intents or ()
        for span in example.spans if owners else ():
            slot = roles[span.name][0] if span.name in roles else span.name
            values[slot].append(example.text[span.start : span.end])
            # An intent takes a slot with no role too, as the answer to a question for it.
            if span.request is not None:
                allowed[owners[span.request]].update((span.name, slot))
            elif not any(span.name in allowed[owner] for owner in owners):
                for owner in owners:
                    allowed[owner].update((span.name, slot))
    slots = list(dict.fromkeys([*(base.slots if base else ()), *sorted(values), *sorted(roles)]))
    for key, given in (
        ("slot_types", config.slot_types),
        ("closed_slots", config.closed_slots),
        ("corrector.skip", config.corrector.skip),
    ):
        if unknown := set(given) - set(slots):
            raise ConfigError(f"{key} names {min(unknown)!r}, but the slots are {', '.join(slots)}")
    most = max(len(set(example.intents or ())) for example in examples)
    if config.augment.compose:
        most = max(most, MOST_COMPOSED)
    combinations = {e.intents for e in examples if e.intents and len(set(e.intents)) > 1}
    tokens = base.tokens if base else "words" if is_spaced(examples, config) else "characters"
    spec = Spec(
        intents=intents,
        slots=slots,
        allowed=[sorted(allowed[name]) for name in intents],
        slot_types=_slot_types(values, config, base),
        max_intents=max(1, min(most, len(intents) - 1)) if config.network.backend == "dgm" else 1,
        refuses_unfamiliar=config.network.refusal,
        masked=config.network.rectify in ("mask", "filter"),
        tokens=tokens,
        jieba=config.features.jieba and tokens == "characters",
        word_features=config.network.encoder == "pretrained",
        pieces=bool(config.network.pretrained),
        vocabulary=base.vocabulary if base else _vocabulary(examples, config, tokens == "words"),
        letters=bool(config.features.letters) and tokens == "words",
        rule=config.corrector.rule,
        m=config.corrector.m,
        p=config.corrector.p,
        uncorrected=list(config.corrector.skip),
        bundled_thesauri=config.bundled_thesauri,
        closed=list(config.closed_slots),
        roles=roles,
        combinations=sorted(
            map(list, combinations.union(map(tuple, base.combinations if base else ())))
        ),
        follow_ups=bool(config.augment.follow_ups and config.features.memory)
        and tokens == "characters",
    )
    return with_forms(spec, examples, base)


def out_of_scope_name(names: list[str], config: Config, base: Spec | None) -> str | None:
    """Under a base, one of its intents never becomes out of scope, nor is its own name replaced."""
    inherited = base.intents[0] if base else None
    free = [name for name in names if not base or name not in base.intents[1:]]
    if config.out_of_scope == "auto":
        plain = {name.lower().replace("-", "_"): name for name in free}
        # Beside a base's own None, a new `chat` is far likelier an intent than a name for that.
        usual = OUT_OF_SCOPE_NAMES if base else OUT_OF_SCOPE_NAMES + _ALSO_OUT_OF_SCOPE
        return inherited or next((plain[name] for name in usual if name in plain), None)
    name = config.out_of_scope or None
    if inherited and name != inherited:
        raise ConfigError(f"out_of_scope must stay the base's, {inherited!r}; leave it as auto")
    if name and name not in (*free, inherited):
        raise ConfigError(f"out_of_scope is {name!r}, but it can only be one of {', '.join(free)}")
    return name


def is_spaced(examples: Sequence[Example], config: Config) -> bool:
    """Whether the tokens are spaced words, not characters."""
    if config.features.tokens != "auto":
        return config.features.tokens == "words"
    unspaced = sum(max(example.text, default="") >= "\u2e80" for example in examples)
    return unspaced <= len(examples) / 20


def with_role_names(examples: Sequence[Example]) -> tuple[list[Example], Roles]:
    """The tagger learns a slot in each of its roles as a slot of its own, such as city:from."""
    roles: Roles = {}

    def named(span: Span) -> Span:
        if span.role is None:
            return span
        roles[name := f"{span.name}:{span.role}"] = span.name, span.role
        return span._replace(name=name, role=None)

    return [replace(e, spans=tuple(map(named, e.spans))) for e in examples], roles


def _vocabulary(examples: Sequence[Example], config: Config, spaced: bool) -> list[int]:
    """Words seen once are left out, so that training meets unknown words as parsing will."""
    if not spaced:
        return []
    texts = {example.text for example in examples}
    counts = Counter(checksum(word) for text in texts for word in words_of(text, split_words(text)))
    # Turns that were taken apart have lost their connectives, and composing brings them back.
    connectives = " ".join(speech().spaced_connectives).split() if config.augment.compose else []
    known = {code for code, count in counts.items() if count > 1}
    return sorted(known.union(map(checksum, connectives)))


def _slot_types(
    values: dict[str, list[str]], config: Config, base: Spec | None
) -> dict[str, SlotType]:
    types = dict(base.slot_types) if base else {}
    for slot, seen in values.items():
        if slot not in (*config.slot_types, *(base.slots if base else ())) and (
            kind := infer_type(seen)
        ):
            log.info(
                "The slot %s holds the type %s (slot_types in the config overrides it)", slot, kind
            )
            types[slot] = kind
    return {slot: kind for slot, kind in (types | config.slot_types).items() if kind != "text"}
