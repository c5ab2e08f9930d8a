"""Builds a candidate index from occurrences, and merges two indexes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from termloop.candidates.abbreviations import find_abbreviations
from termloop.candidates.index import MAX_CONTEXTS, CandidateIndex
from termloop.candidates.occurrences import Forms, Occurrences
from termloop.candidates.tokenized_corpus import TokenizedCorpus
from termloop.corpus.document import Document
from termloop.nlp.language_rules import get_language_rules
from termloop.nlp.normalizer import fold_text
from termloop.nlp.spans import count_distinct, find_sorted


def build_index(
    documents: Sequence[Document],
    corpus: TokenizedCorpus,
    occurrences: Occurrences,
    forms: Forms,
    stop_words: Collection[str],
) -> CandidateIndex:
    """Return the index of the candidates with these `occurrences` and `forms` in `corpus`, the tokenized `documents`.

    `stop_words` are spaCy's. They cannot start the long form of an abbreviation.
    """
    tokens, normalizer = corpus.tokens, corpus.classified.normalizer
    document_ids = tokens.document_ids[occurrences.spans.first]
    pages = [
        (start + offset, document_id, page_number if document.pages else 0)
        for document_id, (start, document) in enumerate(zip(tokens.document_starts.tolist(), documents, strict=True))
        for page_number, offset in enumerate(document.pages or [0], start=1)
    ]
    function_words = set(stop_words) - set(get_language_rules(normalizer.lang).content_words.split())
    return CandidateIndex(
        text=tokens.text,
        sources=[document.source for document in documents],
        document_starts=tokens.document_starts,
        sentence_starts=np.append(tokens.starts[corpus.sentences.first_tokens], np.int32(len(tokens.text))),
        pages=np.array(pages, np.int32),
        abbreviations=find_abbreviations(tokens.text, lambda word: word.lower() in function_words),
        lang=normalizer.lang,
        base_forms=normalizer.base_forms,
        acronyms=sorted(normalizer.acronyms),
        keys=occurrences.keys,
        frequency=occurrences.frequency,
        document_counts=count_distinct(occurrences.candidates, document_ids, len(occurrences)),
        context_spans=corpus.concordance.select_contexts(occurrences.spans, occurrences.candidates, document_ids),
        form_offsets=forms.offsets,
        form_spans=corpus.concordance.get_offsets(forms.spans),
        decapitalize=forms.decapitalize,
    )


def merge_indexes(old: CandidateIndex, new: CandidateIndex) -> CandidateIndex:
    """Return the index of the documents of `old` followed by those of `new`. Neither index may have edits.

    The forms and contexts of `old` precede those of `new`, except that defining contexts come first.
    """
    shift = np.int32(len(old.text) - 1)  # the two texts share one newline
    keys = np.union1d(old.keys, new.keys)
    old_rows, new_rows = keys.searchsorted(old.keys), keys.searchsorted(new.keys)
    frequency, document_counts = np.zeros((2, len(keys)), np.int64)
    for index, rows in ((old, old_rows), (new, new_rows)):
        frequency[rows] += index.frequency
        document_counts[rows] += index.document_counts

    contexts = np.zeros((len(keys), MAX_CONTEXTS, 3), np.int32)
    contexts[old_rows] = old.context_spans
    shifted = new.context_spans + np.array([shift, shift, 0], np.int32) * (new.context_spans[:, :, 1:2] > 0)
    combined = np.concatenate([contexts[new_rows], shifted], axis=1)
    # Definitions sort first, and padding (end offset 0) last.
    order = np.argsort((combined[:, :, 1] == 0) - combined[:, :, 2], axis=1, kind="stable")
    contexts[new_rows] = np.take_along_axis(combined, order[:, :MAX_CONTEXTS, None], axis=1)

    is_new = np.ones(len(new.form_spans), bool)
    old_candidates = find_sorted(old.keys, new.keys)
    for candidate in np.flatnonzero(old_candidates >= 0).tolist():
        forms, old_forms = new.get_forms(candidate), old.get_forms(old_candidates.item(candidate))
        start, seen = new.form_offsets.item(candidate), set(forms if forms == old_forms else map(fold_text, old_forms))
        is_new[start : start + len(forms)] = [form not in seen and fold_text(form) not in seen for form in forms]
    # The merged candidate of each form.
    owners = np.r_[old_rows.repeat(np.diff(old.form_offsets)), new_rows.repeat(np.diff(new.form_offsets))[is_new]]
    form_order = np.argsort(owners, kind="stable")
    return replace(
        old,
        text=old.text + new.text[1:],
        sources=old.sources + new.sources,
        document_starts=np.r_[old.document_starts, new.document_starts + shift],
        sentence_starts=np.r_[old.sentence_starts[:-1], new.sentence_starts[1:] + shift],
        pages=np.r_[old.pages, new.pages + np.array([shift, len(old.sources), 0], np.int32)],
        abbreviations=old.abbreviations + new.abbreviations,
        base_forms=new.base_forms,
        keys=keys,
        frequency=frequency,
        document_counts=document_counts,
        context_spans=contexts,
        form_offsets=owners[form_order].searchsorted(np.arange(len(keys) + 1)),
        form_spans=np.r_[old.form_spans, new.form_spans[is_new] + shift][form_order],
        decapitalize=np.r_[old.decapitalize, new.decapitalize[is_new]][form_order],
    )
