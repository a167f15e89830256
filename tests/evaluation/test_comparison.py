import json

import pytest
from rich.console import Console

from silstm.errors import DataError, UsageError
from silstm.evaluation import (
    compare_models,
    comparison,
    comparison_summary,
    differences,
    write_comparison,
)
from silstm.types import Corpus, Example


@pytest.fixture
def models(scripted):
    old = scripted("off 开", "off 关", "play 放<s>雪</s>", "OTHERS 嗯")
    new = scripted("on 开", "on 关", "play 放<s>雪||学</s>", "chat 嗯", out_of_scope="chat")
    return old, new


def labelled(*sessions):
    examples = [Example("开", ("on",), session=session) for session in sessions]
    return Corpus([*examples, Example("关", ("off",)), Example("嗯", ())])


def test_fixed_and_broken_turns_are_counted_for_each_intent(models):
    result = compare_models(*models, labelled(None, None))
    assert [(c.kind, c.example.text) for c in result.changes] == [
        ("fixed", "开"), ("fixed", "开"), ("broken", "关"),
    ]  # fmt: skip
    figures = result.figures
    assert (figures["old"]["joint_accuracy"], figures["new"]["joint_accuracy"]) == (0.5, 0.75)
    assert list(figures["intents"]) == ["off", "on", "chat"]
    assert figures["intents"]["on"] == {"turns": 2, "fixed": 2, "broken": 0, "old": 0, "new": 1}


@pytest.mark.parametrize(
    ("sessions", "significant"),
    [([None] * 12, True), ("abcdefghijkl", True), ("aaaaaabbbbbb", False)],
)
def test_turns_of_one_session_are_one_piece_of_evidence(models, sessions, significant):
    figures = compare_models(*models, labelled(*sessions)).figures
    assert (figures["fixed"], figures["significant"]) == (12, significant)


def test_a_log_gives_every_difference_and_keeps_only_the_first(models, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "KEPT_DIFFERENCES", 2)
    (tmp_path / "log.txt").write_text("开\n嗯\n放雪\n开\n", "utf-8")
    seen = []
    result = compare_models(*models, tmp_path / "log.txt", on_difference=seen.append)
    assert [(c.example.line, c.kind) for c in seen] == [(1, "intent"), (3, "value"), (4, "intent")]
    assert result.changes == seen[:2]
    assert (result.figures["turns"], result.figures["differing"]) == (4, 3)
    assert result.figures["intent_changes"] == [{"old": "off", "new": "on", "turns": 2}]


def test_a_slot_in_another_request_is_a_difference(scripted):
    old, new = (scripted(f"a#b <s@{n}>雪</s@{n}>") for n in (0, 1))
    assert compare_models(old, new, Corpus([Example("雪")])).figures["kinds"] == {"owner": 1}


def test_only_the_sessions_silent_longest_are_forgotten(nlu, monkeypatch):
    monkeypatch.setattr(differences, "BATCH_TURNS", 1)
    monkeypatch.setattr(differences, "REMEMBERED_SESSIONS", 2)
    start = "导航去机场"
    turns = [("a", start), ("b", start), ("a", start), ("c", start), ("a", "取消"), ("b", "取消")]
    log = [Example(text, session=session) for session, text in turns]
    *_, (_, kept, _), (_, forgotten, _) = differences.side_by_side(nlu, nlu, log)
    assert kept.intents == ("navigation.cancel_navigation",)
    assert forgotten.intents == (nlu.parse("取消").intent,) != kept.intents


def test_no_turns_or_a_log_among_labelled_files_is_refused(models, tmp_path):
    log, gold = tmp_path / "log.txt", tmp_path / "gold.csv"
    log.write_text("")
    with pytest.raises(UsageError, match="no turn"):
        compare_models(*models, log)
    log.write_text("开\n", "utf-8")
    gold.write_text("text,intent\n开,on\n", "utf-8")
    with pytest.raises(DataError, match=r"log\.txt, line 1"):
        compare_models(*models, [gold, log])


def test_the_json_holds_the_figures_and_each_change(models, tmp_path):
    write_comparison(compare_models(*models, labelled("a")), tmp_path)
    written = json.loads((tmp_path / "comparison.json").read_bytes())
    assert (written["fixed"], written["broken"], written["p_value"]) == (1, 1, 1)
    sides = [written["changes"][1][side]["intents"] for side in ("gold", "old", "new")]
    assert sides == [["off"], ["off"], ["on"]]


@pytest.mark.slow
@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_lists_broken_turns_first(models, visit, width):
    page = visit(compare_models(*models, labelled("a", "a")), width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert "could be noise" in page.locator("#conclusion").inner_text()
    assert page.locator("article").first.inner_text().startswith("broken")
    page.get_by_role("link", name="on", exact=True).click()
    assert page.locator("#count").inner_text() == "3 of 3"


@pytest.fixture
def hidden_loss(scripted):
    """The one wrong turn stays wrong, but now counts against `on`."""
    old, new = scripted("on 开", "play 关"), scripted("on 开", "on 关")
    return compare_models(old, new, Corpus([Example("开", ("on",)), Example("关", ("off",))]))


def test_a_fall_in_f1_shows_though_no_turn_was_broken(hidden_loss):
    console = Console(width=100, record=True)
    console.print(comparison_summary(hidden_loss))
    [row] = [line for line in console.export_text().splitlines() if "│ on " in line]
    assert row.replace("│", "").split()[-4:] == ["100.00", "66.67", "-33.33", "worse"]
    assert (hidden_loss.figures["broken"], hidden_loss.figures["changed_sessions"]) == (0, 0)


@pytest.mark.slow
def test_each_loss_is_marked_and_opens_its_turns(hidden_loss, visit):
    page = visit(hidden_loss)
    row = page.locator("#intents tbody tr").first
    assert row.locator(".worse").inner_text().strip() == "-33.33"
    row.get_by_role("link").click()
    assert page.locator("article .text").all_inner_texts() == ["关"] * 3


def test_an_argument_that_no_slot_shows_is_a_difference_and_is_scored(scripted):
    old, new = scripted("on 开"), scripted("on 开")
    new.turns["开"].intents[0].arguments = {"target": "灯"}
    assert compare_models(old, new, Corpus([Example("开")])).figures["kinds"] == {"argument": 1}
    gold = Corpus([Example("开", ("on",), arguments=({"target": "灯"},))])
    [change] = compare_models(old, new, gold).changes
    assert (change.kind, change.moved) == ("fixed", {("intent", "on"), ("argument", "target")})


@pytest.mark.slow
def test_a_logs_page_shows_both_parses_as_text(scripted, visit):
    old, new = scripted('"><i> \\<i>'), scripted("b \\<i>")
    page = visit(compare_models(old, new, Corpus([Example("<i>")])))
    assert page.locator("article .line > *").all_inner_texts() == [
        "old", '"><i>', "<i>", "new", "b", "<i>",
    ]  # fmt: skip
    assert page.locator("i").count() == 0
