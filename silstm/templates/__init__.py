"""Sentence templates in hassil's format: sampled as training data, and matched as rules."""

from silstm.templates.rules import RuleMatch, Rules, RuleSlot
from silstm.templates.templates import Template, Templates

__all__ = ["RuleMatch", "RuleSlot", "Rules", "Template", "Templates"]
