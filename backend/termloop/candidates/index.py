"""The candidate index: each candidate's forms, counts and contexts, and lookup by any spelling."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from termloop.candidates.contexts import Context
from termloop.corpus.citations import shorten_sources
from termloop.nlp.normalizer import Normalizer, hash_key
from termloop.nlp.spans import find_sorted
from termloop.type_aliases import Bools, Hashes, Ints

MAX_CONTEXTS = 3
_MAX_SIDE_LENGTH = 400
"""A context is truncated to this many characters on each side of the term."""
_MAX_RELATED_FORMS = 3
"""The limit on a term's abbreviations, and on its long forms."""


@dataclass(frozen=True)
class Attestation:
    """The forms, counts and contexts of a term in the corpus."""

    term: str
    """The display name: the most frequent form, unless an edit has set another."""
    forms: tuple[str, ...]
    """Most frequent first."""
    frequency: int
    """The number of occurrences."""
    documents: int
    """The number of documents that contain the term."""
    contexts: tuple[Context, ...]
    """Best first."""
    abbreviations: tuple[str, ...] = ()
    long_forms: tuple[str, ...] = ()
    """The expansions of the term, if it is an abbreviation."""
    key: int = 0
    """The hashed key, or 0 for a term that does not occur."""

    @classmethod
    def create_absent(cls, term: str) -> Attestation:
        """Return a placeholder for a `term` that does not occur in the corpus."""
        return cls(term, forms=(), frequency=0, documents=0, contexts=(Context("", "", "Not in the documents.", ""),))

    @property
    def context(self) -> Context:
        """The best context."""
        return self.contexts[0]


@dataclass(frozen=True)
class CandidateIndex:
    """The candidates of a corpus. A candidate is an index into `keys`.

    Forms and contexts are stored as offsets, and sliced from `text` on demand. Except in `form_offsets`, offsets count
    code points from the start of `text`, and ends are exclusive.
    """

    text: str
    """All documents, separated and enclosed by newlines."""
    sources: list[str]
    """The `Document.source` of each document."""
    document_starts: Ints
    """The start offset of each document, shape (document_count,)."""
    sentence_starts: Ints
    """The start offset of each sentence, followed by `len(text)`, shape (sentence_count + 1,)."""
    pages: Ints
    """Start offset, document index and 1-based page number, shape (page_count, 3), sorted by offset.

    A document without pages has one row, with page number 0.
    """
    abbreviations: list[list[str]]
    """[short form, long form] pairs."""
    lang: str
    base_forms: dict[str, str]
    """`Normalizer.base_forms`."""
    acronyms: list[str]
    """`Normalizer.acronyms`, sorted."""
    keys: Hashes
    """The hashed keys, sorted, shape (candidate_count,)."""
    frequency: Ints
    """The number of occurrences, shape (candidate_count,)."""
    document_counts: Ints
    """The number of documents that contain the candidate, shape (candidate_count,)."""
    context_spans: Ints
    """The occurrences to quote, best first and padded with zeros, shape (candidate_count, MAX_CONTEXTS, 3).

    Each is a start offset, an end offset, and 1 if its sentence defines the term or else 0.
    """
    form_offsets: Ints
    """The row of `form_spans` at which each candidate's forms start, then form_count, shape (candidate_count + 1,)."""
    form_spans: Ints
    """The start and end offset of one occurrence of each form, shape (form_count, 2)."""
    decapitalize: Bools
    """Whether the form is displayed with its first letter in lowercase, shape (form_count,)."""

    # The remaining fields are set by edits.
    split_forms: list[str] = field(default_factory=list)
    """`Normalizer.split_forms`."""
    aliases: dict[str, str] = field(default_factory=dict)
    """`Normalizer.aliases`."""
    names: list[str] = field(default_factory=list)
    """Spellings to display instead of their term's most frequent form."""
    original_rows: Ints | None = None
    """The row of the unedited index whose features each candidate uses, shape (candidate_count,). None if unedited."""

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def normalizer(self) -> Normalizer:
        """The normalizer of the corpus, including edits."""
        acronyms, split_forms = frozenset(self.acronyms), frozenset(self.split_forms)
        return Normalizer(self.lang, self.base_forms, acronyms, split_forms, self.aliases)

    @cached_property
    def source_labels(self) -> list[str]:
        """`sources`, shortened for display."""
        return shorten_sources(self.sources)

    @cached_property
    def names_by_key(self) -> dict[int, str]:
        """`names`, by hashed key."""
        return {self._hash_term(name): name for name in self.names}

    def compute_keys(self, terms: Sequence[str]) -> Hashes:
        """Return the hashed key of each of `terms`, whether or not it is a candidate, shape (term_count,)."""
        return np.fromiter(map(self._hash_term, terms), np.uint64)

    def find_candidates(self, terms: Sequence[str]) -> Ints:
        """Return the candidate that each of `terms` is a spelling of, or -1 if there is none, shape (term_count,)."""
        return find_sorted(self.keys, self.compute_keys(terms))

    def get_term(self, candidate: int) -> str:
        """Return the display name of `candidate`."""
        return self.names_by_key.get(self.keys.item(candidate)) or self._get_form(self.form_offsets.item(candidate))

    def get_forms(self, candidate: int) -> tuple[str, ...]:
        """Return the forms of `candidate`, most frequent first."""
        return tuple(map(self._get_form, range(*self.form_offsets[candidate : candidate + 2].tolist())))

    def get_attestation(self, candidate: int) -> Attestation:
        """Return the attestation of `candidate`. For many candidates, `get_attestations` is faster."""
        return self.get_attestations(np.array([candidate]))[0]

    def get_attestations(self, candidates: Ints, max_contexts: int = MAX_CONTEXTS) -> list[Attestation]:
        """Return the attestation of each of `candidates`, shape (row_count,), with up to `max_contexts` contexts.

        `max_contexts` must not exceed `MAX_CONTEXTS`. A sentence that is repeated in the corpus is returned once.
        """
        all_contexts = self._build_contexts(self.context_spans[candidates, :max_contexts].reshape(-1, 3))
        short_forms, long_forms = self._related_forms
        columns = (candidates, self.keys[candidates], self.frequency[candidates], self.document_counts[candidates])
        rows = zip(*(column.tolist() for column in columns), strict=True)
        attestations = []
        for row, (candidate, key, frequency, document_count) in enumerate(rows):
            distinct: dict[str, Context] = {}
            for context in filter(None, all_contexts[row * max_contexts : (row + 1) * max_contexts]):
                distinct.setdefault(str(context), context)
            forms, contexts = self.get_forms(candidate), tuple(distinct.values())
            related_forms = short_forms.get(key, ()), long_forms.get(key, ())
            term = self.names_by_key.get(key, forms[0])
            attestations.append(Attestation(term, forms, frequency, document_count, contexts, *related_forms, key))
        return attestations

    def _build_contexts(self, context_spans: Ints) -> list[Context | None]:
        """Return the context of each row of `context_spans`, shape (row_count, 3), or None for a padding row."""
        starts, ends, definition_flags = context_spans.T
        sentence_starts = self.sentence_starts[self.sentence_starts.searchsorted(starts, "right") - 1]
        sentence_ends = self.sentence_starts[self.sentence_starts.searchsorted(ends)]
        # Slice slightly more than the limit, so that `Context.truncate` detects the excess.
        lefts = np.maximum(sentence_starts, starts - _MAX_SIDE_LENGTH - 1)
        rights = np.minimum(sentence_ends, ends + _MAX_SIDE_LENGTH + 2)
        _, document_ids, pages = self.pages[self.pages[:, 0].searchsorted(starts, "right") - 1].T
        text, contexts = self.text, list[Context | None]()
        columns = (array.tolist() for array in (lefts, starts, ends, rights, document_ids, pages, definition_flags > 0))
        for left, start, end, right, document_id, page, defines in zip(*columns, strict=True):
            parts = text[left:start], text[start:end], text[end:right].rstrip()
            context = Context(*parts, self.source_labels[document_id], page or None, defines) if end else None
            is_long = right - left > _MAX_SIDE_LENGTH
            contexts.append(context.truncate(_MAX_SIDE_LENGTH) if context and is_long else context)
        return contexts

    @cached_property
    def _hash_term(self) -> Callable[[str], int]:
        """Maps a term to its hashed key. Memoized, because every round and queue refill looks up all judged terms."""
        compute_key = self.normalizer.compute_key
        return lru_cache(2**17)(lambda term: hash_key(compute_key(term)))

    @cached_property
    def _related_forms(self) -> tuple[dict[int, tuple[str, ...]], dict[int, tuple[str, ...]]]:
        """The short forms by the key of their long form, and the long forms by the key of their short form."""
        short_forms, long_forms = defaultdict[int, dict[int, str]](dict), defaultdict[int, dict[int, str]](dict)
        candidates = self.find_candidates([long for _, long in self.abbreviations]).tolist()
        for (short, long), candidate in zip(self.abbreviations, candidates, strict=True):
            short_key, long_key = self._hash_term(short), self._hash_term(long)
            if short_key != long_key and long_key not in long_forms[short_key]:
                short_forms[long_key][short_key] = short
                long_forms[short_key][long_key] = self.get_term(candidate) if candidate >= 0 else long
        return _limit_related_forms(short_forms), _limit_related_forms(long_forms)

    def _get_form(self, form_row: int) -> str:
        start, end = self.form_spans[form_row].tolist()
        text = self.text[start:end]
        return text[0].lower() + text[1:] if self.decapitalize[form_row] else text


def _limit_related_forms(groups: dict[int, dict[int, str]]) -> dict[int, tuple[str, ...]]:
    return {key: tuple(forms.values())[:_MAX_RELATED_FORMS] for key, forms in groups.items()}
