"""Commands that are worded like the data's own, but for a thing or an action that it lacks."""

import random
from collections import defaultdict
from functools import cached_property

from silstm.training.augment.base import Generator, draw, raised
from silstm.training.augment.slot_values import common_words
from silstm.training.augment.things import Command, Pair, thing_speech
from silstm.training.data.examples import OUT_OF_SCOPE, TrainingExample
from silstm.training.speech import follow_up_speech

# The actions that a model would take for each other, were it to know only one of them.
_CONFUSED = {
    "open": ["close"],
    "close": ["open"],
    "lock": ["unlock"],
    "unlock": ["lock"],
    "up": ["down", "set"],
    "down": ["up", "set"],
    "set": ["up", "down"],
}
_UNNAMED = 0.35  # of the complaints


class _FromCommands(Generator):
    most: float  # for each real command, where the data is scarce

    @property
    def applies(self) -> bool:
        return self.data.is_chinese and bool(self._sources)

    @cached_property
    def _sources(self) -> list[Command]:
        return self.data.things.commands

    def count(self) -> int:
        """In proportion to the intents that have such commands."""
        data = self.data
        intents = {command.example.intents[0] for command in self._sources}
        share = sum(len(data.by_intent[n]) for n in intents) / len(data.examples)
        return int(raised(self.weight, self.most, data.scarcity) * share * data.epoch_size)


class NearMisses(_FromCommands):
    """打开车门 beside 打开车窗, and 关掉座椅加热 where heating can only be switched on."""

    most = 0.6

    def count(self) -> int:
        """Without a head of their own, whose threshold allows for their number, fewer do."""
        return super().count() // (1 if self.data.config.network.refusal else 2)

    @cached_property
    def _wordings(self) -> set[str]:
        return {example.wording for example in self.data.examples}

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        command = rng.choice(self._sources)
        kinds = {
            self._other_thing: 10.0,
            self._any_noun: 1,
            self._other_action: 4,
            self._chore: 2,
            self._any_verb: 0.7,
            self._mention: 1.5,
        }
        made = draw(kinds, rng)(command, rng) or self._other_thing(command, rng)
        if made is None or made.wording in self._wordings:  # the user's labels win
            return None
        text = self.data.varied(made._replace(inaction=True), rng).text
        return TrainingExample(text, OUT_OF_SCOPE, inaction=True)

    def _with_object(self, command: Command, name: str) -> TrainingExample | None:
        """None where a slot could take that name."""
        masked = command.example.spliced(*command.object, "*").wording
        if command.action in self.data.things.open_actions or masked in self._wordings:
            return None
        return command.example.spliced(*command.object, name)

    def _other_thing(self, command: Command, rng: random.Random) -> TrainingExample | None:
        """Often one that shares a term or a character with the command's: those are hardest."""
        lacking = self.data.things.lacking
        near = [p for term in (command.thing, command.property) if term for p in lacking[term]]
        alike = [
            p for p in lacking[""] if not {*"".join(p)}.isdisjoint(command.name + command.thing)
        ]
        choices = near, near, alike, lacking[""], rng.choice([*lacking.values()])
        pairs = rng.choice(choices) or lacking[""]
        return self._with_object(command, _spoken(rng.choice(pairs), rng)) if pairs else None

    def _any_noun(self, command: Command, rng: random.Random) -> TrainingExample | None:
        noun = rng.choice(common_words(("n",)))
        return self._with_object(command, noun) if {*noun}.isdisjoint(command.name) else None

    @cached_property
    def _characters(self) -> set[str]:
        """Those of the data's commands, and of any verb that may stand in for theirs."""
        verbs = (v for own in follow_up_speech().actions.values() for v in own.verbs + own.also)
        return set().union(*verbs, *(e.text for e in self.data.examples if e.intents[0]))

    @cached_property
    def _chores(self) -> list[str]:
        said = set().union(*(example.text for example in self.data.examples if example.intents[0]))
        return [chore for word, chore in thing_speech().chores.items() if not said >= {*word}]

    def _chore(self, command: Command, rng: random.Random) -> TrainingExample | None:
        if not self._chores:
            return None
        return TrainingExample(rng.choice(self._chores).format(command.name), OUT_OF_SCOPE)

    def _any_verb(self, command: Command, rng: random.Random) -> TrainingExample | None:
        verb = rng.choice(common_words(("v",)))
        if len(verb) != 2 or not self._characters.isdisjoint(verb):
            return None
        return command.example.spliced(*command.verb, verb)

    def _mention(self, command: Command, rng: random.Random) -> TrainingExample:
        return TrainingExample(
            rng.choice(thing_speech().mentions).format(command.name), OUT_OF_SCOPE
        )

    def _other_action(self, command: Command, rng: random.Random) -> TrainingExample | None:
        things, name = self.data.things, rng.choice(_CONFUSED[command.action])
        known = things.actions_on(command)
        if known is None or name in known or name in things.open_actions:
            return None
        action = follow_up_speech().actions[name]
        if name == "set":
            text = f"{command.name}{rng.choice(action.verbs)}{rng.randrange(1, 31)}"
        elif rng.random() < 0.6:
            return command.example.spliced(*command.verb, rng.choice(action.verbs))
        elif action.is_step and rng.random() < 0.5:
            text = _complaint(command, name, rng)
        else:
            text = command.name + rng.choice(action.also + action.complaints)
        return TrainingExample(text, OUT_OF_SCOPE)


class Complaints(_FromCommands):
    """温度太高了 asks for less, though its 高 is the word of the intent that gives more."""

    most = 0.3

    @cached_property
    def _sources(self) -> list[Command]:
        return [c for c in self.data.things.commands if c.action in ("up", "down")]

    @cached_property
    def _feelings(self) -> dict[tuple[int, ...], list[str]]:
        """太冷了 goes to the one intent that raises the temperature of no named thing."""
        owners, said = defaultdict(set), {example.text for example in self.data.examples}
        for command in self._sources:
            if not command.thing and command.property in thing_speech().feelings:
                owners[command.property, command.action].add(command.example.intents)
        return {
            intents.pop(): sorted({*thing_speech().feelings[name][action == "down"].split()} - said)
            for (name, action), intents in owners.items()
            if len(intents) == 1
        }

    def __call__(self, rng: random.Random) -> TrainingExample:
        command = rng.choice(self._sources)
        text, example = _complaint(command, command.action, rng), command.example
        if (feelings := self._feelings.get(example.intents)) and rng.random() < _UNNAMED:
            text = rng.choice(feelings)
        # The slots before the object say whose it is, as 副驾 does.
        start = command.object[0]
        spans = tuple(span for span in example.spans if span.end in (start, start - 1))[-1:]
        owner = TrainingExample("", example.intents, names_only=example.names_only)
        if spans and text.startswith(command.name):
            heard = example.heard(spans[0])
            owner = owner._replace(text=heard, spans=(spans[0]._replace(start=0, end=len(heard)),))
        return self.data.varied(owner.surrounded("", text), rng)


def _spoken(pair: Pair, rng: random.Random) -> str:
    """The first of a term's names is the usual one."""
    names = [thing_speech().names[term] for term in pair if term]
    said = [rng.choice([own[0], rng.choice(own)]) for own in names]
    return rng.choice(("", "", "", "的")).join(said)


def _complaint(command: Command, action: str, rng: random.Random) -> str:
    """One that asks for the action, which is up or down."""
    words = thing_speech()
    much, little = map(str.split, words.qualities.get(command.property, words.qualities[""]))
    quality, wanted = (little, much) if action == "up" else (much, little)
    pattern = rng.choice(words.complaints)
    return pattern.format(command.name, quality=rng.choice(quality), wanted=rng.choice(wanted[:3]))
