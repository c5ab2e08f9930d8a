"""The analysis pipeline: from documents to candidates and their features."""
