"""The progress page and its routes."""
