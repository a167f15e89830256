"""Chinese task-oriented dialog understanding: intents and corrected slots, turn by turn."""
