"""Parsing delimited text, for both documents and term lists.

Spreadsheets quote TSV cells; databases, OmegaT and most scripts do not. `csv.reader` supports only one of these
dialects at a time, and a file does not declare its dialect, so TSV has its own parser.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

HEADER_SEARCH_ROWS = 20

_QUOTED_CELL = re.compile(r' *"((?:[^"]++|"")*+)" *(?=[\t\n]|\Z)')
_LITERAL_CELL = re.compile(r" *([^\t\n]*)")


def split_line(line: str, delimiter: str) -> list[str]:
    """Return the cells of one `line`, split at `delimiter`. An unclosed quotation mark is not an error."""
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def split_first_lines(lines: Iterable[str], delimiters: str) -> dict[str, list[list[str]]]:
    """Return the first `lines`, among which a header may be, as rows of cells for each of the `delimiters`."""
    first_lines = [line[:4096] for line in islice(lines, HEADER_SEARCH_ROWS)]
    return {delimiter: [split_line(line, delimiter) for line in first_lines] for delimiter in delimiters}


def parse_rows(lines: Iterable[str], delimiter: str, column_count: int = 1) -> Iterator[list[str]]:
    """Return an iterator over the rows of `lines`, split at `delimiter`. `column_count` is as for `parse_tsv`.

    Unless `delimiter` is a tab, iteration raises `csv.Error` at a stray quotation mark.
    """
    if delimiter == "\t":
        return parse_tsv("".join(lines), column_count)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def parse_tsv(text: str, column_count: int = 1) -> Iterator[list[str]]:
    """Yield the rows of `text`, whose newlines must be LF.

    A quotation mark is literal unless it opens a well-formed quoted cell. It is literal too if that cell would contain
    a tab and span lines that are each a complete row, with at least `column_count` cells.
    """
    offset = 0
    while offset < len(text):
        line_end = _find_line_end(text, offset)
        line = text[offset:line_end]
        if '"' not in line:
            yield [cell.lstrip(" ") for cell in line.split("\t")]
            offset = line_end + 1
            continue
        row: list[str] = []
        while not row or text[offset - 1 : offset] == "\t":
            cell, cell_end = _parse_cell(text, offset, column_count)
            row.append(cell)
            offset = cell_end + 1
        yield row


def _parse_cell(text: str, offset: int, column_count: int) -> tuple[str, int]:
    """Return the value of the cell that starts at `offset`, and its end offset."""
    quoted = _QUOTED_CELL.match(text, offset)
    if quoted and not _spans_complete_rows(quoted, column_count):
        return quoted[1].replace('""', '"'), quoted.end()
    literal = _LITERAL_CELL.match(text, offset)
    assert literal is not None  # the pattern matches the empty string
    return literal[1], literal.end()


def _spans_complete_rows(cell: re.Match[str], column_count: int) -> bool:
    if "\n" not in cell[1] or "\t" not in cell[1]:
        return False
    text = cell.string
    lines = text[text.rfind("\n", 0, cell.start()) + 1 : _find_line_end(text, cell.end())].split("\n")
    return all(line.count("\t") + 1 >= column_count for line in lines if line.strip())


def _find_line_end(text: str, offset: int) -> int:
    index = text.find("\n", offset)
    return len(text) if index < 0 else index
