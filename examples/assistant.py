"""A small assistant: it carries out each request, asks for what is missing, and confirms a call.

Run `python examples/assistant.py`, and type a turn on each line.
"""

import sys
from typing import Any

import silstm

CONTACTS = ["林小舟", "林小周", "曾小满"]
# The functions that need one of some arguments, and the question that asks for the first.
NEEDS = {
    "navigate": (["destination"], "去哪里？"),
    "call": (["contact", "number"], "打给谁？"),
    "set_timer": (["duration", "time"], "多长时间？"),
}


class Assistant:
    def __init__(self, nlu: silstm.Pipeline) -> None:
        self.session = nlu.session(thesauri={"contact": CONTACTS})
        self.question = ""  # the open one
        self.options: dict[str, Any] = {}  # what tells `parse` of that question
        self.waiting: list[silstm.Intent] = []  # the requests that came after it

    def reply(self, text: str) -> str:
        turn = self.session.parse(text, **self.options)
        requests = [request for request in turn.intents if request.in_scope]
        if not requests and turn.confirmed is None and turn.choice is None:
            return self.question or "我没听懂。"
        offered = self.options.get("choices", [])
        self.question, self.options, said = "", {}, ""
        if turn.choice is not None:  # a yes chooses the only choice
            callee = offered[turn.choice]
            said = f"正在呼叫{callee}。" if turn.confirmed else self.offer([callee])
        elif not requests:
            said = "好的，不打了。"
        self.waiting[:0] = requests
        while self.waiting and not self.question:
            said += self.carry_out(self.waiting.pop(0))
        return said

    def carry_out(self, request: silstm.Intent) -> str:
        arguments = request.arguments
        needed, question = NEEDS.get(request.name or "", ([], ""))
        if needed and arguments.keys().isdisjoint(needed):
            return self.ask(question, expect=needed[0])
        if not request.is_complete:
            return "这个我做不到。"
        if request.name != "call":
            return (
                f"{request.name}({', '.join(f'{k}={arguments[k]}' for k in sorted(arguments))})。"
            )
        if "number" in arguments or arguments["contact"] in CONTACTS:
            return self.offer([arguments.get("number") or arguments["contact"]])
        near = [candidate.value for slot in request.slots for candidate in slot.candidates]
        return self.offer(near) if near else f"通讯录里没有{arguments['contact']}。"

    def offer(self, callees: list[str]) -> str:
        question = f"要打给{'，还是'.join(callees)}{'吗' if len(callees) == 1 else ''}？"
        return self.ask(question, choices=callees, confirm=len(callees) == 1)

    def ask(self, question: str, **options: Any) -> str:
        self.question, self.options = question, options
        return question


if __name__ == "__main__":
    assistant = Assistant(silstm.load("assistant"))
    for line in sys.stdin:
        print(assistant.reply(line.strip()), flush=True)
