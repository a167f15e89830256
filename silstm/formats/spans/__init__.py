"""Slots, in each way that a file can give them."""
