"""Keys: the normalized strings that the spellings of a term share, and their hashes.

A key ignores case, inflection, hyphens and spaces, so "End-points" and "endpoint" have the same key. Arrays hold keys
as 64-bit polynomial hashes: the hash of a phrase follows from the hashes of its tokens, so millions of phrases can be
keyed without building a string.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from termloop.nlp.lemmatizer import find_base_form
from termloop.type_aliases import Hashes

HYPHENS = "-‐‑"
WORD_PATTERN = re.compile(r"[^\W_]+")
# A hyphen between digits is kept: "1-2" is not "12".
_WORD_SEPARATOR = re.compile(r"\s+|(?<=[^\W\d])-(?=\w)|(?<=\w)-(?=[^\W\d])")
_DUTCH_PLURAL = re.compile(r"(?<=\w\w)'s\b")
_HOMOGLYPHS = str.maketrans("‐‑−’‘ʼ", "---'''")
# Starts the key of a split form. No spelling key contains whitespace, so the two cannot collide.
_SPLIT_PREFIX = "\n"
_HASH_BASE = 0x9E3779B97F4A7C15
_HASH_MODULUS = 2**64


def fold_text(text: str) -> str:
    """Return `text` in lowercase NFKC with ASCII hyphens and apostrophes. `casefold` would merge "Maße" and "Masse"."""
    return (text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_HOMOGLYPHS)).lower()


@dataclass(frozen=True)
class Normalizer:
    """Computes the key of any text, consistently with the keys of one corpus."""

    lang: str
    base_forms: dict[str, str]
    """The base form of every folded word of the corpus."""
    acronyms: frozenset[str]
    """Case-sensitive words, which differ from another word only by case: "WHO", "mM"."""
    split_forms: frozenset[str] = frozenset()
    """Folded forms that a user has split from their term. Each has its own key."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Maps the key of each term that a user has merged to the key of the merge target."""

    def compute_spelling_key(self, text: str) -> str:
        """Return the key of `text`, ignoring acronyms and edits. A phrase's key is its tokens' keys, concatenated."""
        folded = fold_text(text)
        if self.lang == "nl":  # "accu's"
            folded = _DUTCH_PLURAL.sub("", folded)
        return _WORD_SEPARATOR.sub("", WORD_PATTERN.sub(self._get_base_form, folded)).replace("œ", "oe")

    def compute_key(self, term: str) -> str:
        """Return the key of the complete `term`, taking acronyms, splits and merges into account."""
        if self.split_forms and fold_text(term) in self.split_forms:
            key = _SPLIT_PREFIX + fold_text(term)
        else:
            singular = term.removesuffix("s")
            key = singular if singular in self.acronyms else self.compute_spelling_key(term)
        return self.aliases.get(key, key)

    def list_spelling_keys(self, term: str) -> set[str]:
        """Return a superset of the spelling keys of all texts that have the same key as `term`."""
        term_key = self.compute_key(term)
        spelling_keys = {self.compute_spelling_key(term)}
        for key in (term_key, *(alias for alias, target in self.aliases.items() if target == term_key)):
            is_literal = key.startswith(_SPLIT_PREFIX) or key in self.acronyms
            spelling_keys.add(self.compute_spelling_key(key.removeprefix(_SPLIT_PREFIX)) if is_literal else key)
        return spelling_keys

    def _get_base_form(self, match: re.Match[str]) -> str:
        return self.base_forms.get(match[0]) or find_base_form(match[0], self.lang, self.base_forms)


def hash_key(key: str) -> int:
    """Return the 64-bit polynomial hash of `key`."""
    value = 0
    for character in key:
        value = (value * _HASH_BASE + ord(character) + 1) % _HASH_MODULUS
    return value


def hash_keys(keys: Iterable[str]) -> Hashes:
    """Return the hash of each of `keys`, shape (key_count,)."""
    return np.fromiter(map(hash_key, keys), dtype=np.uint64)


def hash_prefixes(keys: Sequence[str]) -> Hashes:
    """Return the hashes of all nonempty prefixes of `keys`, in no particular order, shape (character_count,)."""
    lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    characters = np.frombuffer("".join(keys).encode("utf-32-le", "surrogatepass"), np.uint32) + np.uint64(1)
    ends = np.cumsum(lengths)
    offsets, hashes = ends - lengths, np.zeros(len(keys), np.uint64)
    prefix_hashes = [np.empty(0, np.uint64)]
    while (is_active := offsets < ends).any():
        offsets, ends = offsets[is_active] + 1, ends[is_active]
        hashes = hashes[is_active] * np.uint64(_HASH_BASE) + characters[offsets - 1]
        prefix_hashes.append(hashes)
    return np.concatenate(prefix_hashes)


def compute_hash_factors(keys: Iterable[str]) -> Hashes:
    """Return a factor for each of `keys`, shape (key_count,), such that modulo 2**64:

    `hash_key(prefix + key) == hash_key(prefix) * factor + hash_key(key)`
    """
    return np.fromiter((pow(_HASH_BASE, len(key), _HASH_MODULUS) for key in keys), dtype=np.uint64)
