import pytest

from silstm.training.data.descriptions import described_turns, warn_of_unseen
from silstm.types import Example, Tool


@pytest.mark.parametrize(
    ("description", "texts"),
    [
        ("打开车窗。位置可以为空", ["打开车窗"]),
        ("当用户想要查询快递时调用", ["查询快递"]),
        ("关闭小窗，即退出画中画，比如全屏", ["关闭小窗", "退出画中画"]),
        ("设置闹钟，如“明早七点叫我”", ["设置闹钟", "明早七点叫我"]),
        ("Opens a window.", []),
        ("", []),
    ],
)
def test_a_description_gives_examples_that_say_nothing_of_arguments(description, texts):
    turns = described_turns([Tool("do", description, {})], is_chinese=True)
    assert turns == [Example(text, ("do",), names_only=True) for text in texts]


def test_a_tool_with_no_example_is_named(caplog):
    tools = [Tool(name, "", {}) for name in ("open", "close")]
    warn_of_unseen(tools, [Example("开窗", ("open",))], None)
    (message,) = caplog.messages
    assert message.endswith(": close")
