"""YAML or JSON as PyYAML's nodes, which keep their lines and leave on, 010 and 12:30 as text."""

import json
import re
from typing import Any

import yaml
from yaml import Node
from yaml.composer import Composer, ComposerError

from silstm.errors import DataError

_DEEPEST = 32
_MOST_REPEATED = 100_000  # the nodes that aliases may stand for, in all
# JSON writes an emoji as two escapes, which YAML does not allow.
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Loader(_Parser, Composer):  # type: ignore[misc]
    """The composer in Python, since the one in C has no limits and can overflow the stack."""

    check_node, get_node = Composer.check_node, Composer.get_node

    def __init__(self, text: str) -> None:
        _Parser.__init__(self, text)
        Composer.__init__(self)
        self.depth = self.nodes = self.repeated = 0
        self.sizes: dict[Node, int] = {}  # with aliases written out

    def compose_node(self, parent: Node | None, index: Any) -> Node:
        event, before = self.peek_event(), self.nodes + self.repeated
        self.depth += 1
        if self.depth > _DEEPEST:
            raise ComposerError(None, None, f"nested over {_DEEPEST} levels", event.start_mark)
        node = Composer.compose_node(self, parent, index)
        self.depth -= 1
        self.nodes += 1
        if isinstance(event, yaml.AliasEvent):
            self.repeated += self.sizes.get(node, _MOST_REPEATED + 1)  # or it lies in its anchor
        elif event.anchor:
            self.sizes[node] = self.nodes + self.repeated - before
        if self.repeated > _MOST_REPEATED:
            problem = f"aliases repeat more than {_MOST_REPEATED:,} items"
            raise ComposerError(None, None, problem, event.start_mark)
        return node


def yaml_documents(text: str, path: str, remedy: str) -> list[Node]:
    """A file's documents. An alias is its anchor's node. `remedy` ends the message of an error."""
    text = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
    try:
        return list(yaml.compose_all(text, _Loader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        message = f"not valid YAML or JSON ({error.problem!s:.120}); {remedy}"
        raise DataError.at(path, line, message) from None
    except yaml.YAMLError:
        control = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, control.start()) + 1 if control else None
        raise DataError.at(path, line, "holds a control character; delete it") from None
