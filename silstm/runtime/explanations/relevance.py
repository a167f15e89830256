"""DGM's graph of tokens and intents."""

from silstm.errors import UsageError
from silstm.lexicon import Lexicon
from silstm.model.features.featuriser import words_of
from silstm.runtime.engine import Engine
from silstm.types import Relevance, Turn


def relevance_of(engine: Engine, turn: Turn, lexicon: Lexicon) -> Relevance:
    spec, predictor = engine.spec, engine.predictor
    heard = engine.wake_words.blank(turn.text, lexicon)
    tokens = predictor.featurise.split(heard)
    known = [intent.name for intent in turn.intents if intent.name in spec.intents]
    names = list(dict.fromkeys(known))[: spec.max_intents] or [spec.intents[0]]
    if not tokens.symbols:
        return Relevance([], names, [[]])
    encodings = predictor.encode([heard], [tokens], lexicon, None)
    outputs = predictor.run_tags(encodings, [tuple(map(spec.intent_number, names))])
    if "relevance" not in outputs:
        raise UsageError("this model has no token-intent graph; train one with --config dgm")
    return Relevance(words_of(heard, tokens), names, outputs["relevance"][0, : len(names)].tolist())
