"""Distillation: turns that one or several models label for the network being trained."""

import random
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from silstm.config import Config
from silstm.errors import UsageError
from silstm.lexicon import Lexicon
from silstm.progress import track
from silstm.runtime import Pipeline
from silstm.runtime.memory import after
from silstm.runtime.spec import Spec
from silstm.text.normalise import match_key
from silstm.training.augment.out_of_scope import Negatives
from silstm.training.augment.sampler import Augmenter
from silstm.training.augment.slot_values import common_words, misheard
from silstm.training.data.examples import Lesson
from silstm.types import MAX_TURN_CHARACTERS, Example, Span

Question = tuple[str, int]  # a text, and the memory cell before it

_CHUNK = 8192
_GOLD_SHARE = 0.6
_EPOCHS_OF_GENERATED = 4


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

    def label(self, questions: Iterable[Question], description: str | None) -> list[Lesson]:
        asked = [q for q in questions if match_key(q[0]) and len(q[0]) <= MAX_TURN_CHARACTERS]
        distinct = sorted(set(asked), key=lambda question: (len(question[0]), question))
        chunks: Iterable[list[Question]] = [
            distinct[start : start + _CHUNK] for start in range(0, len(distinct), _CHUNK)
        ]
        answers: dict[Question, Lesson] = {}
        for chunk in track(chunks, description) if description else chunks:
            answers.update(zip(chunk, self._answer(chunk), strict=True))
        return [answers[question] for question in asked]

    def soften(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """Labelled turns, with targets between the gold and the teachers."""
        questions = [(lesson.text, lesson.memory or 0) for lesson in lessons]
        softened = []
        for lesson, answer in zip(
            lessons, self.label(questions, "Asking about the data"), strict=True
        ):
            soft = (1 - _GOLD_SHARE) * np.array(answer.soft)
            soft[list(lesson.intents)] += _GOLD_SHARE
            softened.append(lesson._replace(soft=soft.tolist()))
        return softened

    def in_context(self, examples: Sequence[Example]) -> list[Question]:
        """Unlabelled turns, each with the memory that the first teacher would have before it."""
        pairs = ((example.session, example.text) for example in examples)
        cells: dict[str | None, int] = {}
        questions = []
        for example, turn in zip(
            examples, self._models[0].parse_stream(pairs, errors="mark"), strict=True
        ):
            questions.append((example.text, cells.get(example.session, 0)))
            if example.session is not None:
                cells[example.session] = after(
                    questions[-1][1], self._number(turn.intents[-1].name)
                )
        return questions

    def _number(self, intent: str | None) -> int:
        return self._spec.intents.index(intent) if intent in self._spec.intents else 0

    def _answer(self, questions: list[Question]) -> Iterator[Lesson]:
        spec, texts = self._spec, [text for text, _ in questions]
        scores = np.zeros((len(self._models), len(texts), len(spec.intents)))
        parses = []
        for own, model in zip(scores, self._models, strict=True):
            numbers = [0, *map(self._number, model.spec.intents[1:])]
            cells = {
                2 * n + flag: 2 * theirs + flag
                for theirs, n in enumerate(numbers)
                for flag in (0, 1)
            }
            memory = [cells.get(cell, cell & 1) for _, cell in questions]
            turns, probabilities = model.engine.scored(texts, memory, model.catalogue)
            own[:, numbers] = probabilities
            parses.append(turns)
        if spec.max_intents == 1:
            scores /= scores.sum(2, keepdims=True)
        mean = scores.mean(0)
        for row, (text, cell) in enumerate(questions):
            turn = parses[scores[:, row, mean[row].argmax()].argmax()][row]
            intents = tuple(self._number(intent.name) for intent in turn.intents)[
                : spec.max_intents
            ]
            spans = tuple(
                Span(slot.name, slot.start, slot.end, slot.text)
                for slot in turn.slots
                if any(slot.name in spec.allowed[intent] for intent in intents)
            )
            yield Lesson(text, intents, spans, cell, soft=mean[row].tolist())


def generated_questions(
    lessons: Sequence[Lesson], spec: Spec, config: Config, lexicon: Lexicon
) -> list[Question]:
    """Texts near the data but not in it, where a teacher knows more than the labels say."""
    rng = random.Random(0)
    augmenter, negatives = Augmenter(lessons, (), spec, config, lexicon), Negatives(lessons, spec)
    distinct = list({lesson.text: lesson for lesson in lessons}.values())
    slotted = [lesson for lesson in distinct if lesson.spans] or distinct
    spaced = spec.tokens == "words"

    def text() -> str:
        kind, lesson = rng.random(), rng.choice(distinct)
        if kind < 0.2:  # other values
            return augmenter.varied(rng.choice(slotted), rng, swap=1).text
        if kind < 0.35:  # a value alone
            lesson = augmenter.varied(rng.choice(slotted), rng, swap=0.5)
            return lesson.heard(rng.choice(lesson.spans)) if lesson.spans else lesson.text
        if kind < 0.45:  # as it is, in another context
            return lesson.text
        if kind < 0.55 and not spaced:
            return misheard(lesson.text, rng)
        if kind < 0.8:  # the start of one turn and the end of another
            head, tail = (
                t.split() if spaced else t for t in (lesson.text, rng.choice(distinct).text)
            )
            pieces = [*head[: rng.randint(0, len(head))], *tail[rng.randrange(len(tail)) :]]
            return (" " if spaced else "").join(pieces)
        if kind < 0.9 and not spaced:  # the names of places and firms
            return rng.choice(common_words(("ns", "nt", "nz")))
        return (negatives(rng) or lesson).text

    size = max(len(lessons), config.training.small_data) * config.augment.distil
    return [
        (text(), rng.choice(lessons).memory or 0) for _ in range(int(size * _EPOCHS_OF_GENERATED))
    ]
