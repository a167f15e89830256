import runpy

import pytest

import silstm

ASKED, CALLING = "要打给曾小满吗？", "正在呼叫曾小满。"
OFFERED = "要打给林小周，还是林小舟？"
DROPPED = "好的，不打了。"


@pytest.fixture(scope="module")
def model():
    return silstm.load("assistant")


@pytest.fixture
def replies(model, examples):
    assistant = runpy.run_path(str(examples / "assistant.py"))["Assistant"](model)
    return lambda dialog: [(said, assistant.reply(said)) for said, _ in dialog]


@pytest.mark.parametrize(
    "dialog",
    [
        [("打给曾小满", ASKED), ("好的", CALLING), ("好的", "我没听懂。")],
        [("打给增小满", ASKED), ("好，啊不对", DROPPED), ("好的", "我没听懂。")],
        [("打给曾小满", ASKED), ("不知道", ASKED), ("好，我看一下", ASKED), ("行", CALLING)],
        [("打给曾小满", ASKED), ("打给曾小满", ASKED)],
        [("打给曾小满", ASKED), ("不用了，导航去西湖", "navigate(destination=西湖)。")],
        [("打给曾小满", ASKED), ("不对，打给林小舟", "要打给林小舟吗？")],
        [("打给林小州", OFFERED), ("后面那个", "要打给林小舟吗？"), ("对", "正在呼叫林小舟。")],
        [("打给林小州", OFFERED), ("好的", OFFERED), ("都不是", DROPPED)],
        [("打电话", "打给谁？"), ("幺零零八六", "要打给10086吗？"), ("嗯", "正在呼叫10086。")],
        [("打给王建国", "通讯录里没有王建国。")],
    ],
)
def test_the_example_assistant_dials_only_after_a_yes(replies, dialog):
    assert replies(dialog) == dialog


@pytest.mark.parametrize(
    "dialog",
    [
        [("打开天窗然后导航去机场", "turn_on(target=天窗)。navigate(destination=机场)。")],
        [("打给曾小满然后打开天窗", ASKED), ("好的", f"{CALLING}turn_on(target=天窗)。")],
        [("定个闹钟", "多长时间？"), ("二十五分钟", "set_timer(duration=1500)。")],
    ],
)
def test_the_example_assistant_carries_out_every_request_in_order(replies, dialog):
    assert replies(dialog) == dialog
