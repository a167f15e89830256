"""The answer to a batch, written piece by piece so that its size costs no memory."""

from collections.abc import AsyncIterator, Iterator
from itertools import islice

from silstm.runtime import Pipeline
from silstm.serving.microbatch import aside
from silstm.serving.schemas import encode

_TURNS_A_PIECE = 256


def _json_parts(nlu: Pipeline, sessions: list[list[str]]) -> Iterator[bytes]:
    pairs = ((number, text) for number, texts in enumerate(sessions) for text in texts)
    turns = nlu.parse_stream(pairs, batch_size=_TURNS_A_PIECE)
    yield b"["
    for number, texts in enumerate(sessions):
        yield b",[" if number else b"["
        for place, turn in enumerate(islice(turns, len(texts))):
            yield b"," * bool(place) + encode(turn.to_dict())
        yield b"]"
    yield b"]"


async def answer_batch(nlu: Pipeline, sessions: list[list[str]]) -> AsyncIterator[bytes]:
    parts = _json_parts(nlu, sessions)
    while piece := await aside(lambda: b"".join(islice(parts, _TURNS_A_PIECE)), bulk=True):
        yield piece
