"""The form network: characters, one convolution and two BiLSTM layers. See `model/forms.py`."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from silstm.model.features.vocabulary import CHARACTER_ROWS
from silstm.model.forms import MARKS, Form, Role
from silstm.networks.embeddings import table
from silstm.networks.layers import Dropout, Window
from silstm.networks.small_encoder import SmallEncoder

_WIDTH, _HIDDEN = 96, 64  # what 60 µs a turn allows
_DROPOUT, _TOKEN_DROPOUT = 0.15, 0.03
_SURE = 0.98  # a turn is plain if each of its tokens is at least so surely plain


class FormNetwork(nn.Module):
    """The turns of a batch have the same number of tokens."""

    characters: Tensor

    def __init__(self) -> None:
        super().__init__()
        encoder = SmallEncoder(0, 0)
        encoder.load_pretrained()
        vectors = encoder.characters.look_up(torch.arange(CHARACTER_ROWS), None).detach()
        # Frozen, so that a character that no pattern has stays near those that mean the same.
        self.register_buffer("characters", functional.layer_norm(vectors, vectors.shape[1:]))
        self.mix = nn.Linear(vectors.shape[1], _WIDTH)
        self.own = table(CHARACTER_ROWS, _WIDTH, scale=0)
        self.marks = table(MARKS, _WIDTH, scale=0.5)
        self.window = Window(_WIDTH, _WIDTH)
        self.lstm = nn.LSTM(_WIDTH, _HIDDEN, 2, batch_first=True, bidirectional=True)
        self.dropout = Dropout(_DROPOUT)
        self.scores = nn.Linear(2 * _HIDDEN, len(Form) + len(Role) + 1)

    def embed(self, ids: Tensor) -> Tensor:
        vectors: Tensor = self.mix(functional.embedding(ids, self.characters)) + self.own(ids)
        if self.training:
            vectors = vectors * (torch.rand(*ids.shape, 1) >= _TOKEN_DROPOUT)
        return vectors

    def forward(self, vectors: Tensor, marks: Tensor) -> list[Tensor]:
        """The scores of the forms, the roles and a cut, each [turns, tokens, classes]."""
        vectors = self.dropout(vectors + self.marks(marks))
        states = self.lstm(vectors + self.window(vectors))[0]
        return list(self.scores(self.dropout(states)).float().split([len(Form), len(Role), 1], -1))


class FormGraph(nn.Module):
    """The network as it ships, with each character's vector worked out and kept in int8."""

    rows: Tensor

    def __init__(self, network: FormNetwork) -> None:
        super().__init__()
        self.network = network.eval()
        vectors = network.embed(torch.arange(CHARACTER_ROWS)).detach()
        self.scale = float(vectors.abs().max()) / 127
        self.register_buffer("rows", (vectors / self.scale).round().to(torch.int8))

    def forward(self, ids: Tensor, marks: Tensor) -> tuple[Tensor, Tensor]:
        vectors = functional.embedding(ids, self.rows).float() * self.scale
        forms, roles, cuts = self.network(vectors, marks)
        forms, roles, cuts = forms.softmax(-1), roles.softmax(-1), cuts.sigmoid()
        # Two sums of the roles, [turns, tokens, 2]: plain, and plain or aside.
        plain = forms[..., :1] * (1 - cuts) * roles[..., : int(Role.LINK)].cumsum(-1)
        return torch.cat([forms, roles, cuts], -1), plain.amin(1) > _SURE
