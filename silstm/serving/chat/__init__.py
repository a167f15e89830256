"""OpenAI's chat completions: answered here where the model is sure, and otherwise by an LLM."""
