"""The docs' own commands and programs, run as a reader would run them."""

import ast
import re
import runpy
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import silstm
from silstm.cli import build_app
from silstm.config import Config

ROOT = Path(__file__).parents[1]
READMES = ["README.md", "README.zh.md"]
DOCS = [f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md"))]
TWINS = [page for page in READMES + DOCS if page.endswith(".zh.md")]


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


def printed_by(page, capsys):
    """What each of a page's programs prints, when they are run in order."""
    names, printed = {}, []
    capsys.readouterr()
    for program in blocks(page, "python"):
        exec(program, names)
        printed.append(capsys.readouterr().out)
    return printed


def dialog(page):
    first_section = read(page).partition("\n## ")[0]
    return re.findall(r"^\| ([\u4e00-\u9fff]+) \| (.+?) \|", first_section.split("---|\n")[1], re.M)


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


@pytest.mark.parametrize("name", [page.removesuffix(".zh.md") for page in TWINS])
def test_a_chinese_page_has_the_code_of_its_english_one(name):
    """So running one page's code tests both."""
    assert blocks(f"{name}.zh.md") == blocks(f"{name}.md") != []


def test_the_chinese_assistant_page_has_the_same_dialog():
    assert dialog("docs/assistant.zh.md") == dialog("docs/assistant.md") != []


def test_the_readme_prints_what_it_says(capsys):
    assert printed_by("README.md", capsys) == blocks("README.md", "text") != []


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
    assert printed_by("docs/tutorial.md", capsys) == blocks("docs/tutorial.md", "text")


def test_the_assistant_holds_the_dialog_of_its_page(examples):
    program = runpy.run_path(str(examples / "assistant.py"))
    assistant, turns = program["Assistant"](silstm.load("assistant")), dialog("docs/assistant.md")
    assert len(turns) == 7
    assert [(said, assistant.reply(said)) for said, _ in turns] == turns


def test_the_snippets_of_the_assistant_page_run(capsys):
    acted, _, prefetched, _ = printed_by("docs/assistant.md", capsys)
    assert [line.split()[0] for line in acted.splitlines()] == ["turn_on", "play"]
    assert prefetched == "prefetch 青花瓷\n"


def test_the_assistant_page_reads_its_replies_as_it_says(nlu):
    rows = re.findall(r"^\| (True|False|None) \| .+ \| (.+) \|$", read("docs/assistant.md"), re.M)
    stated = {reply: value for value, replies in rows for reply in replies.split("; ")}
    assert {r: str(nlu.parse(r, confirm=True).confirmed) for r in stated} == stated != {}


@pytest.mark.parametrize("page", ["docs/calls.md", "docs/conversations.md", "docs/python.md"])
def test_each_expression_has_the_value_in_its_comment(page):
    program, names, found, stated = "".join(blocks(page, "python")), {}, [], []
    for statement in ast.parse(program).body:
        comment = program.splitlines()[statement.end_lineno - 1].partition("  # ")[2]
        if isinstance(statement, ast.Expr) and comment:
            found.append(eval(ast.unparse(statement), names))
            stated.append(ast.literal_eval(comment))
        else:
            exec(ast.unparse(statement), names)
    assert found == stated != []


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


@pytest.mark.parametrize("page", [*READMES, *DOCS, "CHANGELOG.md"])
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", without_code(read(page)))
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
