"""The weights that a network starts from: word2vec, the built-in model's, or a base model's."""

from collections.abc import Sequence

import numpy as np
import torch
from safetensors.torch import load_file

from silstm.config import Config
from silstm.lexicon import Lexicon
from silstm.networks import Network, build_network
from silstm.networks.embeddings import CharacterEmbedding
from silstm.runtime import Pipeline
from silstm.runtime.engine import Engine
from silstm.runtime.features import SLOT_COLUMNS, Featuriser
from silstm.runtime.folder import BUILTIN, WEIGHTS, ModelFolder
from silstm.runtime.spec import Spec
from silstm.runtime.vocabulary import character_rows
from silstm.text.tokens import split_characters
from silstm.training.export.stages import torch_stages


@torch.no_grad()
def start_from_word2vec(network: Network, texts: Sequence[str], spec: Spec, seed: int) -> None:
    """Learn vectors for the tokens, and for jieba's words if they are read, on training text."""
    from gensim.models import Word2Vec

    featuriser, table = Featuriser(spec), network.encoder.embedding.table.weight
    sentences = []
    for text in sorted(set(texts)):
        tokens = featuriser.split(text)
        ids = featuriser.inputs([text], [tokens], tokens.symbols + "\n", len(tokens.symbols), ())[
            "ids"
        ][0]
        ids = ids.reshape(len(ids), -1)
        sentences.append(ids[:, 0].tolist())
        if spec.jieba:
            words = ids[:, 1]
            sentences.append(words[np.diff(words, prepend=-1) != 0].tolist())
    model = Word2Vec(
        sentences,
        vector_size=table.shape[1],
        window=3,
        min_count=1,
        sg=1,
        epochs=8,
        workers=1,
        seed=seed,
    )
    vectors = torch.from_numpy(model.wv.vectors)
    vectors = vectors - vectors.mean(0)
    table[model.wv.index_to_key] = vectors * (0.3 / vectors.std(correction=0).clamp_min(0.05))


@torch.no_grad()
def start_from_builtin(network: Network, spec: Spec) -> bool:
    """Take the built-in model's encoder, if this network has its shape."""
    if spec.tokens != "characters" or spec.bundled_thesauri or not (BUILTIN / WEIGHTS).exists():
        return False
    own, known = network.state_dict(), load_file(BUILTIN / WEIGHTS)
    shared = [
        name for name in known if name.startswith("encoder.") and name != "encoder.mix.weight"
    ]
    if any(name not in own or own[name].shape != known[name].shape for name in shared):
        return False
    for name in shared:
        own[name].copy_(known[name])
    size, mix = network.encoder.embedding.size, known["encoder.mix.weight"].float()
    # A new slot's thesaurus columns start as the mean of the built-in slots'.
    columns = (
        mix[:, size:].unflatten(1, (-1, SLOT_COLUMNS)).mean(1).repeat(1, max(len(spec.slots), 1))
    )
    weight = own["encoder.mix.weight"]
    weight[:, :size] = mix[:, :size]
    if network.encoder.thesauri:
        weight[:, -columns.shape[1] :] = columns
    return True


@torch.no_grad()
def start_from_base(network: Network, base: ModelFolder) -> None:
    """Copy a base model's weights into the front of each table; new labels keep fresh rows."""
    own = network.state_dict()
    for name, weights in load_file(base.path / WEIGHTS).items():
        if not name.startswith("ngrams."):
            own[name][tuple(map(slice, weights.shape))] = weights


def hold_other_characters(network: Network, texts: Sequence[str]) -> None:
    """Keep the vectors of characters that the new data lacks: rehearsal could only blur them."""
    embedding = network.encoder.embedding
    assert isinstance(embedding, CharacterEmbedding)
    free = torch.zeros(len(embedding.table.weight), 1)
    free[character_rows(split_characters("".join(texts)).symbols).tolist()] = 1
    embedding.table.weight.register_hook(lambda gradient: gradient * free.to(gradient.device))


def voteless(base: ModelFolder) -> Pipeline:
    """The base's network alone, uncalibrated: what the new network has to stay like."""
    network = build_network(Config.model_validate(base.config), base.spec).eval()
    start_from_base(network, base)
    network.temperature.fill_(1)
    engine = Engine(base.spec, torch_stages(network), base.path)
    return Pipeline(engine, Lexicon.of(base.thesauri or {}), None, "off")
