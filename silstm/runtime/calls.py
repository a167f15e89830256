"""Completing a request as a function call. What is said wins over what is carried, and that over
a default."""

from collections.abc import Mapping
from datetime import datetime

from silstm.lexicon import Lexicon
from silstm.model.memory import is_interrupted
from silstm.model.parameters import Parameter, argument_name, fitting, flattened, nested
from silstm.model.spec import Spec
from silstm.runtime.dialog.context import (
    carried_from,
    entailed,
    is_pronoun,
    referent,
    revised_times,
)
from silstm.runtime.nlu.arguments import ArgumentReader
from silstm.runtime.nlu.exclusions import EXCLUDE
from silstm.runtime.nlu.request import Options, Request
from silstm.runtime.nlu.schemas import SchemaChecker
from silstm.types import Arguments, Intent

# A follow-up's few words say little of an argument that they do not name. Below this probability,
# a predicted value yields to the last request's.
_SURELY_IMPLIED = 0.9
_NOTHING_NEW = 0.3  # 我这边也开 adds something, so the same call again has most likely missed it
_PAST_SIDE_TALK = 0.7  # that a pronoun does not stand for something in the talk just before it


class CallBuilder:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._reader, self._checker = ArgumentReader(spec), SchemaChecker(spec)

    def complete(self, request: Request, lexicon: Lexicon, options: Options) -> bool:
        """Give each of a request's intents its arguments. False if a pronoun refers to nothing."""
        parse, uncut = request.parse, len(request.parse.intents)
        if len(parse.slots) > 1:
            each = self._reader.one_for_each
            parse.intents = tuple(one for i in parse.intents for one in each(i, request.text))
        for intent in parse.intents:
            if not intent.in_scope:
                continue
            referred = self._take_pronouns(request, intent)
            if None in referred.values():
                return False
            parameters = self._parameters(request, intent)
            arguments = self._said(intent, parameters, options) | referred
            continues = self._continues(request, intent, options)
            if intent.source == "model" and self._spec.values:
                # The network predicts one value for all the text.
                settled = {*(arguments if len(parse.intents) > uncut else referred)}
                offered = (
                    _offered(request, intent, arguments, parameters) if continues > 0.5 else {}
                )
                self._predict(request, intent, arguments, settled, offered, lexicon)
            if continues:
                _carry(request, intent, arguments, parameters, continues)
            if continues > 0.5:
                now = options.now or datetime.now()
                arguments |= revised_times(intent.slots, request.past[0], parameters, now)
            intent.carried += tuple(referred)
            intent.replaces |= request.repairs and intent.source == "model"
            if options.defaults:
                defaults = fitting(flattened(options.defaults), arguments, parameters)
                defaults = _not_ruled_out(defaults, intent)
                arguments |= defaults
                intent.defaulted += tuple(defaults)
            intent.arguments = nested(arguments)
            self._checker.check(intent)
        return True

    def _said(
        self, intent: Intent, parameters: Mapping[str, Parameter], options: Options
    ) -> Arguments:
        given = flattened(intent.arguments)  # by a rule, or by an example's labels
        is_rule = intent.source == "rule"
        slots = [s for s in intent.slots if s.name not in given or (s.text and not is_rule)]
        arguments = given | self._reader.said(slots, intent.name, options.now)
        if intent.excluded and EXCLUDE in parameters:
            values = [slot.value for slot in intent.excluded]
            is_list = len(values) > 1 or parameters[EXCLUDE].get("count") == "list"
            arguments[EXCLUDE] = values if is_list else values[0]
        return arguments

    def _predict(
        self,
        request: Request,
        intent: Intent,
        arguments: Arguments,
        settled: set[str],
        offered: Arguments,
        lexicon: Lexicon,
    ) -> None:
        """`offered` is what the last request would give."""
        predictions = {
            name: each
            for name, each in self._reader.predicted(
                intent.name, request.encoding.get("values")
            ).items()
            if name not in settled and (name not in offered or each.probability > _SURELY_IMPLIED)
        }
        request.certainty *= self._reader.merge(
            intent, request.text, arguments, predictions, lexicon
        )

    def _parameters(self, request: Request, intent: Intent) -> Mapping[str, Parameter]:
        """A rule takes those that its own sentence can say."""
        parameters = self._spec.parameters_of(intent.name)
        if not (request.matched and request.matched.rule):
            return parameters
        references = request.matched.rule.template.expression.references
        names = {EXCLUDE}.intersection(parameters).union(r.slot for r in references if r.slot)
        return {name: parameters.get(name, {}) for name in names}

    def _continues(self, request: Request, intent: Intent, options: Options) -> float:
        """The probability that it goes on from the last request. A rule has seen to that itself."""
        if not request.past or intent.source == "rule":
            return 0.0
        if options.expect:  # an answer completes the request that the question was about
            is_answer = any(slot.name == options.expect for slot in intent.slots)
            return float(is_answer and intent.name == request.past[0].intent)
        return request.continuing.get(intent.name, 0.0) if request.continuing else 0.0

    def _take_pronouns(self, request: Request, intent: Intent) -> Arguments:
        """Take the pronouns out of the slots, and return what they stand for."""
        pronouns = [slot for slot in intent.slots if is_pronoun(slot)]
        if not pronouns or intent.source != "model" or not self._spec.follow_ups:
            return {}
        if is_interrupted(request.cell):
            request.certainty *= _PAST_SIDE_TALK
        intent.slots = tuple(slot for slot in intent.slots if slot not in pronouns)
        request.parse.slots = tuple(slot for slot in request.parse.slots if slot not in pronouns)
        said = {argument_name(slot.name, slot.role) for slot in intent.slots}
        named = {argument_name(slot.name, slot.role): slot.text for slot in pronouns}
        return {
            name: referent(name, pronoun, request.past, self._spec)
            for name, pronoun in named.items()
            if name not in said  # as in 主驾那边
        }


def _offered(
    request: Request, intent: Intent, arguments: Arguments, parameters: Mapping[str, Parameter]
) -> Arguments:
    return _not_ruled_out(carried_from(request.past[0], intent.name, arguments, parameters), intent)


def _carry(
    request: Request,
    intent: Intent,
    arguments: Arguments,
    parameters: Mapping[str, Parameter],
    continues: float,
) -> None:
    """Add the last request's values to `arguments`, if this one more likely than not goes on."""
    carried, last = _offered(request, intent, arguments, parameters), request.past[0]
    if carried:
        request.certainty *= max(continues, 1 - continues)
    if continues <= 0.5:
        return
    arguments |= carried
    arguments |= entailed(arguments, parameters)
    intent.carried = tuple(carried)
    is_same = (intent.name, arguments) == (last.intent, flattened(last.arguments))
    if is_same and "也" in request.tokens.symbols:
        request.certainty *= _NOTHING_NEW


def _not_ruled_out(values: Arguments, intent: Intent) -> Arguments:
    ruled_out = [slot.value for slot in intent.excluded]
    return {name: value for name, value in values.items() if value not in ruled_out}
