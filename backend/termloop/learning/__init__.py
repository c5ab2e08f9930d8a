"""Active learning: from features and labels to probabilities and queries. Needs only NumPy and torch."""
