"""Word files to blocks: the text with every tracked change accepted, including text boxes, footnotes and endnotes.

The XML is read directly, because python-docx skips insertions, text boxes, content controls and footnotes.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from termloop.corpus.layout.dehyphenation import PAGE_BREAK
from termloop.corpus.layout.footnotes import is_footnote_marker
from termloop.errors import TermloopError
from termloop.io.archives import open_zip, parse_xml, read_member

_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_SKIPPED_TAGS = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "sectPr", "tblPr", "tcPr", "rt"})
_BOUNDARY_TAGS = ("tab", "ptab", "br", "cr", "oMath")
_TAG_CHARACTERS = dict.fromkeys(_BOUNDARY_TAGS, "\n") | {"noBreakHyphen": "-", "lastRenderedPageBreak": PAGE_BREAK}
# The Symbol font has Greek letters at the codes of a to z, as in "TNF-α". The keys are hexadecimal.
_SYMBOL_LETTERS = {f"{code:X}": letter for code, letter in enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ", ord("a"))}
# Tables of contents and indexes repeat the text, and the other fields give page numbers or citations.
_GENERATED_FIELD = re.compile(r"\s*(?:TOC|INDEX|TOA|PAGE|PAGEREF|NUMPAGES|NOTEREF|BIBLIOGRAPHY)\b")
_CODE_STYLE = re.compile(r"\b(?:code|verbatim|preformatted|macro|listing)\b|sourcecode", re.IGNORECASE)
_TOC_STYLE = re.compile(r"(?:toc|index) \d", re.IGNORECASE)


def parse_docx(data: bytes, name: str) -> str:
    """Return the text of the Word file `data`, with one block on each line. `name` is the file's name in messages.

    `PAGE_BREAK` marks the start of each page, but only if Word recorded every page break when it saved the file.
    """
    if data.startswith(_OLE_MAGIC):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise TermloopError(f"{name} is locked with a password. Save a copy without one.")
        raise TermloopError(f"{name} is in the format of Word 97. Save it as .docx.")
    archive = open_zip(data, name)
    members = archive.namelist()

    def parse_part(member: str) -> Any:
        return parse_xml(read_member(archive, member, name), name)

    def read_relationships(member: str) -> dict[str, str]:
        """Return the paths of the parts that `member` ("" for the package) refers to, by relationship type."""
        directory, filename = posixpath.split(member)
        rels_path = posixpath.join(directory, "_rels", f"{filename}.rels")
        links = parse_part(rels_path).iter("{*}Relationship") if rels_path in members else ()
        paths = {link.get("Type", ""): posixpath.join("/", directory, link.get("Target", "")) for link in links}
        return {type_uri.rpartition("/")[2]: posixpath.normpath(path)[1:] for type_uri, path in paths.items()}

    package_paths = read_relationships("")
    document_path = package_paths.get("officeDocument", "word/document.xml")
    body, part_paths = parse_part(document_path).find("{*}body"), read_relationships(document_path)
    if body is None:
        raise TermloopError(f"{name} is not a Word document. Save it as .docx or .pdf.")
    parts = [parse_part(part_paths[kind]) for kind in ("styles", "footnotes", "endnotes") if kind in part_paths]
    text = _BodyReader(body.tag.removesuffix("body"), parts).read_blocks(body)
    if not text.replace(PAGE_BREAK, "").strip() and any("/media/" in member for member in members):
        raise TermloopError(f"{name} holds only pictures, so it has no text to read. Run OCR on it.")
    page_count, properties = text.count(PAGE_BREAK) + 1, package_paths.get("extended-properties")
    if page_count > 1 and properties in members and parse_part(properties).findtext("{*}Pages") == str(page_count):
        return PAGE_BREAK + text
    return text.replace(PAGE_BREAK, "")


class _BodyReader:
    """Converts WordprocessingML elements to text, in document order. Single use."""

    def __init__(self, namespace: str, parts: list[Any]) -> None:
        """`namespace` is the URI of the `w:` prefix in braces. `parts` are the roots of the styles and the notes."""
        self._w = namespace
        elements = [element for root in parts for element in root]
        self._notes = {(note.tag, note.get(f"{self._w}id")): note for note in elements}
        self._styles = {style.get(f"{self._w}styleId"): self._get_property(style, "name") or "" for style in elements}
        self._open_fields: list[str] = []
        """The instruction of each field that has begun and not ended, outermost first."""
        self._deferred: list[Any] = []
        """The notes and text boxes of the current paragraph, which are output after it."""
        self._preceding_text = ""

    def read_blocks(self, body: Any) -> str:
        """Return the text of `body`. Inline code is put in backticks, which exclude it from candidates."""
        return self._read_text(body).replace("``", "")

    def _read_text(self, parent: Any) -> str:
        return "".join(self._read_children(parent))

    def _read_children(self, parent: Any) -> Iterator[str]:
        for element in parent.iterchildren("{*}*"):
            tag = element.tag.rpartition("}")[2]
            if tag == "t":
                yield (element.text or "").replace("\n", " ")
            elif tag == "r":
                yield self._read_run(element)
            elif tag == "p":
                yield from self._read_paragraph(element)
            elif tag == "tr":
                yield self._read_row(element)
            elif tag in _TAG_CHARACTERS:
                yield _TAG_CHARACTERS[tag]
            elif tag == "sym":
                code = element.get(f"{self._w}char", "")[-2:].upper()
                yield _SYMBOL_LETTERS.get(code, "•") if element.get(f"{self._w}font") == "Symbol" else "•"
            elif not self._consume_non_text(tag, element):
                yield from self._read_children(element)

    def _consume_non_text(self, tag: str, element: Any) -> bool:
        """Record `element` if it is a note, a text box or a field code. Return whether to skip its children."""
        w = self._w
        if tag == "txbxContent":
            self._deferred.append(element)
        elif tag in ("footnoteReference", "endnoteReference"):
            note = self._notes.pop((w + tag.removesuffix("Reference"), element.get(f"{w}id")), None)
            if note is not None:
                self._deferred.append(note)
        elif tag == "fldChar" and element.get(f"{w}fldCharType") != "separate":
            is_begin = element.get(f"{w}fldCharType") == "begin"
            self._open_fields = [*self._open_fields, ""] if is_begin else self._open_fields[:-1]
        elif tag == "instrText" and self._open_fields:
            self._open_fields[-1] += element.text or ""
        elif tag == "fldSimple":
            return _GENERATED_FIELD.match(element.get(f"{w}instr", "")) is not None
        elif tag == "sdt":
            return self._is_enabled(element.find(f"{w}sdtPr"), "showingPlcHdr")
        else:
            return tag in _SKIPPED_TAGS
        return True

    def _read_paragraph(self, element: Any) -> Iterator[str]:
        outer_deferred, self._deferred, self._preceding_text = self._deferred, [], ""
        text, properties = self._read_text(element), element.find(f"{self._w}pPr")
        style = self._get_style_name(properties, "pStyle")
        yield _keep_page_breaks(text) if _CODE_STYLE.search(style) or _TOC_STYLE.match(style) else text
        deferred, self._deferred = self._deferred, outer_deferred
        # A deleted paragraph mark joins this paragraph to the next.
        if deferred or properties is None or properties.find(f"{self._w}rPr/{self._w}del") is None:
            yield "\n"
        for note_or_box in deferred:
            yield self._read_text(note_or_box).replace(PAGE_BREAK, "") + "\n"

    def _read_run(self, element: Any) -> str:
        text, properties = self._read_text(element), element.find(f"{self._w}rPr")
        if self._open_fields and any(map(_GENERATED_FIELD.match, self._open_fields)):
            return _keep_page_breaks(text)
        if properties is not None and text:
            is_raised = self._get_property(properties, "vertAlign") == "superscript"
            is_raised |= (self._get_property(properties, "position") or "0")[0] in "123456789"
            if self._is_enabled(properties, "vanish") or (is_raised and is_footnote_marker(self._preceding_text, text)):
                return _keep_page_breaks(text)
            if _CODE_STYLE.search(self._get_style_name(properties, "rStyle")):
                return f"`{text}`"
        self._preceding_text = (self._preceding_text + text)[-3:]
        return text

    def _read_row(self, element: Any) -> str:
        text = self._read_text(element)
        if element.find(f"{self._w}trPr/{self._w}del") is not None:
            return ""
        # A row that crosses a page break records the break in each of its cells.
        before, page_break, after = text.partition(PAGE_BREAK)
        return before + page_break + after.replace(PAGE_BREAK, "")

    def _get_style_name(self, properties: Any, tag: str) -> str:
        style_id = self._get_property(properties, tag)
        return self._styles.get(style_id, style_id) if style_id else ""

    def _get_property(self, properties: Any, tag: str) -> str | None:
        element = None if properties is None else properties.find(self._w + tag)
        return None if element is None else str(element.get(f"{self._w}val", "true"))

    def _is_enabled(self, properties: Any, tag: str) -> bool:
        return self._get_property(properties, tag) in ("true", "1", "on")


def _keep_page_breaks(text: str) -> str:
    """Return only the page breaks of `text`, so that dropping it does not shift page numbers."""
    return PAGE_BREAK * text.count(PAGE_BREAK)
