"""Incremental analysis: a few more documents for a large corpus, without analyzing the rest again.

The counts, forms and contexts of all candidates are updated. Existing candidates and words keep their statistics and
vectors, which so little text would barely change, and new ones are standardized with the same scales.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from termloop.candidates.index_builder import merge_indexes
from termloop.candidates.tokenized_corpus import TokenizedCorpus
from termloop.corpus.document import Document
from termloop.features.candidate_statistics import compute_candidate_statistics, standardize_columns
from termloop.features.character_ngrams import compute_character_ngrams
from termloop.features.embeddings import WordTable, load_word_table
from termloop.features.feature_set import SKIP_GRAM_DIMENSIONS, FeatureSet, OptionalFeature
from termloop.features.lexicon import Lexicon, compute_table_features
from termloop.features.matrices import normalize_rows
from termloop.features.priors.initial_ranking import recompute_prior
from termloop.features.vocabulary import Vocabulary, build_vocabulary
from termloop.nlp.spans import find_sorted
from termloop.pipeline.build import Analysis, CandidatePipeline, check_corpus_size
from termloop.pipeline.settings import CandidateSettings

MIN_INCREMENTAL_CHARACTERS = 2_000_000
"""A smaller corpus is analyzed again in full."""
_MAX_GROWTH_RATIO = 0.1


def can_extend(base_size: int, growth: int, optional: Collection[OptionalFeature]) -> bool:
    """Return whether `extend_analysis` applies with the optional features `optional`.

    `base_size` is the number of characters last analyzed in full. `growth` counts all characters added since,
    including the new documents.
    """
    is_small_addition = base_size >= MIN_INCREMENTAL_CHARACTERS and growth <= _MAX_GROWTH_RATIO * base_size
    return is_small_addition and not optional


def extend_analysis(base: Analysis, documents: Sequence[Document], settings: CandidateSettings) -> Analysis:
    """Return `base`, which was made under `settings`, extended with `documents`.

    If they add no candidate, the result has the same `features` object as `base`.
    """
    check_corpus_size(len(base.index.text) + sum(len(document.text) for document in documents))
    extraction = CandidatePipeline(documents, settings).find_candidates(base.index)
    corpus, _, forms, added_index = extraction
    index = merge_indexes(base.index, added_index)
    concordance = base.concordance.concatenate(corpus.concordance, len(base.index.text) - 1)
    is_new = find_sorted(base.index.keys, added_index.keys) < 0
    if not is_new.any():
        return replace(base, index=index, concordance=concordance)

    vocabulary = build_vocabulary(corpus.tokens)
    lexicon, features = _add_new_words(base, corpus, vocabulary, load_word_table(settings.word_table, settings.lang))
    ids_by_word = {word: word_id for word_id, word in enumerate(lexicon.words)}
    lexicon_ids = np.array([ids_by_word[word] for word in vocabulary.words], np.int32)
    word_columns = dict(zip(lexicon.statistic_names, lexicon.statistics[:, lexicon_ids], strict=True))
    total_frequency = index.frequency[index.keys.searchsorted(added_index.keys)]
    columns = compute_candidate_statistics(extraction, vocabulary, word_columns, total_frequency)
    new_statistics = standardize_columns(((name, column[is_new]) for name, column in columns), lexicon.scales).values
    id_blocks = features.word_ids, forms.primary_spans[is_new].gather_padded(lexicon_ids[vocabulary.ids])
    width = max(block.shape[1] for block in id_blocks)
    order = np.argsort(np.concatenate([base.index.keys, added_index.keys[is_new]]))
    word_ids = np.concatenate([np.pad(block, [(0, 0), (0, width - block.shape[1])]) for block in id_blocks])[order]
    statistics = np.concatenate([features.statistics, new_statistics])[order]
    features = replace(features, word_ids=word_ids, frequency=index.frequency, statistics=statistics)
    return Analysis(index, concordance, recompute_prior(features, settings.starter), lexicon)


def _add_new_words(
    base: Analysis, corpus: TokenizedCorpus, vocabulary: Vocabulary, table: WordTable | None
) -> tuple[Lexicon, FeatureSet]:
    """Return the lexicon and features of `base` with the new words of `vocabulary` appended.

    Skip-gram is not retrained: a new word's skip-gram vector and statistics are the mean of the lexicon's rare words.
    """
    lexicon, features, known_words = base.lexicon, base.features, set(base.lexicon.words)
    new_ids = np.flatnonzero([word not in known_words for word in vocabulary.words])
    columns, embeddings = compute_table_features(corpus, vocabulary, table, lexicon.token_count)
    base_columns = dict(zip(lexicon.statistic_names, lexicon.statistics, strict=True))
    is_rare = base_columns["count"] <= np.quantile(base_columns["count"], 0.25)
    new_statistics = [
        columns[name][new_ids] if name in columns else np.full(len(new_ids), values[is_rare].mean(), np.float32)
        for name, values in base_columns.items()
    ]
    skip_gram = np.tile(features.word_vectors[is_rare, -SKIP_GRAM_DIMENSIONS:].mean(axis=0), (len(new_ids), 1))
    components = (normalize_rows(embeddings[new_ids]) - lexicon.embedding_mean) @ features.table_projection
    ngram_ids, ngram_weights = compute_character_ngrams(vocabulary.words)
    features = replace(
        features,
        word_vectors=np.vstack([features.word_vectors, np.hstack([components, skip_gram])]),
        ngram_ids=np.vstack([features.ngram_ids, ngram_ids[new_ids]]),
        ngram_weights=np.vstack([features.ngram_weights, ngram_weights[new_ids]]),
    )
    words = lexicon.words + [vocabulary.words[word_id] for word_id in new_ids.tolist()]
    return replace(lexicon, words=words, statistics=np.hstack([lexicon.statistics, np.array(new_statistics)])), features
