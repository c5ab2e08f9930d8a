"""Positioned text on a page. Lengths are in points, and y coordinates increase upward."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, eq=False, slots=True)
class TextLine:
    """A line of text, or one line of a table cell. Compared by identity."""

    text: str
    page: int
    """The 0-based page index."""
    left: float
    right: float
    baseline: float
    size: float
    """The font size."""
    is_bold: bool = False
    is_monospace: bool = False
    in_row: bool = False
    """Whether other text shares its baseline, beyond a wide gap."""

    def is_above(self, other: TextLine) -> bool:
        """Return whether `other` is lower on the same page, and overlaps this line horizontally."""
        has_overlap = self.left < other.right and other.left < self.right + self.size
        return self.page == other.page and has_overlap and self.baseline - other.baseline > 0.5 * self.size

    def has_size(self, size: float) -> bool:
        """Return whether the font size is within 6% of `size`."""
        return abs(self.size - size) <= 0.06 * size


@dataclass(frozen=True)
class PageLayout:
    """The lines of a page, and the y coordinates of its edges."""

    lines: list[TextLine]
    bottom: float
    top: float


def get_body_font_size(lines: Iterable[TextLine]) -> float:
    """Return the font size that has the most characters in `lines`, or 1 if there are no lines."""
    character_counts: Counter[float] = Counter()
    for line in lines:
        character_counts[line.size] += len(line.text)
    return max(character_counts, key=character_counts.__getitem__, default=1)
