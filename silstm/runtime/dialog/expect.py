"""The turn after the application asked for a slot: a command, the bare value, or no answer."""

import re
from enum import Enum, auto

from silstm.correction import Corrector
from silstm.model import memory
from silstm.model.spec import Spec
from silstm.runtime.dialog.answers import is_non_answer, is_stop
from silstm.runtime.dialog.reply import Reply, split_reply
from silstm.runtime.nlu.request import Limit, Request
from silstm.text import function_words as words
from silstm.text.normalise import match_key
from silstm.text.tokens import Tokens
from silstm.types import Slot
from silstm.values import resolve

# How far each kind of evidence is trusted, from the most. A command counts for its probability.
_KNOWN_VALUE = 0.95  # listed for the slot, or of its type
_NO_VALUE = 0.9  # 随便, 不是妈妈
_ONLY_NAMES = 0.85  # the tagger found nothing but names, in pieces or for another slot
_SURE_PARSE = 0.8  # the most that the network's reading counts for, unless it is a plain command
_SHORT_PHRASE = 0.5  # no more than the form of a value

_LONGEST_NAME = 10  # tokens
# What a sentence has and a name seldom does: 你是谁, 我饿了, 放首歌, 大一点.
_SENTENCE = re.compile(
    words.any_of(words.QUESTION_WORDS, words.LISTENER_PRONOUNS, words.PERSON_PRONOUNS)
    + "|[不别没很]|[吗呢了]$|我.{3}|^.[个首]|一[点下]|^(?:打开|关[闭掉])"
)


class Reading(Enum):
    AS_PARSED = auto()  # a command, or an answer in a sentence
    VALUE = auto()  # the whole turn is the slot's value
    NO_ANSWER = auto()  # 随便, 不知道


def asking_cell(spec: Spec, cell: int, slot: str, limit: Limit | None) -> int:
    """The memory under an open question: the dialog is about an intent that takes the slot."""
    owners = [n for n, slots in enumerate(spec.allowed) if n and slot in slots]
    owners = [n for n in owners if limit and n in limit.intents] or owners
    last = memory.last_intent(cell)
    return memory.cell_of(last if last in owners or not owners else owners[0])


def read_reply(request: Request, slot: str, spec: Spec, corrector: Corrector) -> Reading:
    """The reading with the best evidence. For a VALUE, the request is narrowed to the value."""
    if request.parse.source == "rule":
        return Reading.AS_PARSED
    evidence = _Evidence(request, slot, spec, corrector)
    scores = {
        Reading.AS_PARSED: evidence.as_parsed(),
        Reading.VALUE: evidence.value(),
        Reading.NO_ANSWER: evidence.no_answer(),
    }
    reading = max(scores, key=scores.__getitem__)
    if reading is Reading.VALUE:
        request.tokens = evidence.tokens
        if not request.parse.intents[0].in_scope:  # the evidence takes its share of the refusal
            share = request.probabilities[0] * scores[reading]
            request.probabilities[0] -= share
            request.probabilities[memory.last_intent(request.cell)] += share
    return reading


class _Evidence:
    def __init__(self, request: Request, slot: str, spec: Spec, corrector: Corrector) -> None:
        self._request, self._slot, self._spec, self._corrector = request, slot, spec, corrector
        self._parse = parse = request.parse
        self._is_topical = slot in spec.allowed[spec.numbers.get(parse.intent, 0)]
        self._asked = [found for found in parse.slots if found.name == slot]
        # A title may look like anything: 不要说话, 算了吧.
        is_title = self._is_known(self._text(request.tokens))
        self._reply = (
            Reply(request.tokens) if is_title else split_reply(request.text, request.tokens)
        )
        self.tokens = self._reply.meant
        # In 不是妈妈，打给爸爸, the tagger knows better which words are the value.
        kept = [found for found in self._asked if self._is_meant(found)]
        is_tagged = self._reply.denies and len(kept) == 1
        self._is_marked = is_tagged or self._reply.corrects  # as a value, by the words around it
        if is_tagged:
            self.tokens = request.tokens.part(*request.tokens.covering(kept[0].start, kept[0].end))
        self._said = self._text(self.tokens)

    def as_parsed(self) -> float:
        intent, slots = self._parse.intents[0], self._parse.slots
        if not intent.in_scope:
            # A model of few examples refuses a short answer just for being new to it.
            lead = 2 * intent.confidence - 1  # over all the intents together
            return 0.0 if self._spec.refuses_unfamiliar else min(max(lead, 0), _SURE_PARSE)
        if not slots:
            return intent.confidence
        return _SURE_PARSE * (1 if self._asked else intent.confidence)

    def value(self) -> float:
        request, said = self._request, self._said
        if not said or request.is_part or not memory.last_intent(request.cell) or is_stop(said):
            return 0.0
        if [found.text for found in self._parse.slots] == [said] and self._asked:
            # That is the parse already, unless it guessed a role, which a bare value cannot show.
            return _ONLY_NAMES if self._asked[0].role else 0.0
        if self._is_known(said):
            return _KNOWN_VALUE
        if self._slot in self._spec.slot_types or is_non_answer(said):
            return 0.0
        if self._is_only_names():
            return _ONLY_NAMES
        symbols = self.tokens.symbols
        if len(symbols) > _LONGEST_NAME or _SENTENCE.search(symbols):
            return 0.0
        return _KNOWN_VALUE if self._is_marked else _SHORT_PHRASE

    def no_answer(self) -> float:
        slots = self._parse.slots
        if self._reply.denies:  # a value that was ruled out fills no slot
            is_misled = not slots or not all(map(self._is_meant, slots))
            if self._is_topical and is_misled and self.value() < _ONLY_NAMES:
                return 1.0
        is_empty = is_non_answer(self._text(self._request.tokens))
        # 现在 says nothing in most turns, but it is a value of a time slot.
        known = (found.resolved or self._is_known(found.text) for found in slots)
        return _NO_VALUE if is_empty and not all(known) else 0.0

    def _is_known(self, text: str) -> bool:
        kind = self._spec.slot_types.get(self._slot)
        is_listed = self._corrector.look_up(self._slot, text, fuzzy=False).listed
        return bool(is_listed or (kind and resolve(text, kind)))

    def _is_only_names(self) -> bool:
        """But the user may answer with another of the intent's slots: a singer for a song."""
        slots = [found for found in self._parse.slots if self._is_meant(found)]
        if match_key("".join(found.text for found in slots)) != match_key(self._said):
            return False
        # A custom_destination, such as 家, is a destination.
        others = [found for found in slots if not found.name.endswith(self._slot)]
        if any(found.resolved for found in others):
            return False
        is_guess = self._spec.refuses_unfamiliar and not any(found.listed for found in others)
        return not others or not self._is_topical or is_guess

    def _is_meant(self, found: Slot) -> bool:
        meant = self._reply.meant
        return bool(meant.symbols) and meant.starts[0] <= found.start < meant.ends[-1]

    def _text(self, tokens: Tokens) -> str:
        return self._request.text[tokens.starts[0] : tokens.ends[-1]] if tokens.symbols else ""
