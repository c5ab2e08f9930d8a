"""Extract positioned lines from a PDF page's characters, in the order in which the producer wrote them."""

import ctypes
import re
from collections.abc import Iterator
from itertools import compress, pairwise
from typing import Any

from pypdfium2 import raw

from termloop.corpus.layout.footnotes import is_footnote_marker, remove_unicode_markers
from termloop.corpus.layout.geometry import TextLine

# PDFium gives U+FFFE for a hyphen at a line end, and no line break after it.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_LINE_BREAK = re.compile(r"(?<=\S) ?\r\n ?(?=\S)")
_VISIBLE = re.compile(r"[^\s\0]")
_SPACE = re.compile(r"\s+")
_NUMBERS = re.compile(r"\d+(?:[,–]\d+)*")
_SYMBOL_BULLET = re.compile("^[\ue000-\uf8ff]")
_LIST_LABEL = re.compile(r"[\Wo]|\(?\w{1,3}[.)]|[\d.]+\.\d+\.?")
_SPACING_ACCENT = re.compile(r"[´¨ˆ˜][aeiouıAEIOU]|˜n|¸c")
_COMBINING_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "¸": "\u0327"}
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx", re.IGNORECASE)
_MONOSPACE = re.compile(rb"courier|mono(?!type)|nimbusmon|consol|menlo|monaco|typewriter|cms?l?tt|sftt", re.IGNORECASE)
_LEFT_TO_RIGHT = (True, 1)  # as `_get_direction` returns it


class LineExtractor:
    """Splits one page's `text` into lines. Only word boundaries are measured: each measurement is a PDFium call.

    Offsets in `text` equal PDFium's character indices, and spans exclude their end. Coordinates follow the current
    writing direction (`_is_horizontal`, `_sign`), so rotated text is measured like any other.
    """

    def __init__(self, text_page: Any) -> None:
        """`text_page` is a `pypdfium2.PdfTextPage`, which must stay open while this object is used."""
        self._page = text_page.raw
        character_count = text_page.count_chars()
        buffer = (ctypes.c_ushort * (2 * character_count + 1))()
        written_count = raw.FPDFText_GetText(self._page, 0, character_count, buffer) - 1
        self.text = "".join(map(chr, buffer[:written_count])) if written_count > 0 else ""
        if written_count != character_count:  # offsets in `text` would differ from the character indices
            codes = (raw.FPDFText_GetUnicode(self._page, offset) for offset in range(character_count))
            self.text = "".join("\ufffe" if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)
        self._cell_lefts: set[int] = set()
        """The rounded left edges of the table cells found so far."""
        # Output buffers, reused by every call.
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y, self._font = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(128)

    def extract_lines(self, page_index: int) -> Iterator[TextLine]:
        """Yield each line or table cell, with `page_index` as its page. Diagonal text is dropped as a watermark."""
        self.text = _LINE_BREAK.sub(self._replace_false_break, self.text)
        for start, end in self._find_line_spans():
            direction = self._get_direction(start)
            if direction:
                self._is_horizontal, self._sign = direction
                cells = self._split_cells(start, end)
                for cell_start, cell_end in cells:
                    if cell_start == start or self._get_direction(cell_start):
                        yield self._build_line(cell_start, cell_end, page_index, in_row=len(cells) > 1)

    def _find_line_spans(self) -> Iterator[tuple[int, int]]:
        """Yield spans with one direction and baseline: PDFium may report rotated text as part of another line."""
        for match in _LINE.finditer(self.text):
            start, end = match.span()
            if any(self._get_direction(offset) != _LEFT_TO_RIGHT for offset in self._sample_offsets(start, end)):
                for space in _SPACE.finditer(self.text, start, end):
                    before, after = space.start() - 1, space.end()
                    direction = self._get_direction(before)
                    self._is_horizontal, self._sign = direction or _LEFT_TO_RIGHT
                    baseline_shift = abs(self._get_baseline(after) - self._get_baseline(before))
                    if direction != self._get_direction(after) or baseline_shift > 0.8 * self._get_size(before):
                        yield start, before + 1
                        start = after
            yield start, end

    def _sample_offsets(self, start: int, end: int) -> tuple[int, int, int]:
        """Return the offsets of the first, a middle and the last character of a span."""
        middle = _VISIBLE.search(self.text, (start + end) // 2, end)
        return start, middle.start() if middle else start, end - 1

    def _replace_false_break(self, match: re.Match[str]) -> str:
        """PDFium also breaks a line at a superscript or subscript. Spaces or NULs replace that, to keep the offsets."""
        before, after = match.start() - 1, match.end()
        self._is_horizontal, self._sign = self._get_direction(before) or _LEFT_TO_RIGHT
        gap = self._get_extent(after)[0] - self._get_extent(before)[1]
        if -3 < gap < 12:
            size = max(self._get_size(before), self._get_size(after))
            if abs(self._get_baseline(after) - self._get_baseline(before)) < 0.6 * size:
                return (" " if gap > 0.15 * size else "\0") * len(match[0])
        return match[0]

    def _split_cells(self, start: int, end: int) -> list[tuple[int, int]]:
        """Return the spans of a line's table cells, or the whole span if it is no table row. Gaps are in ems."""
        spaces = [space.span() for space in _SPACE.finditer(self.text, start, end)]
        size = max(self._get_size(start), self._get_size(end - 1), 1)
        gaps = [self._measure_gap(space_start - 1, space_end) / size for space_start, space_end in spaces]
        # Equal gaps, however wide, indicate a justified line.
        min_gap, max_gap = min(gaps, default=0), max(gaps, default=0)
        is_justified = len(gaps) > 1 and max_gap < 8 and max_gap - min_gap < max(0.05, 0.15 * min_gap)
        if not gaps or (is_justified and not self._cell_lefts):
            return [(start, end)]
        # If the producer writes space characters, a space that PDFium had to generate may be a move to the next cell.
        generated_mask = [raw.FPDFText_IsGenerated(self._page, space_start) == 1 for space_start, _ in spaces]
        word_gaps = {round(gap, 2) for gap, is_generated in zip(gaps, generated_mask, strict=True) if not is_generated}

        def is_cell_boundary(space: tuple[int, int], gap: float, is_generated: bool) -> bool:
            space_start, space_end = space
            if _LIST_LABEL.fullmatch(self.text, start, space_start):
                return False
            is_move = is_generated and word_gaps
            if (gap > 0.9 or is_move) and round(self._get_extent(space_end)[0]) in self._cell_lefts:
                return True
            if is_justified or self.text[space_start - 1] in ".,;:?!":
                return not is_justified and gap > 2
            if is_move and self.text[space_end].isalnum() and min(abs(gap - other) for other in word_gaps) > 0.05:
                return self.text[space_start - 1].isalpha() or gap > 0.9
            return gap > 0.9 and (gap > 1.5 * min_gap or max_gap > 2 or len(gaps) < 4)

        boundaries = list(compress(spaces, map(is_cell_boundary, spaces, gaps, generated_mask, strict=True)))
        self._cell_lefts.update(round(self._get_extent(space_end)[0]) for _, space_end in boundaries)
        return [(first, last) for (_, first), (last, _) in pairwise([(0, start), *boundaries, (end, 0)])]

    def _build_line(self, start: int, end: int, page_index: int, in_row: bool) -> TextLine:
        offsets = self._sample_offsets(start, end)
        # Smaller characters are bullets, subscripts or code, and a far larger one is a drop cap.
        _, median, largest = sorted((self._get_size(offset), self._get_baseline(offset)) for offset in offsets)
        size, baseline = largest if largest[0] < 1.5 * median[0] else median
        fonts = [self._get_font_name(offset) for offset in offsets]
        edges = (*self._get_extent(start), *self._get_extent(end - 1))

        def remove_footnote_marker(number: re.Match[str]) -> str:
            offset = start + number.start()
            preceding_text = self.text[max(start, offset - 6) : offset].replace("\0", "")
            may_be_marker = not preceding_text or is_footnote_marker(preceding_text, number[0])
            return "" if may_be_marker and self._get_baseline(offset) > baseline + 0.15 * size else number[0]

        text = _NUMBERS.sub(remove_footnote_marker, self.text[start:end]).replace("\0", "").lstrip()
        text = remove_unicode_markers(_normalize_glyphs(text))
        is_bold, is_monospace = all(map(_BOLD.search, fonts)), False
        if _MONOSPACE.search(fonts[1]):
            letter_fonts = [self._get_font_name(i) for i in range(start, end, 3) if self.text[i].isalpha()]
            is_monospace = sum(bool(_MONOSPACE.search(font)) for font in letter_fonts) >= 0.9 * len(letter_fonts)
        rounded_size = max(round(size, 1), 1)
        return TextLine(text, page_index, min(edges), max(edges), baseline, rounded_size, is_bold, is_monospace, in_row)

    def _measure_gap(self, offset: int, next_offset: int) -> float:
        (left, right), (next_left, next_right) = self._get_extent(offset), self._get_extent(next_offset)
        return max(next_left - right, left - next_right)

    def _get_direction(self, offset: int) -> tuple[bool, int] | None:
        """Return whether the character's baseline is horizontal, and its sign along that axis; None if diagonal."""
        raw.FPDFText_GetMatrix(self._page, offset, self._matrix)
        a, b = self._matrix.a, self._matrix.b
        return (abs(a) >= abs(b), 1 if a + b > 0 else -1) if min(abs(a), abs(b)) <= 0.2 * max(abs(a), abs(b)) else None

    def _get_extent(self, offset: int) -> tuple[float, float]:
        """Return the character's left and right edges along the writing direction."""
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._page, offset, box)
        low, high = (box.left, box.right) if self._is_horizontal else (box.bottom, box.top)
        return (low, high) if self._sign > 0 else (-high, -low)

    def _get_baseline(self, offset: int) -> float:
        raw.FPDFText_GetCharOrigin(self._page, offset, self._x, self._y)
        return self._sign * (self._y.value if self._is_horizontal else -self._x.value)

    def _get_size(self, offset: int) -> float:
        raw.FPDFText_GetMatrix(self._page, offset, self._matrix)
        scale = self._matrix.d if self._is_horizontal else self._matrix.c
        return float(abs(scale * raw.FPDFText_GetFontSize(self._page, offset)))

    def _get_font_name(self, offset: int) -> bytes:
        length = raw.FPDFText_GetFontInfo(self._page, offset, self._font, len(self._font), None)
        return self._font.value if 0 < length <= len(self._font) else b""


def _normalize_glyphs(text: str) -> str:
    """Restore line-end hyphens, surrogate pairs, Word's Symbol-font bullets, and accents that TeX draws separately."""
    if text.isascii():
        return text
    text = text.replace("\ufffe", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _SPACING_ACCENT.sub(_combine_accent, _SYMBOL_BULLET.sub("• ", text))


def _combine_accent(match: re.Match[str]) -> str:
    accent, letter = tuple(match[0])
    return letter.replace("ı", "i") + _COMBINING_ACCENTS[accent]
