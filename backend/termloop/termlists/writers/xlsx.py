"""Writer of an Excel workbook with one sheet."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from termloop.errors import TermloopError
from termloop.termlists.schema.cells import escape_formula
from termloop.termlists.writers.text import sanitize_xml_text

MAX_DATA_ROWS = 1_048_575
"""Excel's limit, less the header row. XlsxWriter drops further rows without an error."""

_COLUMN_WIDTHS = {"term": 36, "forms": 36, "context": 90, "source": 26, "related": 26, "long": 30, "note": 36}
"""In characters, by the part of a heading before any underscore."""
_DEFAULT_COLUMN_WIDTH = 15
_PIXELS_PER_CHARACTER = 7
_ESCAPE_SEQUENCE_START = re.compile("_(?=x[0-9A-Fa-f]{4}_)")

Row = Sequence[str | float | None]


def write_workbook(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write `rows` under the headings `columns` to `path`, with a filter and a frozen header and first column.

    A `verdict` column gets a drop-down list, and turns on text wrapping. A string is always written as text, truncated
    to Excel's limit of 32,767 characters. Raises `TermloopError` for more than `MAX_DATA_ROWS` rows.
    """
    # XlsxWriter's temporary files hold the documents' text, and it does not delete them after an error. So they go in
    # a private directory, on the file system that the user chose for the output.
    with TemporaryDirectory(prefix=".", dir=path.parent, ignore_cleanup_errors=True) as directory:
        try:
            with Workbook(path, {"constant_memory": True, "tmpdir": directory, "use_zip64": True}) as workbook:
                # A fixed date makes equal tables byte-identical.
                workbook.set_properties({"created": datetime(1980, 1, 1)})
                _write_sheet(workbook, columns, rows)
        except FileCreateError as error:
            raise error.args[0] from None  # the `OSError` that it wraps


def _write_sheet(workbook: Workbook, columns: Sequence[str], rows: Iterable[Row]) -> None:
    sheet, is_review = workbook.add_worksheet("Terms"), "verdict" in columns
    # XlsxWriter's own method misses overlapping sequences, so "_x0041_x0042_" would be read back as "_x0041B".
    sheet._escape_control_characters = lambda text: _ESCAPE_SEQUENCE_START.sub("_x005F_", text)
    for column_index, name in enumerate(columns):
        style = {"num_format": 49} if name == "term" else {"text_wrap": is_review and name != "verdict"}  # 49 is "@"
        width = _COLUMN_WIDTHS.get(name.partition("_")[0], _DEFAULT_COLUMN_WIDTH) * _PIXELS_PER_CHARACTER
        sheet.set_column_pixels(column_index, column_index, width, workbook.add_format({"valign": "top", **style}))
    sheet.write_row(0, 0, columns, workbook.add_format({"bold": True, "bg_color": "#DDE6F0"}))
    row_index = 0
    for row_index, row in enumerate(rows, start=1):
        if row_index > MAX_DATA_ROWS:
            raise TermloopError(f"The list has over {MAX_DATA_ROWS:,} rows, too many for .xlsx. Write it as .csv.")
        for column_index, value in enumerate(row):
            if value and isinstance(value, str):
                # Unlike `write`, `write_string` makes no formulas or links. Only a leading apostrophe needs escaping,
                # because the importer unescapes every cell.
                text = escape_formula(value) if value[0] == "'" else value
                sheet.write_string(row_index, column_index, sanitize_xml_text(text))
            elif value not in (None, ""):
                sheet.write_number(row_index, column_index, value)
    sheet.freeze_panes("B2")
    sheet.set_selection("B2")
    sheet.autofilter(0, 0, row_index, len(columns) - 1)
    if is_review:
        # With no error message, "y" and "ja" can be typed too.
        validation = {"validate": "list", "source": ["yes", "no"], "show_error": False}
        sheet.data_validation(1, columns.index("verdict"), max(row_index, 1), columns.index("verdict"), validation)
