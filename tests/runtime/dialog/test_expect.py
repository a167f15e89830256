"""The cases are model-written."""

from dataclasses import replace

import pytest

import silstm
from silstm.model.folder import BUILTIN, open_folder
from silstm.model.graphs import open_graphs


def slots(turn):
    return [(slot.name, slot.text) for slot in turn.slots]


@pytest.mark.parametrize(
    ("slot", "text"),
    [
        ("destination", "家"),
        ("destination", "酒吧"),
        ("destination", "不夜城"),
        ("contact_name", "诺诺"),
        ("contact_name", "可可"),
        ("contact_name", "莫莫"),
        ("song", "如果"),
    ],
)
def test_a_name_that_looks_like_a_function_word_fills_the_slot(nlu, slot, text):
    assert slots(nlu.parse(text, expect=slot)) == [(slot, text)]


@pytest.mark.parametrize(
    "text",
    [
        "不是妈妈",
        "不要打给妈妈",
        "妈妈，不对",
        "不是妈妈也不是爸爸",
        "不是妈妈，我想想",
        "不对，不是妈妈",
    ],
)
def test_a_denied_value_fills_nothing(nlu, text):
    turn = nlu.parse(text, expect="contact_name")
    assert turn.slots == () and turn.intent != "phone_call.make_a_phone_call"


@pytest.mark.parametrize(
    "text",
    ["不是妈妈是爸爸", "不是妈妈，打给爸爸", "是爸爸不是妈妈", "妈妈，不对，爸爸", "不是，爸爸"],
)
def test_a_correction_fills_the_value_that_is_meant(nlu, text):
    turn = nlu.parse(text, expect="contact_name")
    assert slots(turn) == [("contact_name", "爸爸")]
    assert turn.slots[0].start == text.index("爸爸")


def refusing(nlu, *, is_few_shot):
    """The built-in model, made to refuse every turn."""
    graphs, featuriser = open_graphs(BUILTIN), open_folder(None).featuriser

    def intents(inputs):
        outputs = graphs.intents(inputs)
        outputs["probabilities"][:] = 0.001
        outputs["probabilities"][:, 0] = 0.99
        return outputs

    featuriser.spec = replace(featuriser.spec, refuses_unfamiliar=is_few_shot)
    changed = graphs._replace(intents=intents, whole=None)
    return silstm.Pipeline.from_graphs(changed, featuriser, nlu.catalogue.lexicon)


def test_a_listed_value_fills_the_slot_though_the_network_refuses_it(nlu):
    session = refusing(nlu, is_few_shot=False).session(thesauri={"song": ["红色"]})
    turn = session.peek("红色吧", expect="song")
    assert slots(turn) == [("song", "红色")] and turn.intents[0].confidence > 0.9
    assert session.parse("橙子皮", expect="song").slots == ()


def test_a_few_shot_model_takes_a_short_phrase_unsurely_and_leaves_a_sentence(nlu):
    model = refusing(nlu, is_few_shot=True)
    turn = model.parse("嗯，小河口吧", expect="destination")
    assert slots(turn) == [("destination", "小河口")] and turn.confidence < 0.6
    talk = ["你是谁", "我饿了", "不知道", "打开空调", "取消"]
    assert [text for text in talk if model.parse(text, expect="destination").slots] == []


@pytest.mark.parametrize("slot", ["contact_name", "destination"])
def test_a_non_answer_fills_no_slot(nlu, slot):
    texts = [
        "随便",
        "随便吧",
        "确定",
        "不知道",
        "我也不知道",
        "等一下",
        "嗯",
        "呃那个",
        "好的",
        "对",
    ]
    texts += ["不是", "不要", "都行", "我想想", "还没想好", "你说什么", "无所谓", "OK", "谢谢"]
    assert [text for text in texts if nlu.parse(text, expect=slot).slots] == []


@pytest.mark.parametrize("title", ["随便", "等一下", "不知道"])
def test_a_listed_entry_is_an_answer_whatever_it_says(nlu, title):
    turn = nlu.session(thesauri={"song": [title]}).parse(title, expect="song")
    assert [(slot.name, slot.value) for slot in turn.slots] == [("song", title)]
