from silstm.correction import Corrector
from silstm.lexicon import Lexicon
from silstm.training.gate import fit_gate

PLACES = {"place": ["妇幼保健院", "锦江之星", "火车站"]}


def test_a_list_that_covered_little_of_the_data_corrects_only_homophones():
    lexicon = Lexicon.of(PLACES)
    gate = fit_gate(lexicon, [("place", f"某村{n}", f"某村{n}") for n in range(300)])
    corrector = Corrector(lexicon, gate=gate)
    assert corrector.correct("place", "仅江支星") == "锦江之星"
    assert corrector.correct("place", "市妇幼保健院") == "市妇幼保健院"
    # Any other list gets the whole gate.
    other = Corrector({"place": ["妇幼保健院", "人民广场"]}, gate=gate)
    assert other.correct("place", "妇幼健院") == "妇幼保健院"
