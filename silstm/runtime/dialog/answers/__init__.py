"""Answers to the application's own questions. They are read by rule, so any model has them."""

from collections.abc import Sequence

from silstm.runtime.dialog.answers.choice import read_choice
from silstm.runtime.dialog.answers.confirmation import (
    Answer,
    is_non_answer,
    is_stop,
    read_confirmation,
)

__all__ = ["MAX_CHOICES", "Answer", "is_non_answer", "is_stop", "read_answer"]

MAX_CHOICES = 100


def read_answer(text: str, confirm: bool, choices: Sequence[str]) -> Answer | None:
    """None if the turn answers neither question, and so is to be parsed as usual."""
    picked = read_choice(text, choices)
    if picked and not confirm:
        return picked
    reply = read_confirmation(text)
    if picked:
        # 不是，第二个 says no to the proposal as well.
        return picked._replace(confirmed=False) if reply and not reply.confirmed else picked
    if reply is None:
        return None
    if reply.confirmed and len(choices) == 1:
        return reply._replace(choice=0)
    if confirm:
        return reply
    if reply.confirmed:
        return None  # a yes does not say which
    return reply._replace(rest=0) if is_stop(text) else reply
