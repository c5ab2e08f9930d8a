"""Selecting the cells of a table that hold the terms in one language."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

from termloop.errors import TermloopError
from termloop.termlists.schema.cells import parse_answer
from termloop.termlists.schema.headings import ColumnRole, Heading
from termloop.termlists.schema.languages import WORD, parse_language_label, select_language_column
from termloop.termlists.schema.tables import Table

type TermCells = dict[int, dict[int, str]]
"""By 0-based column, then by 1-based row."""


class MissingLanguageError(TermloopError):
    """A table has no terms in the requested language or column. Another sheet of its workbook may have them."""


def select_term_cells(table: Table, lang: str, selector: str | None, *, has_answers: bool, lenient: bool) -> TermCells:
    """Return the cells of `table` that hold terms in `lang`, or raise MissingLanguageError.

    `selector`, the value of --column, takes precedence: it is a heading, a language or a 1-based column number. If the
    table `has_answers`, its unlabeled terms are assumed to be in `lang`. If `lenient`, `lang` is only a preference.
    """
    if selector:
        columns = _match_selector(table, selector)
        if columns:
            return _get_columns(table, columns)
        lang = parse_language_label(selector) or ""
        if not lang:
            raise _build_column_error(table, f"has no column {selector!r}")
    if table.has_header:
        return _select_by_heading(table, lang, has_answers, lenient)
    columns = _find_headerless_columns(table, has_answers)
    return _select_by_content(table, columns, lang, lenient) if columns[1:] else _get_columns(table, columns)


def _match_selector(table: Table, selector: str) -> list[int]:
    if selector.isdecimal():
        return [int(selector) - 1] if 1 <= int(selector) <= len(table.headings) else []
    return [column for column, heading in enumerate(table.headings) if heading.text == selector.casefold()]


def _get_columns(table: Table, columns: Iterable[int]) -> TermCells:
    return {column: table.get_cells(column) for column in columns}


def _select_by_heading(table: Table, lang: str, has_answers: bool, lenient: bool) -> TermCells:
    # A label column gives the language of each row's term, for one side or (None) for the whole table.
    label_columns = {table.headings[column].side: column for column in _find_label_columns(table)}
    headings = {
        # "Source language" may be the heading of the terms themselves.
        column: replace(heading, role=ColumnRole.NAME) if heading.role == ColumnRole.LANGUAGE else heading
        for column, heading in enumerate(table.headings)
        if heading.is_term_column or (heading.role == ColumnRole.LANGUAGE and column not in label_columns.values())
    }
    languages = {column: heading.lang for column, heading in headings.items() if heading.lang}
    unlabeled = sorted(headings.keys() - languages.keys(), key=lambda column: (headings[column].role, column))
    targets = [column for column in unlabeled if headings[column].side == "target"][:1]
    if not (targets or languages):
        # In a monolingual table, the heading "source" means the document in which a term was found.
        unlabeled = [column for column in unlabeled if WORD.findall(headings[column].text) != ["source"]]
    sources = [column for column in unlabeled if headings[column].side != "target"][:1]

    if lang in languages.values() and not (has_answers and sources):
        return _get_columns(table, (column for column in languages if languages[column] == lang))
    sides = {column: _resolve_side(headings[column], label_columns) for column in sources + targets}
    labels = {column: table.get_cells(label_columns[side]) for column, side in sides.items() if side in label_columns}
    if labels:
        return _select_by_row_label(table, labels, lang, lenient)
    if sources and (has_answers or not (languages or targets)):
        return _get_columns(table, sources)
    if sources or targets:
        return _select_by_content(table, sources + targets, lang, lenient)
    if lenient and len(set(languages.values())) == 1:
        return _get_columns(table, languages)
    problem = f"has no column of terms in {lang!r}" if languages else "has no column headed `term`"
    raise _build_column_error(table, problem)


def _find_headerless_columns(table: Table, has_answers: bool) -> list[int]:
    """Return the first non-empty column, which holds terms, and the second if it may hold their translations."""
    columns = table.find_nonempty_columns()[: 1 if has_answers else 2]
    first, *second = (list(table.get_cells(column).values()) for column in columns)
    if 2 * sum(map(str.isdigit, first)) > len(first):
        raise _build_column_error(table, "has no header, and its first column holds numbers")
    if not has_answers and 2 * len(first) < len(table.rows):
        raise _build_column_error(table, "has no header, and its first column is mostly empty")
    # Scores, repeated labels and sparse remarks are not translations.
    translations = {cell for cells in second for cell in cells if not cell[0].isdigit() and parse_answer(cell) is None}
    return columns if 2 * len(translations) > len(first) else columns[:1]


def _select_by_content(table: Table, columns: list[int], lang: str, lenient: bool) -> TermCells:
    """Return the one of `columns`, which are one or two, whose words are in `lang`."""
    first, *second = (table.get_cells(column).values() for column in columns)
    # Exclude a column of definitions (five or more words a cell), which would match `lang` better than any terms.
    second = [cells for cells in second if sum(cell.count(" ") for cell in cells) < 4 * len(cells)]
    position = select_language_column([first, *second], lang)
    if position is None and not lenient:
        raise _build_column_error(table, f"does not say which column is in {lang!r}, and none looks it")
    return _get_columns(table, [columns[position or 0]])


def _find_label_columns(table: Table) -> Iterator[int]:
    """Yield the language columns in which most of the first 50 cells are language labels."""
    for column in table.find_columns(ColumnRole.LANGUAGE):
        cells = list(islice(table.get_cells(column).values(), 50))
        if 2 * sum(parse_language_label(cell) is not None for cell in cells) > len(cells):
            yield column


def _resolve_side(heading: Heading, label_columns: dict[str | None, int]) -> str | None:
    """Return the key in `label_columns` that would apply to the terms under `heading`."""
    if heading.side in label_columns or heading.side == "target":
        return heading.side
    return None if None in label_columns else "source"


def _select_by_row_label(table: Table, labels: dict[int, dict[int, str]], lang: str, lenient: bool) -> TermCells:
    """Return the terms in `lang`. `labels` has the language label of each term, by column and then by row."""
    parse_label = cache(parse_language_label)
    available = sorted({label for by_row in labels.values() for label in by_row.values()})
    if lenient and len(available) == 1:
        lang = parse_label(available[0]) or lang
    if lang not in map(parse_label, available):
        raise build_language_error(table.name, lang, available)
    return {
        column: {row: term for row, term in cells.items() if parse_label(labels[column].get(row, lang)) == lang}
        for column, cells in _get_columns(table, labels).items()
    }


def build_language_error(name: str, lang: str, labels: list[str]) -> MissingLanguageError:
    """Return the error for the file or sheet `name`, which has terms with these language `labels` but not in `lang`."""
    advice = "To take one of those, name it with --column."
    return MissingLanguageError(f"{name} has no terms in {lang!r}. It has: {', '.join(labels[:40])}. {advice}")


def _build_column_error(table: Table, problem: str) -> MissingLanguageError:
    first_row = next(iter(table.rows.values()))
    columns = ", ".join(
        f"{column + 1} ({table.headings[column].text or ''.join(first_row[column : column + 1]).strip()[:30]})"
        for column in table.find_nonempty_columns()[:40]
    )
    advice = "Name the one to take with --column, by its heading or number."
    return MissingLanguageError(f"{table.name} {problem}. Its columns are: {columns}. {advice}")
