"""The `Document` class, and the text normalization that documents and terms share."""

import hashlib
import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u2060\ufeff]")
_BLANK = re.compile(rf"(?:\s|{_INVISIBLE.pattern})*")
_LIGATURES = re.compile("[\ufb00-\ufb06]")


@dataclass(frozen=True)
class Document:
    """One text. A line break in `text` is a boundary that no term crosses.

    The text is normalized on construction: composed accents, no invisible characters, single spaces and no
    empty lines. All offsets in Termloop count code points of this normalized text.
    """

    source: str
    """The name under which it is cited, usually its path."""
    text: str
    pages: tuple[int, ...] = ()
    """The offset in `text` at which each page starts, or empty. The offsets are adjusted for normalization."""

    def __post_init__(self) -> None:
        text = _normalize_text(self.text)
        pages = tuple(self.pages) if text == self.text else _map_offsets(self.pages, self.text, len(text))
        object.__setattr__(self, "text", text)
        object.__setattr__(self, "pages", pages)

    def page_at(self, offset: int) -> int | None:
        """Return the 1-based page number of the character at `offset`, or None if it is on no page."""
        return bisect_right(self.pages, offset) or None


def normalize_characters(text: str) -> str:
    """Return `text` in NFC, with ligatures expanded and invisible characters removed."""
    text = _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text)


def normalize_term(text: str) -> str:
    """Return the typed or imported term `text`, normalized like the text of a document."""
    return " ".join(normalize_characters(text).split())


def fingerprint_text(text: str) -> bytes:
    """Return a digest of `text` that ignores whitespace, hyphens and bullets, so that a Word file matches its PDF."""
    return hashlib.sha256(text.replace("•", "").encode(errors="replace").translate(None, b" \n-")).digest()


def _normalize_text(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in normalize_characters(text).splitlines())))


def _map_offsets(offsets: tuple[int, ...], text: str, normalized_length: int) -> tuple[int, ...]:
    """Return, for each of `offsets`, the normalized offset of the first visible character at or after it."""
    mapped, start, length = [], 0, 0
    for offset in offsets:
        blank = _BLANK.match(text, max(start, offset))
        end = blank.end() if blank else start
        # The sentinel "|" stands for the next visible character, so that whitespace before it is counted.
        length += len(_normalize_text(text[start:end] + "|")) - 1
        mapped.append(min(length, normalized_length))
        start = end
    return tuple(mapped)
