"""Follow-ups made from single turns, by leaving out the thing, the action or both."""

import random
from collections import defaultdict
from functools import cached_property

from silstm.model.features.word_features import word_features
from silstm.model.parameters import Kind
from silstm.model.relations import Relation
from silstm.text.function_words import PERSON_PRONOUNS, PLACE_PRONOUNS
from silstm.text.normalise import match_key
from silstm.training.augment.base import Generator, draw, raised
from silstm.training.augment.slot_values import common_words
from silstm.training.augment.word_noise import core_of
from silstm.training.calls.topics import Topic, Topics, words_of
from silstm.training.data.examples import OUT_OF_SCOPE, TrainingExample, shifted
from silstm.training.speech import follow_up_speech
from silstm.types import Span

_MOST = 0.7  # for each real turn, where the data is scarce
_NOVELTY = 0.2
_MOST_READ = 60  # of an intent's examples
_WITH_REASON = 0.2
_UNITS = tuple("度档挡格级")  # people often leave these out
_ANY_NAME = 0.35  # with so few words around it, a name has to be known by its kind
_NAME_TAGS = {"place": "ns", "person": "nr"}
_THINGS = ("它", "它", "它", "这个", "那个", "这玩意")  # the pronouns, by how often they are said
_PRONOUNS = {"place": PLACE_PRONOUNS, "person": PERSON_PRONOUNS}


class FollowUps(Generator):
    @property
    def applies(self) -> bool:
        return self.data.topics is not None and bool(self._sources)

    def count(self) -> int:
        return int(raised(self.weight, _MOST, self.data.scarcity) * self.data.epoch_size)

    @property
    def _topics(self) -> Topics:
        assert self.data.topics
        return self.data.topics

    @cached_property
    def _sources(self) -> list[list[TrainingExample]]:
        return [group for n, group in self.data.commands.items() if n in self._topics.of]

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[TrainingExample, Span]]]:
        mentions = defaultdict(list)
        for example in (example for group in self._sources for example in group):
            for span in example.spans:
                mentions[span.name].append((example, span))
        return dict(mentions)

    @cached_property
    def _wordings(self) -> set[str]:
        examples = self.data.examples
        return {_key(example) for example in examples if example.relation is Relation.WHOLE}

    @cached_property
    def _verbs(self) -> dict[int, list[str]]:
        """Those that come straight after a value in each intent's examples, as 入住 may."""
        return {
            group[0].intents[0]: [
                word.text
                for example in group[:_MOST_READ]
                for word in words_of(example)
                if any(span.end == word.start for span in example.spans) and _is_verb(word.text)
            ]
            for group in self._sources
        }

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        source = rng.choice(rng.choice(self._sources))
        kinds = {
            self._by_verb: 5.0,
            self._without_thing: 3,
            self._with_number: 3,
            self._within_a_turn: 2,
            self._other_value: 4,
            self._other_thing: 2.5,
            self._phrase: 4,
            self._by_own_verb: 1.2,
            self._again: 0.7,
            self._with_pronoun: 3,
            self._unknown_thing: 0.4,
            self._whole: 1.5,
        }
        for _ in range(6):  # most kinds suit only some intents
            made = draw(kinds, rng)(source, self._topics.of[source.intents[0]], rng)
            if made and (made.relation is Relation.WHOLE or _key(made) not in self._wordings):
                return _dressed(made, rng)  # the user's labels come first
        return None

    def _by_verb(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        """把它关掉, 再高一点, 副驾的也打开, 说反了是关."""
        if topic.action in (None, "set"):
            return None
        words = follow_up_speech()
        action = words.actions[topic.action or ""]
        verbs = [*action.verbs, *action.also]
        for quality in words.qualities:
            if not topic.features.keys().isdisjoint(quality["things"]):
                verbs += quality.get(topic.action or "", "").split() * 2
        pattern = rng.choice(words.same_thing_more if action.is_step else words.same_thing)
        value, repairs, roll = self._value(source, rng, numbers=False), False, rng.random()
        if value and roll < 0.45 and value.spans[0].name not in topic.slots:
            pattern = rng.choice(words.same_thing_with_value)
        elif roll > 0.9:
            old = rng.choice(words.actions[action.opposite].verbs)
            pattern, repairs = rng.choice(words.opposite_repairs).replace("{old}", old), True
        elif roll > 0.82 and action.complaints:
            pattern = rng.choice(action.complaints)
        pattern = pattern.replace("{do}", rng.choice(verbs)).replace("{it}", rng.choice(_THINGS))
        return _framed(pattern, value, source, Relation.SAME_THING)._replace(repairs=repairs)

    def _without_thing(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        """An example less its thing, which keeps the domain's own verbs: 副驾的摇下来."""
        if not topic.action:
            return None
        example = core_of(self._swapped(source, rng))
        places = [word[1:] for word in words_of(example) if word.text in topic.words]
        places += [span[1:3] for span in example.spans if span.name in topic.slots]
        example = example._replace(
            spans=tuple(s for s in example.spans if s.name not in topic.slots)
        )
        for start, end in sorted(places, reverse=True):
            follows_value = any(span.end in (start, start - 1) for span in example.spans)
            stand_in = rng.choice(("", "也") if follows_value else ("", "", "再" * (not start)))
            if example.text[start - 1 : start] in ("把", "将", "给"):
                stand_in = rng.choice(_THINGS)
            example = example.spliced(start, end, stand_in)
        if not places or topic.is_named_in(example) or len(example.wording.strip("*的也再")) < 2:
            return None
        is_open = any(map(self._is_number, example.spans))
        relation = Relation.OPEN if is_open else Relation.SAME_THING
        return _framed("{}", example._replace(implied=None), source, relation)

    def _with_number(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        """直接二十八吧, 再加两度."""
        value, words = self._value(source, rng, numbers=True), follow_up_speech()
        if not (value and topic.action):
            return None
        action, patterns = words.actions[topic.action], words.with_number
        if topic.action != "set":  # a bare number sets
            patterns = [pattern for pattern in patterns if "{do}" in pattern]
        verbs = [verb for verb in (*action.verbs, *action.also) if verb[-1] not in "点些儿丢"]
        pattern = rng.choice(patterns).replace("{do}", rng.choice(verbs)).replace("{it}", "它")
        made = _framed(pattern, value, source, Relation.OPEN)
        owner = self._value(source, rng, numbers=False) if rng.random() < 0.5 else None
        if owner is None or owner.spans[0].name in topic.slots:
            return made
        owner = owner.surrounded("", rng.choice(words.before_number))
        # 副驾二十六度 is a request by itself, as its unit tells the thing.
        has_unit = value.text.endswith(_UNITS)
        verb = rng.choice(verbs) if topic.action != "set" or rng.random() < 0.4 else ""
        made = _joined(owner, value.surrounded(verb))._replace(implied=None, parts=())
        return made._replace(intents=source.intents, relation=Relation.OPEN, fragment=not has_unit)

    def _within_a_turn(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        """关上主驾车窗打开副驾的, 主驾二十度副驾二十六度: these teach where to cut."""
        make = self._with_number if topic.action == "set" else self._by_verb
        later = make(source, topic, rng)
        if not (later and later.spans and self.data.config.network.boundaries):
            return None
        first = make(source, topic, rng) if topic.action == "set" else None
        if first is None or first.fragment:
            first = core_of(self.data.draw_command(rng) if rng.random() < 0.5 else source)
        is_one_value = len(later.spans) == 1 and self._is_number(later.spans[0])
        return None if is_one_value else _joined(first, later)

    def _other_value(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        """那明天呢, 不对是副驾."""
        value, words = self._value(source, rng), follow_up_speech()
        if value is None:
            return None
        (span,), roll = value.spans, rng.random()
        if roll < 0.35:
            return self._repair(value, source, rng)
        if self._is_number(span) and topic.action:
            return None  # a bare number sets, whatever the last request did
        pattern = rng.choice(words.also if roll < 0.85 else words.adding)
        return _framed(pattern, value, source, Relation.SAME_BOTH)

    def _phrase(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        """One value with its preposition or a verb, and no thing: 从温州出发, 周六入住."""
        example, words = self._swapped(source, rng), follow_up_speech()
        if not example.spans or topic.action:
            return None
        span = rng.choice(example.spans)
        before = "".join(w.text for w in words_of(example) if w.end == span.start == w.start + 1)
        verb = rng.choice([*self._verbs[source.intents[0]], *words.endings])
        after = verb if before in ("", "从") and rng.random() < 0.8 else ""
        value = _bare(span.name, example.heard(span), source).surrounded(before, after)
        if not (before or after) or len(value.text) + 2 > len(core_of(example).text):
            return None
        if rng.random() < 0.2:
            return self._repair(value, source, rng)
        return _framed(rng.choice(words.around_phrases), value, source, Relation.OPEN)

    def _repair(
        self, value: TrainingExample, source: TrainingExample, rng: random.Random
    ) -> TrainingExample:
        old = self.data.values.another(value, value.spans[0], _NOVELTY, rng)
        pattern = rng.choice(follow_up_speech().repairs).replace("{old}", old)
        return _framed(pattern, value, source, Relation.SAME_BOTH)._replace(repairs=True)

    def _by_own_verb(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        """老何也发一个, 再拨一遍."""
        said, words = (word.text for word in words_of(core_of(source))), follow_up_speech()
        verbs = [word[0] for word in said if _is_verb(word) and _is_verb(word[0])]
        if topic.action or not verbs:
            return None
        value = self._value(source, rng) if rng.random() < 0.7 else None
        pattern = rng.choice(words.own_verb if value else words.own_verb_again)
        return _framed(
            pattern.replace("{do}", rng.choice(verbs)), value, source, Relation.SAME_BOTH
        )

    def _other_thing(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        """天窗也是, 不是声音是风量."""
        thing, words = self._thing(source), follow_up_speech()
        if not thing:
            return None
        repairs = rng.random() < 0.55
        old = self._thing(rng.choice(rng.choice(self._sources))) or "这个"
        pattern = rng.choice(words.repairs if repairs else words.also).replace("{old}", old)
        value = self._value(source, rng, numbers=False) if rng.random() < 0.15 else None
        named = (value or TrainingExample("", ())).surrounded("", thing)
        return _framed(pattern, named, source, Relation.SAME_ACTION)._replace(repairs=repairs)

    def _again(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        words = follow_up_speech()
        if not (topic.action and words.actions[topic.action].is_step):
            return None
        return _framed(rng.choice(words.again), None, source, Relation.SAME_BOTH)

    def _with_pronoun(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        """导航去那儿: the pronoun is tagged as the slot, and the runtime finds its referent."""
        kinds = {span: kind for span in source.spans if (kind := self._kind(source, span))}
        if not kinds or source.bare:
            return None
        chosen = rng.choice(list(kinds))
        pronoun = rng.choice(_PRONOUNS[kinds[chosen]])
        return source.with_values(lambda span, text: pronoun if span == chosen else text)

    def _unknown_thing(
        self, source: TrainingExample, topic: Topic, rng: random.Random
    ) -> TrainingExample | None:
        """冰箱呢, where things are operated and no slot takes any thing."""
        noun, words = rng.choice(common_words(("n",))), follow_up_speech()
        is_known = any(not t.features.keys().isdisjoint(noun) for t in self._topics.of.values())
        if is_known or topic.slots or not topic.action:
            return None
        pattern = rng.choice(words.also + words.repairs).replace("{old}", "这个")
        return TrainingExample(pattern.replace("{}", noun), OUT_OF_SCOPE)

    def _whole(self, source: TrainingExample, topic: Topic, rng: random.Random) -> TrainingExample:
        """A whole request with the small words of a follow-up, which do not make it one."""
        core, roll = core_of(self._swapped(source, rng)), rng.random()
        things = [word for word in words_of(core) if word.text in topic.words]
        if roll < 0.3 and things and things[-1].end < len(core.text) - 1:
            return core.spliced(things[-1].end, things[-1].end, rng.choice(("也", "再")))
        return core.surrounded("再" if roll < 0.5 else rng.choice(follow_up_speech().before))

    def _swapped(self, source: TrainingExample, rng: random.Random) -> TrainingExample:
        values = self.data.values
        return source.with_values(lambda span, _: values.another(source, span, _NOVELTY, rng))

    def _is_number(self, span: Span) -> bool:
        return self.data.spec.slot_types.get(span.name) == "number"

    def _value(
        self, source: TrainingExample, rng: random.Random, numbers: bool | None = None
    ) -> TrainingExample | None:
        """A bare value of one of the intent's slots; with `numbers`, a number or anything but."""
        slots = [s for s in self.data.spec.allowed[source.intents[0]] if s in self._mentions]
        drawn = [rng.choice(self._mentions[slot]) for slot in slots]
        drawn = [pair for pair in drawn if numbers in (None, self._is_number(pair[1]))]
        if not drawn:
            return None
        example, span = rng.choice(drawn)
        text = self.data.values.another(example, span, _NOVELTY, rng)
        if self._is_number(span) and rng.random() < 0.4:
            text = text.rstrip("".join(_UNITS)) or text
        elif (kind := self._kind(source, span)) and rng.random() < _ANY_NAME:
            text = rng.choice(common_words((_NAME_TAGS[kind],)))
        # A number's unit may imply other arguments, which is for the real examples to teach.
        return _bare(span.name, text, source)._replace(
            implied=None if self._is_number(span) else ()
        )

    def _kind(self, example: TrainingExample, span: Span) -> Kind | None:
        spec = self.data.spec
        parameters = spec.parameters_of(spec.intents[example.intents[0]])
        return parameters.get(spec.argument_of(span.name), {}).get("kind")

    def _thing(self, example: TrainingExample) -> str:
        """The first run of words that name it."""
        topic, thing, end = self._topics.of[example.intents[0]], "", None
        for word in () if topic.slots else words_of(example):
            if word.text in topic.words and end in (None, word.start):
                thing, end = thing + word.text, word.end
        return thing


def _is_verb(word: str) -> bool:
    return word_features().part_of_speech(word) == "v"


def _bare(slot: str, text: str, source: TrainingExample) -> TrainingExample:
    return TrainingExample(text, source.intents, (Span(slot, 0, len(text), text),), implied=())


def _joined(first: TrainingExample, later: TrainingExample) -> TrainingExample:
    cut, text = len(first.text), first.text + later.text
    spans = first.spans + shifted(later.spans, cut)
    return TrainingExample(
        text, first.intents + later.intents, spans, parts=((0, cut), (cut, len(text)))
    )


def _key(example: TrainingExample) -> str:
    return match_key(example.wording.replace("*", "X"))


def _framed(
    pattern: str, inner: TrainingExample | None, source: TrainingExample, relation: Relation
) -> TrainingExample:
    if inner is None or "{}" not in pattern:
        return TrainingExample(
            pattern, source.intents, implied=(), relation=relation, fragment=True
        )
    framed = inner.surrounded(*pattern.split("{}"))
    return framed._replace(intents=source.intents, memory=None, relation=relation, fragment=True)


def _dressed(example: TrainingExample, rng: random.Random) -> TrainingExample:
    if example.parts:
        return example
    words = follow_up_speech()
    before = rng.choice(words.before) if rng.random() < 0.3 else ""
    has_ending = example.text[-1] in "吧呢吗嘞咧"
    after = rng.choice(words.after) if rng.random() < 0.25 and not has_ending else ""
    example = example.surrounded(before, after)
    if rng.random() > _WITH_REASON or len(example.text) < 3:
        return example
    reason = rng.choice(words.reasons)
    return example.surrounded(reason) if rng.random() < 0.75 else example.surrounded("", reason)
