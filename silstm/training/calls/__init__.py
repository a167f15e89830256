"""From tools and labelled calls to what a model learns of arguments and follow-ups."""
