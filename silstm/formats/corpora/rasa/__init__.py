"""Rasa NLU files."""
