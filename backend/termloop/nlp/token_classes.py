"""Token classification: which tokens can be part of a term, and which words are case-sensitive."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from termloop.nlp.language_rules import LANGUAGE_RULES, LanguageRules
from termloop.nlp.lemmatizer import build_base_forms
from termloop.nlp.normalizer import WORD_PATTERN, Normalizer, fold_text
from termloop.nlp.tokenizer import ADDRESS_PATTERN, MAX_TOKEN_LENGTH, Tokens
from termloop.type_aliases import Bools, Ints

_INLINE_CODE = re.compile(r"`[^`\n]+`")
_DOTTED_ABBREVIATION = re.compile(r"(?:[a-z]\.)+[a-z]\.?")
_NUMBER = re.compile(r"\d{1,4}(?:[.,]\d)?")
_FILE_EXTENSIONS = "[ch]|cpp|py|sh|txt|xml|json|csv|gz|bz2|zip|exe|dll|conf"
# Also matches source code identifiers, memory addresses and file names.
_MARKUP = re.compile(rf"[=<>{{}}\\|*`\"\ufffd_]|^0x[\da-fA-F]+$|\w\.(?:{_FILE_EXTENSIONS})$")
# "dpkg(1)", "host:587", "std::map", "page#top" and "5GiB", but not "PGE(2)", "C18:1" or "C#".
_COMPUTER_NOTATION = re.compile(r"^[a-z][a-z.-]{2,}\(\d\)$|^[A-Za-z]+:\d+$|\w(?:::|#)\w|^[\d.]+[kKMGT]i?B$")
_MAX_ACRONYM_LENGTH = 4


class TokenClass(IntEnum):
    """The function that a token can have in a term. The order matters: callers test ranges of values."""

    BREAK = 0
    """Punctuation, newlines, addresses and code."""
    STOP = 1
    """A stop word that is neither an article nor a linking word."""
    ARTICLE = 2
    LINK = 3
    """A linking word ("of"), or punctuation inside a term ("Na/K", "E. coli")."""
    NUMBER = 4
    WORD = 5


@dataclass(frozen=True)
class ClassifiedTokens:
    """The class and capitalization context of each token of a corpus, and the corpus's normalizer."""

    classes: Ints
    """A `TokenClass`, shape (token_count,)."""
    is_sentence_start: Bools
    """Whether the token follows a newline or punctuation after which any word is capitalized, shape (token_count,)."""
    is_uppercase_line: Bools
    """Whether the token's line has several uppercase tokens and no lowercase token, shape (token_count,)."""
    normalizer: Normalizer


def classify_tokens(
    tokens: Tokens, lang: str, stop_words: Collection[str], previous: Normalizer | None = None
) -> ClassifiedTokens:
    """Return the classes of `tokens`, given spaCy's `stop_words` for the language `lang`.

    `previous` is the normalizer of a corpus that `tokens` extend. Every spelling that it knows keeps its key.
    """
    function_words = _classify_function_words(lang, stop_words)
    classes = np.fromiter((_classify_spelling(word, function_words) for word in tokens.spellings), np.int8)[tokens.ids]
    is_upper, is_lower = tokens.match_predicate(str.isupper), tokens.match_predicate(str.islower)
    line_ids = np.cumsum(tokens.match_spellings({"\n"}), dtype=np.int32)
    has_lower = np.bincount(line_ids[is_lower], minlength=line_ids[-1] + 1) > 0
    is_uppercase_line = (~has_lower & (np.bincount(line_ids[is_upper], minlength=len(has_lower)) > 1))[line_ids]
    is_sentence_start = np.roll(tokens.match_spellings({"\n", ".", "!", "?", ":", "•", "-", "*", '"', "“"}), 1)

    # Acronyms are words: "WHO guidance", "vitamin A" and "I/O", but not "THE END", "A pump" or the pronoun "I".
    is_one_char = tokens.match_predicate(lambda spelling: len(spelling) == 1)
    is_name = ~is_one_char | (~is_sentence_start & np.roll(classes == TokenClass.WORD, 1))
    is_short = tokens.match_predicate(lambda spelling: len(spelling) <= _MAX_ACRONYM_LENGTH and spelling.isalpha())
    is_slash, is_period = tokens.match_spellings({"/"}), tokens.match_spellings({"."})
    is_acronym = is_upper & ~is_uppercase_line & is_short & (is_name | np.roll(is_slash, 1) | np.roll(is_slash, -1))
    classes[is_acronym] = TokenClass.WORD

    # The slash in "Na/K pump" and the period in "E. coli" are links.
    adjoins_next = tokens.ends == np.roll(tokens.starts, -1)
    classes[is_slash & adjoins_next & np.roll(adjoins_next, 1)] = TokenClass.LINK
    classes[is_period & np.roll(is_one_char & is_upper & adjoins_next, 1) & np.roll(is_lower, -1)] = TokenClass.LINK
    starts, ends = np.array([code.span() for code in _INLINE_CODE.finditer(tokens.text)], np.int32).reshape(-1, 2).T
    for start, end in zip(tokens.ends.searchsorted(starts, "right"), tokens.starts.searchsorted(ends), strict=True):
        classes[start:end] = TokenClass.BREAK

    word_counts = _count_words(tokens, ~is_uppercase_line)
    base_forms = build_base_forms(word_counts, lang, previous.base_forms if previous else {})
    if previous:
        acronyms = previous.acronyms
    else:
        lowercase = _collect_spellings(tokens, is_lower) | function_words.keys()
        words = {word for word in _collect_spellings(tokens, is_acronym & ~is_one_char) if word.lower() in lowercase}
        acronyms = frozenset(words | _find_symbols(_collect_spellings(tokens, ~is_sentence_start & ~is_uppercase_line)))
    return ClassifiedTokens(classes, is_sentence_start, is_uppercase_line, Normalizer(lang, base_forms, acronyms))


def _collect_spellings(tokens: Tokens, mask: Bools) -> set[str]:
    return {tokens.spellings[i] for i in np.flatnonzero(np.bincount(tokens.ids[mask])).tolist()}


def _find_symbols(spellings: set[str]) -> set[str]:
    """Return the two-character `spellings` with a capital that also occur in another case: "Mg"/"mg", "MW"/"mW"."""
    symbols = [spelling for spelling in spellings if len(spelling) == 2]
    variant_counts = Counter(map(str.lower, symbols))
    return {symbol for symbol in symbols if symbol != symbol.lower() and variant_counts[symbol.lower()] > 1}


def _classify_function_words(lang: str, stop_words: Collection[str]) -> dict[str, TokenClass]:
    folded = {fold_text(word) for word in stop_words}
    rules = LANGUAGE_RULES.get(lang, LanguageRules(linking_words=" ".join(word for word in folded if len(word) <= 3)))
    classes = dict.fromkeys(folded - set(fold_text(rules.content_words).split()), TokenClass.STOP)
    classes |= dict.fromkeys(rules.articles.split(), TokenClass.ARTICLE)
    return classes | dict.fromkeys(rules.linking_words.split(), TokenClass.LINK)


def _classify_spelling(spelling: str, function_words: dict[str, TokenClass]) -> TokenClass:
    token_class = function_words.get(fold_text(spelling))
    if token_class is not None:
        return token_class
    if len(spelling) > MAX_TOKEN_LENGTH:
        return TokenClass.BREAK
    if spelling.isalpha():
        return TokenClass.WORD
    if _NUMBER.fullmatch(spelling):
        return TokenClass.NUMBER
    is_unbalanced = spelling.count("(") != spelling.count(")") or spelling.count("[") != spelling.count("]")
    is_code = any(pattern.search(spelling) for pattern in (ADDRESS_PATTERN, _MARKUP, _COMPUTER_NOTATION))
    if is_unbalanced or is_code or _DOTTED_ABBREVIATION.fullmatch(spelling):
        return TokenClass.BREAK
    return TokenClass.WORD if any(map(str.isalpha, spelling)) else TokenClass.BREAK


def _count_words(tokens: Tokens, mask: Bools) -> Counter[str]:
    """Count the folded words of the tokens in `mask`, keeping uppercase words uppercase. Other words get count 0."""
    word_counts: Counter[str] = Counter()
    spelling_counts = np.bincount(tokens.ids[mask], minlength=len(tokens.spellings))
    for spelling, count in zip(tokens.spellings, spelling_counts.tolist(), strict=True):
        for word in WORD_PATTERN.findall(fold_text(spelling)):
            word_counts[word.upper() if word.upper() in spelling else word] += count
    return word_counts
