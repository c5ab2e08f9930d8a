"""Grouping answers and verdicts by the key of their term."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from termloop.candidates.index import CandidateIndex


class _HasTerm(Protocol):
    @property
    def term(self) -> str: ...


def pair_with_keys[T: _HasTerm](items: Sequence[T], index: CandidateIndex) -> Iterator[tuple[int, T]]:
    """Return (key, item) for each of `items`, with the key that `index` gives its term."""
    return zip(index.compute_keys([item.term for item in items]).tolist(), items, strict=True)


def group_by_key[T: _HasTerm](items: Sequence[T], index: CandidateIndex) -> dict[int, list[T]]:
    """Return `items` by the key that `index` gives their terms. Keys and items keep their order."""
    groups: dict[int, list[T]] = {}
    for key, item in pair_with_keys(items, index):
        groups.setdefault(key, []).append(item)
    return groups
