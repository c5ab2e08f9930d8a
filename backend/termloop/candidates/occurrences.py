"""The occurrences of candidates, and their grouping into forms."""

from dataclasses import dataclass

import numpy as np

from termloop.nlp.normalizer import compute_hash_factors, fold_text, hash_keys
from termloop.nlp.spans import Spans, argmax_by_group, sort_unique, split_slices
from termloop.nlp.token_classes import ClassifiedTokens
from termloop.nlp.tokenizer import Tokens
from termloop.type_aliases import Bools, Floats, Hashes, Ints


@dataclass(frozen=True)
class Occurrences:
    """Spans, grouped into candidates by key. `len` gives the number of candidates."""

    spans: Spans
    candidates: Ints
    """The candidate of each span, as an index into `keys`, shape (span_count,)."""
    keys: Hashes
    """The hashed keys, sorted, shape (candidate_count,)."""
    frequency: Ints
    """The number of spans of each candidate, shape (candidate_count,)."""

    def __len__(self) -> int:
        return len(self.keys)

    def sum_by_candidate(self, values: Ints | Floats | Bools) -> Floats:
        """Return the sum of `values` over each candidate's spans. Shapes: (span_count,) to (candidate_count,)."""
        return np.bincount(self.candidates, values, len(self)).astype(np.float32)

    def subsample(self, sample_size: int) -> Occurrences:
        """Return a fixed-seed sample of about `sample_size` spans per candidate, or all if a candidate has no more."""
        rates = (sample_size / self.frequency).astype(np.float32)
        is_sampled = np.random.default_rng(0).random(len(self.spans), np.float32) < rates[self.candidates]
        candidates = self.candidates[is_sampled]
        return Occurrences(self.spans[is_sampled], candidates, self.keys, np.bincount(candidates, minlength=len(self)))


@dataclass(frozen=True)
class Forms:
    """The spellings that differ by more than case, sorted by candidate and then by descending frequency."""

    spans: Spans
    """The occurrence of each form that has the most typical capitalization, length form_count."""
    offsets: Ints
    """The forms of candidate `i` are `spans[offsets[i]:offsets[i + 1]]`, shape (candidate_count + 1,)."""
    decapitalize: Bools
    """Whether the first letter is uppercase only because it starts a sentence, shape (form_count,)."""

    @property
    def primary_spans(self) -> Spans:
        """The span of each candidate's most frequent form, length candidate_count."""
        return self.spans[self.offsets[:-1]]


def find_forms(occurrences: Occurrences, tokens: Tokens, classified: ClassifiedTokens) -> Forms:
    """Return the forms of `occurrences` in `tokens`. `classified` tells where capitalization is informative."""
    spans, candidates = occurrences.spans, occurrences.candidates
    folded = [fold_text(spelling) + " " for spelling in tokens.spellings]
    hashes, factors = hash_keys(folded), compute_hash_factors(folded)

    def hash_forms(batch: slice) -> Hashes:
        return spans[batch].compute_hashes(tokens.ids, hashes, factors) + occurrences.keys[candidates[batch]]

    batches = split_slices(len(spans))
    form_hashes = sort_unique(np.concatenate([sort_unique(hash_forms(batch)) for batch in batches]))
    form_ids = np.concatenate([form_hashes.searchsorted(hash_forms(batch)).astype(np.int32) for batch in batches])

    # Count each spelling only where its position does not determine its case.
    is_uppercase_line = classified.is_uppercase_line
    free_counts = np.bincount(tokens.ids[~classified.is_sentence_start & ~is_uppercase_line], minlength=len(folded))
    # A span scores the log counts of its spellings. The cumulative sum can overflow, but its differences stay correct.
    totals = np.cumsum((64 * np.log1p(free_counts)).astype(np.int32)[tokens.ids] - is_uppercase_line, dtype=np.int32)
    typical = argmax_by_group(form_ids, totals[spans.last] - totals[spans.first - 1])
    typical = typical[np.lexsort((spans.first[typical], -np.bincount(form_ids), candidates[typical]))]

    counts = dict(zip(tokens.spellings, free_counts.tolist(), strict=True))
    prefers_lower = np.fromiter((counts.get(word[0].lower() + word[1:], 0) > counts[word] for word in counts), bool)
    is_title, form_spans = tokens.match_predicate(str.istitle), spans[typical]
    can_lower = (classified.is_sentence_start & is_title & prefers_lower[tokens.ids])[form_spans.first]
    offsets = np.searchsorted(candidates[typical], np.arange(len(occurrences) + 1))
    return Forms(form_spans, offsets, can_lower & (form_spans.count_flags(is_title) == 1))
