"""A small assistant: it asks for a missing slot, offers "did you mean", and sets a timer.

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
ORDINALS = ("第一个", "第二个", "第三个")


class Assistant:
    def __init__(self, nlu: silstm.Pipeline) -> None:
        self.session = nlu.session(thesauri={"contact_name": CONTACTS})
        self.expected: str | None = None
        self.offered: tuple[silstm.Candidate, ...] = ()

    def reply(self, text: str, now: datetime) -> str:
        offered, self.offered = dict(zip(ORDINALS, self.offered, strict=False)), ()
        if text in offered:
            self.session.remember("phone_call.make_a_phone_call")
            return f"正在呼叫{offered[text].value}（{offered[text].ids[0]}）"

        turn = self.session.parse(text, expect=self.expected, now=now)
        self.expected = None
        if turn.intent == "OTHERS":
            return "我没听懂。"
        if turn.intent not in ACTIONS:
            return f"好的（{turn.intent}）。"
        names, question = ACTIONS[turn.intent]
        slot = next((slot for slot in turn.slots if slot.name in names), None)
        if slot is None or (slot.name == "duration" and slot.resolved is None):
            self.expected = names[0]
            return question
        if slot.resolved and slot.name == "duration":
            return f"好的，{now + slot.resolved.value:%H:%M}提醒你。"
        if slot.name == "contact_name" and not slot.listed and slot.candidates:
            self.offered = slot.candidates[:3]
            choices = (f"{n}{c.value}" for n, c in zip(ORDINALS, self.offered, strict=False))
            return f"你是说{'，还是'.join(choices)}？"
        return f"正在{'前往' if 'destination' in slot.name else '呼叫'}{slot.value}"


if __name__ == "__main__":
    assistant = Assistant(silstm.load(sys.argv[1]))
    for line in sys.stdin:
        print(assistant.reply(line.strip(), datetime.now()), flush=True)
