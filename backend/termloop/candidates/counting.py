"""Parallel extraction and counting of phrases: a map over chunks of the corpus, and a merge."""

import logging
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from termloop.candidates.extractors import Extractor
from termloop.candidates.occurrences import Occurrences
from termloop.candidates.tokenized_corpus import CorpusChunk, TokenizedCorpus
from termloop.nlp.spans import Spans, find_sorted, sort_unique
from termloop.parallel import parallel_map
from termloop.type_aliases import Bools, Hashes, Ints

log = logging.getLogger(__name__)

MAX_CANDIDATES = 500_000
CHUNK_TOKENS = 1_000_000


class _ChunkCounts(NamedTuple):
    occurrences: Occurrences
    """All extracted phrases. Token indices are relative to the chunk."""
    allow_singleton: Bools
    """Whether the phrase is a candidate even if it occurs only once, shape (phrase_count,)."""
    min_lengths: Ints
    """The length in tokens of the phrase's shortest occurrence, shape (phrase_count,)."""


def count_candidates(
    corpus: TokenizedCorpus, extractor: Extractor, max_words: int, known_keys: Hashes | None = None
) -> Occurrences:
    """Return the occurrences of the candidates of up to `max_words` tokens that `extractor` finds in `corpus`.

    A phrase is a candidate if it occurs more than once, if `extractor` allows it as a singleton, or if its key is in
    the sorted array `known_keys`. At most `MAX_CANDIDATES` are returned.
    """
    newlines = np.flatnonzero(corpus.tokens.ids == 0)
    boundaries = np.r_[newlines[newlines.searchsorted(np.arange(0, newlines[-1], CHUNK_TOKENS))], newlines[-1]]
    ranges = list(pairwise(np.unique(boundaries).tolist())) or [(0, 0)]
    chunks = [corpus.get_chunk(start, end + 1) for start, end in ranges]
    chunk_counts = parallel_map(partial(_count_chunk, extractor=extractor, max_words=max_words), chunks, "threads")

    keys = sort_unique(np.concatenate([counts.occurrences.keys for counts in chunk_counts]))
    frequency, allow_singleton = np.zeros(len(keys), np.int32), np.zeros(len(keys), bool)
    min_lengths = np.full(len(keys), np.iinfo(np.int8).max, np.int8)
    for counts in chunk_counts:
        rows = keys.searchsorted(counts.occurrences.keys)
        frequency[rows] += counts.occurrences.frequency
        allow_singleton[rows] |= counts.allow_singleton
        min_lengths[rows] = np.minimum(min_lengths[rows], counts.min_lengths)
    if known_keys is not None:
        allow_singleton |= find_sorted(known_keys, keys) >= 0
    selected = _select_most_frequent(np.flatnonzero((frequency > 1) | allow_singleton), frequency, min_lengths)
    keys, totals = keys[selected], frequency[selected].astype(np.int64)

    firsts, lengths, candidates = [], [], []
    for start, _ in ranges:
        occurrences = chunk_counts.pop(0).occurrences  # popped, to free its memory
        span_candidates = find_sorted(keys, occurrences.keys).astype(np.int32)[occurrences.candidates]
        spans = occurrences.spans[span_candidates >= 0]
        firsts.append(spans.first + np.int32(start))
        lengths.append(spans.length)
        candidates.append(span_candidates[span_candidates >= 0])
    return Occurrences(Spans(np.concatenate(firsts), np.concatenate(lengths)), np.concatenate(candidates), keys, totals)


def _count_chunk(chunk: CorpusChunk, extractor: Extractor, max_words: int) -> _ChunkCounts:
    spans, span_allows_singleton = extractor(chunk, max_words)
    keys, phrases, frequency = np.unique(chunk.compute_keys(spans), return_inverse=True, return_counts=True)
    allow_singleton, min_lengths = np.zeros(len(keys), bool), np.full(len(keys), np.iinfo(np.int8).max, np.int8)
    allow_singleton[phrases[span_allows_singleton]] = True
    np.minimum.at(min_lengths, phrases, spans.length)
    occurrences = Occurrences(spans, phrases.astype(np.int32), keys, frequency.astype(np.int32))
    return _ChunkCounts(occurrences, allow_singleton, min_lengths)


def _select_most_frequent(phrases: Ints, frequency: Ints, lengths: Ints) -> Ints:
    """Return the `MAX_CANDIDATES` most frequent of the indices `phrases`, sorted. The shorter phrase wins a tie."""
    if len(phrases) <= MAX_CANDIDATES:
        return phrases
    priority = frequency[phrases].astype(np.int64) * 128 - lengths[phrases]
    selected = phrases[np.argsort(-priority, kind="stable")[:MAX_CANDIDATES]]
    log.warning(
        f"Keeping the {MAX_CANDIDATES:,} most frequent of {len(phrases):,} candidates. A term that occurs "
        f"{frequency[selected[-1]]} time(s) or less may be missing; it can still be typed or imported."
    )
    return np.asarray(np.sort(selected))
