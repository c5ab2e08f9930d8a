"""Counts with plural nouns, for messages."""


def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun` as in "1 term" or "1,200 terms". `noun` must have a regular plural."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
