"""Sessions between turns: where they are kept, and how a turn reads and writes one."""
