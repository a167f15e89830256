"""Encoders: each token's state in the context of its turn. They know no session."""

import torch
from torch import Tensor, nn

from silstm.config import Config
from silstm.networks.embeddings import build_embedding
from silstm.networks.layers import Dropout, Pointwise, Window, backwards, hidden, largest
from silstm.networks.pretrained import Pretrained
from silstm.runtime.features import SLOT_COLUMNS
from silstm.runtime.spec import Spec


class Convolutions(nn.Module):
    """Residual dilated windows. The last also sees the whole turn, if there are more than two."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.size = width = config.network.width
        self.windows = nn.ModuleList(Window(width, width, d) for d in config.network.dilations)
        self.overview = nn.Linear(width, width) if len(self.windows) > 2 else None
        self.dropout = Dropout(config.network.dropout)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        for layer, window in enumerate(self.windows, 1):
            if self.overview and layer == len(self.windows):
                states = states + self.overview(largest(states, mask)).unsqueeze(1)
            states = states + self.dropout(window(states, mask))
        return states


class Recurrence(nn.Module):
    """DGM's shared encoder: a BiLSTM beside self-attention (Eq. 1-2)."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.network.width
        self.size = width + width // 2
        self.ahead = nn.LSTM(width, width // 2, batch_first=True)
        self.behind = nn.LSTM(width, width // 2, batch_first=True)
        self.attention = nn.Linear(width, 3 * (width // 2), bias=False)
        self.scale = (width // 2) ** -0.5
        self.dropout = Dropout(config.network.dropout)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        ahead = self.ahead(states)[0]
        behind = backwards(self.behind(backwards(states, mask))[0], mask)
        queries, keys, values = self.attention(states).chunk(3, -1)
        attended = hidden(queries @ keys.transpose(1, 2) * self.scale, mask).softmax(-1) @ values
        return self.dropout(torch.cat([ahead, behind, attended], -1))  # type: ignore[no-any-return]


class Encoder(nn.Module):
    def __init__(self, config: Config, spec: Spec) -> None:
        super().__init__()
        self.embedding = build_embedding(config, spec)
        self.pretrained = Pretrained(config) if spec.pieces else None
        size = self.embedding.size + (self.pretrained.size if self.pretrained else 0)
        self.dropout = Dropout(config.network.dropout)
        self.thesauri = config.features.thesauri
        # The thesaurus columns come last, so that a model with more slots only appends to this.
        columns = max(len(spec.slots), 1) * SLOT_COLUMNS * self.thesauri
        recurrent = config.network.encoder == "recurrent"
        linear = Pointwise if config.network.int8 else nn.Linear
        self.mix = linear(size + columns, config.network.width)
        self.context = Recurrence(config) if recurrent else Convolutions(config)
        self.size: int = self.context.size

    def forward(self, inputs: dict[str, Tensor], mask: Tensor | None) -> tuple[Tensor, Tensor]:
        """The tokens' plain vectors and their states."""
        read = [vectors := self.dropout(self.embedding(inputs))]
        if self.pretrained:
            read.append(self.dropout(self.pretrained(inputs)).to(vectors.dtype))
        if self.thesauri:
            read.append(inputs["matches"].to(vectors.dtype))
        return vectors, self.context(self.mix(torch.cat(read, -1)), mask)
