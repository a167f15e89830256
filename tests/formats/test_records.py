import csv
import json

import pytest
from openpyxl import Workbook

from silstm.errors import DataError
from silstm.formats import read_corpus
from silstm.types import Span

TEXT = "打开台灯"
TAGS = ["O", "O", "B-device", "I-device"]
LAMP = (TEXT, ("on",), (Span("device", 2, 4, "台灯"),))
REGION = {"start": 2, "end": 4, "text": "台灯", "labels": ["device"]}
RECORDS = [
    {"text": TEXT, "intent": "on", "slot_labels": TAGS},
    {"text": TEXT, "intent": "on", "tags": " ".join(TAGS)},
    {"text": TEXT, "intent": "on", "labels": TAGS},
    {"文本": TEXT, "意图": "on", "标签": " ".join(TAGS)},
    {"tokens": ["打开", "台灯"], "intent": "on", "ner_tags": ["O", "B-device"]},
    {"text": TEXT, "tokens": ["打开", "台灯"], "label": "on", "ner_tags": ["O", "S-device"]},
    {"text": TEXT, "intent": "on", "spans": [{"start": 2, "end": 4, "label": "device"}]},
    {"text": TEXT, "intent": "on", "label": [[2, 4, "device"]]},
    {"text": TEXT, "cats": ["on"], "entities": [[2, 4, "device"]]},
    {
        "text": TEXT,
        "label": ["on"],
        "entities": [{"start_offset": 2, "end_offset": 4, "label": "device"}],
    },
    {"text": TEXT, "intent": "on", "label": [REGION]},
    {"text": TEXT, "intent": "on", "slots": [REGION | {"end": 3}]},
    {"text": TEXT, "intent": "on", "slots": {"device": "台灯"}},
    {"text": TEXT, "intent": "on", "slots": [{"name": "device", "value": "台灯"}]},
    {"text": TEXT, "intent": "on", "slots": [{"name": "device", "start": "2", "end": 4.0}]},
    {"text": TEXT, "intent": "on", "slots": "device=台灯"},
    {"text": TEXT, "intent": "on", "annotation": "打开<device>台灯</device>"},
    {"utt": TEXT, "intent": "on", "annot_utt": "打开 [device : 台灯]"},
]


def labels(path):
    return [(e.text, e.intents, e.spans) for e in read_corpus(path).examples]


def write(folder, kind, record):
    path = folder / f"a.{kind}"
    rows = [list(record), list(map(str, record.values()))]
    if kind == "csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    elif kind == "xlsx":
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        path.write_text(json.dumps(record) if kind == "jsonl" else json.dumps([record], indent=1))
    return path


@pytest.mark.parametrize("kind", ["jsonl", "json", "csv", "xlsx"])
@pytest.mark.parametrize("record", RECORDS)
def test_every_shape_reads_alike_in_every_kind_of_file(tmp_path, caplog, kind, record):
    assert labels(write(tmp_path, kind, record)) == [LAMP]
    assert not caplog.text


@pytest.mark.parametrize("kind", ["jsonl", "json", "csv", "xlsx"])
def test_what_is_not_read_is_named(tmp_path, caplog, kind):
    record = {"text": TEXT, "intent": "on", "marks": "x", "tags": "vip", "shop_id": "7"}
    assert labels(write(tmp_path, kind, record)) == [(TEXT, ("on",), ())]
    assert all(words in caplog.text for words in ("marks", "tags", "if shop_id tells the sessions"))


@pytest.mark.parametrize(
    "document",
    [
        [
            {
                "data": {"text": TEXT},
                "annotations": [{"result": [{"value": REGION}, {"value": {"choices": ["on"]}}]}],
            }
        ],
        {"data": RECORDS[:1]},
        {"0": RECORDS[0]},
        {"session_id": 7, "turns": RECORDS[:1]},
    ],
)
def test_records_inside_an_export_are_found(save, document):
    assert labels(save("a.json", json.dumps(document))) == [LAMP]


def test_values_that_are_not_in_the_text_are_counted_once(save, caplog):
    line = json.dumps({"text": TEXT, "intent": "on", "slots": {"device": "台灯", "room": "客厅"}})
    assert labels(save("a.jsonl", f"{line}\n" * 3)) == [LAMP] * 3
    [warning] = caplog.messages
    assert "not in the text" in warning
    assert "3 in this file" in warning


@pytest.mark.parametrize(
    ("slots", "cause"),
    [
        ([0, 0, 1, 2], "tags are numbers"),
        (TAGS[1:], "3 tags for the 4 tokens"),
        (["台灯"], "is not a slot"),
        ("台灯", "the markup reads"),
    ],
)
def test_slots_that_cannot_be_read_are_never_dropped(save, slots, cause):
    with pytest.raises(DataError, match=cause):
        labels(save("a.jsonl", json.dumps({"text": TEXT, "intent": "on", "ner_tags": slots})))


def test_a_slot_may_have_a_role_and_any_name(save):
    slot = {"name": "to city", "start": 1, "end": 3, "role": "via"}
    path = save("a.jsonl", json.dumps({"text": "去成都", "intent": "ask_c#", "slots": [slot]}))
    assert labels(path) == [("去成都", ("ask_c#",), (Span("to city", 1, 3, "成都", "via"),))]


def test_each_request_finds_its_own_values_in_order(save):
    requests = [
        {"intent": "on", "slots": {"verb": "打开", "device": "空调", "mode": "制冷"}},
        {"intent": "on", "slots": {"verb": "打开", "part": "座椅", "device": "座椅通风"}},
    ]
    lines = [
        {"query": "打开空调打开座椅通风", "semantics": requests},
        {"query": "嗯", "semantics": []},
    ]
    two, none = read_corpus(save("a.jsonl", "\n".join(map(json.dumps, lines)))).examples
    assert (two.intents, none.intents) == (("on", "on"), ())
    found = [(span.start, span.value, span.request) for span in two.spans]
    assert found == [(0, "打开", 0), (2, "空调", 0), (4, "打开", 1), (6, "座椅通风", 1)]


@pytest.mark.slow
def test_mac_slu_reads_with_an_intent_for_each_request(corpora):
    path = corpora / "mac_slu/train.jsonl"
    records = map(json.loads, path.read_text("utf-8").splitlines())
    for record, example in zip(records, read_corpus(path).examples, strict=True):
        assert list(example.intents) == [request["intent"] for request in record["semantics"]]
        assert [s.request for s in example.spans] == sorted(s.request for s in example.spans)


def test_brackets_and_percent_signs_can_be_kept_as_they_are(save):
    rows = "text,intent,markup\n看[时间 : 五点],a,看[时间 : 五点]\n灯,a,<a%2520b>灯</a%2520b>\n"
    plain, named = read_corpus(save("a.csv", rows)).examples
    assert (plain.text, plain.spans, named.spans[0].name) == ("看[时间 : 五点]", (), "a%20b")
