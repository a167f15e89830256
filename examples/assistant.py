"""A small assistant: it asks for a missing slot, offers choices, and confirms before it dials.

silstm train --base builtin --data examples/timers.txt --out models/assistant
python examples/assistant.py models/assistant
"""

import sys
from datetime import datetime

import silstm

CONTACTS = [
    {"value": "林小舟", "id": "c1"},
    {"value": "林小周", "id": "c2"},
    {"value": "曾小满", "id": "c3"},
]
# For each action: the slots that can complete it, and the question that asks for the first.
ACTIONS = {
    "navigation.open": (["destination"], "去哪里？"),
    "navigation.navigation": (["destination", "custom_destination"], "去哪里？"),
    "phone_call.make_a_phone_call": (["contact_name", "phone_num"], "打给谁？"),
    "timer.set": (["duration"], "多长时间？"),
}


class Assistant:
    def __init__(self, nlu: silstm.Pipeline) -> None:
        self.session = nlu.session(thesauri={"contact_name": CONTACTS})
        # The open question: a slot that was asked for, or the people who may be called.
        self.expected: str | None = None
        self.offered: list[silstm.Slot | silstm.Candidate] = []

    def reply(self, text: str, now: datetime) -> str:
        expected, offered = self.expected, self.offered
        self.expected, self.offered = None, []
        turn = self.session.parse(
            text,
            expect=expected,
            confirm=len(offered) == 1,
            choices=[callee.value for callee in offered] if len(offered) > 1 else None,
            now=now,
        )
        if turn.confirmed:
            (callee,) = offered
            return f"正在呼叫{callee.value}" + (f"（{callee.ids[0]}）" if callee.ids else "")
        if turn.choice is not None:
            return self.offer([offered[turn.choice]])
        if turn.intent != "OTHERS":
            return self.act(turn, now)
        if turn.confirmed is False:
            return "好的，不打了。"
        if offered:
            return self.offer(offered)
        self.expected = expected
        return "我没听懂。"

    def offer(self, callees: list[silstm.Slot | silstm.Candidate]) -> str:
        self.offered = callees
        if len(callees) == 1:
            return f"要打给{callees[0].value}吗？"
        choices = (f"第{n}个{callee.value}" for n, callee in zip("一二三", callees, strict=False))
        return f"你是说{'，还是'.join(choices)}？"

    def act(self, turn: silstm.Turn, now: datetime) -> str:
        if turn.intent not in ACTIONS:
            return f"好的（{turn.intent}）。"
        names, question = ACTIONS[turn.intent]
        slot = next((slot for slot in turn.slots if slot.name in names), None)
        if slot is None or (slot.name == "duration" and slot.resolved is None):
            self.expected = names[0]
            return question
        if slot.resolved and slot.name == "duration":
            return f"好的，{now + slot.resolved.value:%H:%M}提醒你。"
        if "destination" in slot.name:
            return f"正在前往{slot.value}"
        return self.offer([slot] if slot.listed or not slot.candidates else [*slot.candidates[:3]])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python examples/assistant.py MODEL, with a turn on each line of input")
    assistant = Assistant(silstm.load(sys.argv[1]))
    for line in sys.stdin:
        print(assistant.reply(line.strip(), datetime.now()), flush=True)
