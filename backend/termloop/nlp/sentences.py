"""Sentence boundaries, readability scores, and the phrases that sentences define."""

from dataclasses import dataclass

import numpy as np

from termloop.nlp.language_rules import get_language_rules
from termloop.nlp.token_classes import ClassifiedTokens, TokenClass
from termloop.nlp.tokenizer import Tokens
from termloop.type_aliases import Bools, Ints

# A period after one of these, or after a single letter, ends a sentence only before a function word or a newline.
_ABBREVIATIONS = "al approx art blz bzw ca cf dr eq fig figs mr mrs ms no nr pp prof resp sec st vgl vol vs"
_CJK_TERMINATORS = ("。", "！", "？")
_CLOSING_MARKS = ('"', "”", "’", "»", ")")
_QUOTES = ('"', "“", "”", "‘", "’", "'", "«", "»", "„")
_MAX_DEFINED_TOKENS = 16


@dataclass(frozen=True)
class Sentences:
    """The sentences of a corpus."""

    first_tokens: Ints
    """The token index at which each sentence starts, shape (sentence_count,)."""
    readability: Ints
    """How suitable the token's sentence is as a context, shape (token_count,): 0 to 13, plus a bonus at the first
    token of a defined phrase."""
    definition_lengths: Ints
    """The length in tokens of the phrase that starts here and that its sentence defines, or 0, shape (token_count,)."""


def find_sentences(tokens: Tokens, classified: ClassifiedTokens) -> Sentences:
    """Return the sentences of `tokens`, whose classes are in `classified`. No sentence crosses a newline."""
    is_newline, is_terminator = tokens.match_spellings({"\n"}), tokens.match_spellings({*".!?", *_CJK_TERMINATORS})
    is_lower = tokens.match_predicate(lambda spelling: spelling[0].islower())
    is_function_word = (classified.classes > TokenClass.BREAK) & (classified.classes < TokenClass.NUMBER)
    abbreviations = set(_ABBREVIATIONS.split())
    is_short = tokens.match_predicate(lambda word: word.lower() in abbreviations or (len(word) == 1 and word.isalpha()))
    is_end = is_terminator | (np.roll(is_terminator, 1) & tokens.match_spellings(_CLOSING_MARKS))
    is_end &= ~np.roll(is_short, 1) | np.roll(is_function_word | is_newline, -1)
    is_separated = (tokens.starts > np.roll(tokens.ends, 1)) | np.roll(tokens.match_spellings(_CJK_TERMINATORS), 1)
    first_tokens = np.flatnonzero(np.roll(is_newline, 1) | (np.roll(is_end, 1) & is_separated & ~is_lower))

    lengths = np.diff(first_tokens, append=len(tokens.ids))
    last_tokens = first_tokens + lengths - 1
    is_complete = is_end[last_tokens - is_newline[last_tokens]] & ~is_lower[first_tokens]
    is_word = is_function_word | (classified.classes == TokenClass.WORD)
    is_prose = np.add.reduceat(is_word, first_tokens, dtype=np.int32) > 0.7 * lengths
    length_scores = 2 * (abs(lengths - 24) <= 16) + 2 * (abs(lengths - 35) <= 30)
    scores = (6 * is_complete + 3 * is_prose + length_scores) * ~classified.is_uppercase_line[first_tokens]
    readability = np.repeat(scores.astype(np.int8), lengths)

    rules = get_language_rules(classified.normalizer.lang)
    definition_lengths = np.zeros(len(tokens.ids), np.int8)
    is_quote = tokens.match_spellings(_QUOTES)
    skippable = is_quote | (classified.classes == TokenClass.ARTICLE)
    for bonus, (first, last) in [
        (0, _find_subjects(tokens, first_tokens, skippable, is_quote, rules.copula_cues)),
        (4, _find_named_phrases(tokens, classified.classes, skippable, rules.naming_cues)),
        (8, _find_subjects(tokens, first_tokens, skippable, is_quote, rules.definition_cues)),
    ]:
        is_valid = (first <= last) & (last - first < _MAX_DEFINED_TOKENS) & (readability[first] > 0)
        definition_lengths[first[is_valid]] = (last - first + 1)[is_valid]
        readability[first[is_valid]] += bonus
    return Sentences(first_tokens, readability, definition_lengths)


def _find_subjects(tokens: Tokens, starts: Ints, skippable: Bools, is_quote: Bools, cues: str) -> tuple[Ints, Ints]:
    """Return the first and last token indices of X and of the optional Y in sentences that begin "The X (Y) <cue>".

    `starts` holds the token index at which each sentence starts.
    """
    cue_starts, _ = _find_cues(tokens, cues)
    last = cue_starts - 1
    first = _skip_tokens(starts[np.searchsorted(starts, last, "right") - 1], skippable)
    has_short_form = tokens.match_spellings({")"})[last] & tokens.match_spellings({"("}).take(last - 2, mode="clip")
    short_forms = last[has_short_form] - 1
    last = last - 3 * has_short_form
    return np.r_[first, short_forms], np.r_[last - is_quote[last], short_forms]


def _find_named_phrases(tokens: Tokens, classes: Ints, skippable: Bools, cues: str) -> tuple[Ints, Ints]:
    """Return the first and last token indices of X in "<cue> the X", where punctuation or a stop word ends X."""
    _, cue_ends = _find_cues(tokens, cues)
    first = _skip_tokens(cue_ends, skippable)
    boundaries = np.flatnonzero(classes <= TokenClass.STOP)
    return first, boundaries[np.searchsorted(boundaries, first)] - 1


def _skip_tokens(indices: Ints, skippable: Bools) -> Ints:
    """Advance each of the token `indices` past at most two `skippable` tokens: an article and a quotation mark."""
    for _ in range(2):
        indices = indices + skippable[indices]
    return indices


def _find_cues(tokens: Tokens, cues: str) -> tuple[Ints, Ints]:
    """Return the start and exclusive end token indices of every occurrence of the comma-separated phrases `cues`."""
    phrases = [cue.split() for cue in cues.split(",") if cue]
    possible_starts = np.flatnonzero(tokens.match_spellings({phrase[0] for phrase in phrases}))
    starts, ends = [possible_starts[:0]], [possible_starts[:0]]
    for phrase in phrases:
        matches = possible_starts
        for offset, word in enumerate(phrase):
            matches = matches[tokens.ids[matches + offset] == tokens.spelling_ids.get(word, -1)]
        starts.append(matches)
        ends.append(matches + len(phrase))
    return np.concatenate(starts), np.concatenate(ends)
