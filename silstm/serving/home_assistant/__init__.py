"""Home Assistant's intents over the Wyoming protocol. It needs none of the HTTP server."""
