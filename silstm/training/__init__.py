"""Training, in torch. It needs the `train` extra."""

from silstm.errors import needs_extra

with needs_extra("train"):
    from silstm.training.cross_validation import cross_validate
    from silstm.training.train import train

__all__ = ["cross_validate", "train"]
