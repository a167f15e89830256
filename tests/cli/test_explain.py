import json

import pytest

from silstm.cli.display import parse_line
from silstm.types import Intent, Slot, Turn


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ("好的 --confirm", "Answer      yes"),
        ("第二个 --choices 王丽 --choices 李明", "Answer      choice 2"),
        ("西湖 --expect destination", "destination=西湖  (said)"),
        ("导航去机场 --intents music.pause,music.next", "Parse       OTHERS"),
    ],
)
def test_explain_takes_the_options_of_parse(run, options, shown):
    assert shown in run("explain", *options.split()).stdout


def test_explain_tells_the_matches_that_were_used_from_the_others(run):
    result = run("explain", "我想听周杰伦的青花词", "--format", "json")
    used = [match["value"] for match in json.loads(result.stdout)["matches"] if match["used"]]
    assert used == ["周杰伦", "青花瓷"]


@pytest.mark.parametrize("option", ["--now=tomorrow", "--defaults=卧室"])
def test_a_bad_time_or_default_is_refused(run, option):
    result = run("explain", "开灯", option)
    assert result.exit_code == 2 and "such as" in result.stderr


def test_a_parse_shows_its_call_where_that_holds_more_than_the_slots():
    slots = (Slot("position", "副驾", "副驾", 0, 2),)
    request = Intent("open", 0.9, slots=slots, arguments={"position": "副驾"})
    turn = Turn("副驾也开", (request,), slots)
    assert parse_line(turn) == "open  0.90  position=副驾"
    request.arguments |= {"target": "车窗", "level": 2}
    request.carried, request.missing = ("target",), ("mode",)
    assert parse_line(turn).partition("  => ")[2] == (
        "open(position=副驾, target=车窗 [carried], level=2 [inferred]); missing: mode; "
        "gives no tool call"
    )
