import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest

from silstm.correction import Corrector
from silstm.lexicon import Lexicon
from silstm.templates import Rules, RuleSlot
from silstm.text.tokens import Tokens, split_characters
from silstm.types import Entry

LEXICON = Lexicon.of(
    {
        "area": ["客厅", "卧室", "四号房"],
        "contact": [Entry("曾小满", ("小满",)), "林小舟", "林小周", "警察", "Tom Lee"],
        "name": ["卧室灯", "台灯", "前门"],
        "lock": ["前门"],
    }
)


def value(slot, text):
    if slot.thesaurus:
        found = Corrector(LEXICON).look_up(slot.thesaurus, text[slot.start : slot.end])
        return found.value if found.listed else None
    return None if slot.value is None else str(slot.value)


def parse(templates, text, prefer=(), near=False):
    rules = Rules(templates)
    if near:
        match = rules.match_near(text, split_characters(text), LEXICON, prefer or templates.intents)
    else:
        match = rules.match(text, split_characters(text), LEXICON, prefer)
    slots = match and [*match.slots, *match.fixed_slots(0)]
    return match and (
        match.intent,
        *[(s.name, text[s.start : s.end], value(s, text)) for s in slots],
    )


OPENED = ("state", "", "on")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("降下车窗", ("window.open", OPENED)),
        ("🚗麻烦，打開 司機位 車窗！謝謝", ("window.open", ("position", "司機位", "007"), OPENED)),
        ("温度调到２６.５度", ("temperature.set", ("temperature", "２６.５", "26.5"))),
        ("温度调到二十六点五度", ("temperature.set", ("temperature", "二十六点五", "26.5"))),
        ("温度调到零下两度", ("temperature.set", ("temperature", "零下两", "-2"))),
        ("音量调低百分之三十", ("volume.down", ("step", "百分之三十", "-30"))),
        ("音量调低30％", ("volume.down", ("step", "30", "-30"))),
        ("给小满打电话", ("call", ("callee", "小满", "曾小满"))),
        ("打电话给TOM  lee", ("call", ("callee", "TOM  lee", "Tom Lee"))),
        ("给警察打电话", ("OTHERS",)),
        ("播放 Let It Go。", ("play", ("query", "Let It Go", None))),
        ("麻烦播放谢谢你谢谢", ("play", ("query", "谢谢你", None))),
        ("十分钟后播放晚风", ("play", ("minutes", "十", "10"), ("query", "晚风", None))),
    ],
)
def test_a_match_has_the_callers_spans_and_the_lists_values(home, text, expected):
    assert parse(home, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *["", "。", "谢谢", "播放", "别打开车窗", "打开车窗吗", "打开全景车窗", "给王姐打电话"],
        *["温度调到31度", "温度调到26.3度", "音量调低31", "温度调到二三度", "打凯车窗"],
    ],
)
def test_the_whole_turn_must_match(home, text):
    assert parse(home, text) is None


def test_only_the_given_tokens_count(home):
    text = "小迪小迪，给小满打电话"
    whole = split_characters(text)
    tokens = Tokens(whole.symbols[4:], whole.starts[4:], whole.ends[4:])
    match = Rules(home).match(text, tokens, LEXICON)
    assert match.slots == (RuleSlot("callee", 6, 8, thesaurus="contact"),)
    assert (match.template.text, match.template.line) == ("(打电话;给{contact:callee})", 17)


def test_english_matches_by_words_and_their_parts(read):
    templates = read(
        {"on": ["turn on [the] light[s]"], "play": ["play {w} at {0..23:h}[:{0..59:m}]"]},
        language="en",
        lists={"w": {"wildcard": True}},
        skip_words=["please"],
    )
    assert parse(templates, "Please, turn on the LIGHTS.") == ("on",)
    assert parse(templates, "play Hey Jude at twenty-one")[1:] == (
        ("w", "Hey Jude", None),
        ("h", "twenty-one", "21"),
    )
    assert parse(templates, "play it at 7:30")[2:] == (("h", "7", "7"), ("m", "30", "30"))
    assert parse(templates, "playground at 7") is None
    assert parse(templates, "play the cat 7") is None


def test_a_number_is_not_cut_to_fit_a_range(read):
    templates = read(
        {"a": ["{w}{1..100:n}分钟"], "b": ["周三{1..12:n}点[吧]"], "c": ["调到{1..100:n}[吧]"]},
        lists={"w": {"wildcard": True}},
    )
    assert parse(templates, "煮面一百二十分钟") is None
    assert parse(templates, "煮面120分钟") is None
    assert parse(templates, "周三十点") == ("b", ("n", "十", "10"))
    assert parse(templates, "调到一百八", near=True) is None


def test_a_1_is_one_wherever_the_template_is_cut(read):
    digits = {"range": {"from": 1, "to": 20, "words": False}}
    templates = read({"a": ["下1[首]", "上一[首]"], "b": ["要{n}个"]}, lists={"n": digits})
    assert {parse(templates, text) for text in ("下1首", "下一首", "下1", "上1")} == {("a",)}
    assert [parse(templates, text) for text in ("要1个", "要11个", "要一个")] == [
        ("b", ("n", "1", "1")),
        ("b", ("n", "11", "11")),
        None,
    ]


def test_a_block_has_lists_and_rules_of_its_own(read):
    block = {
        "sentences": ["<v>{c}"],
        "lists": {"c": {"values": ["蓝"]}},
        "expansion_rules": {"v": "选"},
    }
    templates = read(
        {"a": ["<v>{c}"], "b": [block]},
        lists={"c": {"values": ["红"]}},
        expansion_rules={"v": "换"},
    )
    found = [parse(templates, text) for text in ("换红", "选蓝", "换蓝", "选红")]
    assert found == [("a", ("c", "红", "红")), ("b", ("c", "蓝", "蓝")), None, None]


def test_the_templates_decide_before_the_preferred_intents_do(read):
    templates = read(
        {"any": ["开{w}"], "area": ["开{area}灯"], "a": ["开{name}"], "b": ["开{name}"]},
        lists={"w": {"wildcard": True}},
    )
    assert parse(templates, "开卧室灯", ["any", "area", "b"])[0] == "b"
    assert parse(templates, "开卧室灯")[0] == "a"
    assert parse(templates, "开客厅灯", ["any"])[0] == "area"


def test_with_no_preference_the_intent_for_more_kinds_of_device_wins(read):
    def block(*kinds):
        return [{"sentences": ["打开{name}"], "requires_context": {"domain": kinds}}]

    templates = read({"unlock": block("lock"), "on": block("light", "fan")})
    assert [parse(templates, text)[0] for text in ("打开台灯", "打开前门")] == ["on", "unlock"]


def test_within_an_intent_a_name_beats_a_word_unless_the_slot_is_fixed(read):
    templates = read({"on": ["开(灯|台灯)", "开{name}"]})
    assert parse(templates, "开台灯") == ("on", ("name", "台灯", "台灯"))
    templates = read({"on": ["开{name}", {"sentences": ["开台灯"], "slots": {"name": "书桌灯"}}]})
    assert parse(templates, "开台灯") == ("on", ("name", "", "书桌灯"))


def test_a_fixed_slot_needs_agreement_and_a_list_of_the_kind_breaks_the_tie(read):
    def block(kind):
        slots = {"domain": kind, "state": "off"}
        return {"sentences": ["关{name}"], "slots": slots, "requires_context": {"domain": kind}}

    templates = read({"off": [block("light"), block("lock")]})
    assert parse(templates, "关台灯")[2:] == (("domain", "", "light"), ("state", "", "off"))
    unknown = read({"off": [block("light"), block("fan")]})
    assert parse(unknown, "关台灯")[2:] == (("state", "", "off"),)
    assert parse(templates, "关前门")[2:] == (("domain", "", "lock"), ("state", "", "off"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("嗯那个打凯一下车窗吧", ("window.open", OPENED)),
        ("打开富家车窗", ("window.open", ("position", "富家", "no"), OPENED)),
        ("给增小满打电话", ("call", ("callee", "增小满", "曾小满"))),
        ("给林小州打电话", ("call", ("callee", "林小州", None))),
        ("请给林小舟打店话", ("call", ("callee", "林小舟", "林小舟"))),
        ("音量条低三十吧", ("volume.down", ("step", "三十", "-30"))),
        ("拨放晚风啊", ("play", ("query", "晚风", None))),
        ("嗯拨放哈尔滨的酒吧", ("play", ("query", "哈尔滨的酒吧", None))),
        ("不要打开车窗", None),
        ("打开车窗吗", None),
        (
            "十号房温度调到20度",
            ("temperature.set", ("area", "十号房", None), ("temperature", "20", "20")),
        ),
    ],
)
def test_a_near_match_forgives_homophones_and_fillers(home, text, expected):
    assert parse(home, text, near=True) == expected


def test_a_near_match_keeps_to_its_intents_and_to_negations_and_numbers(home, read):
    assert parse(home, "打凯车窗", ["play", None, "unknown"], near=True) is None
    templates = read({"a": ["全部打开", "调到四档"]})
    assert (
        parse(templates, "全步打开", near=True) == parse(templates, "调到4档", near=True) == ("a",)
    )
    assert (
        parse(templates, "全不打开", near=True) is parse(templates, "调到十档", near=True) is None
    )


def test_a_wildcard_does_not_hide_a_misheard_name_of_the_same_intent(read):
    templates = read(
        {"a": ["停{w}计时", "停{area}计时", "停全部计时"]}, lists={"w": {"wildcard": True}}
    )
    assert parse(templates, "停我是计时") == ("a", ("area", "我是", "卧室"))
    assert parse(templates, "停泉步计时") == ("a", ("w", "泉步", None))


def test_a_long_turn_matches_without_backtracking(read):
    templates = read({"a": ["[之]" * 40 + "{w}之{w:x}之{w:y}好"]}, lists={"w": {"wildcard": True}})
    assert parse(templates, "之" * 511 + "好")[0] == "a"
    assert parse(templates, "好" + "之" * 511) is None


def test_the_work_on_one_turn_is_bounded(read, caplog):
    templates = read({"a": ["{w}的{w:x}的{w:y}好"] * 200}, lists={"w": {"wildcard": True}})
    assert parse(templates, "好" + "的" * 511) is None
    assert "steps" in caplog.text


def test_threads_agree_with_one(home):
    rng = Random(0)
    texts = [home.sample(rng, lambda name, rng: "小满").text for _ in range(300)]

    def results(mapper):
        rules = Rules(home)
        return list(mapper(lambda text: rules.match(text, split_characters(text), LEXICON), texts))

    with ThreadPoolExecutor(16) as pool:
        assert results(pool.map) == results(map)


@pytest.mark.slow
def test_hassil_is_not_imported_until_a_file_is_read():
    program = "import sys, silstm.templates; sys.exit('hassil' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_docs_example_prints_what_it_says(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "templates.md").read_text("utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    (tmp_path / "car.yaml").write_text(blocks["yaml"], "utf-8")
    monkeypatch.chdir(tmp_path)
    exec(blocks["python"], {})
    assert capsys.readouterr().out == blocks["text"]


def test_a_value_that_is_not_text_is_given_as_an_argument(read):
    templates = read({"a": ["{c}"]}, lists={"c": {"values": [{"in": "红", "out": [255, 0, 0]}]}})
    match = Rules(templates).match("红", split_characters("红"), LEXICON)
    assert match.arguments == {"c": [255, 0, 0]}
