"""Encoders: each token's state in the context of its turn. They know no session."""

import torch
from torch import Tensor, nn

from silstm.config import Config
from silstm.model.features.featuriser import match_columns
from silstm.model.spec import Spec
from silstm.networks.embeddings import build_embedding
from silstm.networks.layers import Dropout, Pointwise, Window, backwards, hidden, largest
from silstm.networks.pretrained import Pretrained
from silstm.networks.small_encoder import WIDTH, SmallEncoder

_PRETRAINED_SCALE = 0.15  # so many unit-sized states would drown the thesaurus features
_MATCH_SCALE = 0.05  # of the first weights: small enough to leave the pretrained states whole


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
    """One that learns from the data alone, or beside a Hugging Face encoder."""

    def __init__(self, config: Config, spec: Spec) -> None:
        super().__init__()
        self.embedding = build_embedding(config, spec)
        self.pretrained = Pretrained(config) if spec.pieces else None
        self.vector_size = self.embedding.size
        size = self.embedding.size + (self.pretrained.size if self.pretrained else 0)
        self.dropout = Dropout(config.network.dropout)
        self.thesauri = config.features.thesauri
        # The thesaurus columns come last, so that a model with more slots only appends to this.
        columns = match_columns(spec) * self.thesauri
        recurrent = config.network.encoder == "recurrent"
        linear = Pointwise if config.network.int8 else nn.Linear
        self.mix = linear(size + columns, config.network.width)
        self.context = Recurrence(config) if recurrent else Convolutions(config)
        self.size: int = self.context.size + (self.pretrained.size if self.pretrained else 0)

    def forward(self, inputs: dict[str, Tensor], mask: Tensor | None) -> tuple[Tensor, Tensor]:
        """The tokens' plain vectors and their states."""
        vectors = self.dropout(self.embedding(inputs))
        known = [self.dropout(self.pretrained(inputs)).to(vectors.dtype)] if self.pretrained else []
        read = [vectors, *(states * _PRETRAINED_SCALE for states in known)]
        if self.thesauri:
            read.append(inputs["matches"].to(vectors.dtype))
        states = self.context(self.mix(torch.cat(read, -1)), mask)
        return vectors, torch.cat([states.to(vectors.dtype), *known], -1) if known else states


class FineTunedEncoder(nn.Module):
    """The small pretrained encoder, with the thesaurus features added to its tokens' vectors."""

    def __init__(self, config: Config, spec: Spec) -> None:
        super().__init__()
        self.pretrained = SmallEncoder(config.network.dropout, config.network.token_dropout)
        self.size = self.vector_size = WIDTH
        self.matches = None
        if config.features.thesauri:
            self.matches = Pointwise(match_columns(spec), WIDTH, bias=False)
            nn.init.normal_(self.matches.weight, std=_MATCH_SCALE)

    def forward(self, inputs: dict[str, Tensor], mask: Tensor | None) -> tuple[Tensor, Tensor]:
        vectors = self.pretrained.embed(inputs)
        if self.matches:
            vectors = vectors + self.matches(inputs["matches"].to(vectors.dtype))
        return vectors, self.pretrained(vectors, mask)


def build_encoder(config: Config, spec: Spec) -> Encoder | FineTunedEncoder:
    return (FineTunedEncoder if spec.word_features else Encoder)(config, spec)
