"""The statistics and the vector of each word of a corpus."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from termloop.candidates.tokenized_corpus import TokenizedCorpus
from termloop.features.embeddings import WordTable
from termloop.features.feature_set import SKIP_GRAM_DIMENSIONS
from termloop.features.matrices import fit_pca, normalize_rows
from termloop.features.vocabulary import Vocabulary
from termloop.features.word_statistics import compute_centrality, compute_word_statistics
from termloop.type_aliases import Floats

TABLE_COMPONENTS = 96


@dataclass(frozen=True, kw_only=True)
class Lexicon:
    """What an incremental analysis needs to put later documents on the same scales as the first ones."""

    words: list[str]
    """In the order of `FeatureSet.word_vectors`."""
    statistic_names: list[str]
    statistics: Floats
    """Shape (len(statistic_names), word_count)."""
    embedding_mean: Floats
    """Subtracted from a word's unit embedding before `FeatureSet.table_projection`, shape (table_dimensions,)."""
    token_count: int
    """Of the documents that were analyzed as a whole."""
    scales: Floats
    """The mean and standard deviation that standardized `FeatureSet.statistics`, shape (column_count, 2)."""


class WordFeatures(NamedTuple):
    """Word statistics by name, and the arrays that `FeatureSet` and `Lexicon` document."""

    columns: dict[str, Floats]
    vectors: Floats
    embedding_mean: Floats
    table_projection: Floats


def compute_word_features(
    corpus: TokenizedCorpus, vocabulary: Vocabulary, table: WordTable | None, get_skip_gram: Callable[[], Floats]
) -> WordFeatures:
    """Return the features of the `vocabulary` of `corpus`, with embeddings from `table` if there is one.

    `get_skip_gram` returns a vector for each word. It is called as late as possible, since it may wait for training.
    """
    columns, embeddings = compute_table_features(corpus, vocabulary, table)
    embeddings = normalize_rows(embeddings)
    embedding_mean = embeddings.mean(axis=0)
    components, projection = fit_pca(embeddings, TABLE_COMPONENTS)
    del embeddings
    skip_gram = get_skip_gram()
    columns |= compute_centrality("skip_gram", skip_gram, corpus, vocabulary, columns["weirdness"])
    # Skip-gram is far less informative than the table up to 500,000 tokens, and more informative at 20 million.
    skip_gram_weight = float(np.clip(0.2 * (len(vocabulary.ids) / 500_000) ** 0.5, 0.2, 1.3))
    vectors = np.hstack([components, skip_gram_weight * normalize_rows(fit_pca(skip_gram, SKIP_GRAM_DIMENSIONS)[0])])
    vectors[0] = 0
    return WordFeatures(columns, vectors, embedding_mean, projection)


def compute_table_features(
    corpus: TokenizedCorpus, vocabulary: Vocabulary, table: WordTable | None, earlier_token_count: int = 0
) -> tuple[dict[str, Floats], Floats]:
    """Return the word statistics that need no skip-gram, and the embeddings in `table` (one zero column without it).

    `corpus`, `vocabulary` and `earlier_token_count` are as in `compute_word_statistics`.
    """
    if table:
        embeddings, piece_counts = table.embed_words(vocabulary.words)
    else:
        embeddings, piece_counts = np.zeros((len(vocabulary.words), 1), np.float32), np.ones(len(vocabulary.words), int)
    columns = compute_word_statistics(corpus, vocabulary, piece_counts, earlier_token_count)
    return columns | compute_centrality("table", embeddings, corpus, vocabulary, columns["weirdness"]), embeddings
