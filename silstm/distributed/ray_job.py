"""`silstm parse --ray`: the cluster parses, and its lines come back here in input order."""

import logging
from collections.abc import Generator, Iterator

from silstm.distributed.job import CHUNK_TURNS, Chunk, Job
from silstm.distributed.ray_logs import connected, read_log
from silstm.errors import DataError
from silstm.formats import writer


def parse_on_ray(
    job: Job, address: str, order: str | None, workers: int | None
) -> Generator[Chunk, None, None]:
    with connected(address):
        import pyarrow as pa
        import ray.data

        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        try:
            yield from _chunks(job, order, workers)
        except (ray.exceptions.RayError, pa.ArrowException, OSError) as error:
            cause = str(error).strip().splitlines()[-1:]
            message = f"Ray failed ({''.join(cause)}); check the data, and that workers see it"
            raise DataError.at(job.path, None, message) from None


def _chunks(job: Job, order: str | None, workers: int | None) -> Iterator[Chunk]:
    from silstm.distributed.ray_dataset import ROW, parse_dataset, strings

    dataset, session, text = read_log(job.path, order)
    parsed = parse_dataset(
        dataset,
        session=session,
        text=text,
        order=order,
        workers=workers,
        format=job.format,
        **vars(job.loading),
    ).materialize()
    header, _, gap = writer(job.format)
    yield Chunk(header=header)
    if not parsed.count():
        return
    last, number = None, 0
    ordered = parsed.select_columns([ROW, session, "parse", "error", "by_rule"]).sort(ROW)
    for table in ordered.iter_batches(batch_size=CHUNK_TURNS, batch_format="pyarrow"):
        chunk = Chunk(by_rule=sum(table["by_rule"].to_pylist()))
        columns = (strings(table, name) for name in (session, "parse", "error"))
        for name, line, error in zip(*columns, strict=True):
            chunk.lines.append(line if last in (None, name) else gap + line)
            last, number = name, number + 1
            if error:
                chunk.refused[number] = f"{job.path}, turn {number}: {error}"
        yield chunk
