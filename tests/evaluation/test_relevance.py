from xml.etree import ElementTree

from silstm.evaluation import relevance_svg
from silstm.types import Relevance


def test_intents_are_rows_and_the_most_relevant_token_is_darkest():
    relevance = Relevance(["去", "<&", "\x00"], ["go", None], [[0.5, 0.25, 0], [0, 0.1, 0.2]])
    svg = ElementTree.fromstring(relevance_svg(relevance))
    cells = svg.findall("{*}rect[@fill-opacity]")
    assert [float(cell.get("fill-opacity")) for cell in cells] == [1, 0.5, 0, 0, 0.2, 0.4]
    assert cells[0].get("y") == cells[2].get("y") != cells[3].get("y")
    assert [text.text for text in svg.findall("{*}text")] == ["go", "(none)", "去", "<&", "\ufffd"]


def test_an_empty_turn_draws_no_cells():
    svg = ElementTree.fromstring(relevance_svg(Relevance([], ["OTHERS"], [[]])))
    assert not svg.findall("{*}rect[@fill-opacity]")
