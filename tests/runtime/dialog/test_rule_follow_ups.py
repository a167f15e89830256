import pytest

import silstm

RULES = """
intents:
  on:
    data:
      - sentences: ["打开{device}", "[把]{device}打开"]
      - sentences: ["打开{area}[的]灯[开关]"]
        slots: {kind: light}
  off:
    data:
      - sentences: ["关闭{device}", "[把]{device}关掉"]
      - sentences: ["关掉{area}[的]灯"]
        slots: {kind: light}
  brighten:
    data: [{sentences: ["{device}调亮一点"]}]
  brightness:
    data: [{sentences: ["{device}[的]亮度调到{0..100:level}"]}]
  heat:
    data: [{sentences: ["{area}温度调到{16..30:degrees}度"]}]
  window.open:
    data: [{sentences: ["降下[{seat}]车窗"]}]
  window.close:
    data: [{sentences: ["升起[{seat}]车窗"]}]
  sunroof.open:
    data: [{sentences: ["降下天窗"]}]
  sunroof.close:
    data: [{sentences: ["升起天窗"]}]
lists:
  device: {wildcard: true}
  area: {values: [客厅, 卧室]}
  seat: {values: [主驾, 副驾]}
"""
LAMP = {"device": "台灯"}


@pytest.fixture(scope="module")
def ruled(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "home.yaml"
    path.write_text(RULES, "utf-8")
    return silstm.load(rules=path)


def last_request(nlu, conversation):
    session = nlu.session()
    return [session.parse(text) for text in conversation.split()][-1].intents[0]


@pytest.mark.parametrize(
    ("conversation", "intent", "arguments", "carried"),
    [
        ("打开台灯 把它关掉", "off", LAMP, ("device",)),
        ("打开台灯 你冷不冷啊 关了吧", "off", LAMP, ("device",)),
        ("打开台灯 再亮一点", "brighten", LAMP, ("device",)),
        ("打开台灯 调到百分之五十", "brightness", LAMP | {"level": 50}, ("device",)),
        ("打开风扇 台灯也是", "on", LAMP, ()),
        ("打开风扇 台灯也打开", "on", LAMP, ()),
        ("打开客厅的灯 卧室的呢", "on", {"area": "卧室", "kind": "light"}, ()),
        ("打开客厅的灯 关了吧", "off", {"area": "客厅", "kind": "light"}, ("area",)),
        ("客厅温度调到二十度 卧室也是", "heat", {"area": "卧室", "degrees": 20}, ("degrees",)),
        ("降下主驾车窗 副驾也降下", "window.open", {"seat": "副驾"}, ()),
        ("降下主驾车窗 升起吧", "window.close", {"seat": "主驾"}, ("seat",)),
    ],
)
def test_a_follow_up_takes_what_it_leaves_out(ruled, conversation, intent, arguments, carried):
    request = last_request(ruled, conversation)
    assert (request.name, request.arguments, request.carried) == (intent, arguments, carried)
    assert 0.5 < request.confidence < 1 and not request.replaces
    assert not {slot.name for slot in request.slots} & set(carried)


@pytest.mark.parametrize("repair", ["不对我说的是天窗", "不对，是天窗", "不是车窗是天窗"])
def test_a_repair_replaces_the_last_request(ruled, repair):
    request = last_request(ruled, f"降下车窗 {repair}")
    assert (request.name, request.replaces) == ("sunroof.open", True)


@pytest.mark.parametrize("whole", ["升起车窗", "车窗也升起"])
def test_a_whole_request_inherits_nothing(ruled, whole):
    request = last_request(ruled, f"降下主驾车窗 {whole}")
    assert (request.name, request.arguments) == ("window.close", {})


@pytest.mark.parametrize(
    "conversation",
    [
        "把它关掉",
        "导航去机场 把它关掉",
        "客厅温度调到二十度 关了吧",
        *[f"打开台灯 {talk}" for talk in ("好的", "你呢", "别关了", "关了吗", "他今天也是")],
        *[f"降下主驾车窗 {talk}" for talk in ("车窗", "不是副驾", "副驾不用")],
    ],
)
def test_nothing_is_guessed_from_talk_or_with_nothing_to_refer_to(ruled, conversation):
    assert last_request(ruled, conversation).source != "rule"


@pytest.mark.slow
def test_home_assistants_templates_hold_a_conversation(corpora):
    lists = {"name": ["台灯", "前门"], "light": ["台灯"], "lock": ["前门"]}
    nlu = silstm.load(rules=corpora / "home_assistant" / "zh-CN.json", thesauri=lists)
    assert last_request(nlu, "打开台灯 把它关掉").name == "HassTurnOff"
    assert last_request(nlu, "打开前门 锁上吧").name == "HassTurnOn"
    assert last_request(nlu, "打开台灯 调到一半").arguments == {"name": "台灯", "brightness": 50}
    session = nlu.session(defaults={"area": "书房"})
    session.parse("开灯")
    assert session.parse("关了吧").intents[0].arguments == {"area": "书房", "domain": "light"}
