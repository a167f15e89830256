import pytest

import silstm
from silstm.formats import read_corpus
from silstm.model.folder import open_folder

pytestmark = pytest.mark.slow

# With no memorised labels, the network alone answers.
TO_FIT = ["training.epochs=4", "training.small_data=400", "training.held_out=0"]
TO_FIT += ["training.memorise=0", "training.batch_size=16"]


@pytest.mark.parametrize(
    ("config", "changes"),
    [
        ("default", []),
        ("tiny", ["training.learning_rate=0.005", "training.r_drop=0"]),
        ("paper", ["training.learning_rate=0.005", "training.epochs=8"]),
    ],
)
def test_a_model_fits_its_data_and_reloads(
    train, examples, assert_batch_equals_stream, config, changes
):
    data = examples / "labelled.txt"
    nlu = silstm.load(train(data, *TO_FIT, *changes, config=config).folder, corrector="off")
    metrics = silstm.evaluate(nlu, data).metrics
    assert min(metrics["intent_accuracy"], metrics["slot_f1"]) > 0.75
    assert_batch_equals_stream(nlu, [example.text for example in read_corpus([data]).examples])


def test_data_with_no_slots_sessions_or_out_of_scope_turns_trains(train, labelled, caplog):
    turns = {"greet": ["你好", "您好"], "bye": ["再见", "拜拜"], "thank": ["谢谢"]}
    nlu, _ = train(labelled(turns), *TO_FIT, "training.small_data=100")
    assert all(nlu.parse(text).intent == intent for intent in turns for text in turns[intent])
    assert nlu.parse("他们单位下个月要搬家").intent is None
    (warning,) = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert "intents with one example: 1" in warning
    assert "data.txt, line 6" in warning


def test_data_with_one_intent_trains(train, examples):
    nlu, _ = train(examples / "timers.txt", "training.epochs=2")
    turn = nlu.parse("倒计时七分钟")
    assert (turn.intent, turn.slots[0].resolved.value.seconds) == ("timer.set", 420)


def test_the_config_sets_types_and_turns_correction_off(train, labelled):
    calls = [f"打给<name>{name}</name>" for name in ("曾小满", "林小舟", "贺文轩", "王姐")]
    data = labelled({"call": calls, "go": [f"去<room>{n}</room>" for n in (101, 205, 318)]})
    nlu, _ = train(data, "training.epochs=3", "corrector.skip=[name]", "slot_types.room=text")
    (slot,) = nlu.session(thesauri={"name": ["曾小满"]}).parse("打给增小满").slots
    assert slot.value == "增小满"
    assert nlu.parse("去205").slots[0].resolved is None


def test_a_closed_slot_takes_listed_values_only(train, labelled):
    wordings = ("打开{}车窗", "{}车窗打开", "{}天窗打开", "降下{}的窗户")
    places = ["主驾", "副驾", "后排", "右前", "第二排", "左边"]
    turns = [w.format(f"<position>{place}</position>") for w in wordings for place in places]
    nlu, _ = train(
        labelled({"open": turns, "stop": ["停下", "停止播放"]}),
        "closed_slots=[position]",
        "training.epochs=3",
        "training.batch_size=16",
        "training.memorise=0",
        thesauri={"position": places},
    )
    assert [slot.value for slot in nlu.parse("副驾天窗打开").slots] == ["副驾"]
    assert nlu.parse("全景天窗打开").slots == ()
    own = nlu.session(thesauri={"position": ["左后"]})
    assert [slot.value for slot in own.parse("打开左后车窗").slots] == ["左后"]


@pytest.mark.parametrize("slot", ["weather/attribute", "../up", "a:b c"])
def test_any_slot_name_trains_and_keeps_its_thesaurus(train, write, slot):
    rows = [
        f'{{"text": "今天{word}吗", "intent": "weather/find", "slots": {{"{slot}": "{word}"}}}}\n'
        for word in ("下雨", "刮风", "下雪")
    ]
    data = write("".join(rows), "data.jsonl")
    nlu, folder = train(data, config="tiny", thesauri={slot: ["下雨"]})
    (found,) = nlu.parse("今天下雨吗").slots
    assert (found.name, found.value, found.listed) == (slot, "下雨", True)
    assert list(folder.parent.iterdir()) == [folder]


def test_english_trains_under_the_default_config(train, labelled, assert_batch_equals_stream):
    cities = [f"<city>{city}</city>" for city in ("Oslo", "Rome", "New York", "Lima", "Cape Town")]
    wordings = {
        "book_flight": ["fly to {}", "book a flight to {} please", "I need a ticket to {}"],
        "get_weather": ["weather in {}", "will it rain in {} today", "how cold is it in {}"],
    }
    turns = {name: [w.format(c) for w in own for c in cities] for name, own in wordings.items()}
    nlu, folder = train(labelled(turns), *TO_FIT, thesauri={"city": ["Paris"]})
    assert open_folder(folder).config["network"]["encoder"] == "convolutional"
    turn = nlu.parse("Book a flight to paris, please!")
    assert turn.intent == "book_flight"
    assert [(s.text, s.value, s.start) for s in turn.slots] == [("paris", "Paris", 17)]
    assert nlu.parse("will it rain in New York").slots[0].text == "New York"
    assert_batch_equals_stream(nlu, ["fly to Rome", "", "weather in 北京", "ab " * 170])
