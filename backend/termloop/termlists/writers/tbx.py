"""Writer of TBX-Basic of 2008, the version that OmegaT and Weblate read."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

lazy from lxml import etree

from termloop.project.entries import Entry
from termloop.project.project import Project
from termloop.termlists.record import PREDICTION_SUBSET
from termloop.termlists.writers.concepts import Concept, group_concepts
from termloop.termlists.writers.text import sanitize_xml_text

_HEADER = """<martifHeader>
  <fileDesc><sourceDesc><p>Exported by Termloop</p></sourceDesc></fileDesc>
  <encodingDesc><p type="XCSURI">TBXBasicXCSV02.xcs</p></encodingDesc>
</martifHeader>"""
_TAGS = {"termType": "termNote", "administrativeStatus": "termNote"}
_TAGS |= {"context": "descrip", "source": "admin", "projectSubset": "admin"}
"""The tag of each data category that is written as a `type` attribute. `term` and `note` are tags themselves."""

_Field = tuple[str, str]
"""A TBX data category and its text: one leaf element."""

_PREFERRED = ("administrativeStatus", "preferredTerm-admn-sts")
_ADMITTED = ("administrativeStatus", "admittedTerm-admn-sts")
_PREDICTED = ("projectSubset", PREDICTION_SUBSET)  # TBX-Basic has no administrative status for a proposal.


def write_tbx(path: Path, entries: Iterable[Entry], project: Project) -> None:
    """Write `entries` to `path` as TBX, in the language of `project`."""
    # Building an element is slower than serializing it, so entries with the same data categories reuse one template.
    get_template = cache(partial(_build_template, project.settings.lang))
    with path.open("wb") as file, etree.xmlfile(file, encoding="UTF-8") as writer:
        writer.write_declaration(doctype='<!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">')
        with writer.element("martif", {"type": "TBX-Basic", "xml:lang": project.settings.lang}):
            writer.write("\n", etree.XML(_HEADER), "\n")
            with writer.element("text"), writer.element("body"):
                for entry_id, fields in _iter_term_entries(entries):
                    categories, texts = zip(*fields, strict=True)
                    term_entry, leaves = get_template(categories)
                    term_entry.set("id", entry_id)
                    for leaf, text in zip(leaves, texts, strict=True):
                        leaf.text = sanitize_xml_text(text)
                    writer.write(term_entry, pretty_print=True)


def _iter_term_entries(entries: Iterable[Entry]) -> Iterator[tuple[str, list[_Field]]]:
    """Yield the id and the fields of each `termEntry`.

    An accepted abbreviation is a term of its long form's entry and also has an entry of its own, because
    translate-toolkit's `source` is only the first term of an entry.
    """
    written_ids: set[str] = set()
    for concept in group_concepts(entries):
        concept_id, note = concept.id, concept.prediction_note
        term_type = "fullForm" if concept.abbreviations else "abbreviation" if concept.entry.long_forms else None
        status, notes = (_PREDICTED, [note, *concept.notes]) if note else (_PREFERRED, concept.notes)
        fields = _build_fields(concept.entry, term_type, status, notes)
        for entry in concept.abbreviations:
            fields += _build_fields(entry, "abbreviation", _ADMITTED, [])
        written_ids.add(concept_id)
        yield concept_id, fields
        for abbreviation in map(Concept, concept.abbreviations):
            if abbreviation.id not in written_ids:
                written_ids.add(abbreviation.id)
                yield abbreviation.id, _build_fields(abbreviation.entry, "abbreviation", _ADMITTED, abbreviation.notes)
    if not written_ids:
        # The DTD requires at least one entry. Readers skip an empty term.
        yield "empty", [("term", ""), ("note", "This export has no terms.")]


def _build_fields(entry: Entry, term_type: str | None, status: _Field, notes: list[str]) -> list[_Field]:
    fields = [("term", entry.term), ("termType", term_type), status] if term_type else [("term", entry.term), status]
    fields += [("note", note) for note in notes]
    for context in entry.contexts:
        fields += ("context", str(context)), ("source", context.citation)
    return fields


def _build_template(lang: str, categories: tuple[str, ...]) -> tuple[etree._Element, list[etree._Element]]:
    """Return a `termEntry` in `lang`, and its empty leaf element for each of `categories`.

    Each `term` starts a `tig`, and each `context` starts a `descripGrp` in that `tig`.
    """
    term_entry, leaves = etree.Element("termEntry"), []
    lang_set = etree.SubElement(term_entry, "langSet", {"{http://www.w3.org/XML/1998/namespace}lang": lang})
    for category in categories:
        if category == "term":
            parent = tig = etree.SubElement(lang_set, "tig")
        elif category == "context":
            parent = etree.SubElement(tig, "descripGrp")
        attributes = {"type": category} if category in _TAGS else {}
        leaves.append(etree.SubElement(parent, _TAGS.get(category, category), attributes))
    return term_entry, leaves
