"""The docs' own commands and programs, run as a reader would run them."""

import re
import runpy
import shlex
from datetime import datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

import silstm
from silstm.cli import build_app
from silstm.config import Config

ROOT = Path(__file__).parents[1]
READMES = ["README.md", "README.zh.md"]
DOCS = [f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md"))]


def read(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, language=r"\w+"):
    """A page's code, less the README's commands for its figures, which need the corpora."""
    text = re.sub(r"^## (Figures|指标)\n.*?(?=^## )", "", read(page), flags=re.DOTALL | re.M)
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [line for line in lines if line.startswith("silstm ")]


def run_commands(page):
    for line in commands(page):
        result = CliRunner().invoke(build_app(), shlex.split(line)[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output


def dialog(page):
    first_section = read(page).partition("\n## ")[0]
    return re.findall(r"^\| ([\u4e00-\u9fff]+) \| (\S+) \|", first_section.split("---|\n")[1], re.M)


def without_code(text):
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", without_code(read(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def checkout(tmp_path, monkeypatch, examples):
    (tmp_path / "examples").symlink_to(examples)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["README", "docs/tutorial", "docs/assistant"])
def test_a_chinese_page_has_the_code_of_its_english_one(name):
    """So running one page's code tests both."""
    assert blocks(f"{name}.zh.md") == blocks(f"{name}.md") != []


def test_the_chinese_assistant_page_has_the_same_dialog():
    assert dialog("docs/assistant.zh.md") == dialog("docs/assistant.md") != []


def test_the_readme_prints_what_it_says(capsys):
    (program,) = blocks("README.md", "python")
    exec(program, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", program)


def test_the_readme_trains_as_the_tutorial_does():
    assert commands("README.md") == commands("docs/tutorial.md")[:1]


def test_the_tutorial_quotes_its_example_files(examples):
    quoted = "".join(blocks("docs/tutorial.md", "(?:yaml|csv)")).splitlines()
    files = "".join(path.read_text("utf-8") for path in examples.glob("cabin*"))
    assert set(quoted) - set(files.splitlines()) == set()


@pytest.mark.slow
def test_the_tutorial_runs_and_prints_what_it_says(checkout, capsys):
    run_commands("docs/tutorial.md")
    assert "temperature.set" in (checkout / "reports/cabin/report.html").read_text("utf-8")
    capsys.readouterr()
    names, printed = {}, []
    for program in blocks("docs/tutorial.md", "python"):
        exec(program, names)
        printed.append(capsys.readouterr().out)
    assert printed == blocks("docs/tutorial.md", "text")


@pytest.mark.slow
def test_the_assistant_holds_the_dialog_of_its_page(checkout):
    run_commands("docs/assistant.md")
    assistant = runpy.run_path("examples/assistant.py")["Assistant"](
        silstm.load("models/assistant")
    )
    turns, now = dialog("docs/assistant.md"), datetime(2027, 1, 1, 10)
    assert len(turns) == 7
    assert [(said, assistant.reply(said, now)) for said, _ in turns] == turns


def test_the_snippets_of_the_assistant_page_run():
    nlu = silstm.load()
    names = {"silstm": silstm, "nlu": nlu, "session": nlu.session()}
    for program in blocks("docs/assistant.md", "python"):
        exec(program, names)
    assert names["decide"](names["nlu"].parse("小迪小迪")) == "ignore"


def test_the_configs_page_gives_every_key():
    keys = []
    for name, value in Config().model_dump().items():
        keys += [f"{name}.{key}" for key in value] if value and isinstance(value, dict) else [name]
    table = read("docs/configs.md").partition("## Keys")[2]
    assert re.findall(r"^\| `([\w.]+)` \|", table, re.M) == sorted(
        keys, key=lambda key: key.startswith("augment.")
    )


@pytest.mark.parametrize("readme", READMES)
def test_the_readme_lists_every_page(readme):
    table = read(readme).rpartition("\n## ")[2]
    assert [page for page in DOCS if f"]({page})" not in table] == []


@pytest.mark.parametrize("page", READMES + DOCS)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", without_code(read(page)))
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
