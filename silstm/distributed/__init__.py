"""Parsing a large file in worker processes, or on a Ray cluster."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from silstm.distributed.ray_dataset import parse_dataset

__all__ = ["parse_dataset"]


def __getattr__(name: str) -> Any:
    """Ray is imported on first use: it is optional, and slow to load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from silstm.distributed import ray_dataset

    return getattr(ray_dataset, name)
