"""Reading files with one document in each record: JSON Lines, JSON, Label Studio tasks, CSV and TSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from termloop.errors import TermloopError
from termloop.io.delimited import parse_rows, split_first_lines

MAX_RECORDS = 1_000_000
MAX_JSON_VALUES = 10_000_000

_TEXT_FIELDS = "text texte tekst texto testo full_text fulltext body content contents abstract html sentence"
_PROSE = re.compile(r"\s*(?:\S+\s+){3}\S")  # at least four words


class Record(NamedTuple):
    source: str
    text: str
    error: str = ""
    """Why the record has no text, as the rest of a sentence that starts with `source`."""


class _Header(NamedTuple):
    row: int
    """1-based."""
    cells: list[str]
    text_column: int
    delimiter: str


def parse_json_records(text: str, name: str) -> list[Record]:
    """Return the records in `text`, the content of the file `name`: a JSON list, one object, or JSON Lines."""
    if sum(map(text.count, "[{")) + text.count(",") - text.count(", ") > MAX_JSON_VALUES:
        raise TermloopError(f"{name} has over {MAX_JSON_VALUES:,} values. Split it into smaller files.")
    try:
        root = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        records = _collect_within_limit(_parse_json_lines(text, name), name)
        if 2 * sum(record.error.startswith("is not") for record in records) > len(records):
            raise TermloopError(f"{name} is not valid JSON ({error}). Get a new copy.") from error
    else:
        values = enumerate(_collect_within_limit(_unwrap_records(root), name), start=1)
        records = [_build_json_record(value, f"{name}, record {number}") for number, value in values]
    if records and all(record.error for record in records):
        raise TermloopError(f'{name} has no record with a "text" field. Give the field with the text that name.')
    return records


def _parse_json_lines(text: str, name: str) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), start=1):
        if line.strip():
            location = f"{name}, line {number}"
            try:
                yield _build_json_record(json.loads(line.rstrip().removesuffix(","), strict=False), location)
            except ValueError, RecursionError:
                yield Record(location, "", "is not valid JSON.")


def _unwrap_records(root: object) -> list[object]:
    """Return the records in the JSON value `root`, which may wrap them, as in {"tasks": […]}."""
    if isinstance(root, dict) and _find_text_field(root) is None:
        lists = [value for value in root.values() if isinstance(value, list)]
        return lists[0] if len(lists) == 1 else [root]
    return root if isinstance(root, list) else [root]


def _build_json_record(value: object, location: str) -> Record:
    fields = value if isinstance(value, dict) else {"text": value}
    source, text, task_data = _format_source(location, fields), _get_text(fields), fields.get("data")
    if text is None and isinstance(task_data, dict):
        # Each Label Studio project names its own field, so fall back to the only one that holds prose.
        prose = [field for field in task_data.values() if isinstance(field, str) and _PROSE.match(field)]
        text = prose[0] if len(prose) == 1 and _get_text(task_data) is None else _get_text(task_data)
    if text is None:
        return Record(source, "", 'has no "text" field.')
    return Record(source, text.encode(errors="replace").decode())


def _get_text(fields: Mapping[str, object]) -> str | None:
    position = _find_text_field(fields)
    value = None if position is None else list(fields.values())[position]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n\n".join(value)
    return value if isinstance(value, str) else None


def parse_table_records(text: str, name: str) -> list[Record]:
    """Return a record for each row of `text`, the content of the CSV or TSV file `name`. A title is skipped."""
    csv.field_size_limit(2**31 - 1)
    lines = io.StringIO(text, newline=None)
    header = _find_header(lines, name)
    lines.seek(0)
    rows = parse_rows(islice(lines, header.row, None), header.delimiter, len(header.cells))
    records = []
    for number, cells in _collect_within_limit(_enumerate_nonempty(rows, header.row + 1, name), name):
        if cells == header.cells:
            continue
        if len(header.cells) == 1:
            cells = [f"{header.delimiter} ".join(cells)]
        source = _format_source(f"{name}, row {number}", dict(zip(header.cells, cells, strict=False)))
        if "".join(cells[len(header.cells) :]).strip():
            records.append(Record(source, "", "has more cells than the header. Put its text in quotation marks."))
        else:
            records.append(Record(source, cells[header.text_column] if header.text_column < len(cells) else ""))
    return records


def _enumerate_nonempty(rows: Iterable[list[str]], number: int, name: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the non-empty `rows` with their numbers, counting from `number`."""
    try:
        for cells in rows:
            if "".join(cells).strip():
                yield number, cells
            number += 1
    except csv.Error as error:
        raise TermloopError(f"{name}, row {number}: {error}. Look for a stray quotation mark.") from error


def _collect_within_limit[T](records: Iterable[T], name: str) -> list[T]:
    collected = list(islice(records, MAX_RECORDS + 1))
    if len(collected) > MAX_RECORDS:
        raise TermloopError(f"{name} has over {MAX_RECORDS:,} records. Split it into smaller files.")
    return collected


def _find_header(lines: Iterable[str], name: str) -> _Header:
    """Return the row with a text heading that has the most non-empty cells; of equals, the first."""
    # A header of one column fits every delimiter, and the first is selected.
    delimiters = "\t,;|" if name.lower().removesuffix(".gz").endswith(".tsv") else ",;\t|"
    headers = [
        _Header(row, cells, text_column, delimiter)
        for delimiter, rows in split_first_lines(lines, delimiters).items()
        for row, cells in enumerate(rows, start=1)
        if (text_column := _find_text_field(cells)) is not None
    ]
    if not headers:
        raise TermloopError(f'{name} has no column headed "text". Give the column with the text that heading.')
    return max(headers, key=lambda header: (sum(map(bool, header.cells)), -header.row))


def _find_text_field(names: Iterable[str]) -> int | None:
    """Return the index of the one of `names` that comes first in `_TEXT_FIELDS`, or None."""
    normalized = [name.strip().casefold().replace(" ", "_") for name in names]
    return next((normalized.index(name) for name in _TEXT_FIELDS.split() if name in normalized), None)


def _format_source(location: str, fields: Mapping[str, object]) -> str:
    """Return `location`, followed by the record's `id` field in parentheses if it has one."""
    value = next((value for field, value in fields.items() if field.strip().lower() == "id"), "")
    label = " ".join(str(value).split())[:80].encode(errors="replace").decode() if isinstance(value, str | int) else ""
    return f"{location} ({label})" if label else location
