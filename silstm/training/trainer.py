"""One training run: its epochs, its validation, and which weights it keeps."""

import copy
import logging
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from silstm.config import Config
from silstm.correction import Gate
from silstm.evaluation import evaluate
from silstm.lexicon import Lexicon, read_thesauri, write_thesauri
from silstm.networks import Network
from silstm.progress import track
from silstm.runtime import Pipeline
from silstm.runtime.engine import Engine
from silstm.runtime.features import Featuriser
from silstm.runtime.folder import SEEN, ModelFolder
from silstm.runtime.spec import Spec
from silstm.training.augment.multi_intent import Mix
from silstm.training.augment.sampler import Augmenter
from silstm.training.augment.slot_values import lone_values
from silstm.training.calibration import calibrate, favour_rejection
from silstm.training.data.batching import Batch, Batcher, Lists
from silstm.training.data.examples import Lesson, to_lessons
from silstm.training.export.stages import torch_stages
from silstm.training.loop import Learner
from silstm.training.ngram_svm import extend_vote, fit_vote
from silstm.types import Corpus, Entry

log = logging.getLogger("silstm")


@dataclass(kw_only=True)
class Course:
    config: Config
    spec: Spec
    folder: Path  # the featuriser's own files: a tokenizer, the values seen
    lessons: list[Lesson]
    late: list[Lesson]  # held-out turns that join once they have served for calibration
    taught: list[Lesson]
    mixes: list[Mix]
    dev: Corpus
    lexicons: list[Lexicon]
    gate: Gate
    base: ModelFolder | None
    seed: int

    def run(self, learner: Learner, checkpoint: Path, identity: str) -> Network:
        settings = self.config.training
        joining = round(settings.epochs * (1 - settings.rejoin)) if self.late else settings.epochs
        joining = min(joining, settings.epochs - bool(self.late))
        progress = learner.resume(checkpoint, identity) or {
            "epochs": 0,
            "score": -1.0,
            "best": None,
        }
        if progress["epochs"]:
            log.info("Resuming after epoch %d, from %s", progress["epochs"], checkpoint)
        augmenter, batcher = self._materials(self.lessons)
        first = progress["epochs"]
        for epoch in range(first, settings.epochs):
            if epoch == max(joining, first) and self.late:
                augmenter, batcher = self._materials(self.lessons + self.late)
            started = time.perf_counter()
            # Each epoch has a seed of its own, so that a resumed run equals an unbroken one.
            rng = random.Random(f"{self.seed}/{epoch}")
            torch.manual_seed(rng.getrandbits(63))
            batches = batcher.batches(augmenter.epoch(rng), settings.batch_size, rng)
            if learner.device.type == "cuda":
                batches = [{name: t.pin_memory() for name, t in batch.items()} for batch in batches]
            name = f"Epoch {epoch + 1}/{settings.epochs}"
            loss = learner.run_epoch(track(batches, name, announce=False), len(batches), epoch)
            report = f"{name}: loss {loss:.3f}, {time.perf_counter() - started:.1f} s"
            if self.dev.examples and epoch < joining:
                report += self._validate(learner.result, progress)
                if self.late and epoch + 1 == joining:
                    self._finish(learner.result, augmenter, batcher, calibrating=True)
            log.info("%s", report)
            progress["epochs"] = epoch + 1
            learner.save(checkpoint, identity, progress)
        network = learner.result.eval()
        if progress["best"]:
            network.load_state_dict(progress["best"])
        self._finish(network, augmenter, batcher, calibrating=bool(progress["best"]))
        if self.spec.intents[0] is None and self.config.augment.out_of_scope and not self.base:
            # A model of few examples is unsure of real commands too, and needs no such push.
            plenty = min(1, len(self.lessons) / max(settings.small_data, 1))
            favour_rejection(network, settings.rejection * plenty)
        return network

    def spec_of(self, network: Network) -> Spec:
        return replace(self.spec, transitions=network.tag_loss.transitions())

    def _finish(
        self, network: Network, augmenter: Augmenter, batcher: Batcher, *, calibrating: bool
    ) -> None:
        """Fit what gradients do not: the n-gram vote, and then the temperature."""
        if network.ngrams:
            rng = random.Random(self.seed)
            batches = batcher.unthinned().batches(augmenter.epoch(rng, plain=True), 512, rng)
            if self.base:
                extend_vote(network.ngrams, self.base, batches, self.config.classifier.ngrams)
            else:
                fit_vote(network.ngrams, batches, self.config.classifier.ngrams)
        if calibrating:
            calibrate(network, self._dev_batches(batcher))

    def _materials(self, lessons: Sequence[Lesson]) -> tuple[Augmenter, Batcher]:
        spec, config, lexicon = self.spec, self.config, self.lexicons[0]
        augmenter = Augmenter(
            lessons,
            self.taught,
            spec,
            config,
            lexicon,
            mixes=self.mixes,
            negatives=self.base is None,
        )
        seen = {
            slot: values
            for slot, values in augmenter.values.seen.items()
            if slot not in (*lexicon.slots, *spec.slot_types) and config.features.thesauri
        }
        lone = None
        if config.features.seen_values:
            lone = lone_values(lessons)
            for slot, places in augmenter.values.places().items():
                if slot in seen:
                    seen[slot] = sorted({*seen[slot], *places})
                    for place in places:
                        lone.pop((slot, place), None)
            if self.base and (self.base.path / SEEN).is_dir():
                for slot, entries in read_thesauri(self.base.path / SEEN).items():
                    seen[slot] = sorted({*seen.get(slot, ()), *(entry.value for entry in entries)})
            if seen:
                exact = {slot: [Entry(value, fuzzy=False) for value in seen[slot]] for slot in seen}
                write_thesauri(exact, self.folder / SEEN)
        lists = Lists(self.lexicons, Lexicon.of(seen), lone)
        return augmenter, Batcher(spec, Featuriser(spec, self.folder), lists, config.augment)

    def _validate(self, network: Network, progress: dict[str, Any]) -> str:
        """Score the held-out turns through the very code that parses in production."""
        engine = Engine(self.spec_of(network), torch_stages(network), self.folder)
        metrics = evaluate(Pipeline(engine, self.lexicons[0], self.gate), self.dev).metrics
        if not self.late and metrics["joint_accuracy"] >= progress["score"]:
            progress.update(
                score=metrics["joint_accuracy"], best=copy.deepcopy(network.state_dict())
            )
        names = ("joint_accuracy", "intent_accuracy", "macro_f1", "slot_f1")
        return "; held out: " + ", ".join(f"{name} {metrics[name]:.2%}" for name in names)

    def _dev_batches(self, batcher: Batcher) -> list[Batch]:
        trained = {
            self.spec.intents[intent] for lesson in self.lessons for intent in lesson.intents
        }
        examples = [e for e in self.dev.examples if trained.issuperset(e.intents or ())]
        lessons = [lesson._replace(spans=()) for lesson in to_lessons(examples, self.spec)]
        return batcher.batches(
            [x for x in lessons if len(x.intents) <= self.spec.max_intents], 128, None
        )
