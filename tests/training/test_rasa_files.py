import pytest

from silstm.formats import read_corpus

pytestmark = pytest.mark.slow

CITIES = ["成都", "北京", "哈尔滨", "齐齐哈尔", "石家庄", "鄂尔多斯"]


@pytest.mark.parametrize("name", ["ch05_nlu.yml", "demo-rasa_zh.json", "faq_nlu.yml"])
def test_a_users_rasa_file_trains_as_it_is_and_parses_to_its_labels(train, corpora, name):
    examples = read_corpus([corpora / "rasa" / name]).examples
    nlu, _ = train(corpora / "rasa" / name)
    labels = {}
    for example in examples:  # a text with two labels may take either
        meaning = example.intents[0], [(span.name, span.value) for span in example.spans]
        labels.setdefault(example.text, []).append(meaning)
    parsed = {text: nlu.parse(text) for text in labels}
    meanings = {t: (p.intent, [(s.name, s.value) for s in p.slots]) for t, p in parsed.items()}
    assert {text: found for text, found in meanings.items() if found not in labels[text]} == {}


@pytest.fixture(scope="module")
def trips(train, write):
    def city(name, role):
        return f'[{name}]{{"entity": "city", "role": "{role}"}}'

    def block(kind, name, lines):
        return f"- {kind}: {name}\n  examples: |\n" + "".join(f"    - {line}\n" for line in lines)

    turns = [
        wording.format(a=city(one, "from"), b=city(other, "to"))
        for one, other in zip(CITIES, reversed(CITIES), strict=True)
        for wording in ("从{a}出发", "我要去{b}", "订从{a}到{b}的票", "去{b}从{a}走")
    ]
    text = "nlu:\n" + block("intent", "ask_time", ["现在几点", "几点了", "报一下时间"])
    text += block("intent", "book", turns) + block("lookup", "city", [*CITIES, "乌鲁木齐"])
    changes = ["training.epochs=4", "training.small_data=200", "training.batch_size=16"]
    return train(write(text, "nlu.yml"), *changes, "augment.answers=0.5").nlu


def slots(turn):
    return [(slot.name, slot.role, slot.value) for slot in turn.slots]


def test_roles_are_told_apart_in_one_slot(trips):
    assert trips.slots == ["city"]
    expected = [("city", "from", "北京"), ("city", "to", "成都")]
    assert slots(trips.parse("订从北京到成都的票")) == expected
    assert slots(trips.parse("从成都出发")) == [("city", "from", "成都")]  # a memorised example


def test_the_slots_thesaurus_corrects_it_in_any_role(trips):
    assert slots(trips.parse("从乌鲁木其出发")) == [("city", "from", "乌鲁木齐")]
    session = trips.session(thesauri={"city": ["呼和浩特"]})
    assert slots(session.parse("我要去呼和号特")) == [("city", "to", "呼和浩特")]


@pytest.mark.parametrize("before", ["订票", "几点了"])
def test_a_slot_with_roles_can_be_asked_for(trips, before):
    session = trips.session()
    session.parse(before)
    turn = session.parse("武汉", expect="city")
    assert (turn.intent, slots(turn)) == ("book", [("city", None, "武汉")])
