"""What only a real process shows: pipes, signals and the locale."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parents[2] / "run_nlpcc.py"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def ask(process, text):
    process.stdin.write(f"{text}\n".encode())
    process.stdin.flush()
    return process.stdout.readline().decode().split("\t")[1:3]


def test_a_pipe_is_answered_line_by_line_in_utf8_until_ctrl_c():
    command = [sys.executable, SCRIPT, "--session-file", "-"]
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}

    def heed_ctrl_c():  # a test run in the background inherits an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, env=environment, preexec_fn=heed_ctrl_c, **PIPES) as process:
        assert ask(process, "导航去机场") == ["导航去机场", "navigation.navigation"]
        assert ask(process, "取消") == ["取消", "navigation.cancel_navigation"]
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert process.stderr.read() == b"Interrupted.\n"


def test_a_reader_that_leaves_early_causes_no_noise():
    with subprocess.Popen([sys.executable, "-m", "silstm", "parse", "-"], **PIPES) as process:
        process.stdout.close()
        process.stdin.write("下一首\n".encode())
        process.stdin.close()
        assert process.wait(30) == 141
        assert process.stderr.read() == b""
