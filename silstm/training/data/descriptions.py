"""A tool's description as examples of it, which count most where it has few others."""

import logging
import re
from collections.abc import Iterable, Sequence

from silstm.model.spec import Spec
from silstm.text.normalise import match_key
from silstm.types import Example, Tool

_CLAUSE_END = re.compile(r"[。，；：！？（）\n,;:!?()]|\.(?:\s|$)")
_QUOTED = re.compile('[“「"]([^“”「」"\n]+)[”」"]')
# A later clause that starts so says the same in other words. The others are about arguments.
_RESTATING = re.compile("(?:即|或者?|比如|例如)(?:说)?(.+)")
_ABOUT_THE_USER = re.compile(
    "^(?:当|用于)?(?:用户(?:想要|希望|要求|需要|想|要|说)?)?|时(?:调用|使用).*"
)
_SHORTEST, _LONGEST = 4, 80  # characters of a further example; a shorter one is rather a value

log = logging.getLogger("silstm")


def described_turns(tools: Sequence[Tool], is_chinese: bool) -> list[Example]:
    """Only those in the data's own language."""
    return [
        Example(text, (tool.name,), names_only=True)
        for tool in tools
        for text in _sentences(tool.description)
        if text.isascii() != is_chinese and match_key(text)
    ]


def _sentences(description: str) -> list[str]:
    """The first clause, those that restate it, and what is quoted."""
    first, *later = map(str.strip, _CLAUSE_END.split(_QUOTED.sub("", description).strip()))
    further = [found[1] for found in map(_RESTATING.match, later) if found]
    further = [text for text in further + _QUOTED.findall(description) if len(text) >= _SHORTEST]
    return list(dict.fromkeys(_ABOUT_THE_USER.sub("", t)[:_LONGEST] for t in (first, *further)))


def warn_of_unseen(tools: Sequence[Tool], examples: Iterable[Example], base: Spec | None) -> None:
    seen = {name for example in examples for name in example.intents or ()}
    seen.update(filter(None, base.intents if base else ()))
    if unseen := [tool.name for tool in tools if tool.name not in seen]:
        log.warning(
            "These tools have no example, so only their descriptions teach them: %s",
            ", ".join(unseen),
        )
