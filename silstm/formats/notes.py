"""What a reader tells the user about one file."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from silstm.types import Tool

_MOST_QUOTED = 80  # characters
_MOST_NAMED = 40  # keys of one file
_may_be_id = re.compile(r"(?:^|[\W_])(?:id|ID|Id|no)$|[a-z](?:Id|ID)$|编号$").search

log = logging.getLogger("silstm")


class Markup(Enum):
    """What a reader does with a turn's slots."""

    STRICT = auto()
    LENIENT = auto()  # malformed slots count as none
    SKIP = auto()


def shortened(text: str) -> str:
    return text if len(text) <= _MOST_QUOTED else text[:_MOST_QUOTED] + "..."


def quoted(value: object) -> str:
    """A piece of a user's file, short enough for a message."""
    try:
        return repr(shortened(value)) if isinstance(value, str) else shortened(repr(value))
    except RecursionError:
        return "a deeply nested value"


@dataclass
class Notes:
    """A file's name, how its slots are read, and what has been left out of it."""

    path: str
    mode: Markup
    labelled_only: bool = False  # as in a corpus
    has_slot_field: bool = False  # whether the file's form can say that a turn has no slots
    is_log: bool = False  # whether it has shown a chat, so that a bad line can be passed over
    has_history: bool = False  # whether weight 0 marks earlier turns, rather than bad replies
    tools: dict[str, Tool | None] = field(default_factory=dict)  # by how they are written
    controls: dict[str, None] = field(default_factory=dict)  # Label Studio's, that hold choices
    _sessions: int = 0
    _named: set[str] = field(default_factory=set)
    _counts: dict[str, tuple[int, int]] = field(default_factory=dict)

    def new_session(self) -> str:
        """An id for a conversation that has none."""
        self._sessions += 1
        return str(self._sessions)

    def empty_intent(self, line: int) -> None:
        """Count an intent that is left empty, where it may have been forgotten."""
        if self.labelled_only and self.mode is not Markup.LENIENT:
            self.count("an empty intent counts as out of scope", line)

    def unread(self, names: Iterable[str], what: str = "keys", *, has_session: bool = True) -> None:
        """Name, once each, the keys or columns that are not read."""
        new = [name for name in dict.fromkeys(names) if name and name not in self._named]
        if not new or len(self._named) >= _MOST_NAMED:
            return
        self._named.update(new)
        message = f"not reading the {what} {', '.join(map(shortened, new[:_MOST_NAMED]))}"
        if not has_session and (name := next(filter(_may_be_id, new), None)):
            message += f"; if {shortened(name)} tells the sessions apart, name it session_id"
        log.warning("%s: %s", self.path, message)

    def count(self, what: str, line: int, number: int = 1) -> None:
        """Count things that are left out, for one warning at the end of the file."""
        if number:
            first, total = self._counts.get(what, (line, 0))
            self._counts[what] = first, total + number

    def finish(self) -> None:
        for what, (line, total) in self._counts.items():
            log.warning("%s, line %d: %s (%d in this file)", self.path, line, what, total)
        self._counts.clear()
