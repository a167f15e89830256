"""From a turn to the calls that Home Assistant is to make. It is all of them or none."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from cachetools import TTLCache

from silstm.load_options import LoadOptions
from silstm.runtime.dialog.state import CONTEXT_SECONDS
from silstm.serving.home_assistant.calls import (
    TARGET_SLOTS,
    Call,
    RefusalError,
    call_of,
    kind_of,
)
from silstm.serving.home_assistant.home import Area, Home
from silstm.serving.home_assistant.languages import LANGUAGES, Language, Message, variant_of
from silstm.serving.home_assistant.safety import clash, is_exact, opens_guarded, undoes
from silstm.types import MAX_TURN_CHARACTERS, Turn

MAX_CONVERSATIONS = 1000
# Templates such as 开灯 are complete only with an area, so a session always has one.
_NO_ROOM = "(no room)"
_PLURAL = re.compile("[们們哋都些]")

_State = dict[str, Any] | None  # a session's

log = logging.getLogger("silstm")


class Answer(NamedTuple):
    """With no calls, the turn is not recognised, and `reason` is what to say."""

    calls: list[Call]
    reason: str = ""


class _Conversation(NamedTuple):
    state: _State = None
    done: tuple[Call, ...] = ()  # the calls of its last turn that had any


class Agent:
    def __init__(self, loading: LoadOptions, threshold: float) -> None:
        self._loading, self._threshold = loading, threshold
        first = Language(LANGUAGES[0], loading)  # the others load when they are first spoken
        self._languages, self._home = {LANGUAGES[0]: first}, first.listed_home
        seconds = CONTEXT_SECONDS if loading.context_seconds is None else loading.context_seconds
        self._conversations: TTLCache[str, _Conversation] = TTLCache(MAX_CONVERSATIONS, seconds)

    def move_to(self, home: Home) -> None:
        if home != self._home:
            if len(home.devices) != len(self._home.devices) or self._home.rooms is None:
                log.info("Home Assistant exposes %d entities", len(home.devices))
            self._home = home
            for language in self._languages.values():
                language.learn(home)

    def answer(
        self,
        text: str,
        language: str | None = None,
        conversation_id: str | None = None,
        satellite_id: str | None = None,
        device_id: str | None = None,
    ) -> Answer:
        if not (variant := variant_of(language)):
            return Answer([], "silstm understands only Chinese")
        tongue, room = self._language(variant), self._home.room_of(satellite_id, device_id)
        if len(text) > MAX_TURN_CHARACTERS:
            return Answer([], tongue.say(Message.NOT_UNDERSTOOD))
        before = self._conversations.get(conversation_id or "", _Conversation())
        turn, state = self._parse(text, before.state, tongue, room)
        try:
            calls, reason = self._calls(turn, before.done, tongue, room), ""
            after = _Conversation(state, tuple(calls))
        except RefusalError as refusal:
            calls, reason = [], tongue.say(refusal.message)
            # Side talk changes nothing. After a refused request, 它 would be a guess.
            after = _Conversation() if turn.intents[0].in_scope else before
        if conversation_id and after is not before:
            self._conversations[conversation_id] = after
        # A device's earlier state is not known, so a repair can only report what it leaves.
        left = [old for old in before.done if not any(undoes(call, old) for call in calls)]
        if turn.intents[0].replaces and any(not old.is_question for old in left):
            note = tongue.say(Message.NOT_UNDONE)
            if not calls:
                return Answer([], f"{reason}。{note}")
            calls[-1] = replace(calls[-1], speech="。".join(filter(None, [calls[-1].speech, note])))
        return Answer(calls, reason)

    def _parse(
        self, text: str, state: _State, tongue: Language, room: Area | None
    ) -> tuple[Turn, _State]:
        def parse(intents: Iterable[str]) -> tuple[Turn, _State]:
            session = tongue.nlu.session(
                state=state, defaults={"area": room.names[0] if room else _NO_ROOM}
            )
            turn = session.parse(text, intents=[*intents, tongue.nlu.out_of_scope])
            return turn, session.state

        turn, after = parse(tongue.intents)
        # 停止 is for a mower only in a home that has one.
        kinds = {device.kind for device in self._home.devices}
        lacking = {i.name for i in turn.intents if kind_of(i.name) not in (None, *kinds)}
        if lacking and (other := parse(tongue.intents - lacking))[0].intents[0].rule:
            is_at_hand = all(kind_of(each.name) in kinds - {None} for each in other[0].intents)
            if is_at_hand and other[0].confidence >= turn.confidence and not other[0].left_out:
                return other
        return turn, after

    def _calls(
        self, turn: Turn, done: Sequence[Call], tongue: Language, room: Area | None
    ) -> list[Call]:
        is_whole = not turn.left_out and all(i.rule and i.is_complete for i in turn.intents)
        if not (is_whole and turn.parse_confidence >= self._threshold):
            raise RefusalError(Message.NOT_UNDERSTOOD)
        # A follow-up refers to one request, so it would do only a part of 把它们关掉.
        is_referring = any(TARGET_SLOTS.intersection(each.carried) for each in turn.intents)
        if is_referring and len(done) + len(turn.intents) > 2 and _PLURAL.search(turn.text):
            raise RefusalError(Message.ONE_AT_A_TIME)
        # A request that the same turn repairs is never sent.
        kept = [request for request, later in pairwise(turn.intents) if not later.replaces]
        calls: list[Call] = []
        for request in (*kept, turn.intents[-1]):
            last = next(reversed([*done, *calls]), None)
            calls.append(call := call_of(request, tongue, self._home, room, last))
            if opens_guarded(call) and not ("name" in call.slots and is_exact(request, turn)):
                raise RefusalError(Message.SAY_ITS_NAME)
            if command := call.slots.get("conversation_command"):
                self._check_delayed(command, tongue, room)
            # One that fails in Home Assistant would cancel the others halfway.
            is_in_vain = "domain" in call.slots and not call.targets
            if kept and is_in_vain and any(device.area for device in self._home.devices):
                raise RefusalError(Message.NO_DEVICE)
        if any(clash(*pair) for pair in combinations(calls, 2)):
            raise RefusalError(Message.ONE_AT_A_TIME)
        return calls

    def _check_delayed(self, command: str, tongue: Language, room: Area | None) -> None:
        """A timer gives its command to Home Assistant's own agent, which forgives nothing."""
        turn, _ = self._parse(command, None, tongue, room)
        self._calls(turn, (), tongue, room or Area((_NO_ROOM,)))
        if len(turn.intents) > 1 or not is_exact(turn.intents[0], turn):
            raise RefusalError(Message.NOT_UNDERSTOOD)

    def _language(self, variant: str) -> Language:
        if variant not in self._languages:
            self._languages[variant] = Language(variant, self._loading)
            if self._home.rooms is not None:
                self._languages[variant].learn(self._home)
        return self._languages[variant]
