"""The docs' own commands and programs, run as a reader would run them."""

import importlib.util
import re
import shlex
from datetime import datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

import silstm
from silstm.cli import build_app
from silstm.config import Config

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def run_commands(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("silstm "):
            result = CliRunner().invoke(build_app(), shlex.split(line)[1:], catch_exceptions=False)
            assert result.exit_code == 0, result.output


@pytest.fixture
def checkout(tmp_path, monkeypatch, examples):
    (tmp_path / "examples").symlink_to(examples)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_tutorial_runs_and_prints_what_it_says(checkout, capsys):
    run_commands("docs/tutorial.md")
    assert "set_temperature" in (checkout / "reports/home/report.html").read_text("utf-8")
    capsys.readouterr()
    exec(*blocks("docs/tutorial.md", "python"), {})
    assert [capsys.readouterr().out] == blocks("docs/tutorial.md", "text")


def test_the_assistant_holds_the_dialog_of_its_page(checkout):
    run_commands("docs/assistant.md")
    source = importlib.util.spec_from_file_location("assistant", "examples/assistant.py")
    program = importlib.util.module_from_spec(source)
    source.loader.exec_module(program)
    assistant = program.Assistant(silstm.load("models/assistant"))
    page = (ROOT / "docs/assistant.md").read_text("utf-8")
    dialog = re.findall(r"^\| ([\u4e00-\u9fff]+) \| (\S+) \|", page, re.MULTILINE)
    assert len(dialog) == 7
    now = datetime(2027, 1, 1, 10)
    assert [(said, assistant.reply(said, now)) for said, _ in dialog] == dialog


def test_the_chinese_quick_start_prints_what_it_says(capsys):
    exec(*blocks("docs/quickstart.zh.md", "python"), {})
    assert capsys.readouterr().out == "music.play ['周杰伦', '青花瓷']\nmusic.pause\n曾小满\n"


def test_the_configs_page_gives_every_key():
    page = (ROOT / "docs/configs.md").read_text("utf-8")
    keys = []
    for name, value in Config().model_dump().items():
        keys += [f"{name}.{key}" for key in value] if value and isinstance(value, dict) else [name]
    assert re.findall(r"^\| `([\w.]+)` \|", page.partition("## Keys")[2], re.MULTILINE) == keys


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
