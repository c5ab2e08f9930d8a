"""Parsing language labels, and detecting which unlabeled column is in a given language."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from typing import Any

lazy import langcodes
lazy from language_data.names import load_trie  # type: ignore[import-untyped]
lazy from language_data.util import data_filename  # type: ignore[import-untyped]
lazy from wordfreq import available_languages, get_frequency_dict

COMMON_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
WORD = re.compile(r"[^\W\d_]+")
_VARIETIES = ("prc", "latam", "simplified", "traditional", "hans", "hant", "latn", "cyrl", "latin", "cyrillic")
_MAX_SAMPLE_CELLS = 500
_MIN_VOTES = 3


def parse_language_label(label: str) -> str | None:
    """Return the two-letter code for a `label` such as "en-GB", "ENG", "English (US)" or "anglais", or else None."""
    words = WORD.findall(label.casefold())
    for word_count in (1, 2):
        name, region = " ".join(words[:word_count]), " ".join(words[word_count:])
        code = _find_language_code(name) if name else None
        if code and (len(region) < 3 or region in _VARIETIES or region in _load_names("territory")):
            return code
    return None


def select_language_column(columns: Sequence[Iterable[str]], lang: str) -> int | None:
    """Return the index of the one of `columns` whose cells are in the language `lang`, or None if none is.

    The thresholds favor the first column, since technical terms are often rare or borrowed words.
    """
    votes = [_compute_language_votes(cells, lang) for cells in columns]
    shares = [sum(column_votes) / max(len(column_votes), 1) for column_votes in votes]
    if shares[0] >= 1 / 2 or not votes[0]:
        return 0
    if max(shares) >= 2 / 3:
        return shares.index(max(shares))
    return 0 if shares[0] >= 1 / 4 or len(votes[0]) < _MIN_VOTES else None


def _compute_language_votes(cells: Iterable[str], lang: str) -> list[bool]:
    """Return whether each word is in `lang`, by script or frequency. A Latin-script word in no word list is omitted."""
    if lang not in available_languages("small"):
        return [False] * _MIN_VOTES
    frequencies = get_frequency_dict(lang, "small")
    other_frequencies = [get_frequency_dict(other, "small") for other in COMMON_LANGUAGES if other != lang]
    scripts = {_get_script(word) for word in islice(filter(str.isalpha, frequencies), 50)}
    votes = []
    for word in WORD.findall(" ".join(islice(cells, _MAX_SAMPLE_CELLS)).casefold()):
        frequency, other_frequency = frequencies.get(word, 0), max(other.get(word, 0) for other in other_frequencies)
        if _get_script(word) != "LATIN" or "LATIN" not in scripts:
            votes.append(_get_script(word) in scripts)
        elif frequency or other_frequency:
            votes.append(2 * frequency >= other_frequency)
    return votes


def _find_language_code(name: str) -> str | None:
    is_tag = len(name) <= 3 and name.isascii() and langcodes.tag_is_valid(name)
    tag = name if is_tag else _load_names("language").get(name, [b"und"])[0].decode()
    code = langcodes.Language.get(tag).language or ""
    code = {"no": "nb", "fil": "tl"}.get(code, code)
    return code if len(code) == 2 else None


@cache
def _load_names(kind: str) -> Any:
    """Return a trie of names in every language. `langcodes.find` matches prefixes, so "germanium" would be German."""
    return load_trie(data_filename(f"trie/und/name_to_{kind}.marisa"))


def _get_script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]
