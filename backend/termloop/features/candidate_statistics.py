"""Per-candidate corpus statistics, which have the same meaning in every language and domain.

The column names are a stored format: the starter model and saved models look up their weights by them.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from termloop.candidates.index import CandidateIndex
from termloop.candidates.occurrences import Forms, Occurrences
from termloop.candidates.tokenized_corpus import TokenizedCorpus
from termloop.features.vocabulary import Vocabulary
from termloop.features.word_statistics import NEIGHBOR_CLASSES, classify_neighbors, count_neighbor_classes
from termloop.nlp.spans import Spans, split_slices
from termloop.nlp.token_classes import TokenClass
from termloop.type_aliases import Bools, Floats, Ints

type Column = tuple[str, Floats | Bools]

# In a larger corpus, the context columns come from a sample of each candidate's occurrences.
_MAX_UNSAMPLED_OCCURRENCES, _SAMPLE_SIZE = 6_000_000, 50
# The word columns whose minimum and maximum are taken over a candidate's words.
_MIN_MAX_COLUMNS = (
    "count commonness weirdness table_centrality table_kinship skip_gram_centrality capitalised capitals conjugated "
    "before_article after_stop"
)
# The word columns that are averaged over a candidate's neighboring words.
_NEIGHBOR_COLUMNS = (
    "weirdness commonness table_centrality conjugated capitalised after_article after_word before_word before_article "
    "before_sentence_edge"
)


class Extraction(NamedTuple):
    """The candidates of some documents, before their features are computed."""

    corpus: TokenizedCorpus
    occurrences: Occurrences
    forms: Forms
    candidate_index: CandidateIndex


class StandardizedColumns(NamedTuple):
    """`FeatureSet.statistic_names`, `FeatureSet.statistics` and `Lexicon.scales`."""

    names: list[str]
    values: Floats
    scales: Floats


def compute_candidate_statistics(
    extraction: Extraction, vocabulary: Vocabulary, word_columns: dict[str, Floats], total_frequency: Ints
) -> Iterator[Column]:
    """Yield named columns of shape (candidate_count,) for the candidates of `extraction`.

    `word_columns` are the statistics of the words of `vocabulary`. `total_frequency` is each candidate's frequency
    in these documents together with any corpus that they extend.
    """
    corpus, occurrences, forms, _ = extraction
    yield from _compute_count_columns(extraction)
    is_large = len(occurrences.spans) > _MAX_UNSAMPLED_OCCURRENCES
    sample = occurrences.subsample(_SAMPLE_SIZE) if is_large else occurrences
    yield from _compute_context_columns(corpus, sample, vocabulary, word_columns)
    yield from _aggregate_word_columns(corpus, forms.primary_spans, vocabulary, word_columns)
    yield from _compute_nesting_columns(occurrences, total_frequency)


def standardize_columns(columns: Iterable[Column], scales: Floats | None = None) -> StandardizedColumns:
    """Return the z-scores of `columns`, clipped to [-5, 5], in half precision.

    `scales`, shape (column_count, 2), is the mean and standard deviation to use. By default each column's own are used.
    """
    names, z_scores, used_scales = [], [], []
    for position, (name, column) in enumerate(columns):
        values = np.asarray(column, np.float32)
        mean, std = (values.mean(), values.std() + 1e-3) if scales is None else scales[position]
        names.append(name)
        used_scales.append((mean, std))
        z_scores.append(((values - mean) / std).clip(-5, 5).astype(np.float16))
    matrix = np.empty((len(z_scores[0]), len(z_scores)), np.float16)
    for rows in split_slices(len(matrix), 4096):
        matrix[rows] = np.array([column[rows] for column in z_scores]).T
    return StandardizedColumns(names, matrix, np.array(used_scales, np.float32))


def _compute_count_columns(extraction: Extraction) -> Iterator[Column]:
    """Yield the columns for frequency and length."""
    spans, frequency = extraction.forms.primary_spans, extraction.occurrences.frequency
    link_counts = spans.count_flags(extraction.corpus.classified.classes < TokenClass.NUMBER)
    yield "frequency", np.log(frequency)
    yield "phrase_frequency", np.log(frequency) * (spans.length != 1)
    yield "once", frequency == 1
    yield "burstiness", np.log(frequency / extraction.candidate_index.document_counts)
    yield "forms", np.log(np.diff(extraction.forms.offsets))
    yield "one_word", spans.length == 1
    yield "two_words", spans.length == 2
    yield "words", (spans.length - link_counts).astype(np.float32)
    yield "linked", link_counts > 0
    yield "linking_words", link_counts.astype(np.float32)


def _compute_context_columns(
    corpus: TokenizedCorpus, occurrences: Occurrences, vocabulary: Vocabulary, word_columns: dict[str, Floats]
) -> Iterator[Column]:
    """Yield the columns for the adjacent tokens. "after_X" means that the candidate comes after X."""
    spans, candidates, frequency = occurrences.spans, occurrences.candidates, occurrences.frequency
    classes, is_word = classify_neighbors(corpus), corpus.classified.classes == TokenClass.WORD
    word_counts, names = vocabulary.count_flags(is_word), _NEIGHBOR_COLUMNS.split()
    means = {name: np.float32(word_counts @ word_columns[name] / word_counts.sum()) for name in names}
    centered = np.stack([word_columns[name] - mean for name, mean in means.items()], axis=1)
    for side, neighbors in (("after", spans.first - 1), ("before", spans.last + 1)):
        class_counts = count_neighbor_classes(candidates, classes[neighbors], len(frequency))
        for name, counts in zip(NEIGHBOR_CLASSES, class_counts.T, strict=True):
            yield f"{side}_{name}", np.sqrt(counts / frequency)
        coordinates = candidates, vocabulary.ids[neighbors]
        cooccurrences = csr_array((is_word[neighbors].astype(np.float32), coordinates), (len(frequency), len(centered)))
        yield f"{side}_variety", np.log(np.diff(cooccurrences.indptr) / frequency)
        for name, total in zip(names, (cooccurrences @ centered).T, strict=True):
            yield f"{side}_word_{name}", total / frequency
    standalone_counts = occurrences.sum_by_candidate(~is_word[spans.first - 1] & ~is_word[spans.last + 1])
    is_uppercase = (word_columns["capitals"] > 0.5)[vocabulary.ids]
    precedes_acronym = np.roll(classes == NEIGHBOR_CLASSES.index("open_bracket"), -1) & np.roll(is_uppercase, -2)
    yield "alone", standalone_counts / frequency
    yield "never_alone", standalone_counts == 0
    yield "times_alone", np.log1p(standalone_counts)
    yield "abbreviated", occurrences.sum_by_candidate(precedes_acronym[spans.last] & (spans.length > 1)) > 0


def _aggregate_word_columns(
    corpus: TokenizedCorpus, spans: Spans, vocabulary: Vocabulary, word_columns: dict[str, Floats]
) -> Iterator[Column]:
    """Yield the columns of each span's first and last word, and the extremes over its words without linking words."""
    first_ids, last_ids = vocabulary.ids[spans.first], vocabulary.ids[spans.last]
    for prefix, ids in (("first", first_ids), ("last", last_ids)):
        yield from ((f"{prefix}_{name}", values.take(ids)) for name, values in word_columns.items())
    positions = np.minimum(spans.first + np.arange(int(spans.length.max()))[:, None], spans.last)
    is_content = corpus.classified.classes[positions] >= TokenClass.NUMBER
    word_ids = np.where(is_content, vocabulary.ids[positions], last_ids).astype(np.intp)
    for name in _MIN_MAX_COLUMNS.split():
        values = word_columns[name].take(word_ids)
        yield f"least_{name}", values.min(axis=0)
        yield f"most_{name}", values.max(axis=0)


def _compute_nesting_columns(occurrences: Occurrences, total_frequency: Ints) -> Iterator[Column]:
    """Yield frequency ratios to the next shorter and the next longer candidate with the same first or last token."""
    spans, frequency = occurrences.spans, total_frequency.astype(np.float32)
    lengths = range(1, int(spans.length.max()) + 1)
    for side, anchors in (("start", spans.first), ("end", spans.last)):
        for name, is_ascending in ((f"share_of_{side}", True), (f"extends_from_{side}", False)):
            frequency_by_anchor, totals = np.zeros(anchors.max() + 1, np.float32), np.zeros(len(frequency))
            for length in lengths if is_ascending else reversed(lengths):
                mask = spans.length == length
                positions, candidates = anchors[mask], occurrences.candidates[mask]
                current, previous = frequency[candidates], frequency_by_anchor[positions]
                frequency_by_anchor[positions] = current
                larger = np.maximum(current, previous)
                ratios = np.log(current / larger) if is_ascending else (previous - 1).clip(min=0) / larger
                totals += np.bincount(candidates, ratios, len(totals))
            yield name, totals / occurrences.frequency
