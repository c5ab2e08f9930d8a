"""Plain text to blocks: hard-wrapped lines are joined; headings, list items and table cells stay separate."""

import re
from itertools import pairwise

from termloop.corpus.layout.dehyphenation import PAGE_BREAK, join_lines
from termloop.corpus.layout.geometry import PageLayout, TextLine
from termloop.corpus.layout.headers_footers import remove_headers_footers
from termloop.corpus.layout.patterns import LIST_MARKER, PUNCTUATION, TRAILING_HYPHEN

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_CELL_GAP = re.compile(r"(?<=\S)(?: *\t| {3})\s*")
_WRAP_WIDTHS = range(35, 135)  # in characters
_FULL_LINE_RATIO = 0.85  # of the wrap width


def parse_plain_text(text: str) -> str:
    """Return `text` with one block on each line. If it has form feeds, `PAGE_BREAK` marks the start of each page."""
    lines = [line.rstrip() for line in (_join_pages(text) if "\f" in text else text).splitlines()]
    wrap_width = _estimate_wrap_width(lines)
    paragraphs = _PARAGRAPH_BREAK.split("\n".join(lines))
    blocks = "\n".join(_unwrap_lines(paragraph.split("\n"), wrap_width) for paragraph in paragraphs)
    return _CELL_GAP.sub("\n", blocks) if _has_cells(blocks) else blocks


def _join_pages(text: str) -> str:
    """Return the pages of `text` without headers, footers and margins, each starting with `PAGE_BREAK`."""
    pages = [page.strip("\r\n").rstrip().splitlines() for page in text.rstrip().split("\f")]
    layouts = [_lay_out_page(rows, page_index) for page_index, rows in enumerate(pages)]
    bodies, pending_breaks = [], ""
    for rows, body_lines in zip(pages, remove_headers_footers(layouts), strict=True):
        pending_breaks += PAGE_BREAK
        if body_lines:
            first_row, last_row = -int(body_lines[0].baseline), -int(body_lines[-1].baseline)
            bodies.append(pending_breaks + "\n".join(rows[first_row : last_row + 1]).lstrip())
            pending_breaks = ""
    return "\n".join(bodies)


def _lay_out_page(rows: list[str], page_index: int) -> PageLayout:
    """Return `rows` positioned on a character grid, where row `i` has the baseline `-i`."""
    lines = [TextLine(row.strip(), page_index, 0, len(row), baseline=-i, size=1) for i, row in enumerate(rows)]
    return PageLayout([line for line in lines if line.text], bottom=1 - len(rows), top=0)


def _has_cells(text: str) -> bool:
    return ("\t" in text or "   " in text) and _CELL_GAP.search(text) is not None


def _estimate_wrap_width(lines: list[str]) -> float:
    """Return the column at which `lines` were wrapped, or infinity if they were not."""
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[int(len(lengths) * 0.9)] if lengths else 0
    line_pairs = pairwise(map(str.strip, lines))
    is_wrapped = any(len(line) > width * 0.7 and next_line[:1].islower() for line, next_line in line_pairs)
    return width if is_wrapped and width in _WRAP_WIDTHS else float("inf")


def _unwrap_lines(lines: list[str], wrap_width: float) -> str:
    # Lowercase lines that lead up to punctuation are prose, however short; a word list has no punctuation.
    last_prose_index = next((i for i in reversed(range(len(lines))) if PUNCTUATION.search(lines[i])), -1)
    blocks = [[lines[0]]]
    for next_index, (line, next_line) in enumerate(pairwise(lines), start=1):
        next_word = next_line.lstrip(PAGE_BREAK).lstrip().partition(" ")[0]
        is_full = len(line) + 1 + len(next_word) > wrap_width * _FULL_LINE_RATIO
        is_hyphenated = TRAILING_HYPHEN.search(line[-2:]) and not next_word.istitle()
        is_continued = is_full or is_hyphenated or (next_word[:1].islower() and next_index <= last_prose_index)
        in_table = _has_cells(line) or _has_cells(next_line)
        if is_continued and not in_table and not LIST_MARKER.match(next_line.lstrip(PAGE_BREAK)):
            blocks[-1].append(next_line)
        else:
            blocks.append([next_line])
    return "\n".join(map(join_lines, blocks))
