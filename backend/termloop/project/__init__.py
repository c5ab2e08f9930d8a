"""A project's state: documents, verdicts, rounds and questions."""
