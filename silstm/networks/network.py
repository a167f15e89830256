"""What both backends share: the three stages, the memory cell and the intent's hold on the tags."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from silstm.config import Config
from silstm.model.features.pieces import Pieces
from silstm.model.memory import cell_count
from silstm.model.spec import Spec, name_words
from silstm.model.tags import FORBIDDEN
from silstm.networks.crf import ConstrainedCRF, LearnedCRF, TokenLoss
from silstm.networks.encoders import build_encoder
from silstm.networks.heads import FollowUps, Values
from silstm.networks.layers import Dropout, Pointwise, SharedLinear, Window, largest
from silstm.networks.ngrams import NGrams
from silstm.networks.pretrained import Pretrained

_PENALTY = -2.0
_BOUNDARY_FILTERS, _BOUNDARY_PRIOR = 64, -4.0
# In log odds. Half of what that head learns from only resembles a command; users say far less.
_INACTION_MARGIN = 3.0
_GAIN = 5  # tables that start at zero and are read one row at a time learn slowly without it


class Encoded(NamedTuple):
    summary: Tensor  # [turns, size], for the intent head
    states: Tensor  # [turns, tokens, size], for the tag head
    boundaries: Tensor | None = None  # [turns, tokens]: the log odds that a request starts here
    values: Tensor | None = None  # [turns, values]: logits of the arguments' values
    follow_up: Tensor | None = None  # [turns, size]: logits; see `model.relations`
    garbled: Tensor | None = None  # [turns]: the log odds that words outside the slots are misheard


class IntentScores(NamedTuple):
    logits: Tensor  # [turns, intents]; where the network `refuses`, the first is the odds of that
    counts: Tensor | None = None  # [turns, most intents]: logits of one intent, two, ...
    positions: Tensor | None = None  # [turns, intents]: where each is spoken
    inaction: Tensor | None = None  # [turns]: the log odds that it only resembles a command


class TagScores(NamedTuple):
    emissions: Tensor  # [turns, tokens, tags]
    relevance: Tensor | None = None  # [turns, chosen intents, tokens]


class Memory(nn.Module):
    """A vector for each state of the memory cell, as a sum of parts that rare states can share.

    Intents whose names agree up to a dot, as music.play and music.next do, share a part. The parts
    start at zero, so that one which training never showed changes nothing.
    """

    domain_of: Tensor

    def __init__(self, intents: list[str | None], size: int) -> None:
        super().__init__()
        self.cells = nn.Parameter(torch.zeros(cell_count(len(intents)), size))
        self.intents = nn.Parameter(torch.zeros(len(intents), size))
        self.domains = nn.Parameter(torch.zeros(len(intents), size))
        self.interrupted = nn.Parameter(torch.zeros(2, size))
        domains = [name and name.partition(".")[0] for name in intents]
        self.register_buffer(
            "domain_of", torch.tensor(list(map(domains.index, domains))), persistent=False
        )

    def forward(self, cells: Tensor) -> Tensor:
        topics = self.intents + _GAIN * self.domains[self.domain_of]
        shared = (topics.unsqueeze(1) + _GAIN * self.interrupted).flatten(0, 1)
        return nn.functional.embedding(cells, shared + 2 * self.cells)


class Boundaries(nn.Module):
    """Where a turn's second and later requests start."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.window = Window(inputs, _BOUNDARY_FILTERS)
        self.output = Pointwise(_BOUNDARY_FILTERS, 1)
        nn.init.constant_(self.output.bias, _BOUNDARY_PRIOR)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        return self.output(self.window(states, mask)).squeeze(-1)  # type: ignore[no-any-return]


class Network(nn.Module):
    """Every table has its labels along the end of an axis, so that new labels only append."""

    foreign: Tensor
    temperature: Tensor
    refusal_threshold: Tensor
    boundary_threshold: Tensor

    def __init__(self, config: Config, spec: Spec) -> None:
        super().__init__()
        intents, self.tag_count = len(spec.intents), 2 * len(spec.slots) + 1
        self.head_size = config.network.head
        self.several = spec.max_intents > 1
        self.leaky = config.graph.intent_head == "threshold"  # as in DGM's Eq. 5
        self.rectify = config.network.rectify
        self.encoder = build_encoder(config, spec)
        self.dropout = Dropout(config.network.dropout)
        self.memory = Memory(spec.intents, self.head_size) if config.features.memory else None
        self.boundaries = Boundaries(self.encoder.size) if config.network.boundaries else None
        self.values = Values(self.encoder.size, spec) if spec.values else None
        self.follow_ups = FollowUps(self.encoder.size, intents) if spec.follow_ups else None
        self.garbling = Pointwise(self.encoder.size, 1) if config.network.garbling else None
        self.refuses = config.network.refusal and config.network.backend == "si-lstm"
        self.tag_bias = None
        self.ngrams: NGrams | None = None
        if self.rectify in ("mask", "penalty"):
            self.tag_bias = nn.Parameter(torch.zeros(intents, self.tag_count))
        self.intent_output = nn.Linear(self.head_size, intents)
        if config.classifier.shared_names:
            names = [[], *(name_words(name or "") for name in spec.intents[1:])]
            self.intent_output = SharedLinear(self.head_size, names)
        self.inaction = nn.Linear(self.head_size, 1) if self.refuses else None
        crfs = {"none": TokenLoss, "constrained": ConstrainedCRF}
        kind = config.network.crf
        self.tag_loss = LearnedCRF(self.tag_count) if kind == "learned" else crfs[kind]()
        foreign = [
            [False] + [slot not in allowed for slot in spec.slots for _ in "BI"]
            for allowed in spec.allowed
        ]
        self.register_buffer("foreign", torch.tensor(foreign), persistent=False)
        self.register_buffer("temperature", torch.ones(()))
        self.register_buffer("refusal_threshold", torch.zeros(()))
        self.register_buffer("boundary_threshold", torch.zeros(()))

    @property
    def pieces(self) -> Pieces | None:
        """A Hugging Face encoder's tokenizer."""
        pretrained = self.encoder.pretrained
        if not isinstance(pretrained, Pretrained):
            return None
        return Pieces(pretrained.tokenizer.backend_tokenizer.to_str())

    def uncalibrate(self) -> None:
        self.temperature.fill_(1)
        self.refusal_threshold.zero_()
        self.boundary_threshold.zero_()

    def encode(self, inputs: dict[str, Tensor], mask: Tensor | None) -> Encoded:
        """Graph one, which knows no session."""
        raise NotImplementedError

    def heads(self, states: Tensor, mask: Tensor | None) -> tuple[Tensor | None, ...]:
        """The last fields of `Encoded`, from the encoder's states."""
        return (
            self.values(states, mask) if self.values else None,
            self.follow_ups(states, mask) if self.follow_ups else None,
            largest(self.garbling(states), mask)[:, 0] if self.garbling else None,
        )

    def intents(self, summary: Tensor, memory: Tensor) -> IntentScores:
        """Graph two, which reads each turn's memory cell."""
        recalled = self.recall(summary, memory)
        inaction = self.inaction(recalled)[:, 0] if self.inaction else None
        return IntentScores(self.intent_output(recalled), inaction=inaction)

    def tags(self, states: Tensor, chosen: Tensor, mask: Tensor | None) -> TagScores:
        """Graph three, which reads the chosen intents [turns, most intents], padded with -1."""
        raise NotImplementedError

    def decide(self, scores: IntentScores) -> list[Tensor]:
        """What the runtime reads of stage two."""
        logits = scores.logits
        if scores.inaction is not None:
            refusal = torch.maximum(
                logits[:, :1] - self.refusal_threshold, scores.inaction[:, None] - _INACTION_MARGIN
            )
            # Set against the best intent, refusal wins just where it is positive.
            choices = logits[:, 1:]
            logits = torch.cat([refusal + choices.amax(1, keepdim=True), choices], 1)
        return [(logits / self.temperature).softmax(-1)]

    def recall(self, summary: Tensor, memory: Tensor) -> Tensor:
        if self.memory:
            summary = summary + self.memory(memory)
        if self.leaky:
            return nn.functional.leaky_relu(summary)
        return self.dropout(summary.relu())  # type: ignore[no-any-return]

    def rectified(self, emissions: Tensor, chosen: Tensor) -> Tensor:
        """Hold the tags to the chosen intents' slots.

        Trained this way, the tagger learns what a bare name would be under each intent, and leaves
        the choice between them to the intent head, which knows the session.
        """
        if self.rectify == "off" or (self.rectify == "filter" and self.training):
            return emissions
        bias = self.foreign * (_PENALTY if self.rectify == "penalty" else FORBIDDEN)
        if self.tag_bias is not None:
            bias = bias + self.tag_bias * _GAIN
        if chosen.shape[1] == 1:
            return emissions + nn.functional.embedding(chosen, bias)
        present = torch.where(chosen < 0, chosen[:, :1], chosen)
        return emissions + nn.functional.embedding(present, bias).amax(1, keepdim=True)
