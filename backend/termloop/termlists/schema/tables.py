"""The format-independent table that the readers produce, and its size limits."""

from dataclasses import dataclass
from itertools import islice
from typing import Self

from termloop.corpus.document import normalize_term
from termloop.errors import TermloopError
from termloop.io.delimited import HEADER_SEARCH_ROWS
from termloop.termlists.schema.headings import ColumnRole, Header, Heading

# The row limit is that of an Excel sheet.
_MAX_SIZE = {"rows": 2**20, "columns": 1_000, "cells": 12_000_000}


@dataclass(frozen=True)
class Table:
    """A `row` is a 1-based row number, as a spreadsheet shows it. A `column` is a 0-based index."""

    file_name: str
    sheet_name: str
    """Empty unless the file is a workbook."""
    headings: list[Heading]
    """One for each column; with no text if there is no header."""
    rows: dict[int, list[str]]
    """The non-empty rows below the header, by row number."""
    is_plain_list: bool = False
    """Whether the rows are the lines of a text file with no header or delimiter, such as a `.txt` export."""

    @classmethod
    def from_rows(cls, header: Header | None, rows: dict[int, list[str]], file_name: str, sheet_name: str = "") -> Self:
        """Return the table of `rows`, from `sheet_name` in `file_name`, without its title, `header` and its repeats."""
        headings, start = (header.headings, header.row) if header else ([], _find_title_end(rows))
        header_cells = rows.get(start) if header else None
        body = {row: cells for row, cells in rows.items() if row > start and cells != header_cells}
        width = max(map(len, body.values()), default=0)
        check_table_size(file_name, columns=width, cells=width * len(body))
        return cls(file_name, sheet_name, headings + [Heading()] * (width - len(headings)), body)

    @property
    def name(self) -> str:
        """The file and sheet, for messages."""
        return f"{self.file_name}, sheet {self.sheet_name!r}" if self.sheet_name else self.file_name

    @property
    def has_header(self) -> bool:
        """Whether any column has a heading."""
        return any(heading.text for heading in self.headings)

    def has_heading(self, *texts: str) -> bool:
        """Return whether any of the case-folded `texts` is a heading."""
        return any(heading.text in texts for heading in self.headings)

    def find_columns(self, role: ColumnRole) -> list[int]:
        """Return the columns whose heading has `role`."""
        return [column for column, heading in enumerate(self.headings) if heading.role == role]

    def find_nonempty_columns(self) -> list[int]:
        """Return the columns that have a non-empty cell below the header."""
        columns = range(len(self.headings))
        return [column for column in columns if any(any(cells[column : column + 1]) for cells in self.rows.values())]

    def get_cells(self, column: int) -> dict[int, str]:
        """Return the normalized, non-empty cells of `column`, by row."""
        raw_cells = ((row, cells[column]) for row, cells in self.rows.items() if column < len(cells) and cells[column])
        return {row: text for row, cell in raw_cells if (text := normalize_term(cell))}

    def get_cells_under(self, text: str) -> dict[int, str]:
        """Return `get_cells` of the first column with the heading `text`; empty if there is none."""
        return next((self.get_cells(i) for i, heading in enumerate(self.headings) if heading.text == text), {})

    def describe_column(self, column: int) -> str:
        """Return the quoted heading of `column`, or else its 1-based number, for messages."""
        return repr(self.headings[column].text) if self.headings[column].text else f"column {column + 1}"

    def describe_row(self, row: int) -> str:
        """Return the location of `row` in the file, for messages."""
        return f"sheet {self.sheet_name!r}, row {row}" if self.sheet_name else f"row {row}"


def _find_title_end(rows: dict[int, list[str]]) -> int:
    """Return the title's last row in a table with no header, or 0. A title is 1 to 4 one-cell rows before a gap."""
    widths = {row: sum(map(bool, cells)) for row, cells in islice(rows.items(), HEADER_SEARCH_ROWS)}
    wide_rows = [row for row, width in widths.items() if width > 1]
    title_rows = [row for row in widths if wide_rows and row < wide_rows[0]]
    return title_rows[-1] if 0 < len(title_rows) <= min(len(wide_rows), 4) and wide_rows[0] - title_rows[-1] > 1 else 0


def check_table_size(name: str, **counts: int) -> None:
    """Raise TermloopError for the file `name` if one of the `counts` of `rows`, `columns` or `cells` is too high."""
    for unit, count in counts.items():
        limit = _MAX_SIZE[unit]
        if count > limit:
            raise TermloopError(f"{name} has over {limit:,} {unit}. Split it, or delete what Termloop need not read.")
