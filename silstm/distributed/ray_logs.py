"""Joining a Ray cluster, and reading a log of turns into it."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from silstm.errors import DataError, UsageError, needs_extra
from silstm.formats import read_turns
from silstm.formats.fields import roles

if TYPE_CHECKING:
    from ray.data import Dataset

_ROWS_A_BLOCK = 100_000
_KINDS = {
    ".parquet": "parquet",
    ".csv": "csv",
    ".jsonl": "json",
    ".ndjson": "json",
    ".json": "json",
}


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Join the cluster at an address. "local" starts one that stays on loopback."""
    options: dict[str, Any] = {}
    if address == "local":
        # Ray reads these as it is imported. The first holds on Linux too, despite its name.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        options = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    with needs_extra("ray"):
        import ray.data
    try:
        with _without_dashboard_process():
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except (ConnectionError, ValueError) as error:
        raise UsageError(
            f"no Ray cluster at {address!r} ({error}); give its HOST:PORT, auto, or local"
        ) from None
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def _without_dashboard_process() -> Iterator[None]:
    """Keep a Ray instance that starts here from querying the clouds' metadata addresses.

    The dashboard's process does so even with the dashboard and the usage statistics off, and Ray
    has no setting against it. A Ray that lacks this private method fails before it starts.
    """
    from ray._private.node import Node

    start = Node.start_api_server
    Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]
    try:
        yield
    finally:
        Node.start_api_server = start  # type: ignore[method-assign]


def read_log(path: str, order: str | None) -> tuple["Dataset", str, str]:
    """A file, a folder or a URL as a dataset, with the names of its session and text columns."""
    is_file = Path(path).is_file()
    is_missing = "://" not in path and not Path(path).exists()  # our own reader says so
    if is_missing or (is_file and not order and _kind(path) != "parquet"):
        return _read_here(path), "session_id", "text"
    if "://" in path:
        files = [path]
    elif is_file:
        files = [str(Path(path).absolute())]
    else:
        files = sorted(str(file) for file in Path(path).absolute().rglob("[!._]*") if _kind(file))
    kinds = {_kind(file) or ("" if is_file else "parquet") for file in files}
    if len(kinds) != 1 or "" in kinds:
        message = "give a .jsonl, .csv or .parquet file, or a folder that holds one of these kinds"
        raise DataError.at(path, None, message)
    dataset = _read_on_cluster(files, *kinds)
    names = dataset.columns() or []
    columns = roles(names)
    if not columns.keys() >= {"session", "text"}:
        message = f"the columns are {', '.join(names) or 'none'}; name two session_id and text"
        raise DataError.at(path, None, message)
    return dataset, names[columns["session"]], names[columns["text"]]


def _kind(path: str | Path) -> str | None:
    return _KINDS.get(Path(str(path).lower().removesuffix(".gz")).suffix)


def _read_here(path: str) -> "Dataset":
    """Any file that `silstm parse` reads, streamed into Ray's store. No worker needs to see it."""
    import pyarrow as pa
    import ray.data

    turns = ((turn.session, turn.text) for turn in read_turns(path, slots=False))
    blocks: list[Any] = []
    while rows := list(islice(turns, _ROWS_A_BLOCK)):
        blocks.append(ray.put(pa.table(list(zip(*rows, strict=True)), ["session_id", "text"])))
    return ray.data.from_arrow_refs(blocks) if blocks else ray.data.from_items([])


def _read_on_cluster(files: list[str], kind: str) -> "Dataset":
    import pyarrow as pa
    import ray.data
    from pyarrow import csv

    if kind == "parquet":
        return ray.data.read_parquet(files)
    if kind == "json":
        return ray.data.read_json(files)
    # Left to guess, Arrow takes the id 007 and the text 010 for numbers.
    names = ray.data.read_csv(files[0]).columns() or []
    as_text = {names[place]: pa.string() for place in roles(names).values()}
    return ray.data.read_csv(
        files,
        convert_options=csv.ConvertOptions(column_types=as_text),
        parse_options=csv.ParseOptions(newlines_in_values=True),
    )
