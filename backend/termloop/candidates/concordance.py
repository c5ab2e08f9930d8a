"""Token-level search of the corpus for any phrase, and selection of the occurrences to quote."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from termloop.candidates.index import MAX_CONTEXTS, Attestation, CandidateIndex
from termloop.nlp.normalizer import fold_text, hash_keys, hash_prefixes
from termloop.nlp.spans import Spans, argmax_by_group, count_distinct, find_sorted
from termloop.type_aliases import Bools, Hashes, Ints


@dataclass(frozen=True)
class Concordance:
    """The tokens of a corpus as arrays, without strings. Offsets count code points of `CandidateIndex.text`."""

    TOKEN_FIELDS = ("ids", "starts", "is_word", "readability", "definition_lengths")
    """The fields of shape (token_count,)."""

    ids: Ints
    """An index into `lengths`, `hashes` and `hash_factors`, shape (token_count,). The newline's is 0."""
    starts: Ints
    """The start offset of each token, shape (token_count,)."""
    is_word: Bools
    """Whether the token's class is `TokenClass.WORD`, shape (token_count,)."""
    readability: Ints
    """`Sentences.readability`, shape (token_count,)."""
    definition_lengths: Ints
    """`Sentences.definition_lengths`, shape (token_count,)."""
    lengths: Ints
    """The length of each spelling in code points, shape (spelling_count,)."""
    hashes: Hashes
    """The hash of each spelling's `Normalizer.compute_spelling_key`, shape (spelling_count,)."""
    hash_factors: Hashes
    """`compute_hash_factors` of the same keys, shape (spelling_count,)."""

    def find_spans(self, spelling_keys: Sequence[str]) -> Spans:
        """Return the spans of up to 127 tokens, each within one line, whose spelling key is in `spelling_keys`."""
        targets = np.unique(hash_keys(spelling_keys))
        prefixes = np.unique(hash_prefixes(spelling_keys))
        first = np.flatnonzero((find_sorted(prefixes, self.hashes) >= 0)[self.ids])
        hashes = self.hashes[self.ids[first]]
        length_groups = [first[find_sorted(targets, hashes) >= 0]]
        while len(first) and len(length_groups) < np.iinfo(np.int8).max:
            next_ids = self.ids[first + len(length_groups)]
            hashes = hashes * self.hash_factors[next_ids] + self.hashes[next_ids]
            is_prefix = (next_ids != self.ids[0]) & (find_sorted(prefixes, hashes) >= 0)
            first, hashes = first[is_prefix], hashes[is_prefix]
            length_groups.append(first[find_sorted(targets, hashes) >= 0])
        return Spans.from_length_groups(length_groups)

    def concatenate(self, other: Concordance, offset: int) -> Concordance:
        """Return this concordance followed by `other`, whose leading newline is this one's last, at `offset`."""
        ids = np.where(other.ids > 0, other.ids + np.int32(len(self.lengths)), 0)
        tails = vars(other) | {"ids": ids, "starts": other.starts + np.int32(offset)}
        tails |= {name: tails[name][1:] for name in self.TOKEN_FIELDS}
        return Concordance(**{name: np.concatenate([array, tails[name]]) for name, array in vars(self).items()})

    def get_offsets(self, spans: Spans) -> Ints:
        """Return the start and exclusive end offset of each of `spans`, shape (span_count, 2)."""
        last = spans.last
        return np.stack([self.starts[spans.first], self.starts[last] + self.lengths[self.ids[last]]], axis=1)

    def find_occurrences(self, terms: Sequence[str], index: CandidateIndex) -> tuple[Spans, Hashes]:
        """Return the spans of all forms of `terms`, and each span's key according to `index`, shape (span_count,)."""
        spans = self.find_spans([key for term in terms for key in index.normalizer.list_spelling_keys(term)])
        spellings = [index.text[start:end] for start, end in self.get_offsets(spans).tolist()]
        distinct = list(set(spellings))
        keys_by_spelling = dict(zip(distinct, index.compute_keys(distinct).tolist(), strict=True))
        keys = np.fromiter(map(keys_by_spelling.__getitem__, spellings), np.uint64)
        # "US" is not an occurrence of "us", nor is the article an occurrence of "A".
        is_one_char = (spans.length == 1) & (self.lengths[self.ids[spans.first]] == 1)
        is_match = np.isin(keys, index.compute_keys(terms)) & ~(is_one_char & ~self.is_word[spans.first])
        return spans[is_match], keys[is_match]

    def index_terms(self, terms: Sequence[str], index: CandidateIndex) -> CandidateIndex:
        """Return a copy of `index` whose candidates are those of `terms` that occur in the corpus."""
        spans, span_keys = self.find_occurrences(terms, index)
        keys, candidates, frequency = np.unique(span_keys, return_inverse=True, return_counts=True)
        offsets = self.get_offsets(spans)
        spelling_counts: list[Counter[str]] = [Counter() for _ in keys]
        spelling_offsets = {}
        for candidate, (start, end) in zip(candidates.tolist(), offsets.tolist(), strict=True):
            spelling_counts[candidate][index.text[start:end]] += 1
            spelling_offsets[index.text[start:end]] = start, end
        forms = list(map(_select_forms, spelling_counts))
        form_spans = np.array([spelling_offsets[form] for group in forms for form in group], np.int32).reshape(-1, 2)
        document_ids = index.document_starts.searchsorted(offsets[:, 0], "right")
        return replace(
            index,
            keys=keys,
            frequency=frequency,
            document_counts=count_distinct(candidates, document_ids, len(keys)),
            context_spans=self.select_contexts(spans, candidates, document_ids),
            form_offsets=np.cumsum([0, *map(len, forms)]),
            form_spans=form_spans,
            decapitalize=np.zeros(len(form_spans), bool),
        )

    def attest_terms(self, terms: Sequence[str], index: CandidateIndex) -> list[Attestation | None]:
        """Return the attestation of each of `terms` in the corpus of `index`, or None if the term does not occur."""
        term_index = self.index_terms(terms, index)
        attestations = term_index.get_attestations(np.arange(len(term_index)))
        return [attestations[row] if row >= 0 else None for row in term_index.find_candidates(terms).tolist()]

    def select_contexts(self, spans: Spans, candidates: Ints, document_ids: Ints) -> Ints:
        """Return `CandidateIndex.context_spans`, shape (candidate_count, MAX_CONTEXTS, 3).

        `candidates` and `document_ids`, shape (span_count,), identify the candidate and document of each of `spans`.
        Definitions rank first, then readable sentences. An adjacent word or an already quoted document lowers the rank.
        """
        is_defined = self.definition_lengths[spans.first] == spans.length
        # The constant keeps a score positive after all penalties: a score <= 0 marks a span that is already selected.
        scores = self.readability[spans.first] + np.int8(30) * is_defined + np.int8(20)
        scores -= np.int8(4) * self.is_word[spans.first - 1] + np.int8(4) * self.is_word[spans.last + 1]
        contexts = np.zeros((int(candidates.max(initial=-1)) + 1, MAX_CONTEXTS, 3), np.int32)
        for rank in range(MAX_CONTEXTS):
            best = argmax_by_group(candidates, scores)
            contexts[:, rank] = np.c_[self.get_offsets(spans[best]), is_defined[best]] * (scores[best, None] > 0)
            scores -= np.int8(3) * (document_ids == document_ids[best][candidates])
            scores[best] = 0
        return contexts


def _select_forms(counts: Counter[str]) -> list[str]:
    """Return the most frequent case variant of each form, the most frequent form first. Lowercase wins a tie."""
    variants: dict[str, list[str]] = {fold_text(spelling): [] for spelling in counts}
    for spelling in sorted(counts, key=lambda spelling: (counts[spelling], spelling), reverse=True):
        variants[fold_text(spelling)].append(spelling)
    return [group[0] for group in sorted(variants.values(), key=lambda group: -sum(map(counts.__getitem__, group)))]
