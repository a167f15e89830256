"""The fastest alternative to silstm: a CRFsuite slot tagger and a linear SVM over characters.

    python benchmarks/baseline.py train MODEL FILE... [--thesauri DIR]
    python benchmarks/baseline.py parse MODEL FILE

It has thesaurus and memory features, and neither correction nor calibration. Parsing imports only
what it needs, and skips the tagger for intents that have no slots.
"""

import argparse
import json
import math
import string
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pycrfsuite
from ahocorasick_rs import AhoCorasick

from silstm.files import StrPath
from silstm.types import Corpus, Example, Intent, Slot, Turn

Thesauri = Mapping[str, Iterable[str]]
Match = tuple[str, int, int]

# ASCII only: str.lower() can change a text's length, and with it the offsets.
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Lexicon:
    """Finds thesaurus entries in a text."""

    def __init__(self, thesauri: Thesauri | None) -> None:
        self.thesauri = {slot: list(entries) for slot, entries in (thesauri or {}).items()}
        slots: defaultdict[str, list[str]] = defaultdict(list)
        for slot, entries in self.thesauri.items():
            for entry in {entry.translate(_LOWER) for entry in entries if entry}:
                slots[entry].append(slot)
        self._slots = list(slots.values())
        self._automaton = AhoCorasick(list(slots), store_patterns=False)

    def read(self, text: str) -> tuple[str, list[Match]]:
        """The lower-case text and the (slot, start, end) of every entry in it."""
        text = text.translate(_LOWER)
        found = self._automaton.find_matches_as_indexes(text, overlapping=True)
        return text, [(slot, start, end) for i, start, end in found for slot in self._slots[i]]


class Tagger:
    """A linear-chain CRF over BIO tags."""

    def __init__(self, model: bytes) -> None:
        self.model = model  # CRFsuite reads these bytes in place
        self._crf = pycrfsuite.Tagger()
        self._crf.open_inmemory(model)

    @classmethod
    def train(cls, examples: Iterable[Example], lexicon: Lexicon) -> Self:
        trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.05, "c2": 0.05, "max_iterations": 60}, False)
        for example in examples:
            tags = bio_tags(len(example.text), [span[:3] for span in example.spans])
            trainer.append(_tag_features(*lexicon.read(example.text)), tags)
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(f"{folder}/crf")
            return cls(Path(folder, "crf").read_bytes())

    def tag(self, text: str, matches: list[Match]) -> list[Match]:
        spans: list[Match] = []
        for i, tag in enumerate(self._crf.tag(_tag_features(text, matches))):
            if tag == "O":
                continue
            continues = tag[0] == "I" and spans and spans[-1][::2] == (tag[2:], i)
            spans.append((tag[2:], spans.pop()[1] if continues else i, i + 1))
        return spans


def bio_tags(length: int, spans: Iterable[Match]) -> list[str]:
    tags = ["O"] * length
    for slot, start, end in spans:
        tags[start:end] = [f"B-{slot}"] + [f"I-{slot}"] * (end - start - 1)
    return tags


def _tag_features(text: str, matches: list[Match]) -> list[list[str]]:
    t = f"^^{text}$$"
    rows = [
        ["bias", f"a{a}", f"b{b}", f"c{c}", f"d{d}", f"e{e}",
         f"f{a}{b}", f"g{b}{c}", f"h{c}{d}", f"i{d}{e}"]
        for a, b, c, d, e in zip(t, t[1:], t[2:], t[3:], t[4:], strict=False)
    ]  # fmt: skip
    for slot, start, end in matches:
        kind = f"{slot}{min(end - start, 4)}"
        rows[start].append(f"B{kind}")
        rows[end - 1].append(f"E{kind}")
        for row in rows[start + 1 : end - 1]:
            row.append(f"I{kind}")
    return rows


def ngrams(text: str) -> list[str]:
    """Character unigrams, bigrams and trigrams, with the turn's two ends marked."""
    t = f"^{text}$"
    return [*text, *[t[i : i + n] for n in (2, 3) for i in range(len(t) - n + 1)]]


def _intent_features(text: str, matches: list[Match], last: str, topic: str) -> list[str]:
    length = len(text)
    features = ngrams(text)
    features += (f"last {last}", f"topic {topic}", f"{topic} {text}", f"{last} {min(length, 8)}")
    for slot, start, end in matches:
        features.append(f"has {slot} {min(end - start, 4)}")
        if end - start == length:
            features += (f"only {slot}", f"only {slot} {topic}")
    return features


def label(example: Example) -> str:
    return "#".join(sorted(example.intents or ()))


def allowed_slots(examples: Iterable[Example]) -> dict[str, list[str]]:
    allowed: defaultdict[str, set[str]] = defaultdict(set)
    for example in examples:
        allowed[label(example)].update(span.name for span in example.spans)
    return {intent: sorted(slots) for intent, slots in allowed.items()}


def fit_svm(features: Sequence[list[str]], labels: Sequence[str | int]) -> Any:
    """A scikit-learn pipeline from lists of features, counted once each, to labels."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    counter = CountVectorizer(analyzer=list, binary=True)
    return make_pipeline(counter, LinearSVC(C=0.1, random_state=0)).fit(features, labels)


class Baseline:
    def __init__(self, spec: dict[str, Any], weights: np.ndarray, tagger: Tagger) -> None:
        """`weights` is (features + 1, labels): a row for each of spec's features, then the bias."""
        self._spec, self._weights, self.tagger = spec, weights, tagger
        self._rows = {feature: row for row, feature in enumerate(spec["features"])}
        self.lexicon = Lexicon(spec["thesauri"])
        self.allowed: dict[str, list[str]] = spec["allowed"]
        self.out_of_scope: str | None = spec["out_of_scope"]

    @classmethod
    def train(
        cls, corpus: Corpus, thesauri: Thesauri | None = None, out_of_scope: str | None = "OTHERS"
    ) -> Self:
        lexicon, allowed = Lexicon(thesauri), allowed_slots(corpus.examples)
        memories: defaultdict[str | None, Memory] = defaultdict(Memory)
        features = []
        for example in corpus.examples:
            memory = Memory() if example.session is None else memories[example.session]
            text, matches = lexicon.read(example.text)
            features.append(_intent_features(text, matches, memory.last, memory.topic))
            memory.remember(label(example), out_of_scope)
        counter, svm = fit_svm(features, [label(example) for example in corpus.examples])
        weights = np.vstack([svm.coef_.T, svm.intercept_]).astype(np.float32, order="C")
        if len(svm.classes_) == 2:  # two classes share one column
            weights = np.hstack([-weights, weights])
        spec = {
            "features": counter.get_feature_names_out().tolist(),
            "labels": svm.classes_.tolist(),
            "allowed": allowed,
            "thesauri": lexicon.thesauri,
            "out_of_scope": out_of_scope if out_of_scope in allowed else None,
        }
        with_slots = [example for example in corpus.examples if allowed[label(example)]]
        return cls(spec, weights, Tagger.train(with_slots or corpus.examples[:1], lexicon))

    def save(self, folder: StrPath) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, "spec.json").write_text(json.dumps(self._spec, ensure_ascii=False), "utf-8")
        Path(folder, "tagger.crfsuite").write_bytes(self.tagger.model)
        np.save(Path(folder, "svm.npy"), self._weights)

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        spec = json.loads(Path(folder, "spec.json").read_bytes())
        tagger = Tagger(Path(folder, "tagger.crfsuite").read_bytes())
        return cls(spec, np.load(Path(folder, "svm.npy")), tagger)

    def classify(self, features: list[str]) -> tuple[str, float]:
        """The best label and its margin."""
        rows = {*map(self._rows.get, features), -1}
        rows.discard(None)
        scores = np.add.reduce(self._weights.take(list(rows), 0)).tolist()
        margin = max(scores)
        return self._spec["labels"][scores.index(margin)], margin

    def session(self) -> "Session":
        return Session(self)

    def parse_stream(
        self, pairs: Iterable[tuple[str | None, str]], *, errors: str = "raise"
    ) -> Iterator[Turn]:
        """As the pipeline's. `errors` changes nothing, since the baseline refuses no turn."""
        sessions: defaultdict[str, Session] = defaultdict(self.session)
        for key, text in pairs:
            yield (self.session() if key is None else sessions[key]).parse(text)

    def parse_sessions(self, sessions: Iterable[Iterable[str]]) -> Iterator[list[Turn]]:
        for texts in sessions:
            yield list(map(self.session().parse, texts))


class Memory:
    """The last intent, and the last one that was in scope."""

    last = topic = ""

    def remember(self, intent: str, out_of_scope: str | None) -> None:
        self.last = intent
        if intent and intent != out_of_scope:
            self.topic = intent


class Session(Memory):
    def __init__(self, model: Baseline) -> None:
        self._model = model

    def parse(self, text: str) -> Turn:
        model = self._model
        lowered, matches = model.lexicon.read(text)
        intent, margin = model.classify(_intent_features(lowered, matches, self.last, self.topic))
        self.remember(intent, model.out_of_scope)
        allowed = model.allowed[intent]
        slots = [
            Slot(name, text[start:end], text[start:end], start, end)
            for name, start, end in (model.tagger.tag(lowered, matches) if allowed else ())
            if name in allowed
        ]
        confidence = (1 + math.tanh(margin)) / 2
        intents = [Intent(name or None, confidence) for name in intent.split("#")]
        return Turn(text, tuple(intents), tuple(slots))


def _parse_file(model: Baseline, path: Path) -> None:
    """UTF-8 `id⇥text` lines in, the four NLPCC columns out, with no checks and no escaping."""
    sessions: defaultdict[str, Session] = defaultdict(model.session)
    with path.open(encoding="utf-8-sig") as lines:
        for line in filter(str.strip, lines):
            key, text, *_ = line.rstrip("\n").split("\t")
            turn, marked = sessions[key].parse(text), text
            for s in reversed(turn.slots):
                marked = f"{marked[: s.start]}<{s.name}>{s.text}</{s.name}>{marked[s.end :]}"
            intents = "#".join([intent.name or "" for intent in turn.intents])
            sys.stdout.write(f"{key}\t{text}\t{intents}\t{marked}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train or run the CRFsuite and SVM baseline.")
    parser.add_argument("command", choices=["train", "parse"])
    parser.add_argument("model", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--thesauri", type=Path, help="a folder of <slot name>.txt")
    arguments = parser.parse_args()
    if arguments.command == "train":
        from silstm.formats import read_corpus
        from silstm.lexicon import read_thesauri

        lists = read_thesauri(arguments.thesauri) if arguments.thesauri else {}
        thesauri = {slot: [entry.value for entry in entries] for slot, entries in lists.items()}
        Baseline.train(read_corpus(arguments.files), thesauri).save(arguments.model)
    else:
        model = Baseline.load(arguments.model)
        for path in arguments.files:
            _parse_file(model, path)


if __name__ == "__main__":
    main()
