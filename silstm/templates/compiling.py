"""From hassil's parse of a template to an expression, within limits that keep matching quick."""

import re
from functools import lru_cache
from typing import Any

from silstm.templates.document import Fields, Text, as_fields, as_items, as_json, as_text
from silstm.templates.expressions import (
    AnyOrder,
    Chain,
    Choice,
    Expression,
    Literal,
    Reference,
    wordings,
)
from silstm.templates.lists import (
    OpenList,
    Range,
    Source,
    Value,
    Values,
    Wildcard,
    is_set,
    read_range,
    whole_numbers,
)
from silstm.templates.merging import Definitions
from silstm.templates.spelling import spell

LONGEST_TEMPLATE = 10_000  # in characters, as written and with its rules written out
MOST_OPTIONALS = 256
MOST_PERMUTED = 6
MOST_WORDINGS = 200_000  # of all the templates inside list values
_DEEPEST_BRACKETS = 16
_DEEPEST = 64  # groups and rules inside one another

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_BRACKET = re.compile(r"\\.|[][(){}<>]")
_is_template = re.compile(r"[][(){}<>|｜]").search
# As a Chinese keyboard types them. Outside brackets, a semicolon is punctuation.
_HALF_WIDTH = str.maketrans("（）【】［］｛｝＜＞｜", "()[][]{}<>|")
_SEMICOLON, _COLON = re.compile(r"；(?=.*\))"), re.compile(r"：(?=[^{]*\})")
_SPACE_BY_CHINESE = re.compile(r" (?=[\u2e80-\uffff])|(?<=[\u2e80-\uffff]) ")
_SIGNS = (".", ":", "-")
_EMPTY = Literal("", "")


def _refusal(text: Text, cause: str) -> Exception:
    return text.error(f"{cause}, in {text:.60}{'…' * (len(text) > 60)}")


def _check_brackets(text: Text, source: str) -> None:
    opened: list[str] = []
    for bracket in _BRACKET.findall(source):
        if bracket in _CLOSERS:
            opened.append(bracket)
            if len(opened) > _DEEPEST_BRACKETS:
                raise _refusal(text, f"brackets are nested more than {_DEEPEST_BRACKETS} deep")
        elif len(bracket) == 1 and not (opened and _CLOSERS[opened.pop()] == bracket):
            raise _refusal(text, f"unbalanced brackets: `{bracket}` closes no bracket of its kind")
    if opened:
        raise _refusal(text, f"unbalanced brackets: `{opened[-1]}` is never closed")


def _parse(text: Text) -> Any:
    from hassil.parse_expression import parse_sentence
    from hassil.parser import ParseError

    if len(text) > LONGEST_TEMPLATE:
        raise _refusal(text, f"more than {LONGEST_TEMPLATE:,} characters; use a list")
    source = _SEMICOLON.sub(";", _COLON.sub(":", text.translate(_HALF_WIDTH)))
    _check_brackets(text, source)
    try:
        return parse_sentence(source).expression
    except (ParseError, AssertionError):
        cause = "empty brackets, a last backslash, or `|` and `;` in the same brackets"
        raise _refusal(text, cause) from None


@lru_cache(maxsize=4096)
def _literal(text: str) -> Expression:
    # What follows a chunk is open: `不，(开|关)` keeps its comma, and `关了？` needs no mark.
    key = spell(text + "啊")[:-1] if text.rstrip().endswith((",", "，")) else spell(text)
    literal = Literal(text, key.removesuffix("?"))
    if text.rstrip().endswith(("?", "？")):
        return Choice([Literal(text, literal.key + "?"), literal])
    # Tokens keep these signs only beside digits, as in `{hour}:{minute}`.
    return Choice([Literal(text, text.strip()), literal]) if text.strip() in _SIGNS else literal


class Compiler:
    """What all the scopes of a set of files share."""

    def __init__(self, shared: Definitions) -> None:
        self.open_lists: dict[str, OpenList] = {}
        self.lists: dict[int, Source] = {}  # by the identity of the definition
        self.wordings = 0
        self._shared = shared
        self._scope = Scope(self, shared, shared)

    def scope(self, own: Definitions) -> "Scope":
        if not own.lists and not own.rules:
            return self._scope
        both = Definitions(self._shared.lists | own.lists, self._shared.rules | own.rules)
        return Scope(self, both, own)


class Scope:
    """The lists and rules that a block sees. Its `own` are checked even if nothing uses them."""

    def __init__(self, compiler: Compiler, visible: Definitions, own: Definitions) -> None:
        self._compiler, self._visible = compiler, visible
        self._rules: dict[str, Expression] = {}
        self._entered: list[str] = []  # the rules that are being resolved
        self._in_value = False
        for rule in own.rules.values():
            _parse(rule)
        for name, fields in own.lists.items():
            if id(fields) not in compiler.lists:
                compiler.lists[id(fields)] = self._list(str(name), fields)

    def sentence(self, text: Text) -> Expression:
        expression = self._compile(text)
        if not expression.size:
            raise text.error("a sentence with no words; fill it in or delete it")
        if expression.joins_wildcards:
            raise _refusal(text, "two wildcards can be adjacent; put a word between them")
        return expression

    def _compile(self, text: Text, depth: int = 0) -> Expression:
        return self._convert(_parse(text), text, depth)

    def _convert(self, node: Any, text: Text, depth: int) -> Expression:
        kind = type(node).__name__
        if kind == "TextChunk":
            return _literal(node.original_text)
        if kind == "ListReference":
            return self._reference(node, text)
        if depth > _DEEPEST:
            raise _refusal(text, f"rules and brackets are nested more than {_DEEPEST} deep")
        if kind == "RuleReference":
            return self._rule(node.rule_name, text, depth)
        if kind == "Permutation" and len(node.items) > MOST_PERMUTED:
            raise _refusal(text, f"a permutation of more than {MOST_PERMUTED} parts")
        items = [self._convert(item, text, depth + 1) for item in node.items]
        if len(items) < 2:
            return items[0] if items else _EMPTY
        group = {"Alternative": Choice, "Permutation": AnyOrder}.get(kind, Chain)(items)
        if group.optionals > MOST_OPTIONALS:
            raise _refusal(text, f"more than {MOST_OPTIONALS} optional parts; split the template")
        if max(group.size, group.nodes // 4) > LONGEST_TEMPLATE or group.depth > _DEEPEST:
            raise _refusal(text, "too large with its rules and permutations written out")
        return group

    def _rule(self, name: str, text: Text, depth: int) -> Expression:
        if name in self._entered:
            circle = " → ".join(
                f"<{n}>" for n in [*self._entered[self._entered.index(name) :], name]
            )
            raise text.error(f"circular rules: {circle:.200}")
        if name not in self._visible.rules:
            raise _refusal(text, f"the rule <{name:.40}> is not defined under `expansion_rules`")
        if name not in self._rules:
            self._entered.append(name)
            self._rules[name] = self._compile(self._visible.rules[name], depth + 1)
            self._entered.pop()
        return self._rules[name]

    def _reference(self, node: Any, text: Text) -> Reference:
        name, slot = node.list_name.strip(), node.slot_name.strip()
        if self._in_value:
            raise _refusal(text, "a list's value cannot name another list; use an expansion rule")
        if not name or not slot or (".." in name and not node.is_inline_range):
            raise _refusal(text, "write a list as {list}, {list:slot} or {1..10:slot}")
        source: Source
        if name in self._visible.lists:
            source = self._compiler.lists[id(self._visible.lists[name])]
        elif node.is_inline_range:
            first, last, step = node.get_inline_range()
            source = Range(name, whole_numbers(first, last, step, text))
        else:
            source = self._compiler.open_lists.setdefault(name, OpenList(name))
        return Reference(source, None if node.is_capture else slot)

    def _list(self, name: str, fields: Fields) -> Source:
        if "values" in fields:
            items = as_items(fields.field("values"), "`values`")
            if not items:  # it waits for a thesaurus
                return self._compiler.open_lists.setdefault(name, OpenList(name))
            return Values(name, [self._value(item) for item in items])
        if "range" in fields:
            return read_range(name, fields.field("range"))
        if is_set(fields, "wildcard", False):
            return Wildcard(name)
        raise fields.error(f"the list `{name:.40}` needs `values`, `range` or `wildcard: true`")

    def _value(self, item: Any) -> Value:
        fields = item if isinstance(item, Fields) else None
        text = as_text(item, "a value") if fields is None else as_text(item.field("in"), "`in`")
        out = as_json(item.field("out")) if fields else ""
        context = as_json(as_fields(item.field("context"), "`context`")) if fields else {}
        is_template = _is_template(text.translate(_HALF_WIDTH) if fields else text)
        forms = self._forms(text) if is_template else [text.strip()]
        if not (spoken := tuple(dict.fromkeys(filter(spell, forms)))):
            raise text.error("a value with no words; write it as text, or with `in` and `out`")
        return Value(spoken, None if out == "" else out, context)

    def _forms(self, text: Text) -> list[str]:
        self._in_value = True
        expression = self._compile(text)
        self._in_value = False
        # A long wording counts as several, which bounds the memory that they take.
        self._compiler.wordings += expression.wordings * (1 + expression.size // 100)
        if self._compiler.wordings > MOST_WORDINGS:
            raise _refusal(text, f"list values have more than {MOST_WORDINGS:,} wordings")
        return [_SPACE_BY_CHINESE.sub("", " ".join(form.split())) for form in wordings(expression)]
