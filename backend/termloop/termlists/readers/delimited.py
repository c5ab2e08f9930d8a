"""Reading CSV, TSV, plain lists and JSON Lines as tables."""

import csv
import json
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from termloop.errors import TermloopError
from termloop.io.delimited import parse_rows, split_first_lines, split_line
from termloop.project.verdicts.decisions import Status
from termloop.termlists.schema.cells import FORM_SEPARATOR, parse_answer, unescape_formula
from termloop.termlists.schema.headings import find_header, parse_heading
from termloop.termlists.schema.statuses import parse_status
from termloop.termlists.schema.tables import Table, check_table_size

log = logging.getLogger(__name__)

TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_MAX_LINE_LENGTH = 100_000
_DELIMITERS = "\t;,|"
_LIST_MARKER = re.compile(r"^ *(?:[-*•]|\d{1,4}[.)]) +(?=\S)", re.MULTILINE)
_CODE_FENCE = re.compile(r"^```\w*(?= *$)", re.MULTILINE)
_COMMENT = re.compile(r"^#(?: .*)?$", re.MULTILINE)
_SEPARATOR_HINT = re.compile(r'\A"?sep=.?"?[\t;,|]*$', re.MULTILINE)
_TITLE = re.compile(r"\A\n*(?:[^\n;,|]+\n){1,4}\n")
_QUOTED_CELL = re.compile(r'(?<![^\n,;| ])"(?:[^"]++|"")*+"(?=[,;|]|$)', re.MULTILINE)
_BRACKETED = re.compile(r"\([^()]*\)|\[[^][]*\]")


def read_text_table(text: str, path: Path, lang: str, selector: str | None) -> Table:
    """Return the table in `text`, the content of `path`. `lang` and `selector` are as for `find_header`."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    check_table_size(str(path), rows=text.count("\n"))
    long_line = re.search(f"^.{{{_MAX_LINE_LENGTH + 1}}}", text, re.MULTILINE)
    if long_line:
        number = text.count("\n", 0, long_line.start()) + 1
        raise TermloopError(f"{path}, line {number}: over {_MAX_LINE_LENGTH:,} characters. Put one term on each line.")
    text = _SEPARATOR_HINT.sub("", _CODE_FENCE.sub("", text))
    if path.suffix.lower() == ".jsonl":
        return _parse_json_lines(text, path)
    try:
        return _parse_with_header(text, path, lang, selector) or _parse_without_header(text, path, selector)
    except csv.Error as error:
        raise TermloopError(f"{path} is not a readable table: {error}. Look for a stray quotation mark.") from error


def _iterate_lines(text: str) -> Iterator[str]:
    """Yield one line at a time. `io.StringIO` would copy the whole text at four bytes a character."""
    return (line[0] for line in re.finditer(".+\n?|\n", text))


def _parse_with_header(text: str, path: Path, lang: str, selector: str | None) -> Table | None:
    """Return the table for the delimiter that gives the best header, or None if no delimiter gives one."""
    is_txt = path.suffix.lower() not in TABLE_SUFFIXES
    splits = split_first_lines(_iterate_lines(text), _DELIMITERS).items()
    headers = {delimiter: header for delimiter, rows in splits if (header := find_header(rows, lang, selector, is_txt))}
    if not headers:
        return None
    delimiter = max(headers, key=headers.__getitem__)
    header = headers[delimiter]
    if is_txt and len(header.headings) == 1:
        log.warning(f"{path}, line {header.row}: {header.headings[0].text!r} is taken as a heading, not a term.")
    rows = _parse_numbered_rows(text, delimiter, path, first_row=header.row)
    for row, cells in rows.items():
        if len(header.headings) == 2 and delimiter != "\t" and any(cells[2:]):
            advice = "Put quotation marks around a term that holds the separator."
            raise TermloopError(f"{path}, row {row}: more cells than the header has. {advice}")
    return Table.from_rows(header, rows, str(path))


def _parse_without_header(text: str, path: Path, selector: str | None) -> Table:
    text = _COMMENT.sub("", text)
    if 2 * len(_LIST_MARKER.findall(text)) > sum(map(bool, text.splitlines())):
        text = _LIST_MARKER.sub("", text)
    delimiter = _detect_delimiter(text, path, selector)
    table = Table.from_rows(None, _parse_numbered_rows(text, delimiter, path), str(path))
    return replace(table, is_plain_list=path.suffix.lower() not in TABLE_SUFFIXES and delimiter not in text)


def _detect_delimiter(text: str, path: Path, selector: str | None) -> str:
    """Return the delimiter of a file with no header; a tab if it has one column.

    Terms contain commas and semicolons, so these are delimiters only before an answer, or on nearly every line.
    """
    # A tab or newline inside a quoted cell is not structure.
    text = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].split()), text)
    if "\t" in text:
        return "\t"
    lines = list(islice(filter(str.strip, _iterate_lines(_TITLE.sub("", text[:_MAX_LINE_LENGTH]))), 1000))
    is_table = path.suffix.lower() in TABLE_SUFFIXES
    for delimiter in _DELIMITERS[1:]:
        delimited = [line for line in lines if re.search(rf"[{delimiter}](?!\d+[-,])", _BRACKETED.sub("", line))]
        rows = [split_line(line, delimiter) for line in delimited]
        answer_count = sum(parse_answer(cells[-1].strip()) is not None for cells in rows if cells[1:])
        if 3 * answer_count >= max(len(lines), 1):
            return delimiter
        if len(delimited) <= 0.8 * len(lines) or not (is_table or (delimiter == ";" and lines[1:])):
            continue
        ambiguous_line = next((line.strip() for line in delimited if _may_be_one_term(line, delimiter)), None)
        if selector or ambiguous_line is None:
            return delimiter
        if is_table:
            raise TermloopError(
                f"{path} has no header, so {ambiguous_line[:60]!r} is ambiguous: {delimiter!r} may separate columns "
                "or be part of the cell. Add the heading `term` as the first line to read whole lines, or select a "
                "column with --column 1."
            )
        advice = f"If {delimiter!r} separates columns, select one with --column 1."
        log.warning(f"{path}: each line, such as {ambiguous_line[:60]!r}, is read as one term. {advice}")
    return "\t"


def _may_be_one_term(line: str, delimiter: str) -> bool:
    """Return whether the first `delimiter` is spaced like punctuation, as in "pump, fuel", and no status follows."""
    if delimiter == "|" or not re.match(rf' *[^" {delimiter}][^{delimiter}]*{delimiter} +[^"\s{delimiter}]', line):
        return False
    second_cell = split_line(line, delimiter)[1].strip().casefold()
    return parse_answer(second_cell) is None and parse_status(second_cell) is None and second_cell not in Status


def _parse_numbered_rows(text: str, delimiter: str, path: Path, first_row: int = 1) -> dict[int, list[str]]:
    """Return the non-empty rows from line `first_row` on, by 1-based row number."""
    check_table_size(str(path), cells=text.count(delimiter))
    lines = islice(_iterate_lines(text), first_row - 1, None)
    rows = parse_rows(lines, delimiter) if delimiter in text else ([_unquote_cell(line)] for line in lines)
    numbered_rows = enumerate(rows, start=first_row)
    return {row: list(map(unescape_formula, cells)) for row, cells in numbered_rows if any(map(str.strip, cells))}


def _unquote_cell(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if re.fullmatch('"(?:[^"]|"")*"', cell) else cell


def _parse_json_lines(text: str, path: Path) -> Table:
    """Return a table with one column for each key, so that a field has the same meaning as in CSV."""
    rows: dict[int, list[str]] = {}
    keys = {"term": None}  # an ordered set
    for number, line in enumerate(_iterate_lines(text), start=1):
        if line.strip():
            try:
                fields = {key.strip().casefold(): value for key, value in json.loads(line).items()}
            except (ValueError, AttributeError, RecursionError) as error:
                raise TermloopError(f'{path}, line {number}: not a JSON object such as {{"term": "…"}}.') from error
            if "term" not in fields:
                raise TermloopError(f'{path}, line {number}: the object has no "term".')
            keys |= dict.fromkeys(fields)
            check_table_size(str(path), columns=len(keys), cells=len(keys) * (len(rows) + 1))
            rows[number] = [_format_json_value(fields.get(key)) for key in keys]
    return Table(str(path), "", [parse_heading(_format_json_value(key)) for key in keys], rows)


def _format_json_value(value: object) -> str:
    text = FORM_SEPARATOR.join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return text.encode(errors="replace").decode()  # JSON can hold lone surrogates
