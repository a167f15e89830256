import json

import pytest

from silstm.errors import DataError
from silstm.evaluation import compare, compare_models, evaluate, write_comparison, write_report
from silstm.types import Corpus, Example, Intent, Turn

SESSION = [
    ("play 放<song>晚凤||晚风</song>", "play 放<song>晚凤||晚风</song>"),
    ("pause 取消", "hang_up 取消", 0.6),
    ("go 🚗去<city>西湖</city>", "go 🚗去西<city>湖</city>", 0.7),
    ("play 放<song>Snow||雪</song>", "play 放<song>Snow</song>", 0.8),
]


def test_writing_a_report_keeps_the_folders_other_files(score, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    evaluation = score(*SESSION, ("\ud800 嗯", "play 嗯"))
    write_report(evaluation, tmp_path)
    assert {p.name for p in tmp_path.iterdir()} == {"metrics.json", "notes.txt", "report.html"}
    assert json.loads((tmp_path / "metrics.json").read_bytes()) == evaluation.metrics


def test_a_report_is_as_private_as_its_data(scripted, tmp_path):
    data = tmp_path / "gold.csv"
    data.write_text("text,intent\n开,on\n", "utf-8")
    data.chmod(0o600)
    old, new = scripted("off 开"), scripted("on 开")
    write_report(evaluate(old, data), tmp_path / "report")
    write_comparison(compare_models(old, new, data), tmp_path / "report")
    assert [path.stat().st_mode & 0o777 for path in tmp_path.glob("report/*")] == [0o600] * 4


def test_a_file_in_the_folders_place_is_left_alone(score, tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(DataError, match="cannot write"):
        write_report(score(*SESSION), tmp_path / "taken")
    assert (tmp_path / "taken").read_text() == "mine"


@pytest.mark.slow
def test_the_page_shows_scores_corrections_and_highlighted_mistakes(score, visit):
    page = visit(score(*SESSION))
    assert page.locator("#headlines dd").first.inner_text() == "25.00%"
    assert page.locator("#reliability .parse").count() == 4
    assert page.locator("#corrections .rows tbody th").all_inner_texts() == [
        "left misheard",
        "corrected",
    ]
    cancel, lake, _ = page.locator("article").all()
    assert lake.locator("mark.differs").all_inner_texts() == ["西湖city", "湖city"]
    cancel.get_by_text("session s1").click()
    assert "放晚凤" in cancel.inner_text()


@pytest.mark.slow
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


@pytest.mark.slow
def test_users_text_and_labels_stay_text(score, visit):
    text = '</script><!--<i id="x">{{1+1}}&amp;=1+1'
    marked, label = text.replace("<", "\\<"), '"><i>&lt;'
    page = visit(score((f"{label} <s>{marked}||雪</s>", f"other <s>{marked}</s>")))
    assert page.locator("i").count() == 0
    for section, shown in [("list", text), ("corrections", text), ("intents", label)]:
        assert shown in page.locator(f"#{section}").inner_text()


@pytest.mark.slow
def test_thousands_of_mistakes_are_built_a_page_at_a_time(score, visit):
    page = visit(score(*[(f"a{i % 100} 第{i}句", f"b 第{i}句") for i in range(3000)]))
    assert page.locator("#matrix tbody tr").count() == 40
    assert page.locator("article").count() == 100
    page.get_by_text("Show more").click()
    assert page.locator("article").count() == 200
    page.get_by_label("Search").fill("第2999句")
    assert page.locator("#count").inner_text() == "1 of 3,000"


@pytest.mark.slow
def test_a_faultless_prediction_file_has_no_empty_sections(score, visit):
    page = visit(score(("open 开", "open 开"), from_file=True))
    assert page.locator("h2").all_inner_texts() == ["Intents", "Intent confusions", "Mistakes"]
    assert page.locator("#count").inner_text() == "Every turn is right."


INTENTS = [f"navigation.cancel_navigation_{name}" for name in "abcdefghij"]
PLACE = "去<custom_destination>{}</custom_destination>".format
ROUTE = "杭州市西湖区文三路数字经济产业园"
CROWDED = [
    *[(f"{name} 取消", f"{name} 取消") for name in INTENTS] * 90,
    *[(f"{INTENTS[7]} 不去了", f"{INTENTS[2]} 不去了", 0.4)] * 69,
    *[(f"{INTENTS[1]} 算了", f"{INTENTS[0]} 算了", 0.6)] * 3,
    *[(f"{INTENTS[0]} {PLACE('西胡||西湖')}",) * 2] * 5,
    (f"{INTENTS[0]} {PLACE(ROUTE)}", f"{INTENTS[0]} {PLACE(f'{ROUTE}||{ROUTE}东门')}"),
]
BROKEN_NAMES = """names => names.filter(name => {
  const range = document.createRange();
  range.selectNodeContents(name);
  return new Set([...range.getClientRects()].map(box => box.top)).size > 1;
}).map(name => name.textContent)"""


@pytest.mark.slow
@pytest.mark.parametrize("width", [390, 1280])
def test_names_stay_whole_and_no_figure_is_cut_off(score, visit, width):
    page = visit(score(*CROWDED), width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    hidden = "boxes => boxes.map(box => box.scrollWidth - box.clientWidth)"
    assert set(page.locator(".scroll, .rows td").evaluate_all(hidden)) == {0}
    names = page.locator(".rows .name :is(a, span), article > .line > span:not(.text), mark small")
    assert names.count() > 100
    assert names.evaluate_all(BROKEN_NAMES) == []


@pytest.mark.slow
def test_names_stay_in_view_while_a_wide_matrix_scrolls(score, visit):
    page = visit(score(*[(f"a{i} 嗯", f"a{i + 1} 嗯") for i in range(30)]), 390)
    page.locator("#confusion > .scroll").evaluate("box => box.scrollLeft = 400")
    assert 0 < page.locator("#matrix .name span").first.bounding_box()["x"] < 50


@pytest.mark.slow
def test_the_worst_comes_first_and_is_darkest(score, visit):
    page = visit(score(*CROWDED))
    assert page.locator("#intents tbody th").first.inner_text() in (INTENTS[7], INTENTS[2])
    assert page.locator("#confusion .rows td").all_inner_texts() == ["69", "3"]
    assert "needless change" in page.locator("#corrections .rows tbody tr").first.inner_text()
    opacity = "cell => parseFloat(getComputedStyle(cell).backgroundColor.split('/')[1])"
    many, few = (page.locator(".errors", has_text=n).evaluate(opacity) for n in ("69", "3"))
    assert many > 3 * few


@pytest.mark.slow
def test_tables_sort_and_an_intents_name_finds_its_rows_and_turns(score, visit):
    page = visit(score(*CROWDED))
    intents = page.locator("#intents")
    intents.get_by_role("button", name="Gold").dblclick()
    assert intents.locator("tbody tr").first.locator("td").last.inner_text() == "159"
    intents.get_by_label("Find a row").fill("Navigation_B")
    assert intents.locator("tbody th:visible").all_inner_texts() == [INTENTS[1]]
    intents.get_by_role("link").click()
    assert page.locator("#count").inner_text() == "3 of 73"
    page.get_by_label("Search").fill(INTENTS[2])
    assert page.locator("#count").inner_text() == "69 of 73"


@pytest.mark.slow
def test_a_wrong_turn_shows_each_request_with_its_own_slots(score, visit):
    marked = "on#on 开<d@0>灯</d@0>开<p@{0}>左</p@{0}><d@1>窗</d@1>".format
    page = visit(score((marked(1), marked(0))))
    lines = page.locator("article .line").all()
    assert [line.locator("mark").all_inner_texts() for line in lines] == [
        ["灯d"], ["左p", "窗d"], ["灯d", "左p"], ["窗d"],
    ]  # fmt: skip
    assert "slot in the wrong request" in page.locator("article").inner_text()


@pytest.mark.slow
def test_a_figure_opens_just_the_turns_that_it_counts(score, visit):
    page = visit(
        score(
            ("a#b 漏了", "a 漏了"),
            ("a 多了", "a#b 多了"),
            ("a#b 错了", "b#c 错了"),
            ("a <city>杭州</city>杭州", "a 杭州<city>杭州</city>"),
            ("a <city_code>city</city_code>", "a city"),
        )
    )

    def opened(link):
        link.click()
        return page.locator("article > .line:nth-of-type(1) .text").all_inner_texts()

    assert opened(page.get_by_title("b → OTHERS")) == ["漏了"]
    assert opened(page.get_by_title("OTHERS → b")) == ["多了"]
    assert opened(page.locator("#intents").get_by_role("link", name="b")) == ["漏了", "多了"]
    assert opened(page.get_by_role("link", name="city", exact=True)) == ["杭州city杭州"]
    assert len(opened(page.get_by_role("button", name="Show all"))) == 4


@pytest.mark.slow
def test_a_wrong_call_shows_its_arguments_and_their_origins(visit):
    gold = Example("副驾呢", ("open",), arguments=({"target": "车窗", "level": 2},), kind="pronoun")
    request = Intent("open", 0.9, arguments={"target": "<i>", "level": 2.0}, carried=("target",))
    request.missing = ("position",)
    page = visit(compare(Corpus([gold]), [Turn(gold.text, (request,))], out_of_scope=None), 390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("link", name="pronoun").click()
    assert page.locator("code.differs").all_inner_texts() == ["target=车窗", "target=<i>carried"]
    assert page.locator(".call em").inner_text() == "missing: position; gives no tool call"
    assert page.locator("#origins tbody").inner_text().split() == [
        "inferred", "1", "100.00", "carried", "1", "0.00",
    ]  # fmt: skip


@pytest.mark.slow
def test_the_page_plots_the_turns_answered_and_names_the_thresholds(score, visit):
    page = visit(score(*SESSION))
    assert len(page.locator("#coverage polyline").get_attribute("points").split()) == 4
    rows = page.locator("#coverage tbody tr").all_inner_texts()
    assert [row.split() for row in rows] == [[f"{n}%", "0.9", "25.00"] for n in (90, 95, 99)]
