"""Tokens to an index of candidates, with forms, counts and contexts."""
