"""DGM: several intents in a turn, each joined by a dynamic graph to its own tokens."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from silstm.config import Config
from silstm.errors import ConfigError
from silstm.model.spec import Spec
from silstm.networks.graph import GraphLayer, StepDecoder, adjacency
from silstm.networks.layers import hidden, largest, tag_scorer
from silstm.networks.network import Encoded, IntentScores, Network, TagScores


class DGM(Network):
    def __init__(self, config: Config, spec: Spec) -> None:
        super().__init__(config, spec)
        graph, size, width = config.graph, self.encoder.size, config.network.width
        if width % graph.heads:
            raise ConfigError(f"graph.heads ({graph.heads}) must divide network.width ({width})")
        self.alpha = graph.alpha
        self.intent_count, self.max_intents = len(spec.intents), spec.max_intents
        self.intent_vectors = nn.Parameter(torch.randn(self.intent_count, size) * 0.1)
        self.w_i = nn.Linear(size, size, bias=False)
        self.pool = nn.Linear(size, 1, bias=False)

        counted = graph.intent_head == "counted"
        self.summarise = nn.Linear(size * (1 + counted), self.head_size)
        self.evidence = nn.Linear(size, self.intent_count, bias=False) if counted else None
        self.count = (
            nn.Linear(self.head_size, self.max_intents) if counted and self.several else None
        )

        heads = graph.heads * (graph.interaction == "gat")
        sizes = [] if graph.interaction == "sentence" else [size] + [width] * (graph.layers - 1)
        self.graph = nn.ModuleList(GraphLayer(inputs, width, heads) for inputs in sizes)
        read = width if sizes else size
        # The decoder reads each token's own state too, unless it is Eq. 13's with no residual.
        self.skip = graph.residual or not (sizes and graph.decoder_layers)
        read += size * self.skip
        self.decoder: nn.Module = tag_scorer(read, spec.slots)
        if graph.decoder_layers:
            self.decoder = StepDecoder(read, width // 2, self.tag_count, graph.decoder_layers)

    def encode(self, inputs: dict[str, Tensor], mask: Tensor | None) -> Encoded:
        states = self.encoder(inputs, mask)[1]
        pooled = (hidden(self.pool(states).transpose(1, 2), mask).softmax(-1) @ states)[
            :, 0
        ]  # Eq. 3-4
        relevance = self._relevance(states, self.intent_vectors, mask)  # [turns, intents, tokens]
        positions = (relevance * torch.arange(states.shape[1], device=states.device)).sum(-1)
        heads = (
            self.boundaries(states, mask) if self.boundaries else None,
            *self.heads(states, mask),
        )
        if self.evidence is None:
            return Encoded(torch.cat([self.summarise(pooled), positions], -1), states, *heads)
        # Each intent is judged on its own relevant tokens, whatever else the turn asks for.
        evidence = (relevance * self.evidence(states).transpose(1, 2)).sum(-1)
        summary = self.summarise(torch.cat([pooled, largest(states, mask)], -1))
        return Encoded(torch.cat([summary, positions, evidence], -1), states, *heads)

    def intents(self, summary: Tensor, memory: Tensor) -> IntentScores:
        edge = self.head_size + self.intent_count
        recalled = self.recall(summary[:, : self.head_size], memory)
        logits = self.intent_output(recalled)  # Eq. 5
        if self.evidence:
            logits = logits + summary[:, edge:]
        counts = self.count(recalled) if self.count else None
        return IntentScores(logits, counts, summary[:, self.head_size : edge])

    def decide(self, scores: IntentScores) -> list[Tensor]:
        if not self.several:
            return super().decide(scores)
        assert scores.positions is not None
        likeliest = scores.logits[:, 1:].topk(self.max_intents).values
        if scores.counts is None:
            counts = (likeliest > 0).sum(-1)
        else:  # the count head and the intents' own odds both vote
            counts = (scores.counts + likeliest.cumsum(-1) / 2).argmax(-1) + 1
        return [(scores.logits / self.temperature).sigmoid(), counts, scores.positions]

    def tags(self, states: Tensor, chosen: Tensor, mask: Tensor | None) -> TagScores:
        present = chosen >= 0
        intents = functional.embedding(chosen.clamp_min(0), self.intent_vectors)
        relevance = self._relevance(states, intents, mask)
        if self.graph:
            edges = adjacency(relevance, present, self.alpha)
            nodes = torch.cat([states, intents.to(states.dtype)], 1)  # Eq. 8
            for layer in self.graph:
                nodes = layer(nodes, edges)  # Eq. 12
            read = self.dropout(nodes[:, : states.shape[1]])
        else:  # the ablation: every token gets the same intents
            read = (intents * present.unsqueeze(-1)).sum(1, keepdim=True).expand_as(states)
        if self.skip:
            read = torch.cat([states, read.to(states.dtype)], -1)
        return TagScores(self.rectified(self.decoder(read), chosen), relevance)

    def _relevance(self, states: Tensor, intents: Tensor, mask: Tensor | None) -> Tensor:
        """Eq. 6-7, with the softmax over the tokens."""
        return hidden(self.w_i(intents) @ states.transpose(1, 2), mask).float().softmax(-1)
