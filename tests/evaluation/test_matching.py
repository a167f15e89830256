import pytest

from silstm.evaluation import compare, evaluate
from silstm.types import Corpus, Example, Intent, Slot, Span, Turn


@pytest.mark.parametrize(
    ("gold", "predicted", "outcome"),
    [
        ("陳國華", "陳國華||陈国华", "kept"),
        ("陈国华", "陈国华||陳國華", "kept"),
        ("林 小舟", "林 小舟||林小舟", "kept"),
        ("稻[unk]香", "稻[unk]香||稻香", "kept"),
        ("乾安县", "乾安县||干安县", "spoiled"),
        ("ＫＦＣ", "ＫＦＣ||KFC", "kept"),
        ("138 1234 5678", "138 1234 5678||13812345678", "kept"),
        ("010-1234", "010-1234||0101234", "kept"),
        ("幺零零八六", "幺零零八六||10086", "kept"),
        ("陳國花||陳國華", "陳國花||陈国华", "corrected"),
        ("幺三八九||13 89", "幺三八九||1389", "corrected"),
        ("陳國花||陳國華", "陳國花||陈国花", "missed"),
        ("幺零零八六||10086", "幺零零八六", "missed"),
        ("138 1234", "138 1234||1381235", "spoiled"),
        ("2.5", "2.5||25", "spoiled"),
        ("-5", "-5||5", "spoiled"),
        ("C++", "C++||C", "spoiled"),
    ],
)
def test_gold_values_are_normalised_as_predicted_ones_are(score, gold, predicted, outcome):
    metrics = score((f"call 打<s>{gold}</s>", f"call 打<s>{predicted}</s>")).metrics
    assert metrics["joint_accuracy"] == (outcome in ("kept", "corrected"))
    assert metrics["correction"]["confusion"][outcome] == 1


def test_the_models_own_normalising_is_no_mistake(nlu, tmp_path):
    marked = [
        "打電話給<contact_name>陳國華</contact_name>",
        "拨打<phone_num>138 1234 5678</phone_num>",
    ]
    path = tmp_path / "gold.csv"
    rows = [f"{line},phone_call.make_a_phone_call" for line in marked]
    path.write_text("\n".join(["text,intent", *rows]), "utf-8")
    assert evaluate(nlu, path).metrics["joint_accuracy"] == 1


TWO = "on#on 开<d@0>灯</d@0>开<p@1>左</p@1><d@1>窗</d@1>"
POOLED = "on#on 开<d>灯</d>开<p>左</p><d>窗</d>"
MISPLACED = "on#on 开<d@0>灯</d@0>开<p@0>左</p@0><d@1>窗</d@1>"


@pytest.mark.parametrize("from_file", [False, True])
@pytest.mark.parametrize(
    ("gold", "predicted", "mistake"),
    [
        (TWO, TWO, None),
        (TWO, "on#on 开<d@1>灯</d@1>开<p@0>左</p@0><d@0>窗</d@0>", None),
        (TWO, POOLED.replace("on#on", "on"), "intent"),
        (TWO, TWO.replace("on#on", "on#on#on"), "intent"),
        (TWO, MISPLACED, "owner"),
        (TWO, POOLED, "owner"),
        (POOLED, MISPLACED, None),
        ("on#on 开<d@0>灯</d@0>开<p>左</p><d@1>窗</d@1>", MISPLACED, None),
        ("on#on <a@0>开</a@0>灯<a@1>开</a@1>窗", "on#on <a@0>开</a@0>灯开窗", "owner"),
        ("on#off <d@0>灯</d@0><d@1>窗</d@1>", "off#on <d@0>灯</d@0><d@1>窗</d@1>", "owner"),
        ("on 开<d>灯</d>", "on#on 开<d@0>灯</d@0>", "intent"),
        ("OTHERS#on 好热开<d@1>窗</d@1>", "on 好热开<d>窗</d>", None),
        ("OTHERS#a#b 嗯<d@1>灯</d@1><d@2>窗</d@2>", "a#b 嗯<d@0>灯</d@0><d@1>窗</d@1>", None),
        ("OTHERS#OTHERS 嗯啊", "OTHERS 嗯啊", None),
    ],
)
def test_each_request_needs_its_own_slots(score, gold, predicted, mistake, from_file):
    assert score((gold, predicted), from_file=from_file).verdicts[0].mistake == mistake


def test_tagged_corpora_score_a_set_of_intents_and_no_owners(score):
    rows = [(POOLED.replace("on#on", "on"), MISPLACED), (TWO, MISPLACED)]
    assert score(*rows, tagged=True).metrics["joint_accuracy"] == 1


@pytest.mark.parametrize(("cut", "right"), [(2, True), (4, False)])
def test_the_stretches_of_requests_say_whose_a_slot_is(cut, right):
    spans = (Span("d", 1, 2, "灯"), Span("d", 3, 4, "窗"))
    gold = Example("开灯开窗吧", ("on", "on"), spans, parts=((0, 2), (2, 5)))
    slots = tuple(Slot("d", span.value, span.value, span.start, span.end) for span in spans)
    turn = Turn(gold.text, (Intent("on", 1, 0, cut), Intent("on", 1, cut, 5)), slots)
    assert compare(Corpus([gold]), [turn], out_of_scope=None).verdicts[0].right == right


@pytest.mark.parametrize(
    ("gold", "predicted", "right"),
    [
        (("c:from", "c:to"), ("c:from", "c:to"), True),
        (("c:from", "c:to"), ("c:to", "c:from"), False),
        (("c:from", "c:to"), ("c", "c"), False),
        (("c", "c"), ("c:to", "c:from"), True),
        (("c", "c:to"), ("c:from", "c:to"), True),
    ],
)
def test_roles_count_where_the_gold_has_them(score, gold, predicted, right):
    line = "go <{0}>沪</{0}>到<{1}>杭</{1}>".format
    assert score((line(*gold), line(*predicted))).verdicts[0].right == right
