from silstm.training.data.decompose import taken_apart
from silstm.types import Example, Span


def turn(text, intents, *values, session=None):
    spans = tuple(Span("city", text.index(v), text.index(v) + len(v), v) for v in values)
    return Example(text, tuple(intents.split()), spans, session)


def test_a_remainder_takes_other_turns_apart():
    weather = turn("weather in oslo", "weather", "oslo")
    parts = taken_apart(
        [
            weather,
            turn("fly to rome and then stop the music", "fly stop", "rome"),
            turn("weather in oslo and also fly to rome", "fly weather", "oslo", "rome"),
            turn("stop the music , weather in oslo", "stop weather", "oslo"),
        ]
    )
    assert parts == [weather, turn("fly to rome", "fly", "rome"), turn("stop the music", "stop")]


def test_turns_that_are_not_plain_joins_stay_whole():
    examples = [
        turn("fly to trinidad", "fly", "trinidad"),
        turn("fly to trinidad and tobago with a meal", "fly meal", "trinidad and tobago"),
        turn("flights and fares to rome", "fly fare", "rome"),
        turn("fly to trinidad and stop", "fly stop", "trinidad", session="a"),
    ]
    assert sorted(taken_apart(examples), key=examples.index) == examples
