import pytest

from silstm.formats import markup
from silstm.formats.spans.markup import MarkupError, escape, parse_labels, unescape
from silstm.types import Span


def test_markup_gives_the_heard_text_and_the_corrected_value():
    marked = "听<singer>王菲</singer>的<song>红斗||红豆</song>"
    text, spans = parse_labels(marked)[:2]
    assert text == "听王菲的红斗"
    assert spans == (Span("singer", 1, 3, "王菲"), Span("song", 4, 6, "红豆"))
    assert markup(text, spans) == marked


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("a\tb\nc", r"a\tb\nc"),
        ("<b>a||b</b>", r"\<b>a\|\|b\</b>"),
        ("=1+1", r"\=1+1"),
        ("@妈妈 -1", r"\@妈妈 -1"),
        ("AC\\DC", r"AC\\DC"),
    ],
)
def test_special_characters_are_escaped(text, cell):
    assert escape(text) == cell
    assert unescape(cell) == text


@pytest.mark.parametrize("marked", [r"AC\DC", r"1\+1", "3<5", "a||b", "a < b > c"])
def test_other_backslashes_and_brackets_are_literal(marked):
    assert parse_labels(marked)[:2] == (marked, ())


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("<song>红豆", "never closed"),
        ("红豆</song>", "closes nothing"),
        ("<song>红豆</singer>", "closed by"),
        ("<song>红<style>豆</style></song>", "overlap"),
        ("<song></song>", "empty"),
        ("<song>红豆||</song>", "empty"),
    ],
)
def test_broken_markup_names_its_fault(marked, cause):
    with pytest.raises(MarkupError, match=cause):
        parse_labels(marked)[:2]
