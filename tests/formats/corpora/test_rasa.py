import json

import pytest

from silstm.errors import DataError
from silstm.formats import read_corpus
from silstm.types import Entry, Span

NLU = """\
version: "3.1"
nlu:
- intent: on
  examples: |
    - 开[灯](device)
    - 打开[冷气]{"entity": "device", "role": "target"}
    - 开[电扇](device:风扇)
    - 010
- intent: no
  examples:
  - text: 12:30
- regex: number
  examples: |
    - \\d+
"""
LISTS = """\
nlu:
- synonym: 空调
  examples: |
    - 冷气
    - AC
- lookup: device
  examples: |
    - 窗帘
    - 冷气
"""


def test_a_project_folder_gives_examples_synonyms_and_lookup_tables(save, caplog):
    save("data/lists.yml", LISTS)
    save("data/rules.yml", "rules:\n- rule: greet\n")
    corpus = read_corpus([save("data/nlu.yml", NLU).parent])
    assert [(e.line, e.text, e.intents, e.spans, e.session) for e in corpus.examples] == [
        (5, "开灯", ("on",), (Span("device", 1, 2, "灯"),), None),
        (6, "打开冷气", ("on",), (Span("device", 2, 4, "空调", "target"),), None),
        (7, "开电扇", ("on",), (Span("device", 1, 3, "风扇"),), None),
        (8, "010", ("on",), (), None),
        (11, "12:30", ("no",), (), None),
    ]
    assert corpus.thesauri == {
        "device": [
            Entry("窗帘"),
            Entry("空调", ("冷气", "AC"), fuzzy=False),
            Entry("风扇", ("电扇",), fuzzy=False),
        ]
    }
    [warning] = [r.getMessage() for r in caplog.records if r.levelname == "WARNING"]
    assert all(word in warning for word in ("regexes", "rules"))


@pytest.mark.parametrize(
    ("example", "cause"),
    [
        ("- 开[灯](device", "broken or nested"),
        ("- 开[[台](kind)灯](device)", "broken or nested"),
        ("- 开[灯]{entity: device}", ".* is not JSON"),
        ("开灯", "'开灯' is not an item"),
    ],
)
def test_a_broken_example_names_its_line(save, example, cause):
    with pytest.raises(DataError, match=f"line 8: {cause}"):
        read_corpus([save("nlu.yml", NLU.replace("- 010", example))])


def test_broken_yaml_names_its_line(save):
    with pytest.raises(DataError, match="line 2: not valid YAML"):
        read_corpus([save("nlu.yml", "nlu:\n\t- intent: on\n")])


@pytest.mark.parametrize("indent", [None, 2])
def test_json_gives_offsets_synonyms_and_lookup_tables(save, indent):
    entity = {"start": 1, "end": 3, "entity": "device", "value": "冷气"}
    data = {
        "common_examples": [{"text": "开冷气", "intent": "on", "entities": [entity]}],
        "entity_synonyms": [{"value": "空调", "synonyms": ["冷气"]}],
        "lookup_tables": [{"name": "device", "elements": ["窗帘"]}],
    }
    corpus = read_corpus([save("a.json", json.dumps({"rasa_nlu_data": data}, indent=indent))])
    assert corpus.examples[0].spans == (Span("device", 1, 3, "空调"),)
    assert corpus.examples[0].line == (5 if indent else 1)
    assert corpus.thesauri == {"device": [Entry("窗帘"), Entry("空调", ("冷气",), fuzzy=False)]}


@pytest.mark.parametrize("name", ["ch05_nlu.yml", "faq_nlu.yml", "demo-rasa_zh.json"])
@pytest.mark.slow
def test_files_written_by_rasa_users_read_unchanged(corpora, name):
    examples = read_corpus([corpora / "rasa" / name]).examples
    assert any(example.spans for example in examples)
    assert not any("](" in example.text or "]{" in example.text for example in examples)


MARKDOWN = """\
<!-- 出行
- 不是例句 -->
## intent:book
- 从[成都]{"entity": "city", "role": "from"}去[魔都](city)
* 订票 <!-- 常见 -->

## synonym:上海
- 魔都

## regex:zip
- \\d{6}

## lookup:city
  data/lists/cities.txt
"""


def test_markdown_gives_examples_roles_synonyms_and_the_lists_that_it_names(save):
    save("data/lists/cities.txt", "拉萨\n")
    save("data/stories.md", "## 订票\n* book\n  - utter_ok\n")
    corpus = read_corpus(save("data/nlu.md", MARKDOWN).parent)
    spans = (Span("city", 1, 3, "成都", "from"), Span("city", 4, 6, "上海"))
    found = [(e.line, e.text, e.intents, e.spans) for e in corpus.examples]
    assert found == [(4, "从成都去魔都", ("book",), spans), (5, "订票", ("book",), ())]
    assert corpus.thesauri == {"city": [Entry("拉萨"), Entry("上海", ("魔都",), fuzzy=False)]}


def test_a_named_list_is_not_read_from_outside_the_folder(save, caplog):
    save("private.txt", "拉萨\n")
    path = save("data/nlu.md", MARKDOWN.replace("data/lists/cities.txt", "../private.txt"))
    assert Entry("拉萨") not in read_corpus(path).thesauri["city"]
    assert "private.txt" in caplog.text


@pytest.mark.parametrize(
    ("name", "intents"),
    [("a+b", ("a", "b")), ("ask_c#", ("ask_c#",)), ("c++_help", ("c++_help",))],
)
def test_a_plus_joins_intents(save, name, intents):
    path = save("nlu.yml", f"nlu:\n- intent: {name}\n  examples: |\n    - 你好\n")
    assert read_corpus(path).examples[0].intents == intents


def test_of_two_entities_on_the_same_words_the_first_is_kept(save, caplog):
    path = save("nlu.yml", NLU.replace("- 010", '- 开[灯][{"entity": "a"}, {"entity": "b"}]'))
    assert read_corpus(path).examples[3].spans == (Span("a", 1, 2, "灯"),)
    assert "first of several entities" in caplog.text


def test_a_list_in_the_folder_is_a_thesaurus(save, caplog):
    save("data/device.txt", "加湿器\n窗帘\n")
    save("data/stopwords.txt", "的\n")
    save("data/more.txt", "1\t关灯\toff\n")
    corpus = read_corpus(save("data/nlu.yml", NLU).parent)
    assert corpus.thesauri["device"][:2] == [Entry("加湿器"), Entry("窗帘")]
    assert corpus.examples[0].text == "关灯"
    assert "stopwords.txt" in caplog.text


def test_yaml_nested_too_deeply_gets_a_message(save):
    with pytest.raises(DataError, match="nest"):
        read_corpus(save("nlu.yml", "nlu: " + "[" * 2000 + "]" * 2000))
