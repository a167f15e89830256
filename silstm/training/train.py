"""From files to a model folder."""

import hashlib
import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from silstm.config import Config, load_config
from silstm.correction import Gate
from silstm.errors import UsageError
from silstm.files import StrPath, bundled
from silstm.formats import read_corpus, read_turns
from silstm.lexicon import Lexicon, Thesauri
from silstm.networks import Network, build_network
from silstm.runtime import Pipeline, load
from silstm.runtime.folder import THESAURI, TOKENIZER, WEIGHTS, ModelFolder, open_folder
from silstm.runtime.spec import Spec
from silstm.training.data.decompose import taken_apart
from silstm.training.data.examples import hold_out, labels_of, to_lessons
from silstm.training.data.schema import describe
from silstm.training.data.validate import usable, warn_of_oddities
from silstm.training.devices import choose_device
from silstm.training.export.save import check_destination, save_model
from silstm.training.gate import fit_gate
from silstm.training.initialize import (
    hold_other_characters,
    start_from_base,
    start_from_builtin,
    start_from_word2vec,
    voteless,
)
from silstm.training.loop import Learner
from silstm.training.trainer import Course
from silstm.training.transfer.distill import Teachers, generated_questions
from silstm.training.transfer.replay import rehearsal
from silstm.types import Corpus, Example

Data = StrPath | Iterable[StrPath] | Corpus

_EPOCHS, _PLENTY = 16, 18_000

log = logging.getLogger("silstm")


def train(
    data: Data,
    out: StrPath,
    *,
    dev: Data | None = None,
    thesauri: StrPath | Thesauri | None = None,
    config: StrPath | Config = "default",
    overrides: Iterable[str] = (),
    base: StrPath | None = None,
    teacher: StrPath | Iterable[StrPath] = (),
    unlabelled: StrPath | Iterable[StrPath] = (),
    seed: int = 0,
    device: str = "auto",
) -> Pipeline:
    """Train a model, write it to the folder `out`, and return it loaded.

    Without `dev`, whole sessions of `data` are held out. `base` is a model to extend, and
    `teacher` one or more to learn from. A stopped run resumes when it is called again.
    """
    out = Path(out).resolve()
    check_destination(out)
    processor = choose_device(device)
    parent = None if base is None else open_folder(base)
    settings = load_config(config) if parent is None else _extending(load_config(config), parent)
    settings = load_config(settings, overrides) if overrides else settings
    corpus = corpus_of(data)
    examples = written = usable(corpus.examples, settings)
    if settings.augment.compose and settings.network.backend == "dgm":
        examples = taken_apart(examples)
    settings = _scheduled(settings, len(examples))
    spec = describe(examples, settings, parent.spec if parent else None)
    warn_of_oddities(examples, spec)
    lexicons = _lexicons(corpus, thesauri, spec, parent)

    if dev is None:
        kept, held = hold_out(examples, settings.training.held_out, seed)
        validation = Corpus(held, tagged=corpus.tagged)
    else:
        kept, held, validation = examples, [], corpus_of(dev)
    late = held if settings.training.rejoin else []
    log.info(
        "Training on %d turns, with %d held out, on %s",
        len(kept),
        len(validation.examples),
        processor,
    )

    lessons, late_lessons, taught = to_lessons(kept, spec), to_lessons(late, spec), []
    if parent:
        taught = rehearsal(voteless(parent), lessons + late_lessons, spec, settings, seed)
    if sources := paths_of(teacher) or ([base] if base and unlabelled else []):
        teachers = Teachers([load(s, corrector="off", device="auto") for s in sources], spec)
        logs = [example for path in paths_of(unlabelled) for example in read_turns(path)]
        questions = teachers.in_context(logs)
        if teacher:
            questions += generated_questions(
                to_lessons(examples, spec), spec, settings, lexicons[0]
            )
            lessons, late_lessons = teachers.soften(lessons), teachers.soften(late_lessons)
        taught += teachers.label(questions, "Asking about generated and unlabelled turns")
    elif unlabelled:
        raise UsageError("unlabelled turns need a model to label them; give a teacher too")

    with TemporaryDirectory() as scratch, torch.random.fork_rng([]):
        torch.manual_seed(seed)
        network = _start(settings, spec, kept, parent, seed)
        if network.encoder.pretrained:
            network.encoder.pretrained.tokenizer.backend_tokenizer.save(
                str(Path(scratch, TOKENIZER))
            )
        course = Course(
            config=settings,
            spec=spec,
            folder=Path(scratch),
            lessons=lessons,
            late=late_lessons,
            taught=taught,
            mixes=[mix for example in written if len(mix := labels_of(example, spec)) > 1],
            dev=validation,
            lexicons=lexicons,
            gate=parent.gate if parent else _gate(kept, spec, lexicons[0], seed),
            base=parent,
            seed=seed,
        )
        checkpoint = out.with_name(f"{out.name}.checkpoint")
        learner = Learner(network, settings.training, processor, extending=parent is not None)
        network = course.run(learner, checkpoint, _identity(course))
        if late and not parent:
            course.gate = _gate(examples, spec, lexicons[0], seed)
        save_model(out, network, course)
    checkpoint.unlink(missing_ok=True)
    log.info("Wrote the model to %s", out)
    return load(out)


def paths_of(paths: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def corpus_of(data: Data) -> Corpus:
    return data if isinstance(data, Corpus) else read_corpus(paths_of(data))


def _scheduled(config: Config, turns: int) -> Config:
    """Middling data needs up to twice the epochs and dropout. Small data is repeated instead."""
    if config.training.epochs:
        return config
    stretch = max(1, min(2 * turns, _PLENTY) / max(turns, config.training.small_data))
    dropout = min(config.network.dropout * stretch, max(config.network.dropout, 0.5))
    return load_config(
        config, [f"training.epochs={round(_EPOCHS * stretch)}", f"network.dropout={dropout:.2f}"]
    )


def _extending(config: Config, base: ModelFolder) -> Config:
    """An extended model keeps its base's shape, and moves its weights gently."""
    if not (base.path / WEIGHTS).exists() or base.spec.tokens != "characters":
        raise UsageError(
            f"{base.path}: only a Chinese model without a pretrained encoder can be extended; "
            "train afresh on the old data and the new together"
        )
    own = Config.model_validate(base.config)
    shape = {name: getattr(own, name) for name in ("features", "network", "classifier", "graph")}
    changes = ["training.learning_rate=0.001", "training.weight_decay=0", "training.epochs=10"]
    changes += [
        "augment.distil=4",
        "training.held_out=0",
        "training.pretrained_learning_rate=0.0001",
        f"augment.compose={own.augment.compose}",
    ]
    return load_config(config.model_copy(update=shape | {"corrector": own.corrector}), changes)


def _lexicons(
    corpus: Corpus, thesauri: StrPath | Thesauri | None, spec: Spec, base: ModelFolder | None
) -> list[Lexicon]:
    """The thesauri to train with; for the built-in model, then those that it will parse with."""
    inherited = bundled(THESAURI) if spec.bundled_thesauri else base.thesauri if base else None
    lexicon = Lexicon.of(inherited or {}, thesauri or {}).updated(add=corpus.thesauri)
    if unused := sorted(set(lexicon.slots) - set(spec.slots)):
        log.warning("No slot in the data for the thesauri %s", ", ".join(unused))
    return [lexicon, Lexicon.of(bundled(THESAURI))] if spec.bundled_thesauri else [lexicon]


def _start(
    config: Config, spec: Spec, examples: Sequence[Example], base: ModelFolder | None, seed: int
) -> Network:
    network = build_network(config, spec)
    if base:
        start_from_base(network, base)
        hold_other_characters(network, [example.text for example in examples])
    elif len(examples) < config.training.warm_start and start_from_builtin(network, spec):
        log.info("Starting from the built-in model's character weights")
    elif config.features.word2vec:
        start_from_word2vec(network, [example.text for example in examples], spec, seed)
    return network


def _gate(examples: Sequence[Example], spec: Spec, lexicon: Lexicon, seed: int) -> Gate:
    if spec.rule == "paper":
        return Gate.default()
    seen = [(s.name, e.text[s.start : s.end], s.value) for e in examples for s in e.spans]
    return fit_gate(lexicon, seen, seed)


def _identity(course: Course) -> str:
    """A checksum of all that decides a run, so that a checkpoint resumes only its own."""
    lexicon = course.lexicons[0]
    entries = [list(lexicon.entries(slot)) for slot in sorted(lexicon.slots)]
    dev = [(example.text, example.intents, example.spans) for example in course.dev.examples]
    facts = (
        course.config,
        course.spec,
        course.lessons,
        course.late,
        course.taught,
        course.mixes,
        dev,
        entries,
        course.seed,
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()
