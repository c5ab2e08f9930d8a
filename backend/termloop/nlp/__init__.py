"""Text to tokens, tags, lemmas and normalized keys."""
