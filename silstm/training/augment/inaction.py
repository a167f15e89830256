"""Commands that are negated or reported, and so do nothing.

The form network refuses these by itself. As training turns, they also teach a model that a
command's words among others are no command, so it acts on less overheard speech.
"""

import random
import re
from functools import cache, cached_property

from silstm.model.features.word_features import word_features
from silstm.model.memory import EMPTY, cell_of
from silstm.text.function_words import NEGATORS, any_of
from silstm.text.normalise import match_key
from silstm.training.augment.base import Generator, raised
from silstm.training.augment.slot_values import common_words
from silstm.training.augment.word_noise import core_of
from silstm.training.data.examples import OUT_OF_SCOPE, TrainingExample
from silstm.training.speech import phrases, speech

_IN_OWN_CONTEXT = 0.5  # 别停 is said while something plays
_QUESTION = re.compile("什么|怎么|多少|哪|几|谁|啥|如何|是不是|有没有")


@cache
def _negation() -> re.Pattern[str]:
    return re.compile(f"{any_of(NEGATORS)}(?:再|给我)?(?=(.))")


class _Inaction(Generator):
    most = 0.12  # for each real turn, where the data is scarce

    @property
    def applies(self) -> bool:
        """Only with a head of their own: as out of scope, they blur the line to real commands."""
        data = self.data
        return data.config.network.refusal and data.is_chinese and bool(data.commands)

    def count(self) -> int:
        share = raised(self.weight, self.most, self.data.scarcity)
        return int(share * self.data.epoch_size)

    @cached_property
    def _wordings(self) -> set[str]:
        return {match_key(example.wording) for example in self.data.examples}

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        source = self.data.draw_command(rng)
        command = core_of(self.data.varied(source, rng))._replace(memory=None)
        if _negation().search(command.wording) or _QUESTION.search(command.wording):
            return None
        made = self._rewritten(command, rng)
        if made is None or match_key(made.wording) in self._wordings:  # the user's labels win
            return None
        memory = made.memory
        if memory is None and rng.random() < _IN_OWN_CONTEXT:
            memory = cell_of(source.intents[0]) if source.memory is None else source.memory
        return TrainingExample(made.text, OUT_OF_SCOPE, memory=memory, inaction=True)

    def _rewritten(self, command: TrainingExample, rng: random.Random) -> TrainingExample | None:
        raise NotImplementedError


def _inside(pattern: str, command: TrainingExample) -> TrainingExample:
    return command.surrounded(*pattern.split("{}"))


def draw_negator(rng: random.Random) -> str:
    return rng.choice(rng.choice((speech().plain_negators, speech().negators)))


class Negated(_Inaction):
    """先别开窗, 空调不要关, 我没说要开窗."""

    most = 0.25

    @cached_property
    def _commanding(self) -> set[str]:
        """What the data negates in its own commands: where 别放 pauses, 不要放 is left alone.

        别放了 is another matter. It says to stop, and no generated turn has that form.
        """
        commands = (e.wording for e in self.data.examples if e.intents[0])
        wordings = (wording for wording in commands if "了" not in wording)
        return {verb for wording in wordings for verb in _negation().findall(wording)}

    def _rewritten(self, command: TrainingExample, rng: random.Random) -> TrainingExample | None:
        if rng.random() < 0.3:
            return _inside(rng.choice(speech().denials), command)
        verbs = [
            n for n in word_features().verbs(command.text) if command.is_outside_slots(n, n + 1)
        ]
        place = 0
        if verbs and command.text[0] not in "把将给" and rng.random() < 0.7:
            place = verbs[0]
        if command.text[place] in self._commanding:
            if not command.spans:
                return None
            command = command._replace(memory=EMPTY)  # with nothing to stop, it can only forbid
        negated = command.spliced(place, place, draw_negator(rng))
        reason = rng.choice(speech().reasons + phrases("chatter")) if rng.random() < 0.15 else ""
        return negated.surrounded(reason, rng.choice(("", "", "", "", "啊", "哦", "哈")))


class Reported(_Inaction):
    """她让我开窗."""

    def _rewritten(self, command: TrainingExample, rng: random.Random) -> TrainingExample:
        if rng.random() < 0.15:  # all that follows is reported too
            command = command.surrounded("", core_of(self.data.draw_command(rng)).text)
        words = speech()
        who = rng.choice(common_words(("nr",)) if rng.random() < 0.15 else words.people)
        if rng.random() < 0.5:
            return _inside(rng.choice(words.reports).replace("{who}", who), command)
        return command.surrounded(
            who + rng.choice(words.report_times) + rng.choice(words.report_verbs)
        )
