"""Distilling the small encoder from large ones: `python -m silstm.training.pretraining`."""
