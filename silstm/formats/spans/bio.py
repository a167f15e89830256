"""Slots given as a BIO or BIOES tag for each token."""

import re
from collections.abc import Sequence

from silstm.formats.notes import quoted
from silstm.formats.spans.markup import Labels, MarkupError
from silstm.types import Span

TAG_FORMS = "write O, or B-, I-, E- or S- and the slot's name"
is_tag = re.compile(r"O|[BIESMLU][-_][^\s\x00-\x1f]+").fullmatch
_is_chinese = re.compile("[\u3000-\u303f\u3400-\u9fff\uf900-\uffef\U00020000-\U0003ffff]").search


def join_tokens(tokens: Sequence[str]) -> str:
    """Tokens with a space between them, except next to a Chinese character."""
    spaced = " ".join(tokens)
    if spaced.isascii() or not _is_chinese(spaced):
        return spaced
    # A Chinese corpus that is tagged by character spells out Latin words and numbers too.
    if all(len(token) == 1 for token in tokens):
        return "".join(tokens)
    text = ""
    for token in tokens:
        text += token if not text or _is_chinese(text[-1] + token[:1]) else " " + token
    return text


def _starts(text: str, tokens: Sequence[str]) -> list[int] | None:
    """Where each token starts, or None if the tokens are not the text's."""
    starts, done = [], 0
    for token in tokens:
        start = text.find(token, done)
        if start < 0 or text[done:start].strip():
            return None
        starts.append(start)
        done = start + len(token)
    return None if text[done:].strip() else starts


def _tokens_of(text: str, count: int) -> Sequence[str]:
    """The text's words or its characters, whichever there are `count` of."""
    words = text.split()
    ways: list[Sequence[str]] = [
        words,
        list(text),
        list("".join(words)),
        re.findall(r"[A-Za-z0-9]+|\S", text),
    ]
    likeliest = text if len(words) == 1 and _is_chinese(text) else words
    return next((tokens for tokens in ways if len(tokens) == count), likeliest)


def tagged_labels(text: str | None, tokens: Sequence[str] | None, tags: Sequence[str]) -> Labels:
    """The spans of tagged tokens. Where the text and the tokens disagree, the tokens are joined."""
    if tokens is None:
        tokens = _tokens_of(text or "", len(tags))
    if len(tokens) != len(tags):
        raise MarkupError(f"{len(tags)} tags for the {len(tokens)} tokens; give each one tag")
    if text is None or (starts := _starts(text, tokens)) is None:
        text = join_tokens(tokens)
        starts = _starts(text, tokens) or []
    spans: list[Span] = []
    inside = None
    for token, tag, start in zip(tokens, tags, starts, strict=True):
        if not is_tag(tag):
            raise MarkupError(f"{quoted(tag)} is not a tag; {TAG_FORMS}")
        if tag == "O" or not token:
            inside = None
            continue
        end, name = start + len(token), tag[2:]
        # As in conlleval, an I- tag that continues nothing begins a slot.
        if name == inside and tag[0] in "IMEL":
            start = spans.pop().start
        spans.append(Span(name, start, end, text[start:end]))
        inside = name if tag[0] in "BIM" else None
    return Labels(text, tuple(spans))
