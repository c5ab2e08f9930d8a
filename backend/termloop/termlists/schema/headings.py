"""Parsing column headings, and finding the header row of a table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import lru_cache

from termloop.corpus.document import normalize_term
from termloop.termlists.schema.cells import parse_answer
from termloop.termlists.schema.languages import COMMON_LANGUAGES, WORD, parse_language_label
from termloop.termlists.schema.statuses import BANNED_PATTERN

_MAX_HEADING_LENGTH = 60
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")


class ColumnRole(IntEnum):
    """What a column holds. A heading takes the lowest role of its words, so "Term status" is a status."""

    DETAIL = auto()
    VERDICT = auto()
    STATUS = auto()
    BAN = auto()
    """A yes in this column forbids the row's term."""
    LANGUAGE = auto()
    TERM = auto()
    LIST = auto()
    """Terms, under a heading such as "Glossary"."""
    NAME = auto()
    """Terms, under a generic heading such as "Word". `TERM` and `LIST` columns take precedence."""
    UNKNOWN = auto()


_CONTENT_WORDS = """definition definitions def description descriptions meaning explanation context example examples
    domain subject reference url author synonym synonyms abbreviation abbreviations acronym
    définition contexte exemple domaine beschreibung bedeutung erklärung kontext beispiel fachgebiet definitie
    omschrijving betekenis voorbeeld definición descripción contexto definizione descrizione definição descrição"""
_REMARK_WORDS = """note notes comment comments remark remarks info commentaire remarque kommentar anmerkung bemerkung
    toelichting opmerking comentario nota notas"""
_WORDS_BY_ROLE = {
    ColumnRole.DETAIL: f"""{_CONTENT_WORDS} {_REMARK_WORDS} id no nr number pos gender type count frequency freq score
        documents forms page suggestion date category case sensitive casesensitive translatable exact speech
        annotator""",
    ColumnRole.VERDICT: "verdict verdicts",
    ColumnRole.STATUS: "status statut estado stato",
    ColumnRole.LANGUAGE: "lang language locale langue sprache taal idioma lingua",
    ColumnRole.TERM: """term terms terme termes termen begriff begriffe fachbegriff benennung terminus término términos
        termine termini termo termos termin термин 用語 术语 용어""",
    ColumnRole.LIST: """glossary terminology stoplist stopword stopwords glossar glossaire woordenlijst glosario
        glossario""",
    ColumnRole.NAME: """name word words entry keyword keywords concept label text string phrase expression headword
        lemma candidate candidates mot nom wort bezeichnung ausdruck woord begrip palabra parola palavra""",
}
_ROLES = {word: role for role, words in _WORDS_BY_ROLE.items() for word in words.split()}
_TARGET_WORDS = "target tgt translation traduction übersetzung vertaling traducción traduzione"
_SIDES = dict.fromkeys(["source", "src", "original"], "source") | dict.fromkeys(_TARGET_WORDS.split(), "target")
_FILLER_WORDS = "preferred main usage administrative approval part of in is stop list code"
_KNOWN_WORDS = {*_ROLES, *_SIDES, *_FILLER_WORDS.split()}


@dataclass(frozen=True)
class Heading:
    text: str = field(default="", compare=False)
    """Case-folded."""
    role: ColumnRole = ColumnRole.UNKNOWN
    lang: str | None = None
    side: str | None = None
    """In a bilingual table, "source" or "target"."""

    @property
    def is_term_column(self) -> bool:
        """Whether the column holds terms, in any language."""
        return self.role in (ColumnRole.TERM, ColumnRole.LIST, ColumnRole.NAME)


def parse_heading(cell: str) -> Heading:
    """Return the heading in `cell`. Its role is known only if all words outside brackets are: "Term (as printed)"."""
    cell = normalize_term(cell.strip().replace("\t", "|")).strip("#:* ")
    text = cell.casefold()
    # A cell that contains a delimiter is a whole row that was split at the wrong delimiter.
    if len(text) > _MAX_HEADING_LENGTH or re.match(r"[^(]*[;,|]|.*\) ?[;,|]", text):
        return Heading(text)
    unbracketed, *bracketed = re.split(r"[(\[]", _CAMEL_CASE_BOUNDARY.sub(" ", cell).casefold(), maxsplit=1)
    unbracketed, ban_count = re.subn(rf"\b(?:{BANNED_PATTERN})\b", " ", unbracketed)
    words = WORD.findall(unbracketed)
    remainder = " ".join(word for word in words if word not in _KNOWN_WORDS)
    lang = parse_language_label(remainder or "".join(bracketed))
    side = next((_SIDES[word] for word in words if word in _SIDES), None)
    roles = [_ROLES[word] for word in words if word in _ROLES] + [ColumnRole.BAN] * ban_count
    if words in (["stop", "list"], ["stop", "words"]):
        roles.append(ColumnRole.LIST)
    is_known = lang if remainder else roles or side
    if not is_known or (parse_answer(text) is not None and not (lang or ban_count)):
        return Heading(text)
    return Heading(text, min(roles, default=ColumnRole.NAME), lang, side)


def is_content_field(name: str) -> bool:
    """Return whether the column or XML field `name` holds subject matter, such as a definition, and never a status."""
    return not _split_words(name).isdisjoint([*_CONTENT_WORDS.split(), "source", "gloss", "sentence"])


def is_remark_field(name: str) -> bool:
    """Return whether the column `name` holds remarks on the use of a term."""
    return not _split_words(name).isdisjoint([*_REMARK_WORDS.split(), "usage"])


@lru_cache(maxsize=1024)
def _split_words(name: str) -> frozenset[str]:
    return frozenset(WORD.findall(_CAMEL_CASE_BOUNDARY.sub(" ", name).casefold()))


@dataclass(frozen=True, order=True)
class Header:
    priority: tuple[int, ...]
    """The sort key: of the rows that may be the header, the one with the highest priority is selected."""
    row: int = field(compare=False)
    """1-based."""
    headings: list[Heading] = field(compare=False)


def find_header(rows: Iterable[Sequence[str]], lang: str, selector: str | None, is_txt: bool = False) -> Header | None:
    """Return the header among `rows`, the first rows of a table with terms in `lang`, or None. A title may precede it.

    A row that has the heading `selector`, the value of --column, takes precedence. `is_txt` is for a text file whose
    suffix is not a table's: there, a first line such as "word" or "name" is a term.
    """
    selected_text = selector.casefold() if selector and not selector.isdigit() else None
    headers = []
    widths_above: list[int] = []  # non-empty cells in each row, from the first non-empty row
    for row, cells in enumerate(rows, start=1):
        headings = list(map(parse_heading, cells))
        nonempty = [heading for heading in headings if heading.text]
        known = [heading for heading in nonempty if heading.role not in (ColumnRole.UNKNOWN, ColumnRole.BAN)]
        roles = {heading.role for heading in known}
        is_selected = any(heading.text == selected_text for heading in nonempty)
        # Below a row of the same width, "term" is data, unless the rows above are one title and empty rows.
        can_start_table = len(nonempty) > max(widths_above, default=0) or set(widths_above[1:]) == {0}
        is_probable = can_start_table and _is_probable_header(nonempty, known, lang, is_txt)
        if is_selected or is_probable or _is_certain_header(nonempty, known, roles):
            term_count = sum(heading.is_term_column for heading in known)
            evidence = (len(known), ColumnRole.VERDICT in roles, ColumnRole.TERM in roles, term_count, len(cells))
            headers.append(Header((is_selected, *evidence, -row), row, headings))
        if nonempty or widths_above:
            widths_above.append(len(nonempty))
    return max(headers, default=None)


def _is_certain_header(nonempty: list[Heading], known: list[Heading], roles: set[ColumnRole]) -> bool:
    """Return whether a row with these headings is a header at any position. `roles` are those of `known`."""
    has_details = ColumnRole.TERM in roles and not roles.isdisjoint([ColumnRole.DETAIL, ColumnRole.STATUS])
    is_multilingual = len({heading.lang for heading in known} - {None}) == len(nonempty) > 1
    has_terms = any(heading.is_term_column for heading in known)
    return has_terms and (ColumnRole.VERDICT in roles or (has_details and known == nonempty) or is_multilingual)


def _is_probable_header(nonempty: list[Heading], known: list[Heading], lang: str, is_txt: bool) -> bool:
    """Return whether a row with these headings is a header if the table starts with it."""
    if any(heading.role == ColumnRole.TERM or (heading.is_term_column and heading.lang == lang) for heading in known):
        return True
    if len(nonempty) == 1:
        (heading,) = nonempty
        if heading.lang:
            return heading.is_term_column and heading.lang in COMMON_LANGUAGES and len(heading.text) > 3
        return heading.role == ColumnRole.LIST or (heading.role == ColumnRole.NAME and not is_txt)
    # A term and its translation may both be heading words, but then with the same role: "name", "nom".
    has_details = bool(known) and nonempty[0].role == ColumnRole.UNKNOWN and not known[0].is_term_column
    return 2 * len(known) >= len(nonempty) and (len(set(known)) > 1 or has_details)
