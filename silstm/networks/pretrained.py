"""A pretrained encoder, which a network reads beside its own token vectors."""

import re

import torch
from torch import Tensor, nn

from silstm.config import Config
from silstm.errors import ConfigError, needs_extra
from silstm.model.features.pieces import MAX_PIECES
from silstm.networks.layers import Dropout, pick


class Pretrained(nn.Module):
    """A Hugging Face encoder's state at each token's first piece."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        with needs_extra("accurate"):
            from transformers import AutoModel, AutoTokenizer, logging
        name = config.network.pretrained
        logging.disable_progress_bar()
        logging.set_verbosity_error()  # it lists the pretraining heads that we leave unused
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
            self.encoder = AutoModel.from_pretrained(
                name, attn_implementation="eager", dtype=torch.float32
            )
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise ConfigError(
                f"cannot load the encoder {name!r} (network.pretrained): {cause}"
            ) from error
        if getattr(self.encoder.config, "max_position_embeddings", MAX_PIECES) < MAX_PIECES:
            raise ConfigError(
                f"the encoder {name!r} reads under {MAX_PIECES} pieces; choose another"
            )
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        # The embeddings and the lowest third of the layers stay as they are, which saves time and
        # keeps the pieces that the corpus lacks in their place among those that it has.
        for name, parameter in self.encoder.named_parameters():
            layer = re.search(r"\.(\d+)\.", name)
            frozen = self.encoder.config.num_hidden_layers // 3
            parameter.requires_grad_(int(layer[1]) >= frozen if layer else "embed" not in name)
        for module in self.encoder.modules():
            for name, child in module.named_children():
                if type(child) is nn.Dropout:
                    setattr(module, name, Dropout(child.p))
        self.size = self.encoder.config.hidden_size

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        real = inputs["pieces"] >= 0
        ids = inputs["pieces"].masked_fill(~real, self.tokenizer.pad_token_id or 0)
        states = self.encoder(input_ids=ids, attention_mask=real.long()).last_hidden_state
        return pick(states, inputs["firsts"])
