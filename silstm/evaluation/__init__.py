"""Scores of a model against labelled data or another model, on the terminal and as a report."""

from silstm.evaluation.comparison import Change, Comparison, compare_models
from silstm.evaluation.comparison_report import write_comparison
from silstm.evaluation.relevance import relevance_svg
from silstm.evaluation.report import write_report
from silstm.evaluation.scoring import Evaluation, compare, evaluate
from silstm.evaluation.terminal import comparison_summary, summary

__all__ = [
    "Change",
    "Comparison",
    "Evaluation",
    "compare",
    "compare_models",
    "comparison_summary",
    "evaluate",
    "relevance_svg",
    "summary",
    "write_comparison",
    "write_report",
]
