from collections import Counter
from random import Random


def samples(templates, count, values=lambda name, rng: "林小舟"):
    rng = Random(0)
    return [templates.sample(rng, values) for _ in range(count)]


def test_spans_cover_the_spoken_form_and_carry_the_value(home):
    found = {
        (span.name, example.text[span.start : span.end], span.value)
        for example in samples(home, 2000)
        for span in example.spans
    }
    assert {("position", "司机位", "007"), ("callee", "林小舟", "林小舟")} <= found
    assert {"26", "二十六", "两", "负五"} <= {text for _, text, _ in found}


def test_permutations_and_skip_words_appear_without_spaces(home):
    texts = {example.text for example in samples(home, 1000)}
    assert {"打电话给林小舟", "给林小舟打电话", "麻烦给警察打电话"} <= texts


def test_a_template_weighs_the_same_however_many_wordings_it_has(read):
    templates = read({"a": ["(甲|乙|丙)" * 30, "丁"], "b": ["戊", "己"]})
    counts = Counter(len(example.text) > 1 for example in samples(templates, 2000))
    assert 420 < counts[True] < 580


def test_no_sentence_is_empty(read):
    assert all(example.text for example in samples(read({"a": ["[好][[的]呀]"]}), 200))


def test_english_keeps_its_spaces(read):
    templates = read({"a": ["(turn on [the] light[s];in {area})"]}, language="en")
    texts = {example.text for example in samples(templates, 100, lambda name, rng: "the hall")}
    assert {"turn on lights in the hall", "in the hall turn on the light"} <= texts


def test_a_value_is_invented_where_none_is_given(read):
    examples = samples(read({"a": ["去{city}"]}), 20, lambda name, rng: None)
    assert len({example.text for example in examples}) > 10
    assert all(example.spans[0].value == example.text[1:] for example in examples)


def test_a_sample_has_its_arguments_with_their_types(read):
    block = {
        "sentences": ["{c}第{1..1:n}档"],
        "slots": {"on": True},
        "excludes_context": {"k": "x"},
    }
    values = [{"in": "红", "out": [255, 0]}, {"in": "蓝", "context": {"k": "x"}}]
    for example in samples(read({"a": [block]}, lists={"c": {"values": values}}), 20):
        assert example.arguments == ({"on": True, "c": [255, 0], "n": 1},)
        assert [span.request for span in example.spans] == [0, 0]
