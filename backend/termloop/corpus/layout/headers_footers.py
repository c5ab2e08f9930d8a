"""Remove running headers, footers and page numbers: isolated rows near a page edge that repeat across pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from termloop.corpus.layout.geometry import PageLayout, TextLine, get_body_font_size

_NUMBER = re.compile(r"\d+|\b[ivx]+\b")
_PAGE_NUMBER = re.compile(r"\W*(?:(?:p|pag\w+|página|seite|blz)\W*)?#(?:\W*(?:\w{2,3} )?#)?\W*")
_EDGE_ZONE, _MARGIN_ZONE = 0.22, 0.075  # fractions of the page height
_MAX_EDGE_ROWS = 4


class _EdgeRow(NamedTuple):
    """Lines that share a baseline near the top or bottom of a page."""

    lines: list[TextLine]
    position: int
    """The rounded distance from the top of the page or, if negative, from the bottom."""
    in_margin: bool
    is_isolated: bool
    """Whether a gap separates this row from the next one toward the center of the page."""


def remove_headers_footers(pages: Sequence[PageLayout]) -> list[list[TextLine]]:
    """Return the body lines of each of `pages`. If no line would remain on any page, all are returned."""
    body_size = get_body_font_size(line for page in pages for line in page.lines)
    edges = [list(_find_edge_rows(page, body_size, at_top)) for page in pages for at_top in (True, False)]
    edge_rows = [row for rows in edges for row in rows]
    template_counts = Counter((row.position, text) for row in edge_rows for text in set(map(_get_template, row.lines)))

    def count_repeats(row: _EdgeRow) -> int:
        templates = map(_get_template, row.lines)
        return max(sum(template_counts[row.position + shift, text] for shift in (-1, 0, 1)) for text in templates)

    def is_on_most_pages(row: _EdgeRow) -> bool:
        return count_repeats(row) > max(0.8 * len(pages), 2)

    # If most rows at a position repeat, the rest are headers too (of one-page sections). Other repeats are coincidence.
    row_counts = Counter(row.position for row in edge_rows)
    repeated_counts = Counter(row.position for row in edge_rows if count_repeats(row) > 1)
    running_positions = {position for position, count in row_counts.items() if 2 * repeated_counts[position] > count}

    def is_header_or_footer(row: _EdgeRow) -> bool:
        size = max(line.size for line in row.lines)
        if size > 1.15 * body_size:
            return is_on_most_pages(row)
        has_page_number = any(_PAGE_NUMBER.fullmatch(_get_template(line)) for line in row.lines)
        if row.position in running_positions or (has_page_number and len(row.lines) == 1):
            return True
        return row.in_margin and (has_page_number or size < 0.95 * body_size) and not row.lines[-1].text.endswith(".")

    removed: set[TextLine] = set()
    for rows in edges:
        for i, row in enumerate(takewhile(is_header_or_footer, rows)):
            if row.is_isolated or (row.in_margin and row.lines[0].size < 0.85 * body_size) or is_on_most_pages(row):
                removed.update(line for outer_row in rows[: i + 1] for line in outer_row.lines)
    bodies = [[line for line in page.lines if line not in removed] for page in pages]
    return bodies if any(bodies) else [page.lines for page in pages]


def _find_edge_rows(page: PageLayout, body_size: float, at_top: bool) -> Iterator[_EdgeRow]:
    """Yield the outermost rows at the top or bottom of `page`, from the edge inward."""

    def get_distance(line: TextLine) -> float:
        return page.top - line.baseline if at_top else line.baseline - page.bottom

    rows: list[list[TextLine]] = []
    for line in sorted((line for line in page.lines if get_distance(line) >= 0), key=get_distance):
        if rows and get_distance(line) - get_distance(rows[-1][0]) < 0.5 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    height = page.top - page.bottom
    for i, row in enumerate(rows[:_MAX_EDGE_ROWS]):
        distance = get_distance(row[0])
        if distance < _EDGE_ZONE * height:
            is_isolated = i + 1 == len(rows) or get_distance(rows[i + 1][0]) - distance > 1.5 * body_size
            yield _EdgeRow(row, round(distance if at_top else -distance), distance < _MARGIN_ZONE * height, is_isolated)


def _get_template(line: TextLine) -> str:
    """Return the text of `line` in lowercase, with "#" for each Arabic or Roman number."""
    return _NUMBER.sub("#", line.text.lower())
