"""Hashed character n-grams, through which a verdict on "cardiomyopathy" generalizes to "myopathic"."""

from collections.abc import Sequence

import numpy as np

from termloop.features.feature_set import NGRAM_BUCKETS
from termloop.type_aliases import Floats, Ints

_MAX_LENGTH = 24
"""Characters read of each word, including the boundary marks."""
_NGRAM_LENGTH = 4


def compute_character_ngrams(words: Sequence[str]) -> tuple[Ints, Floats]:
    """Return `FeatureSet.ngram_ids` and `FeatureSet.ngram_weights` for `words`: the whole word, then each 4-gram.

    The weights are inverse document frequencies over `words`, L2-normalized. Word 0 is padding and has zero weights.
    """
    codes = np.array([f"<{word}>" for word in words], f"U{_MAX_LENGTH}").view(np.uint32).reshape(len(words), -1)
    factors = np.random.default_rng(0).integers(2**32, size=_MAX_LENGTH, dtype=np.uint32) | 1
    windows = np.lib.stride_tricks.sliding_window_view(codes, _NGRAM_LENGTH, axis=1)
    hashes = np.column_stack([codes @ factors, windows @ factors[-_NGRAM_LENGTH:]])
    ids = (hashes // (2**32 // NGRAM_BUCKETS)).astype(np.int32)
    mask = np.column_stack([np.ones(len(words), bool), windows[:, :, -1] > 0])
    mask[0] = False
    weights = mask * np.log1p(len(words) / np.bincount(ids[mask], minlength=NGRAM_BUCKETS).clip(min=1))[ids]
    weights[:, 0] *= 1.5
    return ids, (weights / (np.linalg.norm(weights, axis=1, keepdims=True) + 1e-9)).astype(np.float32)
