import pytest

from silstm.training.data.requests import single_requests, with_parts
from silstm.types import Example, Span


def turn(text, intents, *slots):
    """A slot is its name and its text, and then its request if the file would give that."""
    spans = tuple(
        Span(name, text.index(value), text.index(value) + len(value), value, None, *request)
        for name, value, *request in slots
    )
    return Example(text, tuple(intents.split()), spans)


ALONE = [turn("去西湖", "go", ("place", "西湖")), turn("放稻香", "play", ("song", "稻香"))]


@pytest.mark.parametrize(
    ("example", "stretches"),
    [
        (turn("暂停然后挂电话", "pause hang_up"), ["暂停", "然后挂电话"]),
        (turn("暂停，再挂电话", "pause hang_up"), ["暂停", "，再挂电话"]),
        (turn("pause and hang up", "pause hang_up"), ["pause", " and hang up"]),
        (
            turn("去外滩吧放晴天", "go play", ("place", "外滩"), ("song", "晴天")),
            ["去外滩吧", "放晴天"],
        ),
        (turn("放再见然后暂停", "play pause", ("song", "再见")), ["放再见", "然后暂停"]),
        (
            turn("打开空调打开天窗", "on on", ("device", "空调", 0), ("device", "天窗", 1)),
            ["打开空调", "打开天窗"],
        ),
        # Nothing shows where these are joined, or the labels are not in spoken order.
        (turn("暂停挂电话", "pause hang_up"), ["暂停", "挂电话"]),
        (turn("暂停，挂电话，快点", "pause hang_up"), ["暂停，", "挂电话，快点"]),
        (turn("放晴天再去外滩", "go play", ("song", "晴天"), ("place", "外滩")), []),
        (turn("放晴天然后暂停", "pause play", ("song", "晴天")), []),
    ],
)
def test_requests_get_their_stretches_only_where_those_can_be_told(example, stretches):
    *alone, found = with_parts([*ALONE, example])
    assert alone == ALONE
    assert [found.text[start:end] for start, end in found.parts] == stretches


def test_the_stretches_that_a_file_gives_are_kept():
    example = Example("暂停然后挂电话", ("pause", "hang_up"), parts=((0, 2), (4, 7)))
    assert with_parts([example]) == [example]


def test_each_request_becomes_a_turn_with_its_own_slots():
    both = turn("去西湖放稻香", "go play", ("place", "西湖"), ("song", "稻香"))
    assert single_requests(with_parts([*ALONE, both])[-1]) == ALONE
    assert single_requests(both) == []
