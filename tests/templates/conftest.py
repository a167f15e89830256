import json
from itertools import count

import pytest

from silstm.templates import Templates

HOME = """\
language: zh-CN
settings: {ignore_whitespace: true}
skip_words: [麻烦, 谢谢]
intents:
  window.open:
    data:
      - sentences: ["[帮我]<open>[{position}]车窗"]
        slots: {state: on}
  temperature.set:
    data:
      - sentences: ["[{area}[的]]温度调到{degrees:temperature}度"]
  volume.down:
    data:
      - sentences: ["音量调低[百分之]{down:step}[%]"]
  call:
    data:
      - sentences: ["(打电话;给{contact:callee})"]
  play:
    data:
      - sentences: ["播放{query}", "{1..60:minutes}分钟后播放{query}"]
  OTHERS:
    data:
      - sentences: ["开窗[通风]对身体好", "给警察打电话"]
lists:
  position:
    values: [后排, {in: "(主驾|司机)[位]", out: 007}, {in: 副驾, out: no}]
  degrees: {range: {from: -10, to: 30, fractions: halves}}
  down: {range: {from: 0, to: 100, step: 5, multiplier: -1}}
  query: {wildcard: true}
expansion_rules:
  open: (打开|降下)
"""


@pytest.fixture
def write(tmp_path):
    numbers = count()

    def write(document):
        path = tmp_path / f"rules{next(numbers)}.yaml"
        path.write_text(document if isinstance(document, str) else json.dumps(document), "utf-8")
        return path

    return write


@pytest.fixture
def read(write):
    """Templates from sentences, or blocks, by intent."""

    def read(intents, **rest):
        intents = {
            name: {"data": [{"sentences": [b]} if isinstance(b, str) else b for b in blocks]}
            for name, blocks in intents.items()
        }
        return Templates.read(write({"language": "zh-CN", "intents": intents, **rest}))

    return read


@pytest.fixture
def home(write):
    return Templates.read(write(HOME))
