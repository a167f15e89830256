"""Why a turn was parsed as it was. Nothing here knows which backend it explains."""

from silstm.runtime.explanations.calls import Origin
from silstm.runtime.explanations.explainer import explain
from silstm.runtime.explanations.results import (
    Decider,
    ExplainedRequest,
    Explanation,
    NearExample,
    RulePlace,
    ThesaurusMatch,
    Word,
)

__all__ = [
    "Decider",
    "ExplainedRequest",
    "Explanation",
    "NearExample",
    "Origin",
    "RulePlace",
    "ThesaurusMatch",
    "Word",
    "explain",
]
