"""PDF to blocks, with a note on the pages that have no readable text."""

import base64
import re
import zlib
from contextlib import closing
from itertools import groupby
from math import prod
from typing import Any

import pypdfium2
from pypdfium2 import raw

from termloop.corpus.layout.geometry import PageLayout
from termloop.corpus.layout.headers_footers import remove_headers_footers
from termloop.corpus.layout.paragraphs import extract_blocks
from termloop.corpus.readers.pdf_lines import LineExtractor
from termloop.errors import TermloopError, check_item_count

MAX_PAGES = 20_000
MAX_STREAM_BYTES = 64 * 2**20

_UNMAPPED_GLYPH = re.compile("[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_STREAM_START = re.compile(rb"(?<!end)stream\r?\n")
_STREAM_FILTER = re.compile(rb"/(Fl|A(?:SCII)?85)")
_IMAGE_OR_ATTACHMENT = re.compile(rb"/Subtype\s*/Image|/EmbeddedFile")


def parse_pdf(data: bytes, name: str) -> tuple[str, list[str]]:
    """Return the text of the PDF `data`, and notes on its unreadable pages. `name` is the file's name in messages.

    The text has one block on each line, and `PAGE_BREAK` at the start of each page.
    """
    _check_stream_sizes(data, name)
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            check_item_count(len(pdf), MAX_PAGES, name, "pages")
            pages, page_problems = zip(*(_read_page(pdf, page_index) for page_index in range(len(pdf))), strict=True)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise TermloopError(f"{name} is locked with a password. Save a copy without one.") from error
        raise TermloopError(f"{name} is damaged, or is not a PDF. Get a new copy.") from error
    problems = dict.fromkeys(filter(None, page_problems))
    if problems and not any(page.lines for page in pages):
        raise TermloopError(f"{name} is {' and '.join(problems)}, so it has no text to read. Run OCR on it.")
    notes = []
    for problem in problems:
        ranges = _format_page_ranges([page_problem == problem for page_problem in page_problems])
        notes.append(f"{name} is partly {problem}: no text was read from {ranges} of {len(pages)}. Run OCR on it.")
    return extract_blocks(remove_headers_footers(pages)), notes


def _read_page(pdf: Any, page_index: int) -> tuple[PageLayout, str]:
    """Return the page's layout and "", or an empty layout and the problem, as a phrase that completes "It is …"."""
    try:
        with closing(pdf[page_index]) as page, closing(page.get_textpage()) as text_page:
            extractor = LineExtractor(text_page)
            _, bottom, _, top = page.get_bbox()
            visible_text = "".join(extractor.text.split())
            if len(_UNMAPPED_GLYPH.findall(visible_text)) > 0.3 * len(visible_text) > 5:
                return PageLayout([], bottom, top), "set in fonts that do not name their letters"
            # A scanner or an archive may stamp a line of real text on each page.
            if len(visible_text) < 120 and _measure_image_coverage(page) > (0.5 if visible_text else 0.05):
                return PageLayout([], bottom, top), "scanned"
            return PageLayout(list(extractor.extract_lines(page_index)), bottom, top), ""
    except pypdfium2.PdfiumError:
        return PageLayout([], 0, 0), "damaged"


def _measure_image_coverage(page: Any) -> float:
    """Return the total area of the images on `page`, as a fraction of its area."""
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return float(sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) / max(width * height, 1))


def _format_page_ranges(page_mask: list[bool]) -> str:
    """Return "pages 1, 3-4" for [True, False, True, True]."""
    groups = groupby(range(1, len(page_mask) + 1), lambda number: page_mask[number - 1])
    runs = [list(numbers) for is_selected, numbers in groups if is_selected]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"pages {ranges}" if sum(page_mask) > 1 else f"page {ranges}"


def _check_stream_sizes(data: bytes, name: str) -> None:
    """PDFium decompresses a whole stream at once, and aborts the process if memory runs out."""
    end = 0
    while match := _STREAM_START.search(data, end):
        dictionary = data[max(end, match.start() - 2000) : match.start()].rpartition(b" obj")[2]
        end = data.find(b"endstream", match.end()) % (len(data) + 1)  # -1 (not found) becomes len(data)
        stream = b"" if _IMAGE_OR_ATTACHMENT.search(dictionary) else data[match.end() : end]
        if _is_oversized(stream, _STREAM_FILTER.findall(dictionary)):
            limit = f"{MAX_STREAM_BYTES >> 20} MB"
            raise TermloopError(f"{name} has a page or font that unpacks to over {limit}. Leave that page out.")


def _is_oversized(stream: bytes, filters: list[bytes]) -> bool:
    """Return whether `stream` exceeds `MAX_STREAM_BYTES` after any of `filters`."""
    for i, filter_name in enumerate(filters):
        # Deflate expands at most 1032 times and ASCII85 at most 4 times, so most streams need no decoding.
        if len(stream) * prod(1032 if name == b"Fl" else 4 for name in filters[i:]) <= MAX_STREAM_BYTES:
            return False
        try:
            if filter_name == b"Fl":
                stream = zlib.decompressobj().decompress(stream, MAX_STREAM_BYTES + 1)
            else:
                stream = base64.a85decode(stream.partition(b"~>")[0])
        except zlib.error, ValueError:
            return False
        if len(stream) > MAX_STREAM_BYTES:
            return True
    return False
