"""Reading XML termbases: TBX of 2008 and 2019, MultiTerm, and a TMX that holds terms."""

import logging
import re
from collections import Counter
from functools import lru_cache
from typing import Any

from termloop.corpus.document import normalize_term
from termloop.errors import TermloopError
from termloop.io.archives import parse_xml
from termloop.project.verdicts.decisions import Status
from termloop.termlists.record import PREDICTION_NOTE, PREDICTION_SUBSET, TermRecord
from termloop.termlists.schema.cells import parse_answer
from termloop.termlists.schema.columns import build_language_error
from termloop.termlists.schema.headings import is_content_field
from termloop.termlists.schema.languages import parse_language_label
from termloop.termlists.schema.statuses import BANNED_PATTERN, AdministrativeStatus, parse_status

log = logging.getLogger(__name__)

# By root tag, the element that holds one language of an entry.
_SECTION_TAGS = {"martif": "langSet", "tbx": "langSec", "mtf": "languageGrp", "tmx": "tuv"}
# The elements inside an entry whose fields apply to all the terms that they contain.
_GROUP_TAGS = (*_SECTION_TAGS.values(), "tig", "ntig", "termSec", "termGrp")
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_STATUS_FIELD = re.compile(r"(?:administrative|term|usage|entry|approval)?[ _]?(?:status|statut)|normative.*", re.I)
_BAN = re.compile(rf"(?:x-)?(?:{BANNED_PATTERN})(?:.?term)?(?:.?admn.?sts)?", re.IGNORECASE)
_MAX_TERM_WORDS = 8

type _TermStatus = AdministrativeStatus | Status | str
"""A plain string is the text of an unknown status."""


def read_termbase(data: bytes, file_name: str, lang: str, selector: str | None, lenient: bool) -> list[TermRecord]:
    """Return the terms in `data`, the content of `file_name`, in the language `selector` if given, or else `lang`.

    If `lenient` and there is no `selector`, a file that has only one language is read whichever that is.
    """
    root = parse_xml(data, file_name)
    root_tag = _get_tag(root).lower()
    if root_tag not in _SECTION_TAGS:
        raise TermloopError(f"{file_name} is XML, but not TBX, MultiTerm or TMX. Export the glossary as TBX or CSV.")
    sections = [(_get_label(section), section) for section in root.iter("{*}" + _SECTION_TAGS[root_tag], "{*}langSet")]
    labels = _select_labels(list(dict.fromkeys(label for label, _ in sections)), file_name, lang, selector, lenient)
    records, unknown_statuses = [], Counter[str]()
    find_statuses = lru_cache(maxsize=16)(_find_statuses)  # consecutive terms share their entry and section
    for section in (section for label, section in sections if label in labels):
        for term in section.iter("{*}seg" if root_tag == "tmx" else "{*}term"):
            groups = [section.getparent(), *(group for group in term.iterancestors() if _get_tag(group) in _GROUP_TAGS)]
            statuses = set[_TermStatus]().union(*map(find_statuses, groups))
            unknown_statuses.update(status for status in statuses if type(status) is str)
            records.append(_build_record(term, statuses, file_name))
    records = [record for record in records if record.term]
    if root_tag == "tmx" and 10 * sum(len(record.term.split()) > _MAX_TERM_WORDS for record in records) > len(records):
        advice = "To find the terms in it, give its text to `termloop init`."
        raise TermloopError(f"{file_name} is a translation memory of sentences, not a glossary. {advice}")
    for status, count in unknown_statuses.most_common(5):
        reason = f"the status {status!r} is not one that Termloop knows"
        log.warning(f"{file_name}: left unjudged, because {reason}: {count:,}.")
    return records


def _get_label(section: Any) -> str:
    """Return the language label of `section`, as the file spells it."""
    element = next(section.iterchildren("{*}language"), section)
    return str(element.get(_XML_LANG) or element.get("lang") or element.get("type") or "")


def _select_labels(labels: list[str], file_name: str, lang: str, selector: str | None, lenient: bool) -> set[str]:
    expected_lang = parse_language_label(selector) if selector else lang
    matches = [label for label in labels if selector and label.casefold() == selector.casefold()]
    matches = matches or [label for label in labels if expected_lang and parse_language_label(label) == expected_lang]
    if matches or not labels or (not selector and (labels == [""] or (lenient and len(labels) == 1))):
        return set(matches or labels)
    raise build_language_error(file_name, selector or lang, labels)


def _build_record(term: Any, statuses: set[_TermStatus], file_name: str) -> TermRecord:
    location = f"line {term.sourceline}"
    entity = next((child.text for child in term.iter() if not isinstance(child.tag, str)), None)
    if entity:
        raise TermloopError(f"{file_name}, {location}: Termloop expands no XML entity. Write {entity} out in full.")
    if AdministrativeStatus.BANNED in statuses:
        return TermRecord(location, _get_text(term), accepted=False)
    if Status.PREDICTED in statuses:
        return TermRecord(location, _get_text(term), accepted=None, status=Status.PREDICTED, is_glossary_row=False)
    return TermRecord(location, _get_text(term), accepted=True if statuses <= {AdministrativeStatus.APPROVED} else None)


def _find_statuses(group: Any) -> set[_TermStatus]:
    """Return the statuses in the fields of `group`: an entry, a language section or the group of one term."""
    is_forbidden = "forbidden" in group.get("weblate-flags", "")
    statuses: set[_TermStatus] = {AdministrativeStatus.BANNED} if is_forbidden else set()
    children = (child for child in group.iterchildren("{*}*") if _get_tag(child) not in (*_GROUP_TAGS, "term", "seg"))
    for field in (field for child in children for field in child.iter("{*}*") if not _get_tag(field).endswith("Grp")):
        # In TBX's DCT style, the tag is the field's name.
        name, value = field.get("type") or _get_tag(field), _get_text(field)
        if _STATUS_FIELD.fullmatch(name):
            statuses.add(parse_status(value) or value)
        elif value.startswith((PREDICTION_SUBSET, PREDICTION_NOTE)):
            statuses.add(Status.PREDICTED)
        # Tools without a status field have a yes-or-no field, or put a word such as "forbidden" in a custom field.
        elif (_BAN.fullmatch(name) and parse_answer(value)) or (_BAN.fullmatch(value) and not is_content_field(name)):
            statuses.add(AdministrativeStatus.BANNED)
    return statuses


def _get_tag(element: Any) -> str:
    """Return the tag of `element` without its namespace."""
    return str(element.tag).rpartition("}")[2]


def _get_text(element: Any) -> str:
    return normalize_term("".join(element.itertext()))
