"""Several template files as one, with their shapes checked."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from silstm.files import StrPath
from silstm.templates.document import (
    Fields,
    Items,
    Text,
    as_fields,
    as_items,
    as_json,
    as_text,
    placed,
    read_document,
)
from silstm.types import MatchedRule


class Definitions(NamedTuple):
    """The lists and expansion rules of the files, or of one block."""

    lists: dict[str, Fields]
    rules: dict[str, Text]

    @classmethod
    def of(cls, fields: Fields) -> "Definitions":
        lists = as_fields(fields.field("lists"), "`lists`")
        rules = as_fields(fields.field("expansion_rules"), "`expansion_rules`")
        return cls(
            {name: as_fields(body, f"the list `{name:.40}`") for name, body in lists.items()},
            {name: as_text(body, f"the rule `{name:.40}`") for name, body in rules.items()},
        )

    def to_dict(self) -> dict[str, Any]:
        return {"lists": self.lists, "expansion_rules": self.rules}


class Requirement(NamedTuple):
    values: list[Any]  # of a context's key; any will do if there are none
    slot: str | None  # the argument that takes the value


class Block:
    """Sentences of one intent that share fixed slots, a context and definitions."""

    def __init__(self, intent: str, item: Any) -> None:
        fields = as_fields(item, "each item of `data`, such as `- sentences: [...]`,")
        keys = "sentences", "slots", "requires_context", "excludes_context", "required_keywords"
        fields.refuse_misspelt(*keys, "lists", "expansion_rules")
        if "sentences" not in fields:
            raise fields.error(f"this block of `{intent:.40}` has no `sentences`")
        self.intent, self.fields, self.own = intent, fields, Definitions.of(fields)
        self.sentences = _texts(fields.field("sentences"), "a sentence")
        self.keywords = _texts(fields.field("required_keywords"), "a keyword")
        self.requires = _context(fields, "requires_context")
        self.excludes = _context(fields, "excludes_context")
        response = str(as_text(fields.field("response"), "`response`")) or None
        self.summary = MatchedRule(response, {k: tuple(r.values) for k, r in self.requires.items()})
        # A model of format 2 stores each fixed value as a list of one.
        self.slots: dict[str, Any] = {
            name: value[0] if isinstance(value, list) and len(value) == 1 else value
            for name, value in as_json(as_fields(fields.field("slots"), "`slots`")).items()
            if value != ""
        }


def _texts(item: Any, what: str) -> list[Text]:
    """One text or a list of them."""
    items = item if isinstance(item, Items) else [item] if item else []
    return [as_text(each, what) for each in items]


def _context(fields: Fields, key: str) -> dict[str, Requirement]:
    context = {}
    for name, item in as_json(as_fields(fields.field(key), f"`{key}`")).items():
        given = item if isinstance(item, dict) else {"value": item}
        value, slot = given.get("value", ""), given.get("slot")
        values = value if isinstance(value, list) else [] if value == "" else [value]
        context[name] = Requirement(values, name if slot is True else str(slot) if slot else None)
    return context


class Merged:
    def __init__(self, paths: Iterable[StrPath]) -> None:
        self.language, self.shared = "", Definitions({}, {})
        self.blocks: list[Block] = []
        self.skip_words: list[str] = []
        documents = list(map(read_document, paths))
        for document in documents:
            self._add(document)
        # `intents: {}` says that there are none, as a served file does to drop its rules.
        is_meant = any(("intents", {}) in document.items() for document in documents)
        if documents and not is_meant and not any(block.sentences for block in self.blocks):
            raise documents[0].error("holds no templates; write them under `intents:`")

    def _add(self, document: Fields) -> None:
        keys = "intents", "lists", "expansion_rules", "skip_words"
        document.refuse_misspelt("language", *keys)
        if "data" in document and "intents" not in document:
            raise document.error(
                "one part of Home Assistant's sources; use the compiled file, such as "
                "data/zh-CN.json in the package home-assistant-intents"
            )
        if document.keys().isdisjoint(keys):
            raise document.error("not a template file: it has no `intents`")
        self.language = self.language or str(as_text(document.field("language"), "`language`"))
        self._define(Definitions.of(document))
        words = _texts(document.field("skip_words"), "a skip word")
        self.skip_words = list(dict.fromkeys([*self.skip_words, *map(str, filter(None, words))]))
        for name, item in as_fields(document.field("intents"), "`intents`").items():
            intent = as_fields(item, f"the intent `{name:.40}`, which holds `data`,")
            if not name.strip() or "data" not in intent:
                raise name.error("an intent needs a name and `data`, with `- sentences:` under it")
            self.blocks += [Block(str(name), b) for b in as_items(intent.field("data"), "`data`")]

    def _define(self, new: Definitions) -> None:
        """Lists of values add up. Any other name defined again keeps its meaning in older files."""
        lists, rules = self.shared.lists, self.shared.rules
        for name, body in new.lists.items():
            old = lists.get(name, body)
            if old != body and "values" in old and "values" in body:
                both = [
                    v for each in (old, body) for v in as_items(each.field("values"), "`values`")
                ]
                body[Text("values")] = placed(Items(both), body.path, body.line)
            elif old != body:
                for block in self.blocks:
                    block.own.lists.setdefault(name, old)
            lists[name] = body
        for name, rule in new.rules.items():
            if rules.get(name, rule) != rule:
                for block in self.blocks:
                    block.own.rules.setdefault(name, rules[name])
            rules[name] = rule

    def to_dict(self) -> dict[str, Any]:
        intents: dict[str, dict[str, list[Any]]] = {}
        for block in self.blocks:
            fields = {key: v for key, v in (block.fields | block.own.to_dict()).items() if v}
            intents.setdefault(block.intent, {"data": []})["data"].append(
                {"sentences": []} | fields
            )
        rest = {"language": self.language, "skip_words": self.skip_words, "intents": intents}
        return rest | self.shared.to_dict()
