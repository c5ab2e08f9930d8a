"""Distinguish footnote markers ("pump²") from superscripts that belong to a term ("m²", "Ca²⁺")."""

import re

_WORD_END = re.compile(r"(?:[^\W\d_]{3}|\w[.,;:)”])$")
_NUMBERS = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")
# In some fonts, the superscripts 1, 2 and 3 are extracted as plain digits.
_UNICODE_MARKER = re.compile(
    r"^[0-9⁰¹²³⁴-⁹]{1,3}(?=[A-Z][a-z]{2})|(?:(?<=[^\W\d_⁰¹²³⁴-⁹]{3})|(?<=[a-z)][.,;:]))[123]?[⁰¹²³⁴-⁹]{1,3}(?![\w⁺⁻])"
)


def remove_unicode_markers(line: str) -> str:
    """Return `line` without footnote markers in Unicode superscript characters, whose baseline is not raised."""
    return _UNICODE_MARKER.sub("", line)


def is_footnote_marker(prefix: str, superscript: str) -> bool:
    """Return whether the raised text `superscript` is a footnote or citation marker, given its `prefix`."""
    return superscript.startswith("[") or bool(_NUMBERS.fullmatch(superscript) and _WORD_END.search(prefix[-3:]))
