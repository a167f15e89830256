import re

import pytest

from silstm.values import infer_type


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ("10086 13800138000 幺幺零 661 95588 客服", "digits"),
        ("10086", "digits"),
        ("0571 010 021", "digits"),
        ("26度 二十六度", "number"),
        ("二十六度", "number"),
        ("2 12 3 4", "number"),
        ("100 250 1500 30000", "number"),
        ("一 二 三 五", "number"),
        ("三十 50 最大 最小 一点", "number"),
        ("三分 五分 4分", "number"),
        ("1号 2号 5号", "number"),
        ("今天 明早七点", "time"),
        ("今天 明天 七点半 十分钟 每天八点", "time"),
        ("十分钟 半小时 三天", "duration"),
        ("", None),
        ("最大 最小", None),
        ("一点 一些 十分", None),
        ("十一 十一 三", None),
        ("后天 十年 晚风 青花瓷 2002", None),
        ("三里屯 五道口 八一 西湖", None),
        ("八零后 九零后 二零一一 儿歌", None),
    ],
)
def test_a_slot_takes_the_type_of_nearly_all_its_values(values, kind):
    assert infer_type(values.split()) == kind


@pytest.mark.slow
def test_only_phone_numbers_are_typed_in_nlpcc(corpora):
    text = (corpora / "nlpcc2018" / "corpus.train.txt").read_text(encoding="utf-8")
    slots = {}
    for name, value in re.findall(r"<(\w+)>(.*?)</\1>", text):
        slots.setdefault(name, []).append(value.split("||")[-1])
    kinds = {name: kind for name, values in slots.items() if (kind := infer_type(values))}
    assert kinds == {"phone_num": "digits"}
