from itertools import count

import pytest
from jinja2 import Template

from silstm.load_options import LoadOptions
from silstm.serving.home_assistant import agent as agents
from silstm.serving.home_assistant.agent import Agent
from silstm.serving.home_assistant.home import Area, Device, Home
from silstm.serving.settings import WyomingSettings

STUDY, LOUNGE, BEDROOM = Area(("书房",), ("二楼",)), Area(("客厅",), ("一楼",)), Area(("卧室",))
GARAGE = Area(("车库",))
HOME = Home(
    (
        Device("light.desk", ("台灯", "阅读灯"), "light", area=STUDY),
        Device("light.pendant", ("吊灯",), "light", area=LOUNGE),
        Device("light.wall_1", ("壁灯",), "light", area=LOUNGE),
        Device("light.wall_2", ("壁灯",), "light", area=BEDROOM),
        Device("light.loose", ("氛围灯",), "light"),
        Device("switch.humidifier", ("加湿器",), "switch", area=BEDROOM),
        Device("climate.lounge", ("柜机",), "climate", area=LOUNGE),
        Device("media_player.tv", ("电视",), "media_player", area=LOUNGE),
        Device("cover.sheer", ("纱帘",), "cover", "curtain", LOUNGE),
        Device("cover.blind", ("遮光帘",), "cover", area=BEDROOM),
        Device("cover.garage", ("车库门",), "cover", "garage", GARAGE),
        Device("cover.unclassed", ("后院入口",), "cover"),
        Device("switch.gate", ("院门",), "switch"),
        Device("valve.gas", ("燃气阀",), "valve", "gas"),
        Device("lock.front", ("前门",), "lock", area=LOUNGE),
        Device("lock.back", ("后门",), "lock", area=BEDROOM),
    ),
    ("书房", "客厅", "卧室", "车库"),
    ("一楼", "二楼", "三"),
    {"bedroom": BEDROOM, "garage": GARAGE, "study": STUDY},
)
DESK = {"name": "台灯", "domain": "light"}
PENDANT = {"name": "吊灯", "domain": "light"}
HUMIDIFIER = {"name": "加湿器", "domain": "switch"}
_ids = count()


@pytest.fixture(scope="module")
def agent():
    agent = Agent(LoadOptions(), WyomingSettings.threshold)
    agent.move_to(HOME)
    return agent


def last_answer(agent, turns, room="bedroom", language="zh-CN"):
    conversation = str(next(_ids))
    return [agent.answer(text, language, conversation, None, room) for text in turns.split()][-1]


def calls(agent, turns, *options):
    return [(call.intent, call.slots) for call in last_answer(agent, turns, *options).calls]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("打开书房的台灯", [("HassTurnOn", DESK | {"area": "书房"})]),
        ("打开阅读灯", [("HassTurnOn", {"name": "阅读灯", "domain": "light"})]),
        ("打开加时器", [("HassTurnOn", HUMIDIFIER)]),
        ("打开遮光连", [("HassTurnOn", {"name": "遮光帘", "domain": "cover"})]),
        ("把台灯的亮度调到百分之三十", [("HassLightSet", {"name": "台灯", "brightness": 30})]),
        ("关掉二楼的灯", [("HassTurnOff", {"floor": "二楼", "domain": "light"})]),
        ("打开台灯，然后关掉加湿器", [("HassTurnOn", DESK), ("HassTurnOff", HUMIDIFIER)]),
        ("打开台灯 把它关掉", [("HassTurnOff", DESK)]),
        ("打开台灯 你吃饭了没有 把它关掉", [("HassTurnOff", DESK)]),
        ("打开台灯 吊灯也打开", [("HassTurnOn", PENDANT)]),
        ("夏一首", [("HassMediaNext", {"area": "卧室"})]),  # not the built-in model's music.next
        ("停止", [("HassMediaPause", {"area": "卧室"})]),  # the home has no mower to stop
        ("在客听切到下一首", [("HassMediaNext", {"area": "客厅"})]),
        ("向所有设备广播开饭了", [("HassBroadcast", {"message": "开饭了"})]),
        ("关掉伞楼的灯", [("HassTurnOff", {"floor": "三", "domain": "light"})]),
        ("台灯关了吗", [("HassGetState", DESK | {"state": "off"})]),
        ("十分钟后关灯吧", [("HassStartTimer", {"minutes": 10, "conversation_command": "关灯"})]),
    ],
)
def test_a_turn_gives_home_assistants_intents(agent, turns, expected):
    assert calls(agent, turns) == expected


@pytest.mark.parametrize(
    "turns",
    [
        "导航去西湖",
        "给妈妈打电话",
        "打开台灯，导航去西湖",
        "不要打开台灯",
        "打开烤箱",
        "打开卧室的加湿器和烤箱",
        "打开客厅的加湿器",
        "把它关掉",
        "打开台灯 打开钱门 把它关掉",
        "十分钟后把它关掉",
        "打开台灯，打开加湿器 把它们关掉",
        "打开台灯，打开书房的风扇",
        "灯" * 600,
    ],
    ids=lambda turns: turns[:20],
)
def test_a_turn_that_is_not_wholly_understood_is_not_recognised(agent, turns):
    answer = last_answer(agent, turns)
    assert (answer.calls, bool(answer.reason)) == ([], True)


@pytest.mark.parametrize(
    ("text", "room", "slots"),
    [
        ("开灯", "bedroom", {"domain": "light", "area": "卧室"}),
        ("打开客厅的灯", "bedroom", {"domain": "light", "area": "客厅"}),
        ("打开所有灯", "bedroom", {"domain": "light"}),
        ("打开吊灯", "bedroom", PENDANT),
        ("打开壁灯", "bedroom", {"name": "壁灯", "domain": "light", "area": "卧室"}),
        ("打开壁灯", "study", None),
        (
            "打开客厅的壁灯 它开着吗",
            "bedroom",
            {"name": "壁灯", "area": "客厅", "domain": "light", "state": "on"},
        ),
        ("开灯 亮度调到50", "bedroom", {"domain": "light", "area": "卧室", "brightness": 50}),
        ("打开所有灯 关掉吧", "bedroom", {"domain": "light"}),
        ("打开书房的台灯 吊灯也打开", "bedroom", PENDANT),
        (
            "打开客厅的吊灯 壁灯也打开",
            "bedroom",
            {"name": "壁灯", "domain": "light", "area": "客厅"},
        ),
        ("打开书房的台灯 亮度调到50", "bedroom", {"name": "台灯", "brightness": 50}),
        ("开灯", None, None),
        ("下一首", None, {}),  # the home has one player
    ],
)
def test_the_speakers_room_counts_only_where_no_other_is_meant(agent, text, room, slots):
    assert [each for _, each in calls(agent, text, room)] == ([] if slots is None else [slots])


@pytest.mark.parametrize(
    ("turns", "intent", "name"),
    [
        ("打开前门", "HassTurnOff", "前门"),
        ("解锁前门。", "HassTurnOff", "前门"),
        ("解锁客厅的前门", "HassTurnOff", "前门"),
        ("打开车库门", "HassTurnOn", "车库门"),
        ("打开燃气阀", "HassTurnOn", "燃气阀"),
        ("打开院门", "HassTurnOn", "院门"),
        ("锁上钱门", "HassTurnOn", "前门"),
        ("打开前门 把它锁上", "HassTurnOn", "前门"),
        ("打开车库门 把它关掉", "HassTurnOff", "车库门"),
    ],
)
def test_an_exact_name_opens_and_any_wording_shuts(agent, turns, intent, name):
    ((found, slots),) = calls(agent, turns, "garage")
    assert (found, slots["name"]) == (intent, name)


@pytest.mark.parametrize(
    "turns",
    [
        "前门锁了吗 把它关掉",
        "前门锁了吗 把它打开",
        "前门锁了吗 解锁",
        "锁上前门，然后把它打开",
        "打开前门 后门呢",
        "关掉台灯 不对，是前门",
        "关掉前门",
        "能不能打开前门",
        "有人敲门，打开前门",
        "打开前门，没事儿",
        "打开钱门",
        "姐锁前门",
        "打开车裤门",
        "打开然气阀",
        "打开后院路口",
        "打开愿门",
        "关掉车库门 把它打开",
        "开门",
        "打开车库的门",
        "打开一楼的大门",
        "把车库的门调到百分之五十",
        "关掉车库门 把它调到百分之五十",
        "十分钟后开门",
        "十分钟后打开钱门",
        "打开台灯，打开钱门",
    ],
)
def test_nothing_else_unlocks_or_opens(agent, turns):
    assert calls(agent, turns, "garage") == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("打开台灯，然后关掉台灯", 0),
        ("关掉所有灯，打开台灯", 0),
        ("打开前门，然后锁上前门", 0),
        ("打开台灯，把亮度调到50", 2),
        ("打开台灯，现在几点", 2),
        ("打开客厅的灯，关掉卧室的灯，再打开加时器", 3),
    ],
)
def test_requests_are_sent_together_only_if_their_order_does_not_matter(agent, text, count):
    answer = last_answer(agent, text)
    assert (len(answer.calls), "分开说" in answer.reason) == (count, not count)


def test_a_repair_says_what_it_leaves(agent):
    (call,) = last_answer(agent, "打开台灯 不对，是吊灯").calls
    assert (call.slots, "没有撤销" in call.speech) == (PENDANT, True)
    assert "没有撤销" in last_answer(agent, "打开加湿器 不对，是院门").reason
    (call,) = last_answer(agent, "把柜机的温度调到二十六度 不对，是二十四度").calls
    assert (call.slots["temperature"], "没有撤销" in call.speech) == (24, False)


@pytest.mark.parametrize("repair", ["不对，是吊灯", "不对，打开吊灯", "不是台灯是吊灯"])
def test_a_request_that_its_own_turn_repairs_is_not_sent(agent, repair):
    assert ("HassTurnOn", DESK) not in calls(agent, f"打开台灯，{repair}")


def test_a_response_reads_a_class_as_it_was_said(agent):
    (call,) = last_answer(agent, "打开客厅的窗帘").calls
    assert Template(call.speech).render(slots=call.slots) == "客厅窗帘已打开"


@pytest.mark.parametrize("language", ["zh-TW", "zh-Hant", "zh_HK"])
def test_traditional_turns_use_their_own_templates(agent, language):
    assert calls(agent, "關閉加濕器", None, language) == [("HassTurnOff", HUMIDIFIER)]
    assert last_answer(agent, "桌藍七呀跑", None, language).reason == "抱歉，我沒有聽懂"


def test_a_word_for_several_classes_of_cover_reaches_them_all(agent):
    ((_, slots),) = calls(agent, "打開客廳的窗簾", None, "zh-TW")
    assert slots["device_class"] == ["blind", "curtain", "shutter"]


def test_another_language_is_not_recognised(agent):
    assert calls(agent, "打开台灯", None, "ja") == []


def test_conversations_are_apart_and_the_oldest_is_forgotten(agent):
    agent.answer("打开台灯", conversation_id="first")
    assert not agent.answer("把它关掉", conversation_id="other").calls
    for number in range(agents.MAX_CONVERSATIONS):
        agent.answer("现在几点", conversation_id=f"later {number}")
    assert not agent.answer("把它关掉", conversation_id="first").calls


def test_thesauri_stand_in_for_home_assistant_and_no_unlisted_kind_unlocks():
    lists = {"name": ["小夜灯", "侧屋"], "lock": [{"value": "前门", "aliases": ["正门"]}]}
    agent = Agent(LoadOptions(thesauri=lists), WyomingSettings.threshold)
    assert calls(agent, "解锁正门") == [("HassTurnOff", {"name": "前门", "domain": "lock"})]
    ((intent, slots),) = calls(agent, "关掉侧屋")
    assert (intent, "lock" in slots["domain"]) == ("HassTurnOff", False)
    assert calls(agent, "开灯") == []


def test_the_users_own_sentences_are_answered_and_guarded_too(tmp_path):
    path = tmp_path / "custom.yaml"
    path.write_text(
        """
intents:
  Operate: {data: [{sentences: ["操作一下{name}"]}]}
  Dim: {data: [{sentences: [营造气氛], requires_context: {area: {slot: true}}}]}
""",
        "utf-8",
    )
    agent = Agent(LoadOptions(rules=path), WyomingSettings.threshold)
    agent.move_to(HOME)
    assert calls(agent, "营造气氛") == [("Dim", {"area": "卧室"})]
    assert calls(agent, "操作一下加时器") == [("Operate", {"name": "加湿器"})]
    assert calls(agent, "操作一下前门") == [("Operate", {"name": "前门"})]
    assert calls(agent, "操作一下钱门") == calls(agent, "营造气氛", None) == []
