"""Sentence templates in hassil's format: sampled as training data, and matched as rules."""

from silstm.templates.match import RuleMatch, RuleSlot
from silstm.templates.rules import Rules
from silstm.templates.templates import Template, Templates

__all__ = ["RuleMatch", "RuleSlot", "Rules", "Template", "Templates"]
