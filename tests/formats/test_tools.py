import json

import pytest

from silstm.errors import DataError
from silstm.formats import read_corpus, read_tools
from silstm.types import Tool

SCHEMA = {"type": "object", "properties": {"level": {"type": "integer"}}}
FAN = {"name": "set_fan", "description": "风量", "parameters": SCHEMA}
MCP = {"tools": [{"name": "set_fan", "description": "风量", "inputSchema": SCHEMA}]}
DOCUMENTS = [
    [{"type": "function", "function": FAN}],
    [{"type": "function", **FAN}, {"type": "web_search"}],
    {"tools": [{"type": "function", "function": FAN}]},
    MCP,
    {"jsonrpc": "2.0", "id": 1, "result": MCP},
]


@pytest.fixture
def with_schema(save):
    return lambda schema: save("tools.json", json.dumps([FAN | {"parameters": schema}]))


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("document", DOCUMENTS)
def test_tools_are_read_in_each_form_and_never_as_examples(save, document, indent):
    path = save("data/tools.json", json.dumps(document, indent=indent))
    assert read_tools(path) == [Tool("set_fan", "风量", SCHEMA)]
    corpus = read_corpus(save("data/a.csv", "text,intent\n开灯,on\n").parent)
    assert (len(corpus.examples), corpus.tools) == (1, read_tools(path))


def test_references_are_inlined_and_a_type_within_itself_allows_anything(with_schema):
    seat = {"enum": ["主驾"], "description": "general"}
    properties = {
        "seat": {"$ref": "#/$defs/Seat", "description": "own"},
        "old": {"allOf": [{"$ref": "#/$defs/Seat"}]},
        "step": {"$ref": "#/$defs/Step"},
    }
    step = {"properties": {"next": {"$ref": "#/$defs/Step"}}}
    [tool] = read_tools(
        with_schema({"properties": properties, "$defs": {"Seat": seat, "Step": step}})
    )
    assert tool.parameters == {
        "type": "object",
        "properties": {
            "seat": seat | {"description": "own"},
            "old": seat,
            "step": {"properties": {"next": {}}},
        },
    }


@pytest.mark.parametrize(
    ("level", "cause"),
    [
        ({"type": "int"}, "parameters.properties.level.type is not valid"),
        ({"minimum": "low"}, "parameters.properties.level.minimum is not valid"),
        ({"$ref": "#/$defs/Level"}, "is not in this schema"),
        ({"$ref": "other.json#/properties"}, "is not in this schema"),
    ],
)
def test_a_broken_schema_gives_its_tool_and_the_cause(with_schema, level, cause):
    with pytest.raises(DataError, match=rf"tools\.json: tool 1 \('set_fan'\): .*{cause}"):
        read_tools(with_schema({"properties": {"level": level}}))


def test_references_that_multiply_are_refused(with_schema):
    steps = {str(n): {"anyOf": [{"$ref": f"#/$defs/{n + 1}"}] * 9} for n in range(9)}
    with pytest.raises(DataError, match="make it simpler"):
        read_tools(with_schema({"$ref": "#/$defs/0", "$defs": steps | {"9": {}}}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"name": "a",}]', "line 2: not JSON"),
        ("[]", "holds no functions"),
        ('[{"description": "a"}]', "tool 1: it has no name"),
        ('[{"name": "a"}, {"name": "a", "description": "b"}]', "tool 2 .* same name"),
    ],
)
def test_a_broken_file_gives_its_place_and_the_cause(save, text, cause):
    with pytest.raises(DataError, match=cause):
        read_tools(save("tools.json", text))
