import random

import pytest

from silstm.config import load_config
from silstm.training.data.schema import describe
from silstm.training.data.templates import TemplateData

TEMPLATES = """\
language: zh-CN
intents:
  window.open:
    data:
      - sentences: ["[帮我](打开|降下)[{position}]车窗"]
  fan.set:
    data:
      - sentences: ["风量调到{level}档"]
      - sentences: ["风开到最大"]
        slots: {level: 7}
  call:
    data:
      - sentences: ["打给{contact}"]
  OTHERS:
    data:
      - sentences: ["开窗[通风]对身体好"]
lists:
  position:
    values: [主驾, 副驾, 后排]
  level:
    range: {from: 1, to: 7}
"""
MORE = """\
language: zh-CN
intents:
  seat.heat:
    data:
      - sentences: ["加热{position}座椅"]
"""


@pytest.fixture(scope="module")
def templates(write):
    return write(TEMPLATES, "templates.yaml")


@pytest.fixture(scope="module")
def alone(train, templates):
    return train(
        templates, "training.epochs=2", "training.batch_size=16", thesauri={"contact": ["林小舟"]}
    )


def meaning(turn):
    return turn.source, turn.intent, [(slot.name, slot.value) for slot in turn.slots]


def test_samples_are_drawn_afresh_from_every_template(templates):
    data = TemplateData([str(templates)], {"contact": ["林小舟"]}, seed=0)
    config = data.with_slot_types(load_config("default"))
    spec, rng = describe(data.examples, config, None), random.Random(0)
    assert spec.slot_types == {"level": "number"}
    samples = [data.sample(rng, spec) for _ in range(200)]
    assert {sample.intents for sample in samples} == {(0,), (1,), (2,), (3,)}
    contacts = {sample.text for sample in samples if sample.text.startswith("打给")}
    assert contacts > {"打给林小舟"}  # a session may bring others


@pytest.mark.slow
def test_training_templates_answer_as_rules(alone):
    nlu = alone.nlu
    assert meaning(nlu.parse("帮我降下后排车窗")) == ("rule", "window.open", [("position", "后排")])
    assert meaning(nlu.parse("开窗对身体好")) == ("rule", "OTHERS", [])
    assert nlu.parse("风量调到三档").slots[0].resolved.value == 3
    assert nlu.parse("风开到最大").slots[0].resolved.value == 7
    session = nlu.session(thesauri={"contact": ["贺文轩"]})
    assert meaning(session.parse("打给贺文轩")) == ("rule", "call", [("contact", "贺文轩")])


@pytest.mark.slow
def test_the_network_answers_what_no_template_covers(alone):
    turn = alone.nlu.parse("麻烦打开副驾的车窗")
    assert meaning(turn) == ("model", "window.open", [("position", "副驾")])


@pytest.mark.slow
def test_templates_mix_with_examples_whose_labels_win(train, templates, labelled):
    data = labelled({"music.play": ["放首歌", "来点音乐"], "OTHERS": ["降下车窗"]})
    nlu, _ = train([templates, data], config="tiny")
    assert meaning(nlu.parse("来点音乐")) == ("model", "music.play", [])
    assert meaning(nlu.parse("降下车窗")) == ("model", "OTHERS", [])
    assert meaning(nlu.parse("打开车窗")) == ("rule", "window.open", [])


@pytest.mark.slow
def test_an_extended_model_keeps_its_bases_templates(train, alone, write):
    nlu, _ = train(write(MORE, "more.yaml"), base=alone.folder)
    assert meaning(nlu.parse("加热主驾座椅")) == ("rule", "seat.heat", [("position", "主驾")])
    assert meaning(nlu.parse("打开副驾车窗")) == ("rule", "window.open", [("position", "副驾")])
