from silstm.formats import read_corpus
from silstm.training.data.split import hold_out
from silstm.types import Example, Span


def test_whole_sessions_are_held_out(examples):
    kept, held = hold_out(read_corpus([examples / "labelled.txt"]).examples, 0.3, seed=0)
    assert kept and held
    assert not {example.session for example in kept} & {example.session for example in held}


def test_no_wording_is_on_both_sides_and_a_rare_intent_stays():
    turns = [Example("停", ("stop",))] + [
        Example(verb + city, ("go",), (Span("city", 1, 3, city),))
        for verb in "去到回往上奔"
        for city in ("成都", "北京")
    ]
    for seed in range(10):
        kept, held = hold_out(turns, 0.5, seed)
        assert held and turns[0] in kept
        assert not {example.text[0] for example in kept} & {example.text[0] for example in held}
