"""Learning from another model: extending a base, and distilling teachers."""
