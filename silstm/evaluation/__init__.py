"""Scores of a model against labelled data, on the terminal and as a report."""

from silstm.evaluation.scoring import Evaluation, compare, evaluate

__all__ = ["Evaluation", "compare", "evaluate"]
