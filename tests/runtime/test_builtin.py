"""What the built-in model's card promises."""

import pytest

import silstm


@pytest.mark.slow
def test_it_keeps_its_nlpcc_accuracy(corpora):
    nlpcc = corpora / "nlpcc2018"
    nlu = silstm.load(thesauri=nlpcc / "thesauri")
    assert silstm.evaluate(nlu, nlpcc / "corpus.test.txt").metrics["joint_accuracy"] >= 0.91


@pytest.mark.parametrize(
    ("before", "text", "requests"),
    [
        ("导航去机场", "先别退出导航", []),
        ("放首歌", "别停", []),
        ("放首歌", "别放了", [("music.pause",)]),
        ("", "我又没说要去西湖", []),
        ("", "她让我给林小舟打个电话", []),
        ("", "记得下午给林小舟打电话", []),
        ("导航去机场", "导航怎么退出", []),
        ("导航去西湖", "西湖不去了", [("navigation.cancel_navigation",)]),
        ("", "导航去西湖啊不对灵隐寺", [("navigation.navigation", "灵隐寺")]),
        ("导航去西湖", "不是西湖是西溪湿地", [("navigation.navigation", "西溪湿地")]),
        ("", "小爱同学打电话给林小舟", [("phone_call.make_a_phone_call", "林小舟")]),
        ("", "导航去外滩好吗", [("navigation.navigation", "外滩")]),
        ("", "带我去西湖附近的酒店", [("navigation.navigation", "西湖附近的酒店")]),
        ("放首歌", "这首听腻了", [("music.next",)]),
        (
            "",
            "放首稻香再给林小舟打电话",
            [("music.play", "稻香"), ("phone_call.make_a_phone_call", "林小舟")],
        ),
    ],
)
def test_it_understands_real_speech(nlu, before, text, requests):
    session = nlu.session()
    session.parse(before)
    intents = [intent for intent in session.parse(text).intents if intent.in_scope]
    assert [(i.name, *(slot.text for slot in i.slots)) for i in intents] == requests
