"""Parsing a Ray dataset: sessions are shuffled into buckets, and each bucket is one stream."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate
from typing import Any
from uuid import UUID, uuid4
from zlib import crc32

from silstm.errors import UsageError, needs_extra
from silstm.files import StrPath
from silstm.formats import writer
from silstm.load_options import LoadOptions
from silstm.runtime import Pipeline

with needs_extra("ray"):
    import pyarrow as pa
    import ray.data

ROW = "row"  # the column that numbers the input's rows from 0
_BUCKET = "silstm_bucket"
_ROWS_A_BUCKET = 200_000


def strings(table: pa.Table, column: str) -> list[str]:
    return ["" if cell is None else str(cell) for cell in table[column].to_pylist()]


def _with(table: pa.Table, **columns: pa.Array) -> pa.Table:
    table = table.drop_columns([name for name in columns if name in table.column_names])
    for name, values in columns.items():
        table = table.append_column(name, values)
    return table


def _bucketed(table: pa.Table, session: str, count: int) -> pa.Table:
    names = enumerate(strings(table, session))
    buckets = [(crc32(name.encode()) if name else place) % count for place, name in names]
    return _with(table, **{_BUCKET: pa.array(buckets, pa.int32())})


@dataclass(frozen=True)
class _Loading:
    """Copies of one run's are equal, in whichever process they are."""

    options: LoadOptions = field(compare=False)
    run: UUID = field(default_factory=uuid4)


@lru_cache(maxsize=1)
def _pipeline(loading: _Loading) -> Pipeline:
    """Once a worker process. Actors would do too, but they hold cores that the shuffle needs."""
    return loading.options.load()


def _parsed(
    bucket: pa.Table, loading: _Loading, session: str, text: str, order: str, format: str
) -> pa.Table:
    keys = [(name, "ascending") for name in dict.fromkeys([order, ROW])]
    table = bucket.drop_columns(_BUCKET).sort_by(keys)
    sessions = strings(table, session)
    pairs = zip([name or None for name in sessions], strings(table, text), strict=True)
    turns = list(_pipeline(loading).parse_stream(pairs, errors="mark"))
    return _with(
        table,
        intent=pa.array([turn.intent for turn in turns], pa.string()),
        confidence=pa.array([turn.confidence for turn in turns], pa.float64()),
        by_rule=pa.array([turn.source == "rule" for turn in turns], pa.bool_()),
        parse=pa.array(list(map(writer(format).line, sessions, turns)), pa.string()),
        error=pa.array([turn.error for turn in turns], pa.string()),
    )


@ray.remote
def _count(block: pa.Table) -> int:
    return len(block)


@ray.remote
def _number(block: pa.Table, first: int) -> pa.Table:
    return _with(block, **{ROW: pa.array(range(first, first + len(block)), pa.int64())})


def _numbered(dataset: ray.data.Dataset) -> ray.data.Dataset:
    """The rows, computed in order, each with its number."""
    dataset.context.execution_options.preserve_order = True
    blocks = dataset.materialize().to_arrow_refs()
    sizes = ray.get([_count.remote(block) for block in blocks])
    numbered = zip(blocks, sizes, accumulate(sizes, initial=0), strict=False)
    kept: list[Any] = [_number.remote(block, first) for block, size, first in numbered if size]
    return ray.data.from_arrow_refs(kept) if kept else dataset


def parse_dataset(
    dataset: ray.data.Dataset,
    model: StrPath | None = None,
    *,
    session: str = "session_id",
    text: str = "text",
    order: str | None = None,
    workers: int | None = None,
    format: str = "jsonl",
    **options: Any,
) -> ray.data.Dataset:
    """Parse each session's turns in the order of the column `order`, or else of the rows.

    The rows come back in no order, with `row`, `intent`, `confidence`, `by_rule`, `parse` (the
    turn's line in `format`) and `error` added. `options` are those of `load`, and every worker
    must see the files that they name.
    """
    loading = LoadOptions(model, **options).absolute()
    replace(loading, device="cpu").load()  # names a bad folder here, not in a worker's traceback
    rows = _numbered(dataset)
    if not (count := rows.count()):
        return rows
    names = rows.columns() or []
    for name in (session, text, order or ROW):
        if name not in names:
            found = ", ".join(name for name in names if name != ROW)
            raise UsageError(f"the data has no column {name!r}; its columns are {found}")
    workers = workers or max(1, int(ray.cluster_resources().get("CPU", 1)))
    buckets = max(4 * workers, count // _ROWS_A_BUCKET)
    bucketed = rows.map_batches(
        lambda table: _bucketed(table, session, buckets), batch_format="pyarrow", batch_size=None
    )
    once = _Loading(loading)
    return bucketed.groupby(_BUCKET, num_partitions=buckets).map_groups(
        lambda bucket: _parsed(bucket, once, session, text, order or ROW, format),
        compute=ray.data.TaskPoolStrategy(size=workers),
        num_gpus=int(loading.device == "cuda"),
        batch_format="pyarrow",
    )
