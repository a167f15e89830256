"""`silstm parse`, which is also `run_nlpcc.py`."""

import os
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Literal, TextIO

from typer import Argument, Exit, Option

from silstm.cli import options
from silstm.cli.display import SOME_UNPARSED, counting, log, show_scores
from silstm.cli.output import check_output, check_report, is_stdout, open_output, output_format
from silstm.cores import usable_cores
from silstm.distributed.job import CHUNK_TURNS, Chunk, Job, parse_chunks
from silstm.errors import DataError, UsageError
from silstm.formats import read_turns, writer
from silstm.formats.source import STDIN, source_name
from silstm.types import Corpus, Example, Turn

LARGE_FILE = 2_000_000  # bytes; a smaller file is done before workers would have paid for starting
# Scoring holds every turn in memory, so past either of these it waits to be asked for by --report.
MAX_SCORED_BYTES = 10_000_000
MAX_SCORED_TURNS = 150_000


def _size(path: str) -> int | None:
    """A file's size in bytes, or None for a pipe or a terminal."""
    try:
        about = os.fstat(sys.stdin.fileno()) if path == STDIN else Path(path).stat()
    except OSError:
        return 0  # the reader names the cause
    return about.st_size if stat.S_ISREG(about.st_mode) or stat.S_ISDIR(about.st_mode) else None


def _worker_count(asked: int | None, job: Job, size: int | None) -> int:
    if size is None or job.path == STDIN or job.path.startswith("/dev/"):
        return 1  # a stream can be read only once
    if asked or size < LARGE_FILE or job.loading.device != "cpu":
        return asked or 1
    return min(usable_cores(), 1 + size // LARGE_FILE)


def _write(
    chunks: Iterable[Chunk], out: TextIO, count: Callable[[int], None], keep: int
) -> tuple[list[tuple[Example, Turn]], int]:
    """Return the labelled turns, or none past `keep` turns, and the number of turns refused."""
    labelled: list[tuple[Example, Turn]] = []
    done = refused = by_rule = 0
    for chunk in chunks:
        out.write(chunk.header + "".join(chunk.lines))
        out.flush()
        for _, message in sorted(chunk.refused.items()):
            log.warning("%s", message)
        labelled += [chunk.labelled[place] for place in sorted(chunk.labelled)]
        refused += len(chunk.refused)
        by_rule += chunk.by_rule
        done += len(chunk.lines)
        if done > keep:
            labelled.clear()
        count(done)
    if by_rule:
        log.info("Rules answered %s of %s turns.", f"{by_rule:,}", f"{done:,}")
    return labelled, refused


def _parse_on_ray(
    job: Job, address: str, order: str | None, workers: int | None, output: Path | None
) -> None:
    from silstm.distributed.ray_job import parse_on_ray

    with (
        closing(parse_on_ray(job, address, order, workers)) as chunks,
        open_output(output, job.path) as out,
    ):
        _, refused = _write(chunks, out, lambda _: None, 0)
    if refused:
        raise Exit(SOME_UNPARSED)


def parse(
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="The session file; - is standard input.")
    ] = None,
    session_file: Annotated[
        str | None, Option(metavar="FILE", help="The session file, as an option.")
    ] = None,
    model: options.Model = None,
    thesauri: options.Thesauri = None,
    rules: options.Rules = None,
    wake_word: options.WakeWords = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    format: Annotated[
        Literal["table", "nlpcc", "jsonl"] | None,
        Option(help="[default: table on a terminal, jsonl for a .jsonl file, else nlpcc]"),
    ] = None,
    report: options.Report = None,
    corrector: options.Corrector = None,
    device: options.ParseDevice = "cpu",
    workers: Annotated[
        int | None,
        Option(metavar="N", min=1, max=256, help="[default: every core for a large file]"),
    ] = None,
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run on a Ray cluster: its address, auto, or local."),
    ] = None,
    order: Annotated[
        str | None,
        Option(metavar="COLUMN", help="With --ray: the column that orders a session's turns."),
    ] = None,
) -> None:
    """Give each turn of a session file its intent and corrected slots."""
    path = file or session_file
    if not path or (file and session_file):
        raise UsageError(
            "give one session file, as FILE or --session-file FILE; - is standard input"
        )
    source = Path("/dev/stdin" if path == STDIN else path)
    check_output(output, source, model, *(rules or ()), thesauri=thesauri)
    check_report(report)
    on_terminal = is_stdout(output) and sys.stdout.isatty()
    name = output_format(format, output)
    job = Job(path, options.loading(model, thesauri, rules, wake_word, corrector, device), name)
    if ray:
        if report or path == STDIN:
            raise UsageError("--ray takes a named file, and no --report; score with `silstm score`")
        _parse_on_ray(job, ray, order, workers, output)
        return
    if order:
        raise UsageError("--order needs --ray; otherwise turns are taken in the file's order")
    size = _size(path)
    chunk_turns = CHUNK_TURNS if size is not None else 1
    scorable = report is not None or (size or 0) <= MAX_SCORED_BYTES

    with closing(read_turns(path, slots=scorable)) as examples:
        first = list(islice(examples, chunk_turns))
        has_labels = any(example.intents is not None for example in first)
        if report and not has_labels:
            message = "has no labels to score; add the intent and markup columns, or drop --report"
            raise DataError.at(source_name(path), None, message)
        job = replace(job, scored=has_labels and scorable, chunk_turns=chunk_turns)
        nlu = None
        if (count := _worker_count(workers, job, size)) > 1:
            from silstm.distributed.workers import parse_in_workers

            chunks = parse_in_workers(job, count)
        else:
            nlu = job.loading.load()
            chunks = parse_chunks(nlu, chain(first, examples), job)
        long_run = (size or 0) >= LARGE_FILE and not on_terminal
        with (
            closing(chunks),
            open_output(output, path) as out,
            counting("Parsing", shown=long_run) as show,
        ):
            out.write(writer(name).header)
            labelled, refused = _write(
                chunks, out, show, sys.maxsize if report else MAX_SCORED_TURNS
            )

    if not first:
        log.warning("%s holds no turns", source_name(path))
    if labelled:
        from silstm.evaluation import compare

        gold = Corpus([pair[0] for pair in labelled], tagged=examples.tagged)
        turns = [pair[1] for pair in labelled]
        out_of_scope = (nlu or job.loading.load()).out_of_scope
        show_scores(compare(gold, turns, out_of_scope=out_of_scope), report, path, stderr=True)
    elif has_labels:
        log.info("So many turns are scored only with --report, which holds them all in memory.")
    if refused:
        raise Exit(SOME_UNPARSED)
