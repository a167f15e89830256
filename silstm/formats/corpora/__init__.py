"""The formats of other tools and of public corpora."""
