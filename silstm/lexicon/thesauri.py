"""Thesaurus files."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from silstm.files import StrPath, read_text
from silstm.types import Entry


def read_thesauri(folder: StrPath) -> dict[str, list[Entry]]:
    found = {}
    for path in sorted(Path(folder).glob("*.txt")):
        rows = [
            r for r in csv.reader(read_text(path).split("\n"), delimiter="\t") if r and r[0].strip()
        ]
        if rows and rows[0] == ["value", "aliases", "weight", "id", "fuzzy"]:
            found[path.stem] = [
                Entry(
                    v,
                    tuple(filter(None, a.split("|"))),
                    float(w) if w else None,
                    i or None,
                    f != "no",
                )
                for v, a, w, i, f in rows[1:]
            ]
        else:
            found[path.stem] = [Entry(row[0].strip()) for row in rows]
    return found


def write_thesauri(thesauri: Mapping[str, Sequence[Entry]], folder: StrPath) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for slot, entries in thesauri.items():
        with Path(folder, f"{slot}.txt").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter="\t", lineterminator="\n")
            writer.writerow(["value", "aliases", "weight", "id", "fuzzy"])
            for e in entries:
                writer.writerow(
                    [e.value, "|".join(e.aliases), e.weight, e.id, "" if e.fuzzy else "no"]
                )
