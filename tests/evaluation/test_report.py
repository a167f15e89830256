import json
import shutil

import pytest

from silstm.errors import DataError
from silstm.evaluation import write_report

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SESSION = [
    ("play 放<song>晚凤||晚风</song>", "play 放<song>晚凤||晚风</song>"),
    ("pause 取消", "hang_up 取消", 0.6),
    ("go 🚗去<city>西湖</city>", "go 🚗去西<city>湖</city>", 0.7),
    ("play 放<song>Snow||雪</song>", "play 放<song>Snow</song>", 0.8),
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Open an evaluation's report, which must load nothing else and log no error."""
    page, report, events = browser.new_page(), (tmp_path / "report.html").as_uri(), []
    for event in ("console", "pageerror"):
        page.on(event, lambda fault: events.append(fault))
    page.on("request", lambda request: events.append(request.url))

    def run(evaluation):
        write_report(evaluation, tmp_path)
        page.goto(report)
        return page

    yield run
    page.close()
    assert events == [report]


def test_writing_a_report_keeps_the_folders_other_files(score, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    evaluation = score(*SESSION, ("\ud800 嗯", "play 嗯"))
    write_report(evaluation, tmp_path)
    assert {p.name for p in tmp_path.iterdir()} == {"metrics.json", "notes.txt", "report.html"}
    assert json.loads((tmp_path / "metrics.json").read_bytes()) == evaluation.metrics


def test_a_file_in_the_folders_place_is_left_alone(score, tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(DataError, match="cannot write"):
        write_report(score(*SESSION), tmp_path / "taken")
    assert (tmp_path / "taken").read_text() == "mine"


def test_the_page_shows_scores_corrections_and_highlighted_mistakes(score, visit):
    page = visit(score(*SESSION))
    assert page.locator("#headlines dd").first.inner_text() == "25.00%"
    assert page.locator("#reliability circle").count() == 4
    assert page.locator("#corrections .words tbody th").all_inner_texts() == [
        "corrected",
        "left misheard",
    ]
    cancel, lake, _ = page.locator("article").all()
    assert lake.locator("mark.differs").all_inner_texts() == ["西湖city", "湖city"]
    cancel.get_by_text("session s1").click()
    assert "放晚凤" in cancel.inner_text()


def test_mistakes_filter_by_text_kind_and_confusion_and_sort_by_confidence(score, visit):
    page = visit(score(*SESSION))
    shown = page.locator("article")
    page.get_by_label("Order").select_option("confidence")
    assert "80.0%" in shown.first.inner_text()
    page.get_by_label("Kind").select_option("slot")
    assert (shown.count(), "西湖" in shown.inner_text()) == (1, True)
    page.get_by_label("Search").fill("snow")
    assert shown.count() == 0
    page.get_by_label("Kind").select_option("value")
    assert "Snow → 雪" in shown.inner_text()
    page.get_by_title("pause → hang_up").click()
    assert (shown.count(), "取消" in shown.inner_text()) == (1, True)


def test_users_text_and_labels_stay_text(score, visit):
    text = '</script><!--<i id="x">{{1+1}}&amp;=1+1'
    marked, label = text.replace("<", "\\<"), '"><i>&lt;'
    page = visit(score((f"{label} <s>{marked}||雪</s>", f"other <s>{marked}</s>")))
    assert page.locator("i").count() == 0
    for section, shown in [("list", text), ("corrections", text), ("intents", label)]:
        assert shown in page.locator(f"#{section}").inner_text()


def test_thousands_of_mistakes_are_built_a_page_at_a_time(score, visit):
    page = visit(score(*[(f"a{i % 100} 第{i}句", f"b 第{i}句") for i in range(3000)]))
    assert page.locator("#confusion tbody tr").count() == 40
    assert page.locator("article").count() == 100
    page.get_by_text("Show more").click()
    assert page.locator("article").count() == 200
    page.get_by_label("Search").fill("第2999句")
    assert page.locator("#count").inner_text() == "1 of 3,000"


def test_a_faultless_prediction_file_has_no_empty_sections(score, visit):
    page = visit(score(("open 开", "open 开"), from_file=True))
    assert page.locator("h2").all_inner_texts() == ["Intents", "Intent confusions", "Mistakes"]
    assert page.locator("#count").inner_text() == "Every turn is right."
