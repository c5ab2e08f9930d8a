"""Reading a term list in any format: the format is detected from the file's suffix and first bytes.

To add a format, write a reader in this package and add its suffixes to `_SUFFIXES`. Call a reader of tables from
`read_tables`, so that `schema` interprets its rows. Call any other reader from `read_term_list`.
"""

import logging
import re
from pathlib import Path

from termloop.errors import TermloopError
from termloop.io.decoding import decode_text, read_bytes
from termloop.project.verdicts.submissions import MAX_TERM_LENGTH
from termloop.termlists.readers.delimited import TABLE_SUFFIXES, read_text_table
from termloop.termlists.record import TermRecord
from termloop.termlists.schema.columns import MissingLanguageError
from termloop.termlists.schema.languages import parse_language_label
from termloop.termlists.schema.rows import TableParser
from termloop.termlists.schema.tables import Table
lazy from termloop.termlists.readers.xlsx import read_workbook
lazy from termloop.termlists.readers.xml import read_termbase

log = logging.getLogger(__name__)

PLAIN_TEXT_SUFFIXES = ("", ".txt", ".text", ".utf8", ".lst", ".list", *TABLE_SUFFIXES)
NON_TABLE_EXPORT_SUFFIXES = (".txt", ".tbx", ".xml")
"""Those of the exports that can be imported but have no status column."""
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_TERMBASE_SUFFIXES = (".tbx", ".tbxm", ".xml", ".tmx")
_SUFFIXES = (*PLAIN_TEXT_SUFFIXES, ".jsonl", *_WORKBOOK_SUFFIXES, *_TERMBASE_SUFFIXES)

ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # an .xls file, or an .xlsx file that has a password
_XML_SIGNATURE = re.compile(rb"\W{0,8}<(?:\?xml|martif|tbx|mtf)\b")


def read_term_list(
    path: str | Path, lang: str | None = None, column: str | None = None, *, lenient: bool = False
) -> list[TermRecord]:
    """Return the terms of the review table, export or glossary at `path`, in order.

    Of several languages, `lang` is read, unless `column` gives a heading, a language or a 1-based column number. If
    `lenient`, a file that has only another language is read too. If `lang` is None, it is English and lenient.
    """
    path, lenient, selector = Path(path), lenient or not lang, (column or "").strip() or None
    lang = parse_language_label(lang or "en") or lang or "en"
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES and path.is_file():
        raise TermloopError(f"{path} is a {suffix} file, which Termloop does not read. Save it as .xlsx, .csv or .tbx.")
    data = read_bytes(path)
    if data.startswith(_OLE_SIGNATURE):
        raise TermloopError(f"{path} has a password, or is in an old format. Save it as .xlsx, with no password.")
    is_xml = suffix in _TERMBASE_SUFFIXES or _XML_SIGNATURE.match(data[:64].replace(b"\0", b""))
    if is_xml and not _is_workbook(data, path):
        records = read_termbase(data, str(path), lang, selector, lenient)
    else:
        records = _parse_tables(read_tables(data, path, lang, selector), lang, selector, lenient)
    for record in records:
        if len(record.term) > MAX_TERM_LENGTH:
            problem = f"{path}, {record.location}: over {MAX_TERM_LENGTH} characters, so not a term"
            raise TermloopError(f"{problem}. Put one term on each row, and look for a stray quotation mark.")
    return records


def read_tables(data: bytes, path: Path, lang: str, selector: str | None = None) -> list[Table]:
    """Return the tables in `data`, the content of `path`. `lang` and `selector` are as for `find_header`."""
    if _is_workbook(data, path):
        return read_workbook(data, str(path), lang, selector)
    return [read_text_table(decode_text(data, str(path), lang), path, lang, selector)]


def _is_workbook(data: bytes, path: Path) -> bool:
    return path.suffix.lower() in _WORKBOOK_SUFFIXES or data.startswith(ZIP_SIGNATURE)


def _parse_tables(tables: list[Table], lang: str, selector: str | None, lenient: bool) -> list[TermRecord]:
    parsers = [TableParser(table) for table in tables if table.rows]
    records_by_sheet, errors = {}, []
    for parser in _select_sheets(parsers, lang, selector) if len(parsers) > 1 else parsers:
        try:
            records_by_sheet[parser.table.sheet_name] = parser.parse_records(lang, selector, lenient)
        except MissingLanguageError as error:
            if parser.has_answers:
                raise
            errors.append(error)
    if errors and not records_by_sheet:
        raise errors[0]
    for parser in parsers:
        if parser.table.sheet_name not in records_by_sheet:
            log.warning(f"{parser.table.name} is passed over: it is not headed as the other terms are.")
    return [record for records in records_by_sheet.values() for record in records]


def _select_sheets(parsers: list[TableParser], lang: str, selector: str | None) -> list[TableParser]:
    """Return the sheets with answers; or else those named for the language; or else those with a header."""
    sheet_languages = {parser: parse_language_label(parser.table.sheet_name) for parser in parsers}
    expected_lang = parse_language_label(selector or "") or lang
    unlabeled = [parser for parser in parsers if not sheet_languages[parser]]
    selected = (
        [parser for parser in parsers if parser.has_answers]
        or [parser for parser in parsers if sheet_languages[parser] == expected_lang]
        or [parser for parser in unlabeled if parser.table.has_header]
        or unlabeled
    )
    if len(selected) == 1 or any(parser.table.has_header or parser.has_answers for parser in selected):
        return selected
    names = ", ".join(repr(parser.table.sheet_name) for parser in parsers)
    problem = f"{parsers[0].table.file_name}: it is unclear which of the sheets {names} hold terms in {lang!r}"
    raise TermloopError(f"{problem}. Put the heading `term` above each column of terms.")
