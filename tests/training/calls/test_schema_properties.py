import pytest

from silstm.training.calls.properties import properties


@pytest.mark.parametrize(
    ("name", "schema", "expected"),
    [
        ("on", {"type": "boolean"}, {"count": "one", "enum": [True, False]}),
        ("mode", {"enum": ["eco", "sport", None]}, {"enum": ["eco", "sport"]}),
        (
            "seats",
            {"type": "array", "items": {"enum": ["主驾"]}},
            {"count": "list", "enum": ["主驾"]},
        ),
        ("tag", {"type": ["string", "array"]}, {}),
        (
            "level",
            {"anyOf": [{"type": "integer"}, {"type": "null"}]},
            {"count": "one", "type": "number"},
        ),
        (
            "delayMinutes",
            {"type": "integer"},
            {"count": "one", "type": "duration", "unit": "分钟"},
        ),
        (
            "radius",
            {"type": "number", "description": "搜索半径，单位：米"},
            {"count": "one", "type": "number", "unit": "米"},
        ),
        (
            "share",
            {"type": "number", "maximum": 1},
            {"count": "one", "type": "number", "unit": "fraction"},
        ),
        ("day", {"format": "date"}, {"type": "time", "unit": "%Y-%m-%d"}),
    ],
)
def test_a_schema_gives_an_arguments_type_unit_and_values(name, schema, expected):
    assert properties({"properties": {name: schema}})[name].parameter == expected


def test_a_nested_argument_has_a_dotted_name():
    schema = {"properties": {"seat": {"type": "object", "properties": {"row": {}}}}}
    assert list(properties(schema)) == ["seat.row"]
