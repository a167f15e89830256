"""From files to a model folder."""

import hashlib
import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from silstm.config import Config, load_config
from silstm.files import StrPath, bundled
from silstm.formats import read_corpus
from silstm.lexicon import Gate, Lexicon, fit_gate
from silstm.networks import Network, build_network
from silstm.networks.embeddings import PretrainedEmbedding
from silstm.runtime import Pipeline, load
from silstm.runtime.folder import THESAURI, TOKENIZER, ModelFolder, open_folder
from silstm.runtime.pipeline import Thesauri
from silstm.runtime.spec import Spec
from silstm.training.checks import usable, warn_of_oddities
from silstm.training.course import Course
from silstm.training.devices import choose_device
from silstm.training.labels import describe
from silstm.training.lessons import hold_out, to_lessons
from silstm.training.loop import Learner
from silstm.training.saving import check_destination, save_model
from silstm.training.starting import start_from_base, start_from_builtin, start_from_word2vec
from silstm.types import Corpus, Example

Data = StrPath | Iterable[StrPath] | Corpus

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
    settings = load_config(config, overrides)
    corpus = corpus_of(data)
    examples = usable(corpus.examples, settings)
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

    with TemporaryDirectory() as scratch, torch.random.fork_rng([]):
        torch.manual_seed(seed)
        network = _start(settings, spec, kept, parent, seed)
        if isinstance(embedding := network.encoder.embedding, PretrainedEmbedding):
            embedding.tokenizer.backend_tokenizer.save(str(Path(scratch, TOKENIZER)))
        course = Course(
            config=settings,
            spec=spec,
            folder=Path(scratch),
            lessons=to_lessons(kept, spec),
            late=to_lessons(late, spec),
            taught=[],
            dev=validation,
            lexicons=lexicons,
            gate=_gate(kept, spec, lexicons[0], seed),
            extending=parent is not None,
            seed=seed,
        )
        checkpoint = out.with_name(f"{out.name}.checkpoint")
        learner = Learner(network, settings.training, processor)
        network = course.run(learner, checkpoint, _identity(course))
        if late:
            course.gate = _gate(examples, spec, lexicons[0], seed)
        save_model(out, network, course)
    checkpoint.unlink(missing_ok=True)
    log.info("Wrote the model to %s", out)
    return load(out)


def paths_of(paths: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def corpus_of(data: Data) -> Corpus:
    return data if isinstance(data, Corpus) else read_corpus(paths_of(data))


def _lexicons(
    corpus: Corpus, thesauri: StrPath | Thesauri | None, spec: Spec, base: ModelFolder | None
) -> list[Lexicon]:
    """The thesauri to train with; for the built-in model, then those that it will parse with."""
    inherited = bundled(THESAURI) if spec.bundled_thesauri else base.thesauri if base else None
    own, given = Lexicon.of(inherited or {}), Lexicon.of(thesauri or {})
    if unused := sorted({*given.slots, *corpus.thesauri} - set(spec.slots)):
        log.warning("No slot in the data for the thesauri %s", ", ".join(unused))
    lexicon = own.replaced(given).updated(add=corpus.thesauri)
    return [lexicon, own] if spec.bundled_thesauri else [lexicon]


def _start(
    config: Config, spec: Spec, examples: Sequence[Example], base: ModelFolder | None, seed: int
) -> Network:
    network = build_network(config, spec)
    if base:
        start_from_base(network, base)
    elif len(examples) < config.training.small_data and start_from_builtin(network, spec):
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
        dev,
        entries,
        course.seed,
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()
