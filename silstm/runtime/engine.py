"""The one primitive: parse an ordered batch of (session, text). Every interface wraps it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from silstm.lexicon import Lexicon
from silstm.model import memory
from silstm.model.predictor import Predictor
from silstm.runtime.calls import CallBuilder
from silstm.runtime.catalogue import Catalogue
from silstm.runtime.dialog import nbest
from silstm.runtime.dialog.answers import Answer, read_answer
from silstm.runtime.dialog.expect import Reading, asking_cell, read_reply
from silstm.runtime.dialog.state import CONTEXT_SECONDS, NEW_DIALOG, DialogState, PastRequest
from silstm.runtime.dialog.wake import WakeWords, restore
from silstm.runtime.nlu.exclusions import Excluder
from silstm.runtime.nlu.intents import choose_intents
from silstm.runtime.nlu.matcher import Matcher
from silstm.runtime.nlu.request import Options, Request
from silstm.runtime.nlu.segmenter import Segmenter, joined, without_repeats
from silstm.runtime.nlu.turns import TurnBuilder
from silstm.runtime.nlu.unasked import chance_unasked
from silstm.types import MAX_TURN_CHARACTERS, Ranked, Turn

States = dict[Hashable, DialogState]  # by session


@dataclass(slots=True)
class Utterance:
    """A turn on its way through the stages."""

    text: str
    session: Hashable
    heard: str  # the text, with spaces in place of what is no part of a request
    answer: Answer | None = None
    requests: Sequence[Request] = ()


class Engine:
    def __init__(
        self,
        predictor: Predictor,
        matcher: Matcher,
        wake_words: WakeWords | None = None,
        context_seconds: float = CONTEXT_SECONDS,
    ) -> None:
        self.spec = predictor.featurise.spec
        self.predictor, self.matcher = predictor, matcher
        self.wake_words = wake_words or WakeWords(())
        self._context_seconds = context_seconds
        self._segment = Segmenter(predictor, matcher)
        self._build = TurnBuilder(self.spec)
        self._exclude = Excluder(predictor)
        self._calls = CallBuilder(self.spec)

    def parse(
        self,
        texts: Sequence[str],
        sessions: Sequence[Hashable],
        states: States,
        catalogue: Catalogue,
        options: Options,
    ) -> list[Turn]:
        """Parse turns in order, moving each session's state in `states`. None has no state."""
        utterances = self.understand(texts, sessions, states, catalogue, options)
        return [self.turn_of(utterance, options) for utterance in utterances]

    def understand(
        self,
        texts: Sequence[str],
        sessions: Sequence[Hashable],
        states: States,
        catalogue: Catalogue,
        options: Options,
    ) -> list[Utterance]:
        """Every stage of a turn, in order. A lone turn is a batch of one."""
        lexicon, corrector = catalogue
        alternatives = self._alternatives(sessions, states, catalogue, options)

        # Wake words, and an answer to the application's question, are no part of a request.
        utterances = [
            self._hear(text, session, lexicon, options)
            for text, session in zip(texts, sessions, strict=True)
        ]

        # Encode each turn, and cut it into its requests.
        found = self._segment([each.heard for each in utterances], lexicon, options.expect)
        for utterance, requests in zip(utterances, found, strict=True):
            utterance.requests = requests

        # The rest depends on what came before, so it takes one request of each session at a time.
        for owners, wave in _waves(utterances):
            for owner, request in zip(owners, wave, strict=True):
                self._recall(request, states.get(owner.session, NEW_DIALOG), options)
            choose_intents(self.predictor, wave, options)
            for request in wave if self.matcher else ():
                self.matcher.match(request, lexicon, options)
            self._tag(wave)
            for owner, request in zip(owners, wave, strict=True):
                request.parse = self._build.parsed(request, corrector, options)
                if options.expect and not self._take_reply(request, catalogue, options):
                    continue
                if alternatives:
                    nbest.vote(request.parse, alternatives, corrector, self.spec)
                if request.phrasing:
                    self._heed_phrasing(request, catalogue, options)
                if not self._calls.complete(request, lexicon, options):
                    request.parse = self._build.refused(request, options)
                self._build.judge(request)
                self._remember(owner, request, states, options)
        return utterances

    def turn_of(self, utterance: Utterance, options: Options) -> Turn:
        """The parses of an utterance's requests, as one turn in the caller's own text."""
        parses, answer = [request.parse for request in utterance.requests], utterance.answer
        if not parses or (answer and not any(p.intents[0].in_scope for p in parses)):
            turn = self._build.nothing(utterance.text, options)
        else:
            as_said = len(parses) == 1 or self.spec.forms is None
            turn = joined(parses if as_said else without_repeats(parses))
        if answer:
            turn.confirmed, turn.choice = answer.confirmed, answer.choice
        return turn if utterance.heard is utterance.text else restore(turn, utterance.text)

    def cell_of(self, state: DialogState) -> int:
        """An intent that this model lacks is none to its memory."""
        return memory.cell_of(self.spec.numbers.get(state.intent, 0), state.interrupted)

    def _alternatives(
        self, sessions: Sequence[Hashable], states: States, catalogue: Catalogue, options: Options
    ) -> list[Turn]:
        """The recogniser's other hypotheses of a lone turn, each parsed in the same state."""
        if not (texts := options.alternatives):
            return []
        own: States = dict.fromkeys(range(len(texts)), states.get(sessions[0], NEW_DIALOG))
        plain = replace(options, alternatives=(), confirm=False, choices=())
        return self.parse(texts, list(own), own, catalogue, plain)

    def _hear(self, text: str, session: Hashable, lexicon: Lexicon, options: Options) -> Utterance:
        heard, answer = self.wake_words.blank(text, lexicon), None
        if (options.confirm or options.choices) and len(text) <= MAX_TURN_CHARACTERS:
            answer = read_answer(heard, options.confirm, options.choices)
        if answer:  # a command may come with it
            heard = ("" if answer.rest is None else heard[answer.rest :]).rjust(len(text))
        return Utterance(text, session, heard, answer)

    def _recall(self, request: Request, state: DialogState, options: Options) -> None:
        request.cell = self.cell_of(state)
        request.past = state.recent(options.time, self._context_seconds)
        if options.expect:
            request.cell = asking_cell(self.spec, request.cell, options.expect, options.limit)

    def _tag(self, wave: Sequence[Request]) -> None:
        requests = [request for request in wave if request.matched is None]
        found = self.predictor.tag([r.encoding for r in requests], [r.chosen for r in requests])
        for request, tags in zip(requests, found, strict=True):
            request.tags = tags

    def _take_reply(self, request: Request, catalogue: Catalogue, options: Options) -> bool:
        """Parse the reply to a question as its best reading. False if it answers nothing."""
        assert options.expect
        reading = read_reply(request, options.expect, self.spec, catalogue.corrector)
        if reading is Reading.VALUE:
            request.parse = self._build.bare_value(request, catalogue.corrector, options)
        elif reading is Reading.NO_ANSWER:
            request.parse = self._build.nothing(request.text, options)
        return reading is not Reading.NO_ANSWER

    def _heed_phrasing(self, request: Request, catalogue: Catalogue, options: Options) -> None:
        """Refuse a request that asks for nothing now, and set aside what one rules out."""
        assert request.phrasing
        unasked = chance_unasked(request, self.spec, bool(options.expect))
        if unasked > 0.5:
            request.parse = self._build.refused(request, options)
            request.certainty = request.parse.intents[0].confidence = unasked
            request.parse.ranking = [Ranked(self.spec.intents[0], unasked)]
        else:
            request.certainty *= 1 - unasked
            self._exclude(request, catalogue.corrector, options.now)
        restore(request.parse, request.phrasing.text)

    def _remember(
        self, owner: Utterance, request: Request, states: States, options: Options
    ) -> None:
        state = states.get(owner.session, NEW_DIALOG)
        for intent in request.parse.intents:
            if intent.name and intent.in_scope:
                past = PastRequest(
                    intent.name, dict(intent.arguments), options.time, round(request.trust, 2)
                )
                state = state.after(past, is_learned=intent.name in self.spec.numbers)
            elif not owner.answer:  # a yes or a no interrupts nothing
                state = state.after(None).doubted(request.parse.parse_confidence)
        if owner.session is not None:
            states[owner.session] = state
        if isinstance(owner.session, _OneTurnSession) and request is owner.requests[-1]:
            del states[owner.session]


class _OneTurnSession:
    """Stands for no session in a turn of several requests, so that each follows the last."""


def _waves(utterances: Sequence[Utterance]) -> list[tuple[list[Utterance], list[Request]]]:
    """Every session's first request, then every second one, and so on, each with its turn."""
    waves: list[tuple[list[Utterance], list[Request]]] = []
    depths: dict[Hashable, int] = {}
    for utterance in utterances:
        if utterance.session is None and len(utterance.requests) > 1:
            utterance.session = _OneTurnSession()
        depth = depths.get(utterance.session, 0)
        for request in utterance.requests:
            if depth == len(waves):
                waves.append(([], []))
            waves[depth][0].append(utterance)
            waves[depth][1].append(request)
            depth += 1
        if utterance.session is not None:
            depths[utterance.session] = depth
    return waves
