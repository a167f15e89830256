"""Parsing a large file in worker processes, or on a Ray cluster."""
