"""Span extractors: the two identifiers of Wang, Liu & McDonald (2016, section 4.2), as published and extended."""

from collections.abc import Callable, Sequence

import numpy as np

from termloop.candidates.tokenized_corpus import CorpusChunk
from termloop.nlp.language_rules import get_language_rules
from termloop.nlp.spans import Spans
from termloop.nlp.tagger import Tag
from termloop.nlp.token_classes import TokenClass
from termloop.type_aliases import Bools, Ints

Extractor = Callable[[CorpusChunk, int], tuple[Spans, Bools]]
"""Maps a chunk and a maximum length in tokens to spans, with chunk-relative token indices, and a singleton mask.

The mask, shape (span_count,), is True where that one occurrence makes the phrase a candidate. Other phrases must recur.
"""

_MAX_LINKS = 2
_MAX_SINGLETON_TOKENS = 6


def extract_ngrams(chunk: CorpusChunk, max_words: int) -> tuple[Spans, Bools]:
    """Return the n-grams of up to `max_words` tokens in `chunk`, and their singleton mask (see `Extractor`).

    An n-gram contains no stop words, except in one or two links.
    """
    spans = _find_ngrams(chunk.classes, max_words)
    return spans, _compute_singleton_mask(spans, chunk.classes)


def extract_noun_phrases(chunk: CorpusChunk, max_words: int) -> tuple[Spans, Bools]:
    """Return the noun phrases of up to `max_words` tokens in `chunk`, and their singleton mask (see `Extractor`).

    A noun phrase is an n-gram of adjectives and nouns with a head noun. In a head-final language, each side of a link
    needs one.
    """
    is_noun, is_adjective = _match_nouns_and_adjectives(chunk)
    classes = np.where((chunk.classes == TokenClass.WORD) & ~is_noun & ~is_adjective, TokenClass.STOP, chunk.classes)
    spans = _find_ngrams(classes, max_words)
    if get_language_rules(chunk.lang).is_head_initial:
        spans = spans[is_noun[spans.first] | (is_noun[spans.first + 1] & (spans.length > 1))]
    else:
        can_end_phrase = is_noun | ((classes == TokenClass.NUMBER) & np.roll(is_noun, 1))
        is_headless_link = (classes == TokenClass.LINK) & np.roll(is_adjective, 1)
        spans = spans[can_end_phrase[spans.last] & (spans.count_flags(is_headless_link) == 0)]
    return spans, _compute_singleton_mask(spans, classes)


def extract_paper_ngrams(chunk: CorpusChunk, max_words: int) -> tuple[Spans, Bools]:
    """Return the paper's n-grams (no stop words) of up to `max_words` tokens in `chunk`, and an all-True mask."""
    spans = _find_ngrams(np.where(chunk.classes >= TokenClass.NUMBER, chunk.classes, TokenClass.STOP), max_words)
    return spans, np.ones(len(spans), bool)


def extract_paper_noun_phrases(chunk: CorpusChunk, max_words: int) -> tuple[Spans, Bools]:
    """Return the maximal matches of the paper's <JJ>*<NN.*>+ in `chunk`, and an all-True mask.

    Matches of more than `max_words` tokens are dropped.
    """
    is_noun, is_adjective = _match_nouns_and_adjectives(chunk)
    is_continuation = (is_noun & np.roll(is_noun, 1)) | ((is_noun | is_adjective) & np.roll(is_adjective, 1))
    starts = np.flatnonzero((is_noun | is_adjective) & ~is_continuation)
    last = np.flatnonzero(is_noun & ~np.roll(is_noun, -1))
    first = starts[np.searchsorted(starts, last, "right") - 1]
    is_valid = last - first < max_words
    return Spans(first[is_valid], (last - first + 1)[is_valid].astype(np.int8)), np.ones(is_valid.sum(), bool)


def extract_listed_phrases(spelling_keys: Sequence[str], chunk: CorpusChunk, max_words: int) -> tuple[Spans, Bools]:
    """Return the spans of up to `max_words` tokens in `chunk` that match `spelling_keys`, and an all-True mask."""
    spans = chunk.concordance.find_spans(spelling_keys)
    spans = spans[spans.length <= max_words]
    return spans, np.ones(len(spans), bool)


# By the value of the `identifier` setting.
EXTRACTORS: dict[str, Extractor] = {
    "ngram": extract_ngrams,
    "pattern": extract_noun_phrases,
    "paper-ngram": extract_paper_ngrams,
    "paper-pos": extract_paper_noun_phrases,
}


def _match_nouns_and_adjectives(chunk: CorpusChunk) -> tuple[Bools, Bools]:
    is_word = chunk.classes == TokenClass.WORD
    return is_word & (chunk.tags == Tag.NOUN), is_word & (chunk.tags == Tag.ADJECTIVE)


def _find_ngrams(classes: Ints, max_words: int) -> Spans:
    """Return the spans of words, links and at most one number that neither start nor end with a link.

    A link is a linking word, followed by at most one article or second linking word ("de la").
    """
    first: Ints = np.flatnonzero(classes >= TokenClass.NUMBER)
    counts: Ints = np.zeros((4, len(first)), np.int8)
    length_groups = []
    for offset in range(max_words):
        last_class = classes[first + offset]
        # Views of `counts`. `gap` is the number of tokens since the last word or number.
        word_count, number_count, link_count, gap = counts
        word_count += last_class == TokenClass.WORD
        number_count += last_class == TokenClass.NUMBER
        link_count += (last_class == TokenClass.LINK) & (gap == 0)
        gap[:] = np.where(last_class >= TokenClass.NUMBER, 0, gap + 1)
        valid = (last_class >= TokenClass.LINK) | ((last_class == TokenClass.ARTICLE) & (gap == 2))
        valid &= (gap <= 2) & (number_count <= 1) & (link_count <= _MAX_LINKS) & ((link_count == 0) | (word_count > 0))
        length_groups.append(first[valid & (gap == 0) & (word_count > 0)])
        first, counts = first[valid], counts.compress(valid, axis=1)
    return Spans.from_length_groups(length_groups)


def _compute_singleton_mask(spans: Spans, classes: Ints) -> Bools:
    """Exclude long spans, and linked spans that contain only part of the phrase on either side of the link.

    As singletons, they would be most of the candidates and almost none of the terms.
    """
    is_content = classes >= TokenClass.NUMBER
    link_count, content_count = spans.count_flags(~is_content & np.roll(is_content, 1)), spans.count_flags(is_content)
    neighbor_count = is_content[spans.first - 1].astype(np.int8) + is_content[spans.last + 1]
    is_short = (content_count + neighbor_count <= 4) & (spans.count_flags(classes == TokenClass.NUMBER) == 0)
    is_plausible: Bools = (link_count == 0) | ((link_count == 1) & (is_short | (neighbor_count == 0)))
    return is_plausible & (spans.length <= _MAX_SINGLETON_TOKENS)
