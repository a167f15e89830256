"""Answer the turns that the model is sure of, pass the rest to an LLM, and log its answers.

python examples/llm_fallback.py --report report --endpoint URL --llm NAME --log llm.jsonl

It reads a turn from each line of standard input, and prints an assistant's message as JSON.
The endpoint's key, if it needs one, is read from the variable LLM_API_KEY.
"""

import argparse
import json
import os
import sys
import uuid
from collections import deque
from pathlib import Path

import requests

import silstm
from silstm.tool_calls import function_name
from silstm.types import Intent, Slot, Turn

PROMPT = (
    "You are a voice assistant. Call a function for each request, in spoken order. Give each "
    "argument in the user's exact words. If no function fits, reply in one short sentence."
)
REMEMBERED_TURNS = 5
TIMEOUT = 20  # seconds
LLM_FAILURES = (requests.RequestException, ValueError, LookupError, TypeError, AttributeError)


def tools_of(nlu):
    """A function for each intent, with its slots as arguments. Descriptions would help the LLM."""
    allowed = dict(zip(nlu.spec.intents, nlu.spec.allowed, strict=True))
    return [
        {
            "type": "function",
            "function": {
                "name": function_name(intent),
                "description": intent,
                "parameters": {
                    "type": "object",
                    "properties": {slot: {"type": "string"} for slot in allowed.get(intent, [])},
                },
            },
        }
        for intent in nlu.intents
        if intent != nlu.out_of_scope
    ]


class Dialog:
    """One user's conversation."""

    def __init__(self, nlu, threshold, endpoint, llm, log, chat=False):
        self.nlu, self.threshold, self.chat = nlu, threshold, chat
        self.url, self.llm, self.log = endpoint.rstrip("/") + "/chat/completions", llm, Path(log)
        self.id, self.session = uuid.uuid4().hex, nlu.session()
        self.tools = tools_of(nlu)
        self.intents = {function_name(intent): intent for intent in nlu.intents}
        self.history = deque(maxlen=REMEMBERED_TURNS)  # each turn's messages, for the LLM
        self.unlogged = []  # the local turns that the memory cell holds

    def reply(self, text):
        """Who answered, and the assistant's message."""
        before = self.session.state
        turn = self.session.parse(text)
        in_scope = turn.intent != self.nlu.out_of_scope
        if turn.parse_confidence >= self.threshold and (in_scope or not self.chat):
            self.unlogged = [turn] if in_scope else [*self.unlogged[:1], turn]
            return "local", self.answer(turn)
        # The model's guess is not what happened, so it leaves the memory.
        self.session = self.nlu.session(state=before)
        try:
            content, calls = self.ask(text)
            asked = tuple(self.request(intent, arguments) for intent, arguments in calls)
        except LLM_FAILURES as error:
            print(f"warning: no answer from the LLM: {error!r}", file=sys.stderr)
            return "nobody", {"role": "assistant", "content": "抱歉，请再说一遍。"}
        self.session.remember(asked[-1].name if asked else self.nlu.out_of_scope)
        self.write_log(text, content, calls)
        return "llm", self.answer(Turn(text, asked or (Intent(None, 1.0),)), content)

    def ask(self, text):
        """The LLM's words, and its calls as (intent, arguments)."""
        earlier = [message for messages in self.history for message in messages]
        system, user = {"role": "system", "content": PROMPT}, {"role": "user", "content": text}
        key = os.environ.get("LLM_API_KEY")
        response = requests.post(
            self.url,
            json={"model": self.llm, "messages": [system, *earlier, user], "tools": self.tools},
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=TIMEOUT,
        )
        response.raise_for_status()
        message = response.json()["choices"][0]["message"]
        functions = [call["function"] for call in message.get("tool_calls") or []]
        calls = [(self.intents[f["name"]], json.loads(f["arguments"] or "{}")) for f in functions]
        return message.get("content"), calls

    def request(self, intent, arguments):
        """One of the LLM's calls, with its times and numbers resolved as the model's own are."""
        spec, slots = self.nlu.spec, []
        for argument, given in arguments.items():
            name, role = spec.roles.get(argument, (argument, None))
            kind = spec.slot_types.get(name)
            for value in given if isinstance(given, list) else [given]:
                if value not in (None, ""):
                    words = str(value)
                    resolved = silstm.resolve(words, kind) if kind else None
                    slots.append(Slot(name, words, words, 0, 0, resolved=resolved, role=role))
        return Intent(intent, 1.0, slots=tuple(slots))

    def answer(self, turn, content=None):
        """The message for a turn, which joins the history that the LLM is shown."""
        calls = turn.to_tool_calls()
        message = {"role": "assistant", "content": content or ""}
        if calls:
            message["tool_calls"] = calls
        # A real assistant runs the calls here, and gives their results.
        results = [{"role": "tool", "tool_call_id": call["id"], "content": "ok"} for call in calls]
        self.history.append([{"role": "user", "content": turn.text}, message, *results])
        return message

    def write_log(self, text, content, calls):
        """Log the LLM's answer under the model's own names, after the local turns before it."""
        functions = [
            {"name": intent, "arguments": json.dumps(arguments, ensure_ascii=False)}
            for intent, arguments in calls
        ]
        tool_calls = [{"type": "function", "function": function} for function in functions]
        reply = {"role": "assistant", "content": content, "tool_calls": tool_calls}
        records = [turn.to_dict() for turn in self.unlogged]
        records.append({"messages": [{"role": "user", "content": text}, reply]})
        lines = [json.dumps({"session_id": self.id} | r, ensure_ascii=False) for r in records]
        self.log.touch(0o600)
        with self.log.open("a", encoding="utf-8") as file:
            file.write("\n".join(lines) + "\n")
        self.unlogged = []


def threshold_of(report, accuracy):
    """The report's threshold, or one that passes on every turn if none reaches the accuracy."""
    metrics = json.loads((report / "metrics.json").read_text("utf-8"))
    threshold = metrics[f"threshold_at_{accuracy}"]
    return float("inf") if threshold is None else threshold


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--model", help="a model folder; the built-in model by default")
    add("--report", required=True, type=Path, help="the folder of `silstm evaluate --report`")
    add("--accuracy", type=int, choices=(90, 95, 99), default=95, help="of local answers, in %%")
    add("--endpoint", required=True, help="an OpenAI-compatible base URL, usually ending in /v1")
    add("--llm", required=True, help="the name of the endpoint's model")
    add("--log", required=True, type=Path, help="the JSON Lines file to append to")
    add("--chat", action="store_true", help="pass on every out-of-scope turn too")
    given = parser.parse_args()
    try:
        threshold, nlu = threshold_of(given.report, given.accuracy), silstm.load(given.model)
        given.log.touch(0o600)
    except KeyError:
        parser.error("the report has no thresholds; write it with `silstm evaluate --report`")
    except (OSError, ValueError, silstm.SilstmError) as error:
        parser.error(str(error))
    dialog = Dialog(nlu, threshold, given.endpoint, given.llm, given.log, given.chat)
    for text in filter(None, map(str.strip, sys.stdin)):
        try:
            source, message = dialog.reply(text)
        except silstm.LimitError as error:
            print(f"warning: {error}", file=sys.stderr)
        else:
            print(json.dumps({"answered_by": source} | message, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
