import asyncio
import json
import stat

import pytest

from silstm.errors import DataError
from silstm.serving.chat.history import recent_exchanges
from silstm.serving.chat.log import AnswerLog, conversation
from silstm.serving.chat.tools import Tools

ASKED, ANSWER = [{"role": "user", "content": "你好"}], {"role": "assistant", "content": "你好呀"}


def add(log, tools, **layout):
    asyncio.run(log.add(Tools(json.dumps(tools, **layout).encode()), {}, ASKED, ANSWER))


def kinds(path):
    return [next(iter(json.loads(line))) for line in path.read_text("utf-8").splitlines()]


def test_each_list_of_tools_is_written_once_whoever_writes(tmp_path, tool):
    path = tmp_path / "llm.jsonl"
    log, other_worker = AnswerLog(path), AnswerLog(path)
    add(log, [tool("a")])
    add(other_worker, [tool("a")], indent=2, sort_keys=True)
    add(AnswerLog(path), [tool("a")])
    add(log, [tool("b")])
    assert kinds(path) == ["tools", *["messages"] * 3, "tools", "messages"]


def test_a_log_is_private_and_starts_again_when_it_is_moved_away(tmp_path, tool):
    path = tmp_path / "llm.jsonl"
    path.touch(0o644)
    log = AnswerLog(path)
    add(log, [tool("a")])
    add(log, [tool("a")])
    old = path.rename(tmp_path / "old.jsonl")
    add(log, [tool("a")])
    assert kinds(path) == ["tools", "messages"]
    assert {stat.S_IMODE(file.stat().st_mode) for file in (old, path)} == {0o600}


def test_a_line_that_was_cut_short_spoils_no_other(tmp_path, tool):
    path = tmp_path / "llm.jsonl"
    path.write_text('{"tools":[{"ty')
    add(AnswerLog(path), [tool("a")])
    assert json.loads(path.read_text("utf-8").splitlines()[1]) == {"tools": [tool("a")]}


def test_a_log_that_cannot_be_written_stops_the_start_but_no_answer(tmp_path, tool, caplog):
    path = tmp_path / "logs" / "llm.jsonl"
    with pytest.raises(DataError, match="cannot write"):
        AnswerLog(path)
    path.parent.mkdir()
    log = AnswerLog(path)
    path.parent.rename(tmp_path / "gone")
    add(log, [tool("a")])
    add(log, [tool("a")])
    assert caplog.text.count("not logged") == 1


def test_history_has_no_prompts_no_pictures_and_little_of_results():
    calls = [{"id": "1", "function": {"name": "a", "arguments": "{}"}}]
    messages = [
        {"role": "system", "content": "机密"},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]},
        {"role": "assistant", "tool_calls": calls, "reasoning_content": "想一想"},
        {"role": "tool", "tool_call_id": "1", "content": "字" * 5000},
        {"role": "developer", "content": "机密"},
        *ASKED,
    ]
    assert conversation(recent_exchanges(messages)) == [
        {"role": "user", "content": ""},
        {"role": "assistant", "tool_calls": calls, "content": "", "weight": 0},
        {"role": "tool", "tool_call_id": "1", "content": "字" * 200},
        *ASKED,
    ]
