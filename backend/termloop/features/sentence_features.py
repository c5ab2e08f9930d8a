"""The input of the sentence networks: a vector for each token of some text, and the candidates' occurrences in it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termloop.type_aliases import Floats, Ints

QUANTIZATION_SCALE = 32
"""One standard deviation in `SentenceFeatures.token_vectors`. Values are clipped at four."""
_CHUNK_TOKENS = 2**14


@dataclass(frozen=True)
class TokenStatistics:
    """The mean and the standard deviation of token vectors, each of shape (dimensions,)."""

    mean: Floats
    std: Floats

    @classmethod
    def from_vectors(cls, vectors: Floats) -> Self:
        """Return the statistics of evenly spaced rows of `vectors`, shape (token_count, dimensions)."""
        sample = vectors[:: len(vectors) // _CHUNK_TOKENS + 1].astype(np.float32)
        return cls(sample.mean(axis=0), sample.std(axis=0) + 1e-4)

    def quantize(self, vectors: Floats) -> Ints:
        """Return `vectors` standardized, as `SentenceFeatures.token_vectors`."""
        chunks = np.array_split(vectors, len(vectors) // _CHUNK_TOKENS + 1)
        scaled = ((chunk - self.mean) * (QUANTIZATION_SCALE / self.std) for chunk in chunks)
        return np.concatenate([chunk.round().clip(-127, 127).astype(np.int8) for chunk in scaled])


@dataclass(frozen=True)
class SentenceFeatures:
    """Token vectors, and spans of tokens grouped by candidate. No span includes the first or the last token."""

    token_vectors: Ints
    """Standardized, times `QUANTIZATION_SCALE`, as int8, shape (token_count, dimensions)."""
    token_mean: Floats
    token_std: Floats
    """The `TokenStatistics` that they were standardized with."""
    span_first: Ints
    span_length: Ints
    """The first token and the token count of each occurrence, shape (span_count,)."""
    span_counts: Ints
    """The number of spans of each candidate, shape (candidate_count,). It is 0 outside the sample of a large corpus."""

    def select_rows(self, candidates: Ints) -> Self:
        """Return the spans of `candidates` only, in that order. The token vectors are shared."""
        counts = self.span_counts[candidates]
        spans = expand_ranges((np.cumsum(self.span_counts) - self.span_counts)[candidates], counts)
        return replace(self, span_first=self.span_first[spans], span_length=self.span_length[spans], span_counts=counts)


def expand_ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return `range(start, start + length)` for each of `starts` and `lengths`, concatenated."""
    ends = np.cumsum(lengths, dtype=np.int64)
    return np.asarray(np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1] if len(ends) else 0))
