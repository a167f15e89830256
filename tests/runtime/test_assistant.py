import runpy
from datetime import datetime

import pytest

ASKED = "要打给曾小满吗？"
OFFERED = "你是说第一个林小舟，还是第二个林小周？"


@pytest.mark.parametrize(
    "dialog",
    [
        [("打给曾小满", ASKED), ("好的", "正在呼叫曾小满（c3）")],
        [("打给曾小满", ASKED), ("好，啊不对", "好的，不打了。"), ("好的", "我没听懂。")],
        [("打给曾小满", ASKED), ("不知道", ASKED), ("行", "正在呼叫曾小满（c3）")],
        [("打给曾小满", ASKED), ("不用了，导航去西湖", "正在前往西湖")],
        [("打给曾小满", ASKED), ("不对，打给林小舟", "要打给林小舟吗？")],
        [("打给林小州", OFFERED), ("后面那个", "要打给林小周吗？"), ("对", "正在呼叫林小周（c2）")],
        [("打给林小州", OFFERED), ("都不是", "好的，不打了。")],
        [("拨打10086", "要打给10086吗？"), ("嗯", "正在呼叫10086")],
    ],
)
def test_the_example_assistant_dials_only_after_a_yes(nlu, examples, dialog):
    assistant = runpy.run_path(str(examples / "assistant.py"))["Assistant"](nlu)
    assert [(said, assistant.reply(said, datetime(2027, 1, 1))) for said, _ in dialog] == dialog
