"""Tokenization of texts into one array of tokens.

spaCy splits each distinct chunk (a run of non-space characters) once, and NumPy expands the result to the corpus.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count
from typing import Self

import numpy as np
lazy import spacy
lazy from spacy.language import Language

from termloop.errors import TermloopError
from termloop.nlp.normalizer import HYPHENS
from termloop.type_aliases import Bools, Ints

# URLs, email addresses and file paths.
ADDRESS_PATTERN = re.compile(r"://|^www\.|\w@\w+\.|^~?/\w+/|^[A-Za-z]:\\|\w\.(?:com|org|net|gov|edu|html?|pdf)\b")
MAX_TOKEN_LENGTH = 80
_CHUNK = re.compile(r"\n|[^ \n]+ ?")
_LOCANTS = re.compile(r"(?:[A-Z],)+[A-Z]?")  # "N,N-dimethylformamide"
_DASH = re.compile(r"(--+|[—―…|]|\.\.+)")


@dataclass(frozen=True)
class Tokens:
    """The tokens of a corpus. Each line, and so each document, lies between two newline tokens.

    Offsets count code points from the start of `text`.
    """

    text: str
    """All documents, separated and enclosed by newlines."""
    spellings: list[str]
    """The distinct tokens, as written. The first is the newline."""
    ids: Ints
    """An index into `spellings`, shape (token_count,)."""
    starts: Ints
    """The start offset of each token, shape (token_count,)."""
    document_starts: Ints
    """The start offset of each document, shape (document_count,)."""

    @classmethod
    def from_texts(cls, texts: Sequence[str], spellings: list[str], ids: Ints, starts: Ints) -> Self:
        """Return the tokens of the documents `texts`, given the fields `spellings`, `ids` and `starts`."""
        document_starts = np.cumsum([1, *(len(text) + 1 for text in texts)], dtype=np.int32)[:-1]
        return cls("\n".join(["", *texts, ""]), spellings, ids, starts, document_starts)

    @cached_property
    def ends(self) -> Ints:
        """The exclusive end offset of each token, shape (token_count,)."""
        return self.starts + np.fromiter(map(len, self.spellings), dtype=np.int32)[self.ids]

    @cached_property
    def spelling_ids(self) -> dict[str, int]:
        """The index of each spelling in `spellings`."""
        return {spelling: spelling_id for spelling_id, spelling in enumerate(self.spellings)}

    @cached_property
    def document_ids(self) -> Ints:
        """The index of each token's document, shape (token_count,)."""
        boundaries = np.searchsorted(self.starts, self.document_starts[1:])
        return np.repeat(np.arange(len(boundaries) + 1, dtype=np.int32), np.diff(np.r_[0, boundaries, len(self.ids)]))

    def match_predicate(self, predicate: Callable[[str], bool]) -> Bools:
        """Return whether each token's spelling satisfies `predicate`, shape (token_count,)."""
        return np.fromiter(map(predicate, self.spellings), bool)[self.ids]

    def match_spellings(self, spellings: Collection[str]) -> Bools:
        """Return whether each token's spelling is in `spellings`, shape (token_count,)."""
        flags = np.zeros(len(self.spellings), bool)
        flags[[self.spelling_ids[spelling] for spelling in spellings if spelling in self.spelling_ids]] = True
        return flags[self.ids]


@cache
def load_blank_pipeline(lang: str) -> Language:
    """Return spaCy's untrained pipeline for the language code `lang`. Raise `TermloopError` if it is unavailable."""
    try:
        return spacy.blank(lang)
    except (ImportError, AttributeError) as error:
        if isinstance(error, ImportError) and "E048" not in str(error):  # E048: spaCy has no such language
            raise TermloopError(f"spaCy needs another package to split {lang!r} into words: {error}") from error
        raise TermloopError(
            f"Unknown language {lang!r}. Give a code that spaCy knows, such as en, fr, nl, de or es."
        ) from error


def tokenize_texts(texts: Sequence[str], nlp: Language) -> Tokens:
    """Return the tokens of `texts`, split by the pipeline `nlp`. Each text must be normalized like `Document.text`."""
    chunk_ids: dict[str, int] = defaultdict(count().__next__)
    text_chunks = (_CHUNK.findall(text + "\n") for text in ("", *texts))
    chunks = np.concatenate([np.fromiter(map(chunk_ids.__getitem__, row), np.int32, len(row)) for row in text_chunks])

    # A piece is a token of a distinct chunk. Its width includes the space after it, if any.
    spelling_ids: dict[str, int] = defaultdict(count().__next__)
    chunk_pieces = [_split_chunk(chunk.rstrip(" "), nlp) for chunk in chunk_ids]
    piece_ids = np.fromiter((spelling_ids[piece] for pieces in chunk_pieces for piece in pieces), np.int32)
    piece_counts = np.fromiter(map(len, chunk_pieces), np.int32)
    piece_ends = np.cumsum(piece_counts)
    piece_widths = np.fromiter(map(len, spelling_ids), np.int32)[piece_ids]
    piece_widths[piece_ends - 1] += np.fromiter((chunk[-1] == " " for chunk in chunk_ids), np.int32)

    counts = piece_counts[chunks]
    token_pieces = np.repeat(piece_ends[chunks] - np.cumsum(counts), counts) + np.arange(counts.sum())
    starts = np.cumsum(piece_widths[token_pieces], dtype=np.int32) - piece_widths[token_pieces]
    return Tokens.from_texts(texts, list(spelling_ids), piece_ids[token_pieces], starts)


def _split_chunk(chunk: str, nlp: Language) -> list[str]:
    """Return the tokens of `chunk`. Their concatenation equals `chunk`."""
    is_rule_based = hasattr(nlp.tokenizer, "rules")  # False for a word segmenter, as for Chinese
    if chunk == "\n" or (chunk.isalnum() and (is_rule_based or chunk.isascii())):
        return [chunk]
    if is_rule_based and (len(chunk) > 3 * MAX_TOKEN_LENGTH or ADDRESS_PATTERN.search(chunk)):
        return [chunk]
    if is_rule_based and chunk[:-1].isalnum() and chunk[-1] in ",.;:)":
        return [chunk[:-1], chunk[-1]]
    tokens: list[str] = []
    for part in filter(None, _DASH.split(chunk)):
        for token in nlp.make_doc(part):
            if tokens and _is_same_word(tokens[-1], token.text, is_rule_based):
                tokens[-1] += token.text
            else:
                tokens.append(token.text)
    if "".join(tokens) != chunk:
        return [chunk]
    return [piece for token in tokens for piece in _split_punctuation(token)]


def _is_same_word(left: str, right: str, is_rule_based: bool) -> bool:
    """Return whether spaCy's adjacent tokens `left` and `right` belong to one word: "run-to-empty", "5mg", "CD4+"."""
    if not left[0].isalnum() or _DASH.fullmatch(right):
        return False
    if _LOCANTS.fullmatch(left + right[0]):
        return True
    if right in ("+", "#") or right[0] in HYPHENS or (right == ")" and left.count("(") > left.count(")")):
        return True
    can_join = left[-1].isalnum() and (is_rule_based or (left + right).isascii())
    return right[0].isalnum() and (left[-1] in HYPHENS or (can_join and right.lower() not in ("n't", "n’t")))


def _split_punctuation(token: str) -> list[str]:
    """Split off the punctuation that spaCy leaves attached to a word: "D." or "-pump"."""
    if len(token) < 2 or token[0] in "'’":
        return [token]
    match = re.fullmatch(r"([-‐*_`/=\"(\[]*)(.*?[^\W_].*?)([*_`/=\":;,]*|(?<!\..)\.)", token)
    return list(filter(None, match.groups())) if match else [token]
