"""Conversations for the playground to offer: from the model's card, or else from its rules.

No training sentence is ever shown, since those may be private.
"""

import re
from collections.abc import Iterator, Sequence
from random import Random

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from pydantic import BaseModel

from silstm.files import StrPath, read_text
from silstm.model.folder import CARD, open_folder

MOST_EXAMPLES = 8  # two rows of buttons
_SAMPLES = 200  # enough to meet that many intents
_HEADINGS = ("examples", "示例")
_ARROW = re.compile("→|->")
_TITLED = re.compile(r"(?:(?P<title>.*?)(?:: |(?<!\d)：))?(?P<turns>.*)")


class Conversation(BaseModel):
    title: str
    turns: list[str]


def examples_for(model: StrPath | None, rules: Sequence[StrPath]) -> list[Conversation]:
    folder = open_folder(model)
    card = folder.path / CARD
    found = list(in_card(read_text(card))) if card.is_file() else []
    if not found and rules:
        found = list(_sampled(rules))
    if not found and folder.templates:
        found = list(_sampled(folder.templates))
    return found[:MOST_EXAMPLES]


def in_card(markdown: str) -> Iterator[Conversation]:
    """The list items under the heading Examples, each `A title: a turn → the next turn`."""
    is_inside = False
    for block in SyntaxTreeNode(MarkdownIt().parse(markdown)).children:
        if block.type == "heading":
            is_inside = _plain(block).casefold() in _HEADINGS
        elif is_inside and block.type in ("bullet_list", "ordered_list"):
            for item in filter(None, (_TITLED.match(_plain(each)) for each in block.children)):
                if turns := list(filter(None, map(str.strip, _ARROW.split(item["turns"])))):
                    yield Conversation(title=item["title"] or "", turns=turns)


def _plain(block: SyntaxTreeNode) -> str:
    pieces = (node for node in block.walk() if node.type in ("text", "code_inline", "softbreak"))
    return "".join(" " if node.type == "softbreak" else node.content for node in pieces).strip()


def _sampled(files: StrPath | Sequence[StrPath]) -> Iterator[Conversation]:
    """A sentence for each intent, if its templates spell one out whole."""
    from silstm.templates import Templates

    templates, rng = Templates.read(files), Random(0)
    seen: set[str] = set()
    open_lists: list[str] = []  # a value for one would be invented, and read as nonsense
    for _ in range(_SAMPLES if templates else 0):
        open_lists.clear()
        sample = templates.sample(rng, lambda name, _: open_lists.append(name))
        (intent,) = sample.intents or ("",)
        if intent not in seen and not open_lists:
            seen.add(intent)
            yield Conversation(title=intent, turns=[sample.text])
