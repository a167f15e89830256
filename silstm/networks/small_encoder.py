"""The small encoder that ships pretrained: characters, jieba's words, and five convolutions."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from silstm.model.features.word_features import BIGRAM_ROWS, ROLE_ROWS, WORD_ROWS
from silstm.networks.embeddings import CharacterTable, table
from silstm.networks.layers import Dropout, Pointwise, Window, largest
from silstm.networks.weights import read_weights, write_weights

PRETRAINED = Path(__file__).parents[1] / "encoder" / "weights.safetensors"
WIDTH = 256

_CHARACTER_SIZE, _WORD_SIZE = 128, 32
_DILATIONS = (1, 2, 1, 3, 1)
_SUMMARISED = (1, 3)  # the layers that also see the whole turn


def without_pretrained(weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    """A network's weights, less the encoder's tables that fine-tuning left as they ship."""
    shipped = {prefix + name: tensor for name, tensor in read_weights(PRETRAINED).items()}
    return {
        name: tensor
        for name, tensor in weights.items()
        if name not in shipped or not tensor.cpu().equal(shipped[name].to(tensor.dtype))
    }


class FrozenTable(nn.Module):
    """A hashed table in int8. Fine-tuning reaches few of its rows, so it leaves them all alone."""

    rows: Tensor
    scale: Tensor

    def __init__(self, rows: int, size: int) -> None:
        super().__init__()
        self.register_buffer("rows", torch.zeros(rows, size, dtype=torch.int8))
        self.register_buffer("scale", torch.ones(()))

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.rows).float() * self.scale


class SmallEncoder(nn.Module):
    def __init__(self, dropout: float, token_dropout: float, *, frozen: bool = True) -> None:
        """`frozen` is for fine-tuning; pretraining learns the large tables too."""
        super().__init__()
        hashed = FrozenTable if frozen else table
        self.token_dropout = token_dropout
        self.characters = CharacterTable(_CHARACTER_SIZE, spelling=True)
        self.characters.table.requires_grad_(not frozen)
        self.words = hashed(WORD_ROWS, _WORD_SIZE)
        self.roles = table(ROLE_ROWS, _WORD_SIZE)
        self.bigrams = hashed(BIGRAM_ROWS, _WORD_SIZE)
        self.mix = Pointwise(_CHARACTER_SIZE + 3 * _WORD_SIZE, WIDTH)
        self.windows = nn.ModuleList(Window(WIDTH, WIDTH, step) for step in _DILATIONS)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(len(_DILATIONS) + 1))
        self.summaries = nn.ModuleDict({str(n): nn.Linear(WIDTH, WIDTH) for n in _SUMMARISED})
        self.dropout = Dropout(dropout)

    def embed(self, inputs: dict[str, Tensor]) -> Tensor:
        """Each token's vector, [turns, tokens, WIDTH]. A hidden token keeps only its sound."""
        ids, (words, roles, bigrams) = inputs["ids"], inputs["words"].unbind(-1)
        context = torch.cat([self.words(words), self.roles(roles), self.bigrams(bigrams)], -1)
        shown = None
        if self.training:
            shown = torch.rand_like(context[..., :1]) >= self.token_dropout
            context = context * shown
        return self.mix(torch.cat([self.characters.look_up(ids, shown), context], -1))  # type: ignore[no-any-return]

    def forward(self, vectors: Tensor, mask: Tensor | None) -> Tensor:
        states: Tensor = self.norms[0](vectors)
        for layer, window in enumerate(self.windows):
            if layer in _SUMMARISED:
                states = states + self.summaries[str(layer)](largest(states, mask)).unsqueeze(1)
            states = self.norms[layer + 1](states + self.dropout(window(states, mask)))
        return states

    def load_pretrained(self, path: Path = PRETRAINED) -> None:
        self.load_state_dict(read_weights(path))

    def save_pretrained(self, path: Path) -> None:
        """Write a pretrained encoder as fine-tuning reads it: float16, with the tables in int8."""
        weights = {name: tensor.cpu() for name, tensor in self.state_dict().items()}
        for name in ("words", "bigrams"):
            rows = weights.pop(f"{name}.weight")
            scale = weights[f"{name}.scale"] = rows.abs().max() / 127
            weights[f"{name}.rows"] = (rows / scale).round().to(torch.int8)
        write_weights(weights, path, int8_tables=False)
