"""Token spans as arrays, and array operations for sorting, searching and grouping them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from termloop.type_aliases import Bools, Hashes, Ints


@dataclass(frozen=True)
class Spans:
    """Runs of consecutive tokens. No span includes the first or last token of a corpus, which are newlines."""

    first: Ints
    """The token index of each span's first token, shape (span_count,)."""
    length: Ints
    """The number of tokens, shape (span_count,)."""

    @classmethod
    def from_length_groups(cls, groups: Sequence[Ints]) -> Self:
        """Return spans from `groups`, where `groups[i]` holds the first token indices of spans of length `i + 1`."""
        lengths = np.repeat(np.arange(1, len(groups) + 1, dtype=np.int8), [len(group) for group in groups])
        return cls(np.concatenate(groups).astype(np.int32), lengths)

    @property
    def last(self) -> Ints:
        """The token index of each span's last token (inclusive), shape (span_count,)."""
        return self.first + self.length - 1

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, selection: Ints | Bools | slice) -> "Spans":
        return Spans(self.first[selection], self.length[selection])

    def count_flags(self, flags: Bools) -> Ints:
        """Return how many tokens of each span are set in `flags`. Shapes: (token_count,) to (span_count,)."""
        cumulative = np.cumsum(flags, dtype=np.int32)
        return cumulative[self.last] - cumulative[self.first - 1]

    def gather_padded(self, values: Ints) -> Ints:
        """Return each span's `values`, padded with 0. Shapes: (token_count,) to (span_count, max_length)."""
        offsets = np.arange(int(self.length.max()), dtype=np.int32)
        return np.where(offsets < self.length[:, None], values.take(self.first[:, None] + offsets, mode="clip"), 0)

    def compute_hashes(self, ids: Ints, spelling_hashes: Hashes, hash_factors: Hashes) -> Hashes:
        """Return the polynomial hash of each span, shape (span_count,).

        `ids`, shape (token_count,), indexes `spelling_hashes` and `hash_factors`, both of shape (spelling_count,).
        See `compute_hash_factors`.
        """
        hashes = spelling_hashes[ids[self.first]]
        active = np.arange(len(self))
        for offset in range(1, int(self.length.max(initial=0))):
            active = active[self.length[active] > offset]
            next_ids = ids[self.first[active] + offset]
            hashes[active] = hashes[active] * hash_factors[next_ids] + spelling_hashes[next_ids]
        return hashes


def split_slices(size: int, max_size: int = 2**21) -> list[slice]:
    """Return at least one slice, covering `size` items with at most `max_size` each, to bound temporary arrays."""
    return [slice(start, start + max_size) for start in range(0, max(size, 1), max_size)]


def sort_unique(values: Hashes) -> Hashes:
    """Return the sorted distinct `values`, shape (distinct_count,). Sorts in place, to avoid `np.unique`'s copies."""
    values.sort()
    return values[np.r_[True, values[1:] != values[:-1]][: len(values)]]


def find_sorted(sorted_keys: Hashes, queries: Hashes) -> Ints:
    """Return the index in `sorted_keys` of each of `queries`, or -1 where it is absent, shape (query_count,)."""
    if not len(sorted_keys):
        return np.full(len(queries), -1)
    indices = np.searchsorted(sorted_keys, queries).clip(max=len(sorted_keys) - 1)
    return np.where(sorted_keys[indices] == queries, indices, -1)


def argmax_by_group(groups: Ints, scores: Ints) -> Ints:
    """Return the index of the first item with the highest score in each group, shape (group_count,).

    `groups` and `scores` have shape (item_count,). Groups are numbered from 0, and none may be empty.
    """
    max_scores = np.full(int(groups.max(initial=-1)) + 1, np.iinfo(scores.dtype).min, scores.dtype)
    np.maximum.at(max_scores, groups, scores)
    # Reversed, because the last assignment to a repeated index takes effect.
    best_items = np.flatnonzero(scores == max_scores[groups])[::-1]
    indices = np.empty(len(max_scores), np.int64)
    indices[groups[best_items]] = best_items
    return indices


def count_distinct(groups: Ints, values: Ints, group_count: int) -> Ints:
    """Return the number of distinct values in each group, shape (`group_count`,).

    `groups` and `values` are nonnegative, shape (item_count,).
    """
    stride = int(values.max(initial=0)) + 1
    pairs = groups.astype(np.int64) * stride + values
    pairs.sort()
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // stride, minlength=group_count)


def filter_overlaps(starts: Sequence[int], ends: Sequence[int]) -> list[int]:
    """Return the indices of the ranges [`starts`, `ends`) that overlap no earlier selected range, sorted by start."""
    covered, selected = bytearray(max(ends, default=0)), []
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if covered.find(1, start, end) < 0:
            covered[start:end] = b"\1" * (end - start)
            selected.append(index)
    return sorted(selected, key=starts.__getitem__)
