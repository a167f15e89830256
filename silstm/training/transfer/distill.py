"""Distillation: turns that one or several models label for the network being trained."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np

from silstm.errors import UsageError
from silstm.files import StrPath
from silstm.formats import read_turns
from silstm.model.memory import EMPTY, after, is_interrupted, last_intent
from silstm.model.spec import Spec
from silstm.progress import track
from silstm.runtime import Pipeline, load
from silstm.runtime.dialog.state import DialogState
from silstm.text.normalise import match_key
from silstm.training.augment.base import TrainingSet
from silstm.training.data.examples import TrainingExample
from silstm.types import MAX_TURN_CHARACTERS, Example, Span, Turn

Question = tuple[str, int]  # a text, and the memory cell before it

_CHUNK = 8192


class Teachers:
    """The mean of the models' intent probabilities, with the slots of the surest of them."""

    def __init__(self, models: Sequence[Pipeline], spec: Spec) -> None:
        self._models, self._spec = models, spec
        for model in models:
            own = model.spec
            if unknown := {*own.intents[1:], *own.slots} - {*spec.intents, *spec.slots}:
                raise UsageError(
                    f"the teacher has the label {min(map(str, unknown))!r}, which the data lacks; "
                    "use a teacher that was trained on this data"
                )

    def label(
        self, questions: Iterable[Question], description: str | None
    ) -> list[TrainingExample]:
        asked = [q for q in questions if match_key(q[0]) and len(q[0]) <= MAX_TURN_CHARACTERS]
        distinct = sorted(set(asked), key=lambda question: (len(question[0]), question))
        chunks: Iterable[list[Question]] = [
            distinct[start : start + _CHUNK] for start in range(0, len(distinct), _CHUNK)
        ]
        answers: dict[Question, TrainingExample] = {}
        for chunk in track(chunks, description) if description else chunks:
            answers.update(zip(chunk, self._answer(chunk), strict=True))
        return [answers[question] for question in asked]

    def in_context(self, examples: Sequence[Example]) -> list[Question]:
        """Unlabelled turns, each with the memory that the first teacher would have before it."""
        pairs = ((example.session, example.text) for example in examples)
        cells: dict[str | None, int] = {}
        questions = []
        for example, turn in zip(
            examples, self._models[0].parse_stream(pairs, errors="mark"), strict=True
        ):
            questions.append((example.text, cells.get(example.session, EMPTY)))
            if example.session is not None:
                cells[example.session] = after(
                    questions[-1][1], self._number(turn.intents[-1].name)
                )
        return questions

    def _number(self, intent: str | None) -> int:
        return self._spec.intents.index(intent) if intent in self._spec.intents else 0

    def _answer(self, questions: list[Question]) -> Iterator[TrainingExample]:
        spec, texts = self._spec, [text for text, _ in questions]
        scores = np.zeros((len(self._models), len(texts), len(spec.intents)))
        parses = []
        for own, model in zip(scores, self._models, strict=True):
            states: dict[Hashable, DialogState] = {
                row: DialogState(spec.intents[last_intent(cell)], is_interrupted(cell))
                for row, (_, cell) in enumerate(questions)
            }
            turns = model.parse_batch(texts, range(len(texts)), states)
            for row, turn in enumerate(turns):
                for name, probability in turn.ranking:
                    own[row, self._number(name)] += probability
            parses.append(turns)
        if spec.max_intents == 1:
            scores /= scores.sum(2, keepdims=True)
        mean = scores.mean(0)
        for row, (_, cell) in enumerate(questions):
            turn = parses[scores[:, row, mean[row].argmax()].argmax()][row]
            yield self._example(turn, cell, mean[row].tolist())

    def _example(self, turn: Turn, cell: int, probabilities: list[float]) -> TrainingExample:
        spec = self._spec
        intents = tuple(self._number(intent.name) for intent in turn.intents)
        spans = tuple(
            Span(name, slot.start, slot.end, slot.text)
            for slot in turn.slots
            if slot.text
            and (name := f"{slot.name}:{slot.role}" if slot.role else slot.name)
            and any(name in spec.allowed[intent] for intent in intents)
        )
        if len(intents) == 1:
            return TrainingExample(turn.text, intents, spans, cell, soft=probabilities)
        parts = tuple((intent.start, intent.end) for intent in turn.intents)
        return TrainingExample(turn.text, intents, spans, cell, parts=parts)


class Distillation:
    """The turns that teachers label: the user's logs. With no teacher, a base labels them."""

    def __init__(
        self, teachers: Sequence[StrPath], logs: Sequence[StrPath], base: StrPath | None
    ) -> None:
        self._teachers = teachers or ([base] if base and logs else [])
        self._logs = logs
        if logs and not self._teachers:
            raise UsageError("unlabelled turns need a model to label them; give a teacher too")

    def pseudo_labelled(self, data: TrainingSet, seed: int) -> list[TrainingExample]:
        if not self._teachers:
            return []
        models = [load(model, corrector="off", device="auto") for model in self._teachers]
        teachers = Teachers(models, data.spec)
        logs = [example for path in self._logs for example in read_turns(path)]
        questions = teachers.in_context(logs) or [
            (e.text, e.memory or EMPTY) for e in data.examples
        ]
        return teachers.label(questions, "Asking the teachers")
