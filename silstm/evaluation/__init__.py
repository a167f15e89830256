"""Scores of a model against labelled data, on the terminal and as a report."""

from silstm.evaluation.relevance import relevance_svg
from silstm.evaluation.report import write_report
from silstm.evaluation.scoring import Evaluation, compare, evaluate
from silstm.evaluation.terminal import summary

__all__ = ["Evaluation", "compare", "evaluate", "relevance_svg", "summary", "write_report"]
