"""Splits a text field or table cell that lists several terms."""

import re

from termloop.corpus.document import normalize_term

_OPENING_BRACKETS = {")": "(", "]": "[", "}": "{"}
_LIST_MARKER = re.compile(r"^(?:(?:\d{1,3}|[A-Za-z]|[ivx]{2,4})\.?\) ?|[•·] ?)")
# A term can start like these too: "1. Weltkrieg", "(S) isomer".
_AMBIGUOUS_LIST_MARKER = re.compile(r"^(?:\d{1,3}\.|\((?:\d{1,3}|[a-z])\)|[-–*]) ")


def split_typed_terms(text: str) -> list[str]:
    """Return the terms in `text`, one entry of the missed-term field or one table cell.

    Semicolons and newlines separate terms, except inside matching brackets, as in "t(3;21)". List markers such as "1)"
    are removed. Markers such as "1." are removed only if there are several distinct terms and each has one.
    """
    separators = _find_separators(text)
    parts = (text[start + 1 : end] for start, end in zip([-1, *separators], [*separators, len(text)], strict=True))
    terms = list(filter(None, (_LIST_MARKER.sub("", normalize_term(part)) for part in parts)))
    unmarked_terms = [_AMBIGUOUS_LIST_MARKER.sub("", term) for term in terms]
    is_list = len(set(unmarked_terms)) > 1 and all(map(_AMBIGUOUS_LIST_MARKER.match, terms))
    return unmarked_terms if is_list else terms


def _find_separators(text: str) -> list[int]:
    """Return the offsets of the semicolons and newlines that no pair of matching brackets encloses."""
    offsets: list[int] = []
    open_brackets: list[tuple[str, int]] = []  # each with the number of separators before it
    for match in re.finditer(r"(?P<entity>&(?:amp|nbsp|lt|gt|quot|apos|#\w{1,7});)|[][(){};\n]", text):
        if match["entity"]:  # left over from HTML, as in "R&amp;D"
            continue
        character = match[0]
        if character in ";\n":
            offsets.append(match.start())
        elif character not in _OPENING_BRACKETS:
            open_brackets.append((character, len(offsets)))
        elif open_brackets and open_brackets[-1][0] == _OPENING_BRACKETS[character]:
            del offsets[open_brackets.pop()[1] :]
    return offsets
