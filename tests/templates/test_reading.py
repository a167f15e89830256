import pytest

from silstm.errors import DataError
from silstm.templates import Templates
from silstm.templates.expressions import wordings
from silstm.types import Entry


def test_a_file_gives_its_labels_and_lists(home):
    assert home.intents[:2] == ("window.open", "temperature.set")
    assert home.slots["temperature.set"] == {"area", "temperature"}
    assert (home.slots["window.open"], home.fixed_slots) == ({"position"}, {"state"})
    assert home.open_lists == ("area", "contact")
    assert home.slot_types == dict.fromkeys(["temperature", "step", "minutes"], "number")
    assert home.thesauri == {
        "position": [
            Entry("后排"),
            Entry("007", ("主驾位", "主驾", "司机位", "司机")),
            Entry("no", ("副驾",)),
        ]
    }
    assert (home.templates[1].text[:3], home.templates[1].line) == ("[{a", 11)


def test_the_json_reads_back(home, write):
    again = Templates.read(write(home.to_json()))
    assert again.to_json() == home.to_json()
    assert (again.thesauri, again.fixed_slots) == (home.thesauri, home.fixed_slots)


def test_json_may_have_tabs_and_escaped_emoji(write):
    text = '{\n\t"intents":{"a":{"data":[{"sentences":["\\ud83d\\ude97\\u53bb\\/"]}]}}}'
    assert Templates.read(write(text)).templates[0].text == "🚗去/"


def test_files_add_values_up_and_keep_their_own_rules(write):
    def file(intent, verb, color):
        return write(
            {
                "intents": {intent: {"data": [{"sentences": ["<verb>", "{color}"]}]}},
                "expansion_rules": {"verb": verb},
                "lists": {"color": {"values": [color]}},
            }
        )

    merged = Templates.read([file("on", "打开", "红"), file("off", "关闭", "蓝")])
    for templates in merged, Templates.read(write(merged.to_json())):
        assert [next(wordings(t.expression)) for t in templates.templates[::2]] == ["打开", "关闭"]
        assert templates.thesauri == {"color": [Entry("红"), Entry("蓝")]}


def test_anchors_and_merge_keys_are_followed(write):
    text = "x: &x {slots: {a: b}}\nintents: {i: {data: [{<<: *x, sentences: [好]}]}}"
    assert Templates.read(write(text)).fixed_slots == {"a"}


def sentence(text, rest=""):
    return f"intents:\n  a:\n    data:\n      - sentences:\n          - {text}\n{rest}"


def chain(body, length):
    rules = "".join(f"  r{n}: '{body.format(n + 1)}'\n" for n in range(length))
    return sentence("<r0>", f"expansion_rules:\n{rules}  r{length}: ！")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
WILD = "lists: {w: {wildcard: true}}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (sentence("打开(空调"), r"line 5: unbalanced brackets: `\(`"),
        (sentence("打开(空调]"), "line 5: unbalanced brackets: `]`"),
        (sentence("打开()"), "line 5: empty brackets"),
        (sentence("(a|b;c)"), "line 5: .*same brackets"),
        (sentence("[帮我]打开"), "line 5: not valid YAML.*quotes"),
        (sentence("{name}"), "line 5: a sentence must be text.*quotes"),
        (sentence("'！'"), "line 5: a sentence with no words"),
        (sentence("好\x07"), "line 5: holds a control character"),
        (sentence("<open>"), "line 5: the rule <open> is not defined"),
        (sentence("<a>", "expansion_rules: {a: <b>, b: 好<a>}"), "line 6: .*<a> → <b> → <a>"),
        (sentence("好", "expansion_rules: {a: (}"), "line 6: unbalanced"),
        (sentence("好", "        slot: {a: b}"), "line 6: .*did you mean `slots`"),
        (sentence("好", "  a: {data: []}"), "line 6: the key `a` appears twice"),
        (sentence("好", "---\nintents: {}"), "line 7: a second YAML document"),
        (sentence("好", "lists: {a: [x]}"), "line 6: the list `a` must be a mapping"),
        (sentence("好", "lists: {a: {}}"), "line 6: the list `a` needs `values`"),
        (sentence("好", "lists: {a: {values: [{out: x}]}}"), "line 6: a value with no words"),
        (sentence("好", "lists: {a: {values: ['{a}']}}"), "line 6: .*cannot name another list"),
        (sentence("好", "lists: {a: {range: {from: 1}}}"), "line 6: a range's `to` must be"),
        (sentence("好", "lists: {a: {range: {from: 1, to: inf}}}"), "line 6: a range's `to`"),
        (sentence("好", "lists: {a: {range: {from: 9, to: 1}}}"), "line 6: a range must go up"),
        ("intents:\n  a:\n    sentences: [好]", "line 2: an intent needs a name and `data`"),
        ("intents: [a]", "line 1: `intents` must be a mapping"),
        ("language: zh-CN\nintents:", "holds no templates"),
        ("# nothing yet\n", "holds no templates"),
        ("language: zh-CN\ndata: [{sentences: [开灯]}]", "line 1: .*compiled file"),
        (sentence("（打开|开门"), "line 5: unbalanced"),
        ("nlu: []", "line 1: not a template file"),
        ("a: &a [*a]", "line 1: .*aliases"),
        ("a: " + "[" * 5000 + "]" * 5000, "line 1: .*nest"),
        ("a: " + "[" * 50 + "]" * 50, "line 1: .*nested over"),
        (BOMB, "aliases repeat"),
        (sentence("好" + "[啊" * 500 + "]" * 500), "line 5: brackets are nested"),
        (sentence("好" + "[啊]" * 500), "line 5: more than 256 optional parts"),
        (sentence("(a;b;c;d;e;f;g;h;i;j;k;l)"), "line 5: a permutation of more than 6"),
        (sentence("(a;b;c;d;e;(a;b;c;d;e;(a;b;c;d;e;f)))"), "line 5: too large"),
        (sentence("放{w}[的]{w:v}", WILD), "line 5: two wildcards can be adjacent"),
        (sentence("({w};放{w:v})", WILD), "line 5: two wildcards can be adjacent"),
        (sentence("第{0..9999999999:n}"), "line 5: a range holds at most"),
        (sentence("好", f"lists: {{a: {{values: ['{'(a|b)' * 40}']}}}}"), "line 6: .*wordings"),
        (chain("<r{0}><r{0}>", 25), "too large"),
        (chain("好<r{0}>", 500), "nested more than 64"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_or_explosive_file_gives_its_line_and_cause(write, text, message):
    with pytest.raises(DataError, match=message) as caught:
        Templates.read(write(text))
    assert len(str(caught.value)) < 400


@pytest.mark.slow
@pytest.mark.parametrize("language", ["zh-TW", "zh-HK"])
def test_home_assistants_traditional_templates_load(write, language):
    package = pytest.importorskip("home_assistant_intents")
    assert "HassTurnOn" in Templates.read(write(package.get_intents(language))).intents
