"""The SI-LSTM paper's comparison systems: SVM, FastText and LSTM, without and with slot features.

Each reads one turn's characters and no history. All six take their slots from the baseline's CRF
tagger and correct them by the paper's rule, so they differ only in the intent.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from benchmarks import baseline
from benchmarks.baseline import Lexicon, Match, Tagger, Thesauri
from silstm.correction import Corrector
from silstm.evaluation import Evaluation, compare
from silstm.types import Corpus, Example, Span

DIMENSIONS = 50  # the paper's
BATCH = 64


class Tagged(NamedTuple):
    text: str
    slots: list[Match]


Classifier = Callable[[list[Tagged], list[int], list[Tagged]], list[int]]


def run(
    train: Corpus,
    test: Corpus,
    thesauri: Thesauri | None,
    *,
    out_of_scope: str | None = "OTHERS",
    seed: int = 0,
) -> dict[str, Evaluation]:
    """Train and score SVM, S-SVM, FastText, S-FastText, LSTM and S-LSTM."""
    lexicon = Lexicon(thesauri)
    correct = cache(Corrector(lexicon.thesauri, rule="paper").correct)
    allowed = baseline.allowed_slots(train.examples)
    labels = sorted(allowed)

    # Training turns are tagged by a CRF that has not seen them: its tags on its own training turns
    # are nearly perfect, and would teach the classifiers to trust them too far.
    middle = len(train.examples) // 2
    first, second = train.examples[:middle], train.examples[middle:]
    seen = _tag(second, first, lexicon) + _tag(first, second, lexicon)
    unseen = _tag(train.examples, test.examples, lexicon)
    targets = [labels.index(baseline.label(example)) for example in train.examples]

    def prediction(text: str, slots: list[Match], intent: str) -> Example:
        spans = [
            Span(name, start, end, correct(name, text[start:end]))
            for name, start, end in slots
            if name in allowed[intent]
        ]
        return Example(text, tuple(intent.split("#")), tuple(spans))

    systems: dict[str, Classifier] = {"SVM": _svm, "FastText": _fasttext, "LSTM": _lstm}
    inputs = {"": (_untagged(seen), _untagged(unseen)), "S-": (seen, unseen)}
    results = {}
    for name, classify in systems.items():
        for prefix, (training, testing) in inputs.items():
            torch.manual_seed(seed)
            chosen = classify(training, targets, testing)
            predicted = [
                prediction(example.text, turn.slots, labels[index])
                for example, turn, index in zip(test.examples, unseen, chosen, strict=True)
            ]
            results[prefix + name] = compare(test, predicted, out_of_scope=out_of_scope)
    return results


def _tag(train: Sequence[Example], examples: Sequence[Example], lexicon: Lexicon) -> list[Tagged]:
    tagger = Tagger.train(train, lexicon)
    read = [lexicon.read(example.text) for example in examples]
    return [Tagged(text, tagger.tag(text, matches)) for text, matches in read]


def _untagged(turns: list[Tagged]) -> list[Tagged]:
    return [Tagged(turn.text, []) for turn in turns]


def _bag(turn: Tagged) -> list[str]:
    """N-grams, and each slot's name alone and with the character before it."""
    features = baseline.ngrams(turn.text)
    for name, start, _ in turn.slots:
        features += (f"<{name}>", f"{turn.text[start - 1 : start]}<{name}>")
    return features


def _svm(train: list[Tagged], targets: list[int], test: list[Tagged]) -> list[int]:
    svm = baseline.fit_svm([_bag(turn) for turn in train], targets)
    return svm.predict([_bag(turn) for turn in test]).tolist()


class FastText(nn.Module):
    """The mean of the n-gram vectors under a linear layer (Joulin et al. 2016)."""

    def __init__(self, features: int, labels: int) -> None:
        super().__init__()
        self.vectors = nn.EmbeddingBag(features, DIMENSIONS, padding_idx=0, sparse=True)
        self.output = nn.Linear(DIMENSIONS, labels)
        nn.init.uniform_(self.vectors.weight, -1 / DIMENSIONS, 1 / DIMENSIONS)

    def forward(self, ids: Tensor) -> Tensor:
        return self.output(self.vectors(ids))


class Lstm(nn.Module):
    """The last state of one LSTM over character vectors joined with tag vectors."""

    def __init__(self, features: int, labels: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding(features, DIMENSIONS, padding_idx=0)
        self.dropout = nn.Dropout(0.3)
        self.lstm = nn.LSTM(2 * DIMENSIONS, 100, batch_first=True)
        self.output = nn.Linear(100, labels)
        nn.init.normal_(self.vectors.weight, std=0.1)

    def forward(self, ids: Tensor) -> Tensor:
        """`ids` is (turns, 2 × characters): each character, then its tag."""
        states, _ = self.lstm(self.dropout(self.vectors(ids).view(len(ids), -1, 2 * DIMENSIONS)))
        last = (ids[:, 1::2] != 0).sum(1) - 1
        return self.output(self.dropout(states[torch.arange(len(ids)), last]))


def _fasttext(train: list[Tagged], targets: list[int], test: list[Tagged]) -> list[int]:
    return _network(FastText, [*map(_bag, train)], targets, [*map(_bag, test)])


def _lstm(train: list[Tagged], targets: list[int], test: list[Tagged]) -> list[int]:
    def steps(turn: Tagged) -> list[str]:
        text = turn.text or " "
        tags = baseline.bio_tags(len(text), turn.slots)
        return [item for step in zip(text, tags, strict=True) for item in step]

    return _network(Lstm, [*map(steps, train)], targets, [*map(steps, test)])


def _network(
    kind: type[FastText | Lstm], train: list[list[str]], targets: list[int], test: list[list[str]]
) -> list[int]:
    """Train for five epochs with a falling learning rate, and label the test turns."""
    ids = {f: i for i, f in enumerate(dict.fromkeys(f for row in train for f in row), 1)}

    def batches(rows: list[list[str]], order: list[int]) -> list[tuple[list[int], Tensor]]:
        encoded = [torch.tensor([ids.get(feature, 0) for feature in row]) for row in rows]
        return [
            (part, nn.utils.rnn.pad_sequence([encoded[i] for i in part], batch_first=True))
            for part in (order[i : i + BATCH] for i in range(0, len(order), BATCH))
        ]

    network, gold = kind(len(ids) + 1, max(targets) + 1), torch.tensor(targets)
    if kind is FastText:  # Adam takes no sparse gradients
        optimiser: torch.optim.Optimizer = torch.optim.Adagrad(network.parameters(), 0.1)
    else:
        optimiser = torch.optim.Adam(network.parameters(), 0.01)
    # Turns of about one length share a batch, which saves most of the padding.
    sizes = torch.tensor([len(row) for row in train]) * (1 + torch.rand(len(train)))
    data = batches(train, sizes.argsort().tolist())
    steps = [data[i] for _ in range(5) for i in torch.randperm(len(data))]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(steps))
    with torch.sparse.check_sparse_tensor_invariants(False):  # torch warns unless told
        for part, batch in steps:
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(batch), gold[part]).backward()
            optimiser.step()
            schedule.step()
    network.eval()
    with torch.no_grad():
        scores = [network(batch) for _, batch in batches(test, list(range(len(test))))]
    return torch.cat(scores).argmax(1).tolist()
