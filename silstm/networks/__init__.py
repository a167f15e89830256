"""The networks, in torch. Each is written once, trained here and exported for the runtime.

A `mask` [turns, tokens] marks real tokens. It is None where no turn is padded, as in the runtime.
"""

from silstm.config import Config
from silstm.model.spec import Spec
from silstm.networks.dgm import DGM
from silstm.networks.network import Network
from silstm.networks.si_lstm import SILSTM

__all__ = ["Network", "build_network"]


def build_network(config: Config, spec: Spec) -> Network:
    return DGM(config, spec) if config.network.backend == "dgm" else SILSTM(config, spec)
