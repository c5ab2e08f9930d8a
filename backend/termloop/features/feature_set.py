"""The inputs of the learners, as plain arrays that a machine with only NumPy and torch can load."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from termloop.errors import TermloopError
from termloop.features.sentence_features import SentenceFeatures
from termloop.type_aliases import Floats, Hashes, Ints

# Of the prior log-odds. They make about one candidate in twelve a term, which is typical.
PRIOR_MEAN, PRIOR_STD = -3.5, 2.0
# A saved model gives these log-odds to the terms that it has decided. Any beyond them carry no more information.
MIN_LOGIT, MAX_LOGIT = -7.0, 5.0
SKIP_GRAM_DIMENSIONS = 32
NGRAM_BUCKETS = 2**14

OptionalFeature = Literal["skip-gram", "affixes"]
"""A request for `FeatureSet.skip_gram_300`, or for `FeatureSet.tags` with the two affix arrays."""


@dataclass(frozen=True, kw_only=True)
class FeatureSet:
    """The features of all candidates of a corpus, and of their words. Its length is the number of candidates."""

    word_ids: Ints
    """The words of each candidate's most frequent form, padded with word 0, shape (candidate_count, max_length)."""
    frequency: Ints
    """Shape (candidate_count,)."""
    word_vectors: Floats
    """The word table's principal components, then `SKIP_GRAM_DIMENSIONS` of skip-gram's, shape (word_count,
    dimensions). Row 0 is zero."""
    ngram_ids: Ints
    """Each word's character n-grams as hash buckets below `NGRAM_BUCKETS`, shape (word_count, ngram_count)."""
    ngram_weights: Floats
    """The weight of each of `ngram_ids`."""
    statistics: Floats
    """Standardized within the corpus, shape (candidate_count, column_count). Half precision, to save memory."""
    statistic_names: list[str]
    prior: Floats
    """The log-odds of being a term before any verdict, shape (candidate_count,)."""
    table_projection: Floats
    """From the word table's space to the first columns of `word_vectors`, shape (table_dimensions, component_count)."""

    # The remaining fields are None unless the settings require them.
    starter_layer: Floats | None = None
    """`StarterModel.hidden_layer`, shape (column_count + 1, hidden_size)."""
    contextual_vectors: Floats | None = None
    """`EncodedCandidates.vectors`. A project sets this and the next three fields for a round, and caches them apart."""
    initial_prior: Floats | None = None
    """What `prior` was before the encoding was blended into it."""
    sentences: SentenceFeatures | None = None
    """The networks' input. A round without it is a quick one."""
    network_weights: Floats | None = None
    """The weights that the networks start from. If None, they start at random."""
    skip_gram_300: Floats | None = None
    """For Wang et al. (2016), shape (word_count, 300)."""
    tags: Ints | None = None
    """Each word's `Tag` plus one, padded like `word_ids`. For Nazar & Cabré (2012), as are the next two fields."""
    affix_hashes: Hashes | None = None
    """Each word's form, lemma, and prefixes and suffixes of 1 to 5 letters, shape (word_count, 12)."""
    affix_rates: Floats | None = None
    """The rate of each of `affix_hashes` per million words of general language."""

    def __len__(self) -> int:
        return len(self.word_ids)

    def select_rows(self, candidates: Ints) -> Self:
        """Return the features of `candidates` only. The per-word arrays are shared."""
        names = ("word_ids", "frequency", "statistics", "prior", "initial_prior", "contextual_vectors", "tags")
        selected = {name: rows[candidates] for name in names if (rows := getattr(self, name)) is not None}
        return replace(self, **selected, sentences=self.sentences and self.sentences.select_rows(candidates))


@dataclass(frozen=True)
class EncodedCandidates:
    """What the encoder adds to a `FeatureSet`."""

    vectors: Floats
    """The blocks of `kernel.BLOCK_SIZES`, as float16, shape (candidate_count, dimensions)."""
    prior: Floats
    """`FeatureSet.prior`, blended with the log-odds of pretrained networks if there are any."""

    def select_rows(self, candidates: Ints) -> Self:
        """Return the rows of `candidates` only."""
        return replace(self, vectors=self.vectors[candidates], prior=self.prior[candidates])


def align_weights[T](weights: Mapping[str, T], column_names: list[str], default: T) -> list[T]:
    """Return the values of `weights` in the order of `column_names`, with `default` for a column that has none.

    A weight for an unknown column raises TermloopError. The exception is weights for part-of-speech columns where
    `column_names` has none of those, since they exist only with a tagger.
    """
    has_tags = any("_tag_" in name for name in column_names)
    unknown = [name for name in weights if name not in column_names and (has_tags or "_tag_" not in name)]
    if unknown:
        raise TermloopError(f"The model names unknown feature columns {unknown}. Make a new one with `termloop save`.")
    return [weights.get(name, default) for name in column_names]
