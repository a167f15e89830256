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
_STEPS, _SWITCHES = ("up", "down"), ("open", "close")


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

    most = 0.75

    def count(self) -> int:
        """Without a head of their own, whose threshold allows for their number, fewer do."""
        return super().count() // (1 if self.data.config.network.refusal else 2)

    @cached_property
    def _wordings(self) -> set[str]:
        return {example.wording for example in self.data.examples}

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        command = rng.choice(self._sources)
        kinds = {
            self._other_thing: 12.0,
            self._any_noun: 1,
            self._other_action: 6,
            self._grievance: 5,
            self._chore: 5,
            self._any_verb: 1,
            self._mention: 2,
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
        text = "".join(example.text for example in self.data.examples if example.intents[0])
        groups = thing_speech().chores.items()
        lacking = (own for words, own in groups if not any(w in text for w in words.split()))
        return [chore for own in lacking for chore in own]

    def _chore(self, command: Command, rng: random.Random) -> TrainingExample | None:
        """Done to the thing itself: to the seat, where the command is for its heating."""
        if not (self._chores and command.thing):
            return None
        name = _owner(command).text + _thing_of(command, rng)
        return TrainingExample(rng.choice(self._chores).format(name), OUT_OF_SCOPE)

    def _any_verb(self, command: Command, rng: random.Random) -> TrainingExample | None:
        verb = rng.choice(common_words(("v",)))
        if len(verb) != 2 or not self._characters.isdisjoint(verb):
            return None
        return command.example.spliced(*command.verb, verb)

    def _mention(self, command: Command, rng: random.Random) -> TrainingExample:
        return TrainingExample(
            rng.choice(thing_speech().mentions).format(command.name), OUT_OF_SCOPE
        )

    def _lacked_action(self, command: Command, rng: random.Random) -> str | None:
        # To lower a window is to open it, but to lower the heating is not to switch it on.
        steps = ["down"] if command.action == "open" and command.property else []
        things, name = self.data.things, rng.choice(_CONFUSED[command.action] * 2 + steps)
        known = things.actions_on(command)
        return None if known is None or name in known or name in things.open_actions else name

    def _grievance(self, command: Command, rng: random.Random) -> TrainingExample | None:
        """座椅太烫了, where heating can only be switched on."""
        name = self._lacked_action(command, rng)
        if name is None or name not in (*_STEPS, *_SWITCHES):
            return None
        return TrainingExample(_complaint(command, name, rng), OUT_OF_SCOPE)

    def _other_action(self, command: Command, rng: random.Random) -> TrainingExample | None:
        if not (name := self._lacked_action(command, rng)):
            return None
        action = follow_up_speech().actions[name]
        if name == "set":
            text = f"{command.name}{rng.choice(action.verbs)}{rng.randrange(1, 31)}"
        elif rng.random() < 0.7:
            short = [word for word in action.also if len(word) == 1]  # 降 in 温度降三度
            return command.example.spliced(*command.verb, rng.choice(action.verbs + short * 2))
        else:
            text = command.name + rng.choice(action.also + action.complaints)
        return TrainingExample(text, OUT_OF_SCOPE)


class Complaints(_FromCommands):
    """温度太高了 asks for less, and 窗户开着好冷 for closing, in the words of the opposite."""

    most = 0.3

    @cached_property
    def _sources(self) -> list[Command]:
        """Of a thing that can be turned down, a complaint does not ask to switch it off."""
        commands = self.data.things.commands
        stepped = {command.thing for command in commands if command.action in _STEPS}
        return [
            command
            for command in commands
            if command.action in _STEPS
            or (command.action in _SWITCHES and command.thing not in stepped)
        ]

    @cached_property
    def _feelings(self) -> dict[tuple[int, ...], list[str]]:
        """太冷了 goes to the one intent that raises the temperature of no named thing."""
        owners, said = defaultdict(set), {example.text for example in self.data.examples}
        for command in self._sources:
            if (
                command.action in _STEPS
                and not command.thing
                and command.property in thing_speech().feelings
            ):
                owners[command.property, command.action].add(command.example.intents)
        return {
            intents.pop(): sorted({*thing_speech().feelings[name][action == "down"].split()} - said)
            for (name, action), intents in owners.items()
            if len(intents) == 1
        }

    def __call__(self, rng: random.Random) -> TrainingExample:
        command = rng.choice(self._sources)
        text, owner = _complaint(command, command.action, rng), _owner(command)
        if (feelings := self._feelings.get(owner.intents)) and rng.random() < _UNNAMED:
            text = rng.choice(feelings)
        if not text.startswith(command.name):
            owner = owner._replace(text="", spans=())
        return self.data.varied(owner.surrounded("", text), rng)


def _owner(command: Command) -> TrainingExample:
    """The slot before the object, if any, which says whose it is, as 副驾 does."""
    example, start = command.example, command.object[0]
    owner = TrainingExample("", example.intents, names_only=example.names_only)
    for span in example.spans:
        if span.end in (start, start - 1):
            heard = example.heard(span)
            owner = owner._replace(text=heard, spans=(span._replace(start=0, end=len(heard)),))
    return owner


def _thing_of(command: Command, rng: random.Random) -> str:
    is_listed = command.thing in thing_speech().names
    return _spoken((command.thing, ""), rng) if is_listed else command.name


def _spoken(pair: Pair, rng: random.Random) -> str:
    """The first of a term's names is the usual one."""
    names = [thing_speech().names[term] for term in pair if term]
    said = [rng.choice([own[0], rng.choice(own)]) for own in names]
    return rng.choice(("", "", "", "的")).join(said)


def _complaint(command: Command, action: str, rng: random.Random) -> str:
    """One that asks for the action, which is a step or a switch."""
    words, name = thing_speech(), command.name
    qualities = words.qualities.get(command.property)
    if action in _SWITCHES:
        if not (qualities and command.thing and command.property) or rng.random() < 0.3:
            pattern = rng.choice(words.left_off if action == "open" else words.left_on)
            return pattern.format(name, trouble=rng.choice(words.troubles))
        name = _thing_of(command, rng)  # 座椅太烫了
    much, little = map(str.split, qualities or words.qualities[""])
    quality, wanted = (little, much) if action in ("up", "open") else (much, little)
    return rng.choice(words.complaints).format(
        name,
        quality=rng.choice(quality),
        wanted=rng.choice(wanted[:3]),
        result=rng.choice(words.results),
    )
