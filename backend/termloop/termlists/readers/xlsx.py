"""Reading the sheets of an Excel workbook as tables."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import reduce
from io import BytesIO
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from termloop.errors import TermloopError
from termloop.io.archives import MAX_UNPACKED_BYTES, check_zip
from termloop.io.decoding import check_unpacked_size
from termloop.io.delimited import HEADER_SEARCH_ROWS
from termloop.termlists.schema.cells import unescape_formula
from termloop.termlists.schema.headings import find_header
from termloop.termlists.schema.tables import Table, check_table_size

_MAX_TAGS = 40_000_000
_MAX_TAGS_PER_ITEM = 1_000_000  # in one row, in one shared string, or in a part that has neither
_ROW_NUMBER = re.compile(rb"""<(?:\w+:)?row\s[^<>]*?\br\s*=\s*["'](\d{1,20})""")
# The column and row of a cell that has content. Cells that only have a style often extend to the end of the sheet.
_CELL_REFERENCE = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']([A-Za-z]{1,9})(\d{1,20})[^<>]*+(?<!/)>\s*<[^/]""")
_SHARED_STRING_START = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_STRING_ID = re.compile(rb"""\bt\s*=\s*["']s["'][^<>]*+>\s*<(?:\w+:)?v>\s*(\d{1,20})""")
_UNREFERENCED_ROW = re.compile(rb"<(?:\w+:)?row(?![^<>]*?\sr\s*=)[\s/>]")
_UNREFERENCED_CELL = re.compile(rb"<(?:\w+:)?c(?![^<>]*?\sr\s*=)[\s/>]")


def read_workbook(data: bytes, file_name: str, lang: str, selector: str | None) -> list[Table]:
    """Return the visible, non-empty sheets in `data`, the content of `file_name`. A formula gives its stored result.

    `lang` and `selector` are as for `find_header`.
    """
    check_zip(data, file_name)
    tables = []
    try:
        _check_archive(ZipFile(BytesIO(data)), file_name)
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                rows = dict(_read_rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)))
                header = find_header((rows.get(i + 1, []) for i in range(HEADER_SEARCH_ROWS)), lang, selector)
                tables.append(Table.from_rows(header, rows, file_name, sheet.name))
    except (CalamineError, expat.ExpatError, BadZipFile, OSError, LookupError, ValueError) as error:
        message = f"{file_name} is not a readable Excel workbook ({error}). Save it again as .xlsx."
        raise TermloopError(message) from error
    return [table for table in tables if table.rows]


def _check_archive(archive: ZipFile, file_name: str) -> None:
    """Apply the size limits before calamine allocates memory, and check that the XML of the cells is well-formed.

    calamine does not match end tags, so it would misread a damaged part without an error.
    """
    names = [name for name in archive.namelist() if name.lower().endswith((".xml", ".rels"))]
    # calamine also reads ODS and XLSB, whose sizes are not checked here.
    if not any(re.search(r"workbook[^/]*\.xml$", name.lower()) for name in names):
        raise ValueError("it has no xl/workbook.xml")
    cell_count = string_count = tag_count = area = 0
    for name in (name for name in names if "calcChain" not in name):
        item_tag_count = 0
        for chunk in _read_chunks(archive, name):
            if b"<\0" in chunk:  # calamine would read the part as empty
                raise ValueError(f"{name} is not UTF-8")
            string_count += chunk.count(b"<si>")
            cell_count += chunk.count(b"<c ")
            tag_count += chunk.count(b"<")
            item_tag_count = 0 if b"row>" in chunk or b"si>" in chunk else item_tag_count + chunk.count(b"<")
            check_table_size(file_name, cells=max(cell_count, string_count))
            if tag_count > _MAX_TAGS or item_tag_count > _MAX_TAGS_PER_ITEM:
                raise TermloopError(f"{file_name} has too much markup to read. Copy the terms to a new workbook.")
    for name in names:
        if "worksheets/" in name.lower():
            area += _measure_area(_read_chunks(archive, name), file_name)
            check_table_size(f"{file_name}, from A1 to its last used row and column,", cells=area)
        if re.search("worksheets/|sharedstrings", name.lower()):
            expat.ParserCreate().ParseFile(archive.open(name))
    # calamine copies a shared string into each cell that uses it.
    string_parts = (archive.read(name) for name in names if "sharedstrings" in name.lower())
    sizes = [len(item) for part in string_parts for item in _SHARED_STRING_START.split(part)[1:]]
    if max(sizes, default=0) * area > MAX_UNPACKED_BYTES:
        chunks = (chunk for name in names for chunk in _read_chunks(archive, name))
        text_size = sum(sizes[int(string_id)] for chunk in chunks for string_id in _SHARED_STRING_ID.findall(chunk))
        check_unpacked_size(text_size, MAX_UNPACKED_BYTES, file_name)


def _read_chunks(archive: ZipFile, name: str) -> Iterator[bytes]:
    with archive.open(name) as part:
        yield from iter(lambda: part.read(2**20), b"")


def _measure_area(chunks: Iterator[bytes], file_name: str) -> int:
    """Return an upper bound on the cells that calamine allocates for a sheet: a dense rectangle, at 32 bytes a cell."""
    height = width = last_row = unreferenced_width = 0
    overlap = b""  # for a tag that spans two chunks
    for chunk in chunks:
        window, overlap = overlap + chunk, chunk[-1024:]
        references = _CELL_REFERENCE.findall(window)
        height = max([height, *(int(row) for _, row in references)])
        width = max([width, *map(_parse_column_letters, {column for column, _ in references})])
        # A row or cell with no `r` attribute follows the previous one.
        last_row = max([last_row + len(_UNREFERENCED_ROW.findall(chunk)), *map(int, _ROW_NUMBER.findall(window))])
        row_widths = (len(_UNREFERENCED_CELL.findall(row)) for row in window.split(b"row>"))
        unreferenced_width = max(unreferenced_width, *row_widths)
        check_table_size(file_name, rows=max(height, last_row))
    return (max(height, last_row) if unreferenced_width else height) * (width + unreferenced_width)


def _parse_column_letters(letters: bytes) -> int:
    """Return the 1-based column number: 1 for "A", 27 for "AA"."""
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters.upper(), 0)


def _read_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    """Yield the 1-based number and the cells of each non-empty row, from column A to its last non-empty cell."""
    # `iter_rows` includes leading empty rows, but not leading empty columns.
    _, first_column = sheet.start or (0, 0)
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for row, values in enumerate(rows, start=1):
        if values.count("") < len(values):
            cells = [""] * first_column + list(map(_format_cell, values))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield row, cells


def _format_cell(value: object) -> str:
    if isinstance(value, str):
        return unescape_formula(value).strip()
    if isinstance(value, float):
        return str(value).removesuffix(".0")  # calamine returns every number as a float
    if type(value) is date:
        return f"{value} 00:00:00"  # the time distinguishes a date cell from text that looks like a date
    return value.value if isinstance(value, CellError) else str(value)
