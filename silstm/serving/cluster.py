"""Another name for `silstm.distributed.parse_dataset`."""

from importlib import import_module

parse_dataset = import_module("silstm.distributed").parse_dataset
