import json
import tarfile
from pathlib import Path

import pytest

import silstm
from silstm.model.folder import BUILTIN, open_folder
from silstm.model.graphs import open_graphs
from silstm.model.memorised import LabelledRequest, Memorised
from silstm.model.predictor import Predictor
from silstm.runtime.engine import Engine
from silstm.runtime.explanations.occlusion import MOST_WORDS
from silstm.runtime.nlu.matcher import Matcher

RELEASED = sorted(Path(__file__).parents[1].glob("release/*/*.tar.xz"))


def test_a_words_weight_is_what_parsing_without_it_shows(nlu):
    text = "🚗导航去机场"
    why = nlu.explain(text)
    assert (why.turn.intent, why.turn.slots) == ("navigation.navigation", nlu.parse(text).slots)
    assert (why.requests[0].decided_by, why.rule, why.without_memory) == ("model", None, None)
    assert why.ranking == tuple(why.turn.ranking)
    assert [word.text for word in why.words] == ["导航", "去", "机场"]
    for word in why.words:
        rest = nlu.parse(text[: word.start] + text[word.end :])
        expected = dict(rest.ranking).get(why.turn.intent, 0)
        assert word.without == pytest.approx(expected, abs=0.02)
        assert (word.weight > 0) == (word.without < why.turn.confidence)


def test_a_session_explains_what_its_memory_changes_and_remembers_nothing(nlu):
    session = nlu.session()
    session.parse("导航去机场")
    state, why = session.state, session.explain("取消")
    assert session.state == why.state == state
    assert why.turn.intent == "navigation.cancel_navigation"
    assert why.without_memory.intent == nlu.parse("取消").intent != why.turn.intent
    assert why.requests[0].without_memory < 0.5 < why.requests[0].with_memory


@pytest.mark.parametrize(("name", "exact"), [("曾小满", True), ("增小满", False)])
def test_thesaurus_matches_include_the_sessions_own(nlu, name, exact):
    why = nlu.session(thesauri={"contact_name": ["曾小满"]}).explain(f"嗯，打给{name}")
    (match,) = [match for match in why.matches if match.slot == "contact_name"]
    assert (match.text, match.value, match.start, match.exact) == (name, "曾小满", 4, exact)


def test_a_rule_is_given_with_its_file_and_line(car_rules):
    why = silstm.load(rules=car_rules, wake_words=["小迪小迪"]).explain("小迪小迪导航去月球")
    assert (why.rule.template, why.rule.path, why.rule.line) == ("导航去月球", str(car_rules), 22)
    assert (why.turn.text, why.turn.intent) == ("小迪小迪导航去月球", "OTHERS")
    assert why.ranking[0].name == "navigation.navigation"


def test_a_memorised_example_is_said_to_decide_each_of_its_requests(nlu):
    number, memorised = nlu.spec.intent_number, Memorised()
    requests = [
        LabelledRequest(number("music.next"), 0, 2, []),
        LabelledRequest(number("navigation.open"), 2, 4, []),
    ]
    memorised.put("换换看图", {None: requests})
    predictor = Predictor(open_graphs(BUILTIN), open_folder(None).featuriser)
    engine = Engine(predictor, Matcher(nlu.spec, memorised=memorised))
    why = silstm.Pipeline(engine, nlu.catalogue.lexicon, None).explain("换换，看图")
    assert [(each.text, each.intent, each.decided_by) for each in why.requests] == [
        ("换换", "music.next", "example"),
        ("看图", "navigation.open", "example"),
    ]


def test_each_part_of_a_cut_turn_has_its_own_reasons(nlu, car_rules):
    stages, folder = open_graphs(BUILTIN), open_folder(None)

    def encoder(inputs):
        """The built-in encoder, but a turn of eight tokens is cut after its third."""
        outputs = stages.encoder(inputs)
        boundaries = outputs["states"][..., 0] * 0.0 - 9
        if boundaries.shape[1] == 8:
            boundaries[:, 3] = 9
        return outputs | {"boundaries": boundaries}

    predictor = Predictor(stages._replace(encoder=encoder, whole=None), folder.featuriser)
    engine = Engine(predictor, silstm.load(rules=car_rules)._engine.matcher)
    cutting = silstm.Pipeline(engine, nlu.catalogue.lexicon, None)
    first, second = cutting.explain("透透气导航去机场").requests
    assert (first.text, first.decided_by, first.words) == ("透透气", "rule", ())
    assert (second.decided_by, second.ranking[0].name) == ("model", "navigation.navigation")
    assert "".join(word.text for word in second.words) == "导航去机场"
    assert len(cutting.parse("透透气导航去机场", expect="destination").intents) == 2


def test_the_nearest_examples_come_with_their_places(nlu, tmp_path, car_rules):
    data = tmp_path / "data.txt"
    data.write_text(
        "text\tintent\n声音大点\tlouder\n打开台灯\ton\n声音小点\tquieter\n声音大点\tlouder\n",
        "utf-8",
    )
    nearest = nlu.explain("声音再大点", data=data).nearest
    assert [(near.intents, near.line) for near in nearest] == [(("louder",), 2), (("quieter",), 4)]
    assert nlu.explain("打开台灯。", data=data).nearest[0].similarity == 1
    assert nlu.explain("老规矩吧", data=car_rules).nearest[0].line == 15


def test_long_and_empty_turns_are_bounded(nlu):
    text = "导航去机场接小王" * 64
    why = nlu.explain(text)
    assert all(0 < len(request.words) <= MOST_WORDS for request in why.requests)
    assert nlu.explain(" 。").requests[0].decided_by == "empty"
    with pytest.raises(silstm.LimitError):
        nlu.explain(text + "啊")
    with pytest.raises(silstm.UsageError):
        nlu.explain(None)


@pytest.mark.parametrize("archive", RELEASED, ids=lambda path: path.name)
def test_released_models_of_both_backends_explain_their_parses(archive, tmp_path):
    with tarfile.open(archive) as opened:
        opened.extractall(tmp_path, filter="data")
    session = silstm.load(tmp_path).session()
    record = json.loads(archive.with_suffix("").with_suffix(".json").read_text("utf-8"))
    for old in record["dialog"]:
        why = session.explain(old["text"])
        assert [request.intent for request in why.requests] == old["intents"]
        assert all(each.words or each.decided_by == "empty" for each in why.requests)
        assert json.loads(json.dumps(why.to_dict())) == why.to_dict()
        session.parse(old["text"])


def test_a_request_that_a_later_check_drops_is_not_put_down_to_the_network(nlu):
    [request] = nlu.explain("不是妈妈", expect="contact_name").requests
    assert (request.intent, request.decided_by) == (nlu.out_of_scope, "refusal")
    assert nlu.explain("今天天气不错").requests[0].decided_by == "model"
