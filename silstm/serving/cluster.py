"""Another name for `silstm.distributed.parse_dataset`."""

from silstm.distributed import parse_dataset

__all__ = ["parse_dataset"]
