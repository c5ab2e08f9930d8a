"""One reader for each term list format."""
