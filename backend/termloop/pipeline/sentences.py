"""The text that the sentence networks read: the whole corpus, or a bounded sample around the plausible candidates."""

from collections.abc import Callable, Sequence

import numpy as np

from termloop.candidates.concordance import Concordance
from termloop.candidates.index import CandidateIndex
from termloop.features.sentence_features import SentenceFeatures, TokenStatistics, expand_ranges
from termloop.nlp.normalizer import fold_text
from termloop.nlp.spans import Spans, find_sorted
from termloop.type_aliases import Floats, Ints

MAX_SAMPLE_TOKENS = 600_000
MAX_SPANS_PER_CANDIDATE = 32
_CONTEXT_TOKENS = 6
"""In a sample, the tokens that are read on each side of a candidate."""

type TokenEmbedder = Callable[[Sequence[str]], Floats]
"""Maps running text as tokens to one vector for each, shape (token_count, dimensions)."""


def build_sentence_features(
    index: CandidateIndex,
    concordance: Concordance,
    prior: Floats,
    embed_tokens: TokenEmbedder,
    statistics: TokenStatistics | None = None,
) -> SentenceFeatures:
    """Return the vectors that `embed_tokens` gives the text of `index` and `concordance`, with the candidates' spans.

    Of a text over `MAX_SAMPLE_TOKENS`, the contexts of the candidates with the highest `prior` are read. The vectors
    are standardized with `statistics`, by default their own.
    """
    contexts, context_candidates = _get_context_spans(index, concordance)
    positions = _sample_positions(len(concordance.ids), contexts, context_candidates, prior)
    # Position 0 is a newline, which here separates the excerpts and follows the last.
    positions = np.insert(positions, np.flatnonzero(np.diff(positions, append=len(concordance.ids)) > 1) + 1, 0)
    ids, starts = concordance.ids[positions], concordance.starts[positions]
    ends = starts + concordance.lengths[ids]
    vectors = embed_tokens([index.text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)])
    statistics = statistics or TokenStatistics.from_vectors(vectors)

    # Matching by hash misses candidates whose key depends on their case, such as "WHO". Their contexts supply those.
    sample_indices = np.full(len(concordance.ids), -1, np.int32)
    sample_indices[positions] = np.arange(len(positions))
    first, last = sample_indices[contexts.first], sample_indices[contexts.last]
    line_ids = np.cumsum(ids == 0)
    is_sampled = (first > 0) & (last > 0) & (line_ids[first] == line_ids[last])
    rows = [np.c_[context_candidates, first, contexts.length][is_sampled]]
    rows += _match_candidates(index, concordance, positions, int(contexts.length.max(initial=0)))
    candidates, span_first, span_length = _limit_spans(np.concatenate(rows)).T
    return SentenceFeatures(
        token_vectors=statistics.quantize(vectors),
        token_mean=statistics.mean,
        token_std=statistics.std,
        span_first=span_first.astype(np.int32),
        span_length=span_length.astype(np.int8),
        span_counts=np.bincount(candidates, minlength=len(index)),
    )


def create_static_embedder(words: Sequence[str], word_vectors: Floats) -> TokenEmbedder:
    """Return a lookup of each token among the case-folded `words`, which index `word_vectors`. Others get row 0."""
    word_ids = {word: word_id for word_id, word in enumerate(words)}

    def embed_tokens(tokens: Sequence[str]) -> Floats:
        ids = {spelling: word_ids.get(fold_text(spelling), 0) for spelling in set(tokens)}
        return word_vectors.astype(np.float16)[np.fromiter(map(ids.__getitem__, tokens), np.int64)]

    return embed_tokens


def _get_context_spans(index: CandidateIndex, concordance: Concordance) -> tuple[Spans, Ints]:
    """Return the quoted occurrences as spans, sorted by candidate and best first, and the candidate of each."""
    candidates, ranks = np.nonzero(index.context_spans[:, :, 1])
    first, end = concordance.starts.searchsorted(index.context_spans[candidates, ranks, :2]).T
    return Spans(first, end - first), candidates


def _sample_positions(token_count: int, contexts: Spans, candidates: Ints, prior: Floats) -> Ints:
    """Return the sorted indices of the tokens to read: 0, and the best context of each candidate, by `prior`."""
    if token_count <= MAX_SAMPLE_TOKENS:
        return np.arange(token_count)
    best = np.flatnonzero(np.diff(candidates, prepend=-1))
    spans = contexts[best[np.argsort(-prior[candidates[best]], kind="stable")]]
    positions = expand_ranges(spans.first - _CONTEXT_TOKENS, spans.length + 2 * _CONTEXT_TOKENS)
    positions, ranks = np.unique(np.r_[0, positions.clip(0, token_count - 1)], return_index=True)
    return np.asarray(np.sort(positions[np.argsort(ranks)[:MAX_SAMPLE_TOKENS]]))


def _match_candidates(index: CandidateIndex, concordance: Concordance, positions: Ints, max_length: int) -> list[Ints]:
    """Return rows of candidate, first token and length, for the n-grams of `positions` whose hash is a key."""
    ids, is_word = concordance.ids[positions], concordance.is_word[positions]
    first = np.flatnonzero(is_word)
    hashes, rows = np.zeros(len(first), np.uint64), []
    for offset in range(max_length):
        is_inline = ids[first + offset] != 0
        first, hashes = first[is_inline], hashes[is_inline]
        last_ids = ids[first + offset]
        hashes = hashes * concordance.hash_factors[last_ids] + concordance.hashes[last_ids]
        candidates = find_sorted(index.keys, hashes)
        # A hyphen has an empty key, so a span that ends in one has the hash of the span without it.
        is_match = (candidates >= 0) & (concordance.hash_factors[last_ids] != 1)
        rows.append(np.c_[candidates, first, np.full(len(first), offset + 1)][is_match])
    return rows


def _limit_spans(rows: Ints) -> Ints:
    """Return distinct `rows` of candidate, first token and length, sorted by candidate: a random sample for each."""
    rows = rows[np.unique(rows[:, 1].astype(np.int64) * 128 + rows[:, 2], return_index=True)[1]]
    rows = rows[np.lexsort([np.random.default_rng(0).random(len(rows)), rows[:, 0]])]
    ranks = np.arange(len(rows)) - rows[:, 0].searchsorted(rows[:, 0])
    return np.asarray(rows[ranks < MAX_SPANS_PER_CANDIDATE])
