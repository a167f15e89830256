"""Augmenters: variations of the examples, and new turns made from them."""
