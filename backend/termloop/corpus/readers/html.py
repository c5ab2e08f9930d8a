"""HTML to blocks: the visible text, without navigation and code blocks."""

import re
from collections.abc import Mapping

from lxml import etree

from termloop.corpus.layout.dehyphenation import join_lines
from termloop.corpus.layout.footnotes import is_footnote_marker
from termloop.io.decoding import decode_text, decode_with_encodings

_LEGACY_CHARSET = re.compile(rb"""<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*["']?(?!utf)\w""", re.IGNORECASE)
_INLINE_TAG = re.compile(
    "a|abbr|acronym|b|bdi|bdo|big|cite|data|del|dfn|em|font|i|ins|mark|nobr|o:p|q|rp|rt|ruby|s|small|span|strike|"
    "strong|sub|time|u|var|wbr"
)
_HIDDEN_TAG = re.compile(
    "button|canvas|del|iframe|math|nav|noscript|pre|rp|rt|script|select|style|svg|template|textarea|title"
)
_CODE_TAGS = frozenset({"code", "kbd", "samp", "tt"})
_SECTION_TAGS = frozenset({"article", "aside", "blockquote", "figure", "main", "section"})
_HIDDEN_ROLES = frozenset({"navigation", "banner", "contentinfo", "menu", "menubar", "search", "doc-noteref"})
_HIDDEN_CLASSES = frozenset({"nav", "navbar", "navigation", "breadcrumb", "breadcrumbs", "headerlink", "sr-only"})
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def decode_html(data: bytes, name: str, lang: str | None) -> str:
    """Return `data` as text. chardet applies a declared charset, which need not be usual for `lang`.

    `name` is the file's name in error messages.
    """
    if _LEGACY_CHARSET.search(data, 0, 4096):
        return decode_with_encodings(data, name, None)
    return decode_text(data, name, lang)


def parse_html(text: str) -> str:
    """Return `text` with one block on each line. Inline code is put in backticks, which exclude it from candidates."""
    parser = etree.HTMLParser(target=_BlockCollector(), encoding="utf-8", huge_tree=True, no_network=True)
    return str(etree.fromstring(text.encode(errors="replace"), parser)) if text.strip() else ""


class _BlockCollector:
    """An lxml parser target: it receives `start`, `end`, `data` and `close` events, so no tree is built."""

    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._pieces: list[str] = []
        """The text of the current block."""
        self._hidden_depth = self._section_depth = self._code_depth = 0
        self._superscript_start = 0
        """The index in `_pieces` at which the last <sup> opened."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if not self._hidden_depth:
            self._handle_tag(tag, 1)
        if self._hidden_depth or self._is_hidden(tag, attributes):
            self._hidden_depth += 1

    def end(self, tag: str) -> None:
        self._hidden_depth = max(self._hidden_depth - 1, 0)
        if not self._hidden_depth:
            self._handle_tag(tag, -1)

    def data(self, text: str) -> None:
        if not self._hidden_depth:
            self._pieces.append(text.replace("`", "") if self._code_depth else text)

    def close(self) -> str:
        self._handle_tag("body", -1)
        return "\n".join(self._blocks)

    def _handle_tag(self, tag: str, step: int) -> None:
        """`step` is 1 for a start tag and -1 for an end tag."""
        self._section_depth += step * (tag in _SECTION_TAGS)
        if tag in _CODE_TAGS:
            is_outermost = self._code_depth == (0 if step > 0 else 1)
            self._pieces.append("`" if is_outermost else "")
            self._code_depth += step
        elif tag == "sup" and step > 0:
            self._superscript_start = len(self._pieces)
        elif tag == "sup":
            start = self._superscript_start
            if is_footnote_marker("".join(self._pieces[max(start - 2, 0) : start]), "".join(self._pieces[start:])):
                del self._pieces[start:]
        elif self._pieces and not _INLINE_TAG.fullmatch(tag):
            self._blocks.append(join_lines("".join(self._pieces).splitlines()))
            self._pieces = []

    def _is_hidden(self, tag: str, attributes: Mapping[str, str]) -> bool:
        # A <footer> outside any section is site navigation. A <header> is kept, because it may hold the page's title.
        if _HIDDEN_TAG.fullmatch(tag) or (tag == "footer" and not self._section_depth):
            return True
        if not attributes or tag in ("html", "body"):
            return False
        element_id = attributes.get("id", "") if tag in ("div", "ul") else ""
        return (
            attributes.get("hidden", "until-found") != "until-found"
            or attributes.get("role") in _HIDDEN_ROLES
            or not _HIDDEN_CLASSES.isdisjoint(f"{attributes.get('class', '')} {element_id}".split())
            or _HIDDEN_STYLE.search(attributes.get("style", "")) is not None
        )
