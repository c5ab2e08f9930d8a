"""Resolve hyphens at line ends: "hydrau-/lic" loses its hyphen, "run-to-/empty" keeps it.

Readers call `join_lines`, which leaves a marker for each such hyphen. `dehyphenate` resolves the markers once the
whole corpus has been read.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from termloop.corpus.document import normalize_characters
lazy from termloop.corpus.language import get_general_frequencies

# The markers are Unicode noncharacters, which real text does not contain.
_HYPHEN_MARKER = "\ufdd0"
PAGE_BREAK = "\ufdd1"
"""A reader puts this at the start of every page, including the first."""

_PAGE_BREAK_IN_WORD = re.compile(rf"(?<=[-‐\u00ad]\n)({PAGE_BREAK}+)(\S+)")
_CJK_LINE_BREAK = re.compile(rf"\n(?<=[\u3000-\u9fff\uff00-\uffef]\n)(?={PAGE_BREAK}?[\u3000-\u9fff])")
_LINE_END_HYPHEN = re.compile(r"[-‐]\n(?<=\w..)(?=\w)", re.DOTALL)
_REPEATED_HYPHEN = re.compile(r"-\n-(?<=\w-\n-)(?=\w)")  # Polish and Portuguese repeat a hard hyphen after the break
_WORD = re.compile(r"\w+(?:-\w+)*")
_FRAGMENT_END = re.compile(r"[^\w-]")
_MAX_FRAGMENT_LENGTH = 80
_MAX_COUNTED_CHARACTERS = 20_000_000  # beyond this, words are counted only in texts that have line-end hyphens
_CLOSED_COMPOUND_LANGS = frozenset({"af", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "sv"})
_CONJUNCTIONS = frozenset({"and", "or", "en", "of", "und", "oder", "et", "ou"})


def strip_markers(text: str) -> str:
    """Return the input `text` without the characters that the readers use as markers."""
    return text.replace(_HYPHEN_MARKER, "").replace(PAGE_BREAK, "").replace("\0", "")


def join_lines(lines: Iterable[str]) -> str:
    """Return the wrapped `lines` as one line, with a marker for `dehyphenate` at each line-end hyphen."""
    text = "\n".join(line.strip() for line in lines)
    if "\n" not in text:
        return text
    if PAGE_BREAK in text:
        text = _PAGE_BREAK_IN_WORD.sub(r"\2\1", text)
    text = _CJK_LINE_BREAK.sub("", text.replace("\u00ad\n", ""))
    text = _REPEATED_HYPHEN.sub("-", text)
    return _LINE_END_HYPHEN.sub(_HYPHEN_MARKER, text).replace("\n", " ")


def dehyphenate(texts: list[str], lang: str) -> list[str]:
    """Return `texts` with each hyphen marker replaced by "", "-" or "- " (a suspended hyphen: "pre- and post-").

    The spellings in `texts` decide first, and then the general word frequencies of `lang`.
    """
    if not any(_HYPHEN_MARKER in text for text in texts):
        return texts
    general_frequencies = get_general_frequencies(lang)
    word_counts = _count_words(texts)

    def are_known_words(*words: str) -> bool:
        return all(word in word_counts or general_frequencies.get(word, 0) > 1e-6 for word in words)

    def choose_separator(left: str, right: str, splits_syllables: bool) -> str:
        """`left` and `right` are the fragments around a marker; `prefix` and `suffix` stop at their other hyphens."""
        left_key, right_key = normalize_characters(left).lower(), normalize_characters(right).lower()
        prefix, suffix = left_key.rpartition("-")[2], right_key.partition("-")[0]
        for first, second in ((left_key, right_key), (prefix, suffix)):
            closed_count, hyphenated_count = word_counts[first + second], word_counts[f"{first}-{second}"]
            if closed_count or hyphenated_count:
                return "" if closed_count > hyphenated_count and (splits_syllables or not hyphenated_count) else "-"
        if not ((prefix + suffix).isalpha() and (right[:1].islower() or (left + right).isupper())):
            return "-"
        if left[-2:].isupper() and len(left) > 1 and right[:1].islower() and suffix not in _CONJUNCTIONS:
            return "-"
        if prefix + suffix in general_frequencies and splits_syllables:
            return ""
        if suffix in _CONJUNCTIONS and (prefix in word_counts or prefix in general_frequencies):
            return "- "
        if not splits_syllables:
            return "-"
        is_closed_compound = lang in _CLOSED_COMPOUND_LANGS and not {prefix[-1:], suffix[:1]} <= set("aeiou")
        return "-" if are_known_words(prefix, suffix) and not is_closed_compound else ""

    def resolve_markers(text: str) -> str:
        segments = text.split(_HYPHEN_MARKER)
        fragment_pairs = [
            (_get_leading_fragment(before[:-_MAX_FRAGMENT_LENGTH:-1])[::-1], _get_leading_fragment(after))
            for before, after in pairwise(segments)
        ]
        # Many editors break a word only at a hard hyphen. Look for evidence that this text has automatic hyphenation.
        splits_syllables = len(fragment_pairs) < 3 or any(
            not choose_separator(left, right, True) and not are_known_words(*f"{left}-{right}".lower().split("-"))
            for left, right in fragment_pairs
        )
        separators = ["", *(choose_separator(left, right, splits_syllables) for left, right in fragment_pairs)]
        return "".join(separator + segment for separator, segment in zip(separators, segments, strict=True))

    return list(map(resolve_markers, texts))


def _count_words(texts: list[str]) -> Counter[str]:
    """Return the frequency of each lowercase word in `texts`, without the occurrences that span a line break."""
    token_counts: Counter[str] = Counter()
    character_count = 0
    for text in texts:
        character_count += len(text)
        if _HYPHEN_MARKER in text or character_count < _MAX_COUNTED_CHARACTERS:
            token_counts.update(text.split())
    word_counts: Counter[str] = Counter()
    for token, count in token_counts.items():
        if _HYPHEN_MARKER not in token:
            for word in _WORD.findall(normalize_characters(token).lower().replace("‐", "-")):
                word_counts[word] += count
    return word_counts


def _get_leading_fragment(text: str) -> str:
    return _FRAGMENT_END.split(text[:_MAX_FRAGMENT_LENGTH], maxsplit=1)[0]
