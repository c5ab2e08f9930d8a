"""Detection of abbreviations that the text defines: "heart failure (HF)" and "HF (heart failure)".

The criterion is that of Schwartz & Hearst (2003): the short form's letters occur in order in the long form, and both
start with the same letter.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

_SHORT_FORM = r"[^\W_][\w&/.+-]{0,9}[\w+.]"
_PARENTHESIZED = re.compile(rf"\((?:(?P<short>{_SHORT_FORM})[),;]|(?P<long>[^\W\d][\w'’ /-]{{5,90}})\))")
_TRAILING_SHORT_FORM = re.compile(rf"(?<![\w/.-])({_SHORT_FORM}) \Z")
_PHRASE_BREAK = re.compile(r"[\n()\[\];:\"“”`]|[.!?] ")
# An elided article is a separate word: "l'insuffisance cardiaque (IC)".
_WORD = re.compile(r"[lLdD]['’]|\S+")
_WINDOW_CHARACTERS = 120


def find_abbreviations(text: str, is_stop_word: Callable[[str], bool]) -> list[list[str]]:
    """Return the [short form, long form] pairs that `text` defines, as written, the most frequent first.

    No long form starts with a word that satisfies `is_stop_word`.
    """
    pair_counts: Counter[tuple[str, str]] = Counter()
    for match in _PARENTHESIZED.finditer(text):
        before = text[max(match.start() - _WINDOW_CHARACTERS, 0) : match.start()]
        short, long = match["short"], match["long"]
        if short and _is_short_form(short):
            long = _find_long_form(short, _PHRASE_BREAK.split(before)[-1], is_stop_word)
        elif long:
            preceding = _TRAILING_SHORT_FORM.search(before[-13:])  # the longest short form and its space
            short = preceding[1] if preceding else ""
            if not (short and _is_short_form(short) and _find_long_form(short, long, is_stop_word) == long):
                continue
        if long:
            pair_counts[short, long] += 1
    return [list(pair) for pair, _ in pair_counts.most_common()]


def _is_short_form(word: str) -> bool:
    """Return True for words like "HF", "eGFR" and "Ig", and False for "Smith" or "left"."""
    return any(map(str.isupper, word[1:])) or (word[0].isupper() and len(word) <= 3)


def _find_long_form(short: str, phrase: str, is_stop_word: Callable[[str], bool]) -> str:
    """Return the shortest suffix of `phrase` that matches `short`, or "". A match of word initials takes priority."""
    words = _WORD.findall(phrase)
    letters = _extract_letters(short.removesuffix("s") if len(short) > 2 else short)
    max_words = min(len(letters) + 5, 2 * len(letters) + 1, len(words))
    word_letters = list(map(_extract_letters, words[len(words) - max_words :]))
    is_initialism: dict[int, bool] = {}  # by the word count of each match, ascending
    for count in range(1, max_words + 1):
        if word_letters[-count][:1] == letters[:1] and not is_stop_word(words[-count].replace("’", "'")):
            # `in` consumes an iterator, so these are subsequence tests.
            remaining, initials = iter("".join(word_letters[-count:])), (word[:1] for word in word_letters[-count:])
            # A match that continues for two words after the last letter is coincidental.
            if all(letter in remaining for letter in letters) and letters[-1] in "".join(word_letters[-2:]):
                is_initialism[count] = all(letter in initials for letter in letters)
    if not is_initialism:
        return ""
    long = re.sub(r"\b([lLdD]['’]) ", r"\1", " ".join(words[-max(is_initialism, key=is_initialism.__getitem__) :]))
    is_expansion = len(long) > len(short) + 2 and short not in long.split() and long[-1].isalnum()
    return long if is_expansion and long.count(",") < 3 else ""


def _extract_letters(word: str) -> str:
    """Return the letters and digits of `word`, in lowercase and without diacritics."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.lower())))
