"""The corrector's figures: SILSTM_DATA=... python -m benchmarks.correction [PART ...]

Parts: dev (five folds of the training sessions), nlpcc, songs, large, contacts, speed, million.
"""

import multiprocessing
import os
import random
import resource
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from zlib import crc32

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from benchmarks.common import OFFICIAL, run_parts
from benchmarks.correction_data import (
    KINDS,
    NAME_KINDS,
    historical_names,
    is_for_fitting,
    large_list,
    lists,
    mishear,
    modern_names,
    observations,
)
from silstm.correction import Corrector
from silstm.correction.evidence import neighbours
from silstm.lexicon import Lexicon
from silstm.lexicon.forms import key_of, profiles
from silstm.lexicon.numbers import changes_a_number
from silstm.text.tokens import split_characters
from silstm.training.gate import fit_gate

clock = time.process_time  # all of the work is on one core, and this ignores a busy machine


@cache
def official():
    return Lexicon.of(OFFICIAL)


@cache
def trained_gate():
    return fit_gate(official(), [span for _, span in observations("train")], 0)


def count_corrections(corrector, spans):
    counts = Counter()
    for slot, heard, value in spans:
        given = corrector.correct(slot, heard)
        counts.update(made=given != heard, due=value != heard, right=heard != given == value)
    return counts


def show_f1(name, counts):
    right, made, due = counts["right"], counts["made"], counts["due"]
    print(
        f"  {name}: F1 {200 * right / (made + due):.1f} ({right} right of {made} made; {due} due)"
    )


def dev():
    print("NLPCC training spans, five folds by session (the default weights have seen none)")
    spans = [(crc32(session.encode()) % 5, span) for session, span in observations("train")]
    counts = Counter()
    for held in range(5):
        gate = fit_gate(official(), [span for fold, span in spans if fold != held], 0)
        corrector = Corrector(official(), gate=gate)
        counts += count_corrections(corrector, [span for fold, span in spans if fold == held])
    show_f1("trained gate", counts)
    show_f1("default gate", count_corrections(Corrector(official()), [s for _, s in spans]))


def nlpcc():
    print("NLPCC test set, gold spans")
    spans = [span for _, span in observations("test")]
    for name, options in rules().items():
        show_f1(name, count_corrections(Corrector(official(), **options), spans))


def rules():
    return {
        "paper's rule": {"rule": "paper"},
        "default gate": {},
        "trained gate": {"gate": trained_gate()},
    }


def show_trust(name, slot, trials, options, kinds=KINDS):
    """Each trial is a lexicon, valid names that it lacks, and names in it to mishear."""
    rng, counts = random.Random(1), Counter()
    for lexicon, unlisted, listed in trials:
        corrector = Corrector(lexicon, **options)
        for value in unlisted:
            counts.update(unlisted=1, rewritten=corrector.correct(slot, value) != value)
        for value in listed:
            for kind in kinds:
                heard = mishear(value, kind, rng)
                if not corrector.look_up(slot, heard, fuzzy=False).listed:
                    given = key_of(corrector.correct(slot, heard))
                    is_wrong = given not in (key_of(value), key_of(heard))
                    counts.update({kind: 1, (kind, "fixed"): given == key_of(value)})
                    counts.update(misheard=1, wrong=is_wrong)
    fixed = ", ".join(f"{kind} {counts[kind, 'fixed'] / counts[kind]:.1%}" for kind in kinds)
    rewritten = counts["rewritten"] / counts["unlisted"]
    print(f"  {name}: {rewritten:.2%} of {counts['unlisted']} unlisted rewritten")
    print(
        f"    fixed: {fixed}; turned into another entry {counts['wrong'] / counts['misheard']:.2%}"
    )


def trial(slot, values, unlisted, misheard):
    out = set(unlisted)
    staying = [value for value in values if value not in out]
    probes = [value for value in staying if not is_for_fitting(value)]
    return (
        Lexicon.of({slot: staying}),
        unlisted,
        random.Random(unlisted[0]).sample(probes, misheard),
    )


def songs():
    print("NLPCC's songs, a fiftieth taken out at a time")
    values = lists("nlpcc2018/thesauri")["song"]
    probes = [value for value in values if not is_for_fitting(value)]
    trials = [trial("song", values, probes[fold::25], 40) for fold in range(25)]
    for name, options in rules().items():
        show_trust(name, "song", trials[:2] if "rule" in options else trials, options)


def large():
    print("300,000 places, streets, verse lines and names, 3,000 taken out")
    values = large_list()
    trials = [trial("song", values, [v for v in values if not is_for_fitting(v)][:3000], 1000)]
    show_trust("default gate", "song", trials, {})
    show_trust("trained gate", "song", trials, {"gate": trained_gate()})


def contacts():
    print("2,000 contacts of two and three characters, five lists")
    rng = random.Random(2)
    sources = {
        "historical names": lambda: rng.sample(historical_names(), 4000),
        "generated modern names": lambda: rng.sample(modern_names(4000, rng), 4000),
    }
    for name, draw in sources.items():
        drawn = [draw() for _ in range(5)]
        trials = [
            trial("contact", names[:2000], [v for v in names[2000:] if not is_for_fitting(v)], 400)
            for names in drawn
        ]
        show_trust(name, "contact", trials, {}, NAME_KINDS)


def timed(function, arguments):
    """The time of each call, in microseconds."""
    times = []
    for argument in arguments:
        start = clock()
        function(argument)
        times.append(1e6 * (clock() - start))
    return times


def show_time(name, function, arguments):
    times = timed(function, arguments)
    print(f"  {name}: median {statistics.median(times):,.1f} µs, longest {max(times):,.0f} µs")


def speed():
    print("Speed")
    rng, lexicon = random.Random(3), official()
    corrector = Corrector(lexicon, gate=trained_gate())
    titles = rng.sample(lists("nlpcc2018/thesauri")["song"], 2000)
    misheard = [mishear(title, "several", rng) for title in titles]
    turns = [split_characters(f"我想听{title[:3]}").symbols for title in titles]
    books = [{"contact": modern_names(2000, rng)} for _ in range(9)]
    show_time("loading the 11 cached lists", Lexicon.of, [OFFICIAL] * 9)
    show_time("matching a six-character turn", lexicon.matches, turns)
    show_time("matching 2,000 such turns at once", lexicon.matches, ["\n".join(turns)] * 9)
    for name, texts in (
        ("listed", titles),
        ("misheard", misheard),
        ("unrelated", books[0]["contact"]),
    ):
        show_time(f"looking up a song, {name}", lambda text: corrector.look_up("song", text), texts)
    show_time("opening 2,000 contacts", lambda book: lexicon.overlaid(Lexicon.of(book)), books)

    snapshots = [Lexicon.of({"place": large_list()})]

    def add(values):
        snapshots[0] = snapshots[0].updated(add={"place": values})

    batches = [[f"{name}新店" for name in modern_names(100, rng)] for _ in range(150)]
    show_time("adding 100 entries to 300,000, 150 times", add, batches)
    show_time("then adding one, 2,000 times", add, [[name] for name in books[1]["contact"]])


def million_values():
    """The lexicons, then the front of one entry joined to the back of another."""
    rng, base = random.Random(4), sorted({v for found in lists("lexicons").values() for v in found})
    values = dict.fromkeys(base)
    while len(values) < 1_000_000:
        front, back = rng.choices(base, k=2)
        values[front[: rng.randint(2, 4)] + back[-rng.randint(2, 4) :]] = None
    return list(values)


def load_and_probe(folder, queries):
    """Runs in a process of its own, so that its memory is the index's alone."""
    start = clock()
    corrector = Corrector(folder)
    corrector.look_up("place", queries[0])
    corrector.lexicon.matches(queries[0])
    seconds = clock() - start
    times = timed(lambda heard: corrector.look_up("place", heard), queries)
    return (
        seconds,
        statistics.mean(times),
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    )


def million():
    print("1,000,000 entries")
    rng, values = random.Random(5), million_values()
    known = set(map(key_of, values))
    kinds = rng.choices(list(KINDS), list(KINDS.values()), k=800)
    heard = [key_of(mishear(rng.choice(values), kind, rng)) for kind in kinds]
    queries = [key for key in heard if key not in known][:500]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SILSTM_CACHE"] = f"{scratch}/cache"
        folder = Path(scratch, "thesauri")
        folder.mkdir()
        (folder / "place.txt").write_text("\n".join(values), encoding="utf-8")
        for name in "building", "loading from the cache":
            with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
                seconds, lookup, megabytes = pool.submit(load_and_probe, folder, queries).result()
            print(f"  {name}: {seconds:.2f} s, peak memory {megabytes:.0f} MB")
        scans = timed(
            lambda key: process.extractOne(key, values, scorer=Levenshtein.distance), queries[:40]
        )
        scan = statistics.mean(scans)
        print(f"  lookup {lookup:.0f} µs, rapidfuzz scan {scan:,.0f} µs: {scan / lookup:.0f} times")
        show_recall(Lexicon.of(folder).thesauri["place"], queries)


def show_recall(thesaurus, queries):
    """How often the index finds an entry as near as the nearest of a scan by the same measure."""
    everything = list(thesaurus.parts[0].segment.index.profiles)
    hits = 0
    for key in queries:
        found = min((near.distance for near in neighbours(thesaurus, key).nearest), default=9)
        hits += all(
            changes_a_number(key, profile.partition("|")[0])
            for heard in (profiles(key) if found > 1 else ())
            for profile, _, _ in process.extract_iter(
                heard, everything, scorer=Levenshtein.distance, score_cutoff=found - 1
            )
        )
    print(f"  the index returns the scan's best entry for {hits} of {len(queries)} misheard names")


if __name__ == "__main__":
    run_parts({p.__name__: p for p in (dev, nlpcc, songs, large, contacts, speed, million)})
