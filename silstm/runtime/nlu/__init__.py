"""The stages that understand one request: its extent, its intent, its slots and arguments."""
