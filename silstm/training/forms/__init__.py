"""Training the form network, and recording which forms the intents of a model have."""
