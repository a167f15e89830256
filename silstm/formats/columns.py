"""Which column holds what: from a header in its usual spellings, or else by position."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from silstm.errors import DataError

Row = tuple[int, list[str]]  # a line number and the cells

# Where two columns answer to one role, the earlier spelling wins.
_SPELLINGS = {
    "session": """
        sessionid session sessionno conversationid conversation dialogueid dialogid dialogue dialog
        senderid sid 会话id 会话 会话编号 会话号 会话标识 对话id 对话编号 會話id 會話 id""",
    "text": """
        text texts utterance utterances query sentence transcript asr asrtext usertext input
        question message content example examples 文本 文本内容 语句 用户语句 句子 用户输入 用户说法
        说法 识别文本 识别结果 话术 话语 语料 例句 问题 问句 原文 内容 输入 指令 語句 內容""",
    "intent": """
        intent intents intentname intentlabel 意图 意图名称 意图名 意图标签 意圖
        label labels category class 标签 类别 分类 標籤""",
    "markup": """
        markup annotated annotatedtext annotation labelledtext labeledtext taggedtext slotmarkup
        标注 标注文本 标注结果 槽位标注 标记 標註""",
}
_ROLES = {
    spelling: (role, rank)
    for role, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(spellings.split())
}
_HEADER_WITHIN = 10  # rows
_MAX_TITLES = 3

ID = r"[A-Za-z_.:-]{0,40}[0-9][0-9A-Za-z_.:-]*"
_is_id = re.compile(ID).fullmatch
_is_label = re.compile(r"[A-Za-z][A-Za-z0-9_.#/+-]*").fullmatch
_is_speech = re.compile(r"[\u3400-\u9fff]|[A-Za-z] [A-Za-z]").search

log = logging.getLogger("silstm")


@dataclass(frozen=True, slots=True)
class Layout:
    """Where a table's columns are, and the line after which its turns begin."""

    columns: dict[str, int]
    width: int
    after: int = 0
    header: list[str] | None = None


def roles(names: Sequence[str]) -> dict[str, int]:
    """The position of each of `session`, `text`, `intent` and `markup` that is named."""
    found = []
    for position, name in enumerate(names):
        bare = unicodedata.normalize("NFKC", name[:80]).lower().partition("(")[0]
        if known := _ROLES.get("".join(filter(str.isalnum, bare))):
            found.append((*known, position))
    return {role: position for role, _, position in sorted(found, reverse=True)}


def filled(cells: list[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max((count for count, cell in enumerate(cells, 1) if cell.strip()), default=0)


def find_header(head: Sequence[Row], *, sheet: bool) -> Layout | None:
    """A header among the first rows. In a `sheet`, one known name is enough."""
    rows = [row for row in head if filled(row[1])]
    single = all(filled(cells) == 1 for _, cells in rows)
    for index, (line, cells) in enumerate(rows[:_HEADER_WITHIN]):
        columns = roles(cells)
        if any(_is_id(cell.strip()) for cell in cells[:1]):
            break
        if filled(cells) == 1:
            named = single and columns.keys() & {"text", "markup"}
            if named and (sheet or (index == 0 and cells[0].strip().lower() == "text")):
                return Layout(columns, 1, line, cells)
        elif len(columns) > 1 or (columns and sheet and _stands_out(cells, rows[index + 1 :])):
            return Layout(columns, len(cells), line, cells)
    return None


def _stands_out(cells: list[str], below: Sequence[Row]) -> bool:
    """Whether a row can be a header, and is not a turn whose id happens to be a column's name."""
    return bool(below) and all(other[0] != cells[0] for _, other in below)


def _holds_text_and_intent(rows: list[list[str]]) -> bool:
    firsts, seconds = [cells[0].strip() for cells in rows], [cells[1].strip() for cells in rows]
    if sum(bool(_is_speech(cell)) for cell in firsts) * 2 <= len(rows):
        return False
    labels = all(map(_is_label, filter(None, seconds)))
    numbered = all(cell[-1:].isdigit() for cell in firsts)  # as in 会话1
    return not numbered and (labels or len(set(seconds)) * 1.5 <= len(set(firsts)))


def _by_position(head: Sequence[Row], path: str) -> Layout:
    rows = [row for row in head if filled(row[1])]
    with_ids = [cells for _, cells in rows if len(cells) > 1 and _is_id(cells[0].strip())]
    wide = [cells for _, cells in rows if filled(cells) > 1]
    if not with_ids and len(wide) * 2 <= len(rows):
        return Layout({"text": 0}, 1)
    if wide and _holds_text_and_intent(wide):
        message = (
            "the columns look like text and intent, but without a header they are read as "
            "session id and text; add a first line that names them: text and intent, "
            "or session_id and text"
        )
        raise DataError.at(path, rows[0][0], message)

    def is_title(row: Row) -> bool:
        cells = row[1]
        return filled(cells) == 1 and (len(cells) == 1 or bool(_is_speech(cells[0])))

    titles = list(takewhile(is_title, rows[:_MAX_TITLES]))
    for line, cells in titles:
        log.warning(
            "%s, line %d: skipped %r as a title: it has no id", path, line, cells[0].strip()
        )
    columns = {"session": 0, "text": 1, "intent": 2, "markup": 3}
    return Layout(columns, 4, titles[-1][0] if titles else 0)


def find_layout(head: Sequence[Row], path: str, *, sheet: bool) -> Layout:
    layout = find_header(head, sheet=sheet)
    if layout is None or layout.header is None:
        return _by_position(head, path)
    used = layout.columns.values()
    unused = [name.strip() for at, name in enumerate(layout.header) if at not in used]
    if not layout.columns.keys() & {"text", "markup"}:
        message = f"the header has no text column; rename the one with the turns {unused} to text"
        raise DataError.at(path, layout.after, message)
    if any(unused):
        log.info("%s: not reading the columns %s", path, ", ".join(filter(None, unused)))
    return layout
