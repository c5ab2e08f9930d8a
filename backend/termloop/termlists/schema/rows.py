"""Converting the rows of a review table, an export or a glossary to term records."""

import re
from collections.abc import Iterator

from termloop.errors import TermloopError
from termloop.nlp.term_splitting import split_typed_terms
from termloop.project.verdicts.decisions import Status
from termloop.termlists.record import TermRecord
from termloop.termlists.schema.cells import FORM_SEPARATOR, parse_answer
from termloop.termlists.schema.columns import TermCells, select_term_cells
from termloop.termlists.schema.headings import ColumnRole, is_content_field, is_remark_field
from termloop.termlists.schema.languages import parse_language_label
from termloop.termlists.schema.statuses import BANNED_PATTERN, AdministrativeStatus, parse_status
from termloop.termlists.schema.tables import Table

_VERDICT_LIKE_HEADINGS = ("decision", "keep", "accept", "accepted", "approved", "answer", "ok", "is_term")
_STATUSES = {status.value: status for status in Status}
_ANSWER_BY_STATUS = {Status.ACCEPTED: True, Status.REJECTED: False}
_EXPORTED_SCORE = {Status.ACCEPTED: re.compile(r"1([.,]0+)?"), Status.REJECTED: re.compile(r"0([.,]0+)?")}
_BAN_REMARK = re.compile(rf"(?i)(?:^|; ?)(?:(?:{BANNED_PATTERN})(?: ?term)? ?(?:$|[;:,.!(–-])|deprecated |forbidden )")
_BAN_SUFFIX = re.compile(rf" [(\[](?:{BANNED_PATTERN})[)\]]$", re.IGNORECASE)
_SCORE_BELOW_ONE = re.compile(r"0([.,]\d+)?")
# Some libraries store a workbook's dates as ISO 8601 text in UTC.
_DATE_CELL = r"\d{4}-\d\d-\d\d(?: 00:00:00|T00:00:00(?:\.0+)?Z)"
_CONVERTED_TERM = re.compile(rf"#(?:NAME|NOM|NAAM|¿NOMBRE|NOME)\?|#(?:VALUE|REF)!|{_DATE_CELL}")


class TableParser:
    """Classifies one table as a review table, an export or a glossary, and parses its rows accordingly."""

    def __init__(self, table: Table) -> None:
        """Find the verdicts and export statuses of `table`, which must have rows."""
        self.table = table
        self._verdict_columns = table.find_columns(ColumnRole.VERDICT)
        second_column = None if table.has_header else table.find_nonempty_columns()[0] + 1
        cells = table.get_cells_under("status") if second_column is None else table.get_cells(second_column)
        status_cells = {row: cell.casefold() for row, cell in cells.items()}
        self._status_cells = status_cells if _is_export(table, set(status_cells.values())) else {}
        if second_column is not None and not self._status_cells and _is_verdict_column(list(cells.values())):
            self._verdict_columns = [second_column]
        self.has_answers = bool(self._verdict_columns or self._status_cells)
        """Whether the table is a review table or an export, and not a glossary."""

    def parse_records(self, lang: str, selector: str | None, lenient: bool) -> list[TermRecord]:
        """Return a record for each term. `lang`, `selector` and `lenient` are as for `select_term_cells`."""
        table = self.table
        if table.has_heading("suggestion") and not self._verdict_columns:
            problem = "has the model's suggestions but no `verdict` column"
            raise TermloopError(f"{table.name} {problem}. Put that heading back.")
        terms = select_term_cells(table, lang, selector, has_answers=self.has_answers, lenient=lenient)
        for row, term in _iterate_cells(terms):
            if _CONVERTED_TERM.fullmatch(term):
                advice = "Type it again, with an apostrophe in front."
                raise _build_row_error(table, row, f"a spreadsheet has turned the term into {term!r}. {advice}")
        if not self._verdict_columns and (table.has_header or not self.has_answers):
            _check_no_unlabeled_verdicts(table, terms)
        return list(self._parse_answers(terms) if self.has_answers else _parse_glossary(table, terms))

    def _parse_answers(self, terms: TermCells) -> Iterator[TermRecord]:
        table, verdicts, statuses = self.table, self._parse_verdicts(), self._parse_statuses()
        forms, scores = table.get_cells_under("forms"), table.get_cells_under("score")
        # In a table from another source, `annotator` may be the author of the entry.
        annotators = table.get_cells_under("annotator") if table.has_heading("suggestion", "forms", "related") else {}
        # Termloop writes one term in each row, even if it contains a semicolon. A row that a person adds lacks these.
        generated_rows = {*scores, *forms, *annotators, *table.get_cells_under("suggestion")}
        has_languages = table.find_columns(ColumnRole.LANGUAGE) or any(table.headings[column].lang for column in terms)
        for row in verdicts:
            if not has_languages and not any(row in cells for cells in terms.values()):
                raise _build_row_error(table, row, "a verdict with no term.")
        for row, cell in _iterate_cells(terms):
            status, score = statuses.get(row), scores.get(row, "")
            # A person who changes a status leaves the exported score unchanged.
            is_edited = row in scores and status in _EXPORTED_SCORE and not _EXPORTED_SCORE[status].fullmatch(score)
            for term in [cell] if row in generated_rows else _split_cell(table, cell):
                yield TermRecord(
                    table.describe_row(row),
                    term,
                    accepted=verdicts.get(row, _ANSWER_BY_STATUS.get(status) if status else None),
                    forms=tuple(filter(None, forms.get(row, "").split(FORM_SEPARATOR))),
                    status=status,
                    is_glossary_row=False,
                    is_manual_verdict=row in verdicts or is_edited,
                    annotator=annotators.get(row, ""),
                    has_score=row in scores,
                )

    def _parse_verdicts(self) -> dict[int, bool]:
        verdicts: dict[int, bool] = {}
        for column in self._verdict_columns:
            for row, cell in self.table.get_cells(column).items():
                answer = parse_answer(cell)
                if answer is None:
                    raise _build_row_error(self.table, row, f"the verdict {cell[:60]!r} is not yes, no or empty.")
                if verdicts.setdefault(row, answer) != answer:
                    raise _build_row_error(self.table, row, "two verdict columns disagree. Keep one of them.")
        return verdicts

    def _parse_statuses(self) -> dict[int, Status]:
        for row, cell in self._status_cells.items():
            if cell not in _STATUSES:
                raise _build_row_error(self.table, row, f"the status {cell!r} is not one of: {', '.join(_STATUSES)}.")
        return {row: _STATUSES[cell] for row, cell in self._status_cells.items()}


def _build_row_error(table: Table, row: int, message: str) -> TermloopError:
    return TermloopError(f"{table.name}, row {row}: {message}")


def _iterate_cells(terms: TermCells) -> Iterator[tuple[int, str]]:
    return (item for cells in terms.values() for item in cells.items())


def _split_cell(table: Table, cell: str) -> list[str]:
    return split_typed_terms(cell) if ";" in cell and not table.is_plain_list else [cell]


def _is_export(table: Table, statuses: set[str]) -> bool:
    """Return whether the `statuses` are an export's. A glossary has "accepted" among others, and has no score."""
    known = statuses & _STATUSES.keys()
    if not table.has_header:
        return 2 * len(known) > len(statuses)
    return bool(known) and (known == statuses or bool(known - set(_ANSWER_BY_STATUS)) or table.has_heading("score"))


def _is_verdict_column(cells: list[str]) -> bool:
    """Return whether a column with no heading clearly holds verdicts. A column of only "n" may mean "noun"."""
    answers = {cell for cell in cells if parse_answer(cell) is not None}
    is_unambiguous = len(set(map(parse_answer, answers))) == 2 or any(len(cell) > 1 for cell in answers)
    return is_unambiguous and _is_mostly_answers(cells)


def _is_mostly_answers(cells: list[str]) -> bool:
    answer_count = sum(parse_answer(cell) is not None for cell in cells)
    # Counts and scores also contain "1".
    is_numeric = all(cell[0].isdigit() for cell in cells) and (answer_count < len(cells) or "0" not in cells)
    return 2 * answer_count > len(cells) and not is_numeric


def _check_no_unlabeled_verdicts(table: Table, terms: TermCells) -> None:
    for column in table.find_columns(ColumnRole.UNKNOWN):
        heading = table.headings[column].text
        if column in terms or heading in ("preferred", "dnt", "long_forms"):
            continue
        cells = list(table.get_cells(column).values())
        if _is_mostly_answers(cells) or (heading in _VERDICT_LIKE_HEADINGS and cells):
            problem = f"it is unclear whether {table.describe_column(column)} holds verdicts"
            advice = "Head the columns `term` and `verdict` if it does; delete that column if it does not."
            raise TermloopError(f"{table.name}: {problem}. {advice}")


def _parse_glossary(table: Table, terms: TermCells) -> Iterator[TermRecord]:
    is_banned_sheet = _is_banned_sheet(table)
    scores = table.get_cells_under("score") if table.has_heading("forms", "frequency", "documents") else {}
    for term_column, cells in terms.items():
        banned_rows, pending_rows = set(cells if is_banned_sheet else ()), set[int]()
        for column in _find_attribute_columns(table, term_column, terms):
            for row, status in _find_restrictions(table, column, cells):
                (banned_rows if status == AdministrativeStatus.BANNED else pending_rows).add(row)
        for row, cell in cells.items():
            has_low_score = bool(_SCORE_BELOW_ONE.fullmatch(scores.get(row, "")))
            for text in _split_cell(table, cell):
                term, ban_count = _BAN_SUFFIX.subn("", text)
                accepted = False if ban_count or row in banned_rows else None if row in pending_rows else True
                yield TermRecord(table.describe_row(row), term, accepted, has_low_score=has_low_score)


def _is_banned_sheet(table: Table) -> bool:
    """Return whether the sheet's name bans its terms, as "Forbidden terms" and "Forbidden (EN)" do."""
    if not re.match(rf"(?:{BANNED_PATTERN})\b", table.sheet_name, re.IGNORECASE):
        return False
    prefix, _, last_word = table.sheet_name.rpartition(" ")
    qualifier = last_word.strip("()")
    is_qualified = last_word.casefold() == "list" or qualifier.isdigit() or parse_language_label(qualifier)
    if parse_status(prefix if prefix and is_qualified else table.sheet_name) != AdministrativeStatus.BANNED:
        advice = "Rename it to `Forbidden` to reject its terms, or to `Terms` to accept them."
        raise TermloopError(f"{table.name}: the sheet's name may be a status or a subject. {advice}")
    return True


def _find_attribute_columns(table: Table, term_column: int, terms: TermCells) -> Iterator[int]:
    """Yield the columns that describe the terms in `term_column`.

    A heading that is repeated for each language applies only to the nearest term column on its left.
    """
    term_heading, texts = table.headings[term_column], [heading.text for heading in table.headings]
    group_starts = [column for column, heading in enumerate(table.headings) if heading.lang and heading.is_term_column]
    group_end = next((column for column in group_starts if column > term_column), len(texts))
    for column, heading in enumerate(table.headings):
        is_repeated = group_starts and heading.text and texts.count(heading.text) > 1
        is_other_group = is_repeated and not term_column < column < group_end
        is_other_language = heading.lang and term_heading.lang and heading.lang != term_heading.lang
        is_other_side = heading.side and heading.side != (term_heading.side or "source")
        if not (column in terms or heading.is_term_column or is_other_group or is_other_language or is_other_side):
            yield column


def _find_restrictions(table: Table, column: int, terms: dict[int, str]) -> Iterator[tuple[int, AdministrativeStatus]]:
    """Yield each row that `column` marks as banned or pending, with that status. `terms` holds the term of each row."""
    heading = table.headings[column]
    if heading.role == ColumnRole.STATUS:
        for row, cell in table.get_cells(column).items():
            status = parse_status(cell)
            if status is None:
                advice = "Use approved, deprecated or proposed; or, to accept every row, delete that column."
                raise _build_row_error(table, row, f"the status {cell[:60]!r} is not one that Termloop knows. {advice}")
            if status != AdministrativeStatus.APPROVED:
                yield row, status
    elif heading.role == ColumnRole.BAN:
        for row, cell in table.get_cells(column).items():
            if parse_answer(cell) or _BAN_REMARK.match(cell):
                yield row, AdministrativeStatus.BANNED
    elif not is_content_field(heading.text):
        yield from ((row, AdministrativeStatus.BANNED) for row in _find_ban_remarks(table, column, terms))


def _find_ban_remarks(table: Table, column: int, terms: dict[int, str]) -> Iterator[int]:
    """Yield the rows whose term is banned by free text in `column`."""
    heading = table.headings[column]
    for row, cell in table.get_cells(column).items():
        if row not in terms or not _BAN_REMARK.search(cell):
            continue
        if is_remark_field(heading.text):
            yield row
        elif parse_status(terms[row]) == AdministrativeStatus.BANNED:
            continue  # a translation or synonym of a term such as "obsolete"
        elif parse_status(cell) == AdministrativeStatus.BANNED:
            yield row
        elif heading.role == ColumnRole.UNKNOWN:
            problem = f"{cell[:60]!r} in {table.describe_column(column)} may be a definition or a ban"
            advice = "Head that column `definition` to accept the term, or `note` to reject it."
            raise _build_row_error(table, row, f"{problem}. {advice}")
