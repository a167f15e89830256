"""What does nothing, what is excluded and where a turn is cut, through the shipped form network."""

import shutil
from dataclasses import replace

import pytest

import silstm
from silstm.model.folder import BUILTIN, MANIFEST, open_folder, write_manifest

RULES = """
language: zh-CN
intents:
  switch_on:
    data: [{sentences: ["打开{device}", "[把]{device}打开"]}]
  switch_off:
    data: [{sentences: ["(关掉|关){device}", "[把]{device}(关掉|关了)"]}]
  add:
    data: [{sentences: ["采购单加上{item}"]}]
  is_locked:
    data: [{sentences: ["{device}锁了吗"]}]
  remind:
    data: [{sentences: ["十分钟后{item}"]}]
  compare:
    data: [{sentences: ["对比{device}和{item}"]}]
lists:
  device: {wildcard: true}
  item: {wildcard: true}
"""


def builtin_with(folder, forms):
    shutil.copytree(BUILTIN, folder)
    opened = open_folder(folder)
    (folder / MANIFEST).unlink()
    write_manifest(folder, replace(opened.spec, forms=forms), opened.config)
    return folder


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    forms = {"music.pause": ["stop"]}
    folder = builtin_with(tmp_path_factory.mktemp("forms") / "model", forms)
    return silstm.load(folder, thesauri={"song": ["别说话", "晴天", "我和我的祖国"]})


@pytest.fixture(scope="module")
def older(tmp_path_factory):
    return builtin_with(tmp_path_factory.mktemp("older") / "model", None)


@pytest.fixture(scope="module", params=["with forms", "older"])
def ruled(request, tmp_path_factory, older):
    folder = tmp_path_factory.mktemp("rules")
    (folder / "rules.yaml").write_text(RULES, "utf-8")
    model = older if request.param == "older" else builtin_with(folder / "model", {})
    return silstm.load(model, rules=folder / "rules.yaml")


def requests(turn):
    return [(i.name, *(slot.value for slot in i.slots)) for i in turn.intents if i.in_scope]


@pytest.mark.parametrize(
    "text",
    [
        "不要把空调打开",
        "采购单加上盐了吗",
        "她让我把空调打开",
        "等到家再把空调打开",
        "打开车窗算了不开了",
        "不要把车窗和座椅加热打开",
    ],
)
def test_a_wildcard_obeys_nothing_that_is_not_asked(ruled, text):
    assert requests(ruled.parse(text)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("前门锁了吗", [("is_locked", "前门")]),
        ("十分钟后收衣服", [("remind", "收衣服")]),
        ("对比空调和风扇", [("compare", "空调", "风扇")]),
    ],
)
def test_a_rule_keeps_the_form_of_its_own_sentence(ruled, text, expected):
    assert requests(ruled.parse(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("打开加湿器关掉热水器", [("switch_on", "加湿器"), ("switch_off", "热水器")]),
        ("采购单加上盐，关灯", [("add", "盐"), ("switch_off", "灯")]),
        ("把窗帘和加湿器都关了", [("switch_off", "窗帘"), ("switch_off", "加湿器")]),
        ("太热了把窗户打开", [("switch_on", "窗户")]),
        ("能把窗户打开吗", [("switch_on", "窗户")]),
        ("打开车窗不对打开天窗", [("switch_on", "天窗")]),
    ],
)
def test_a_wildcard_stops_where_its_request_does(ruled, text, expected):
    turn = ruled.parse(text)
    assert requests(turn) == expected
    assert turn.text == text and all(text[s.start : s.end] == s.text for s in turn.slots)


@pytest.mark.parametrize("text", ["打开电脑就想玩游戏", "关掉电视对眼睛好", "打开手机全是广告"])
def test_a_wildcard_for_a_thing_takes_no_clause(ruled, text):
    assert requests(ruled.parse(text)) == []


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("打开卧室最里面的灯", "卧室最里面的灯"),
        ("打开太阳能热水器", "太阳能热水器"),
        ("采购单加上孩子也能吃的菜", "孩子也能吃的菜"),
    ],
)
def test_a_wildcard_takes_a_long_name(ruled, text, value):
    assert [slot.value for slot in ruled.parse(text).slots] == [value]


def test_a_wildcard_never_takes_what_is_excluded(ruled):
    turn = ruled.parse("除了台灯都关掉")
    assert [(slot.name, slot.text) for slot in turn.intents[0].excluded] == [("exclude", "台灯")]
    assert not any("台灯" in slot.text for slot in turn.slots)
    assert turn.to_tool_calls() == [] and turn.parse_confidence < 0.5


def test_an_excluded_value_leaves_the_slots_under_its_own_name(model):
    (request,) = model.parse("播放音乐不要英文歌").intents
    assert (request.name, request.slots) == ("music.play", ())
    assert [(slot.name, slot.text) for slot in request.excluded] == [("language", "英文")]


@pytest.mark.parametrize(
    "text", ["给李娜打个电话哎算了太晚了", "半小时后导航去机场", "你给妈妈打电话了吗"]
)
def test_a_form_that_the_intent_lacks_does_nothing(model, text):
    assert requests(model.parse(text)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("别放了", [("music.pause",)]),
        ("播放别说话", [("music.play", "别说话")]),
        ("播放我和我的祖国", [("music.play", "我和我的祖国")]),
        ("能不能导航去机场", [("navigation.navigation", "机场")]),
        ("导航去西湖，今天天气怎么样", [("navigation.navigation", "西湖")]),
        ("歌停了打给妈妈", [("music.pause",), ("phone_call.make_a_phone_call", "妈妈")]),
    ],
)
def test_what_is_asked_is_done(model, text, expected):
    assert requests(model.parse(text)) == expected


def test_a_batch_parses_as_its_turns_do_alone(model):
    texts = ["放点歌不要英文的", "歌停了打给妈妈", "半小时后导航去机场", "下一首", "歌停了打给妈妈"]
    turns = model.parse_stream((None, text) for text in texts)
    assert list(map(requests, turns)) == [requests(model.parse(text)) for text in texts]


def test_an_older_model_excludes_nothing(older):
    assert silstm.load(older).parse("播放音乐不要英文歌").intents[0].excluded == ()
