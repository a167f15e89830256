"""From files to a model folder: read, label set, initialise, fit, calibrate, save."""

import hashlib
import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from silstm.config import Config
from silstm.correction import Gate
from silstm.evaluation import evaluate
from silstm.files import StrPath, bundled
from silstm.formats import read_tools
from silstm.lexicon import Lexicon, Thesauri
from silstm.model.folder import THESAURI
from silstm.model.spec import Spec
from silstm.networks import Network, build_network
from silstm.runtime import Pipeline, load
from silstm.training.augment.base import TrainingSet
from silstm.training.augment.negatives import unrelated_phrases
from silstm.training.augment.word_noise import named_intents
from silstm.training.calibration import calibrate
from silstm.training.calls.parameters import Functions
from silstm.training.calls.topics import Topics
from silstm.training.data.dataset import Dataset, build_dataset
from silstm.training.data.decompose import taken_apart
from silstm.training.data.descriptions import described_turns, warn_of_unseen
from silstm.training.data.examples import TrainingExample, intent_numbers, numbered
from silstm.training.data.reading import Data, corpus_of, paths_of
from silstm.training.data.requests import single_requests, with_parts
from silstm.training.data.schema import describe, is_spaced, with_role_names
from silstm.training.data.split import hold_out
from silstm.training.data.templates import TemplateData
from silstm.training.data.validate import usable, warn_of_oddities
from silstm.training.devices import choose_device
from silstm.training.export.save import Model, check_destination, save_model
from silstm.training.export.stages import torch_pipeline
from silstm.training.fit import Datasets, fit
from silstm.training.initialize import Start, scheduled
from silstm.training.loop import Trainer
from silstm.training.memorise import memorise
from silstm.training.transfer.distill import Distillation
from silstm.training.transfer.extend import Extension
from silstm.types import Corpus, Example

log = logging.getLogger("silstm")


def train(
    data: Data,
    out: StrPath,
    *,
    dev: Data | None = None,
    tools: StrPath | None = None,
    thesauri: StrPath | Thesauri | None = None,
    config: StrPath = "default",
    overrides: Iterable[str] = (),
    base: StrPath | None = None,
    teacher: StrPath | Iterable[StrPath] = (),
    unlabelled: StrPath | Iterable[StrPath] = (),
    seed: int = 0,
    device: str = "auto",
) -> Pipeline:
    """Train a model, write it to the folder `out`, and return it loaded.

    `tools` is a file that describes the functions, as for an LLM.
    Without `dev`, whole sessions of `data` are held out. `base` is a model to extend, and
    `teacher` one or more to learn from. A stopped run resumes when it is called again.
    """
    out = Path(out).resolve()
    check_destination(out)
    processor = choose_device(device)
    start = Start() if base is None else Extension(base)
    distillation = Distillation(paths_of(teacher), paths_of(unlabelled), base)

    # Read.
    corpus = corpus_of(data)
    templates = TemplateData(corpus.templates, thesauri, seed)
    settings = start.config(config, overrides, corpus.examples + templates.examples)
    settings = templates.with_slot_types(settings)
    lexicon = _lexicon([corpus.thesauri, templates.thesauri], thesauri, settings, start)
    given = read_tools(tools) if tools else corpus.tools
    functions = Functions(usable(corpus.examples + templates.examples, settings), given, lexicon)
    written, roles = with_role_names(functions.examples)
    labelled = _in_requests(written, settings)
    settings = scheduled(settings, len(labelled))
    kept, held = hold_out(labelled, settings.training.held_out if dev is None else 0, seed)
    descriptions = described_turns(functions.tools, not is_spaced(labelled, settings))
    kept, examples = kept + descriptions, labelled + descriptions
    validation = Corpus(held, tagged=corpus.tagged) if dev is None else corpus_of(dev)

    # The label set, and the datasets that use it.
    spec = functions.described(describe(examples, settings, start.spec, roles), start.spec)
    topics = Topics(numbered(examples, spec), spec) if spec.follow_ups else None
    spec = topics.without_carried_steps(spec) if topics else spec
    warn_of_oddities([e for e in labelled if not templates.made(e)], spec)
    warn_of_unseen(functions.tools, written, start.spec)
    lexicons = _lexicons(lexicon.updated(add=functions.thesauri(spec, lexicon)), spec)
    number = partial(_numbered, spec=spec, config=settings, templates=templates, topics=topics)
    training_set = TrainingSet(number(examples), spec, settings, lexicons[0])
    training_set.topics = topics
    if training_set.is_chinese and settings.augment.out_of_scope:
        training_set.negatives = unrelated_phrases(training_set.examples)
    training_set.from_templates = partial(templates.sample, spec=spec)
    training_set.mixes = [mix for e in written if len(mix := intent_numbers(e, spec)) > 1]
    training_set.pseudo_labelled = [
        *start.pseudo_labelled(training_set, seed),
        *distillation.pseudo_labelled(training_set, seed),
    ]
    log.info(
        "Training on %d turns, with %d held out, on %s",
        len(kept),
        len(validation.examples),
        processor,
    )

    with torch.random.fork_rng([]):
        # Initialise.
        torch.manual_seed(seed)
        network = build_network(settings, spec)
        start.initialise(network, training_set, seed)
        if topics and network.follow_ups:
            topics.initialise(network.follow_ups)

        # Fit.
        dataset_of = partial(
            build_dataset, lexicons=lexicons, pieces=network.pieces, older=start.seen
        )
        first = whole = dataset_of(replace(training_set, examples=number(kept)))
        if held and settings.training.rejoin:
            whole = dataset_of(training_set)
        gate = start.gate(kept, training_set, seed)
        validate = partial(_validate, dataset=first, gate=gate, dev=validation)
        trainer = Trainer(network, settings.training, processor, start.slow_layers)
        checkpoint = out.with_name(f"{out.name}.checkpoint")
        network, validated = fit(
            trainer,
            Datasets(first, whole),
            validate if validation.examples else None,
            checkpoint,
            _identity(training_set, validation, seed),
            seed,
        )
        start.fit_vote(network, whole, seed)

        # Calibrate.
        if validated and validated is not network:
            start.fit_vote(validated, first, seed)
        confidence = calibrate(network, validated, first, gate, validation, start.confidence)

        # Save.
        model = Model(
            network=network,
            spec=replace(spec, transitions=network.tag_loss.transitions(), confidence=confidence),
            dataset=whole,
            gate=gate if whole is first else start.gate(examples, training_set, seed),
            memorised=memorise(
                with_parts([e for e in written if not templates.made(e)]),
                spec,
                settings,
                start.memorised,
            ),
            templates=templates.merged_with(start.templates)
            if settings.training.keep_templates
            else None,
            sources={
                *(example.path for example in written),
                *(path for path in (tools, thesauri, base) if isinstance(path, str | os.PathLike)),
            },
        )
        save_model(out, model, seed)
    checkpoint.unlink(missing_ok=True)
    log.info("Wrote the model to %s", out)
    return load(out)


def _in_requests(examples: list[Example], config: Config) -> list[Example]:
    """The examples, with as much as can be known of the requests in each."""
    if config.augment.compose and config.network.backend == "dgm":
        examples = taken_apart(examples)
    return with_parts(examples) if config.network.boundaries else examples


def _numbered(
    examples: Sequence[Example],
    spec: Spec,
    config: Config,
    templates: TemplateData,
    topics: Topics | None,
) -> list[TrainingExample]:
    """Each request of a turn with several is an example too."""
    singles = [single for e in examples if not e.context_only for single in single_requests(e)]
    names = named_intents(spec) if spec.tokens == "words" and config.augment.stray_words else []
    turns = [
        turn._replace(sampled=templates.made(example))
        for example, turn in zip(examples, numbered(examples, spec), strict=True)
        if not example.context_only
    ]
    turns += [*numbered(singles, spec), *names]
    return list(map(topics.with_relation, turns)) if topics else turns


def _lexicon(
    defined: Iterable[Thesauri], thesauri: StrPath | Thesauri | None, config: Config, start: Start
) -> Lexicon:
    inherited = bundled(THESAURI) if config.bundled_thesauri else start.thesauri
    lexicon = Lexicon.of(inherited or {}, thesauri or {})
    for lists in defined:  # by the data's own files
        lexicon = lexicon.updated(add=lists)
    return lexicon


def _lexicons(lexicon: Lexicon, spec: Spec) -> list[Lexicon]:
    """The thesauri to train with; for the built-in model, then those that it will parse with."""
    if unused := sorted(set(lexicon.slots) - set(spec.slots)):
        log.warning("No slot in the data for the thesauri %s", ", ".join(unused))
    return [lexicon, Lexicon.of(bundled(THESAURI))] if spec.bundled_thesauri else [lexicon]


def _validate(network: Network, dataset: Dataset, gate: Gate, dev: Corpus) -> dict[str, Any]:
    """Score the held-out turns through the very code that parses in production."""
    nlu = torch_pipeline(network, dataset.featuriser, dataset.data.lexicon, gate)
    return evaluate(nlu, dev).metrics


def _identity(training_set: TrainingSet, dev: Corpus, seed: int) -> str:
    """A checksum of all that decides a run, so that a checkpoint resumes only its own."""
    lexicon = training_set.lexicon
    facts = (
        training_set.config,
        training_set.spec,
        training_set.examples,
        training_set.pseudo_labelled,
        training_set.mixes,
        [(example.text, example.intents, example.spans) for example in dev.examples],
        [list(lexicon.entries(slot)) for slot in sorted(lexicon.slots)],
        seed,
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()
