"""From tokens to the arrays that the encoder reads."""
