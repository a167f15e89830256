import pytest

from silstm.errors import DataError, UsageError
from silstm.evaluation import compare
from silstm.types import Corpus, Example, Intent, Turn


@pytest.mark.parametrize(
    ("gold", "predicted", "right", "right_if_tagged"),
    [
        ("play 放<song>晚风</song>", "play 放<song>晚风</song>", True, True),
        ("play 放<song>晚风</song>", "stop 放<song>晚风</song>", False, False),
        ("play 放<song>晚风</song>", "play 放晚风", False, False),
        ("play 放<song>晚凤||晚风</song>", "play 放<song>晚凤</song>", False, True),
        ("play 放<song>晚风</song>", "play <song>放晚风||晚风</song>", True, False),
        ("play <song>雪</song>啊<song>雪</song>", "play 雪啊<song>雪</song>", True, False),
        ("play 放<song>雪</song>", "play <city>放</city><song>雪</song>", True, False),
        ("OTHERS 晚风", "OTHERS <song>晚风</song>", True, False),
        ("go#play 去<city>沪</city>放歌", "play#go 去<city>沪</city>放歌", True, True),
        ("go#play 去<city>沪</city>放歌", "go 去<city>沪</city>放歌", False, False),
    ],
)
def test_session_files_score_values_and_tag_files_score_spans(
    score, gold, predicted, right, right_if_tagged
):
    assert score((gold, predicted)).metrics["joint_accuracy"] == right
    assert score((gold, predicted), tagged=True).metrics["joint_accuracy"] == right_if_tagged


@pytest.mark.parametrize("out_of_scope", [None, "OTHERS"])
def test_no_predicted_intent_matches_a_gold_turn_with_none(score, out_of_scope):
    evaluation = score((" 嗯", " 嗯"), ("play 放", " 放"), out_of_scope=out_of_scope)
    assert [verdict.right for verdict in evaluation.verdicts] == [True, False]


def test_an_unknown_intent_in_a_prediction_file_is_out_of_scope(score):
    metrics = score(("OTHERS 嗯", "<pad> 嗯"), from_file=True).metrics
    assert (metrics["joint_accuracy"], metrics["unknown_intent_turns"]) == (1, 1)


def test_a_models_intent_is_wrong_even_if_the_gold_data_never_uses_it(score):
    assert score(("OTHERS 嗯", "play 嗯")).metrics["joint_accuracy"] == 0


@pytest.mark.parametrize(
    "refused", [Turn("嗯", (Intent("OTHERS", 0),), error="too long"), Example("嗯", ("!unparsed",))]
)
def test_a_refused_turn_is_never_right(refused):
    gold = Corpus([Example("嗯", ("OTHERS",))])
    metrics = compare(gold, [refused], out_of_scope="OTHERS").metrics
    assert (metrics["joint_accuracy"], metrics["unparsed_turns"]) == (0, 1)


def test_unlabelled_turns_are_not_scored():
    examples = [Example("放", ("play",)), Example("嗯")]
    assert compare(Corpus(examples), examples, out_of_scope=None).metrics["turns"] == 1
    with pytest.raises(UsageError, match="no labelled turn"):
        compare(Corpus(examples[1:]), examples[1:], out_of_scope=None)


def lines(path, *texts):
    return [Example(text, ("play",), path=path, line=i) for i, text in enumerate(texts, 1)]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (("一", "二"), "out.txt: 2 predictions for 3 gold turns"),
        (("一", "三"), 'out.txt, line 2: the text is "三", but gold.txt, line 2 has "二"'),
        (("一", "三", "二"), "out.txt, line 2: .* in the same order"),
        ((), "0 predictions for 3 gold turns"),
    ],
)
def test_predictions_for_other_turns_are_refused(texts, message):
    gold = Corpus(lines("gold.txt", "一", "二", "三"))
    with pytest.raises(DataError, match=message):
        compare(gold, lines("out.txt", *texts), out_of_scope=None)


def test_a_system_may_respell_case_spaces_and_punctuation():
    gold = Corpus(lines("gold.txt", "放 Let It Go。"))
    assert compare(gold, lines("out.txt", "放letitgo"), out_of_scope=None).verdicts[0].right
