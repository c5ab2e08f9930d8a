"""Read one file with the reader for its format. Files are independent, so this can run in any process."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from termloop.corpus.datasets import find_xml_reader, select_dataset_texts
from termloop.corpus.discovery import is_hidden
from termloop.corpus.layout.dehyphenation import strip_markers
from termloop.corpus.readers.docx import parse_docx
from termloop.corpus.readers.html import decode_html, parse_html
from termloop.corpus.readers.records import Record, parse_json_records, parse_table_records
from termloop.corpus.readers.text import parse_plain_text
from termloop.errors import TermloopError, check_item_count
from termloop.io.archives import check_tag_count, is_archive, parse_xml, unpack_archive
from termloop.io.decoding import GZIP_MAGIC, decode_text, read_bytes
lazy from termloop.corpus.readers.markdown import parse_markdown
lazy from termloop.corpus.readers.pdf import parse_pdf

MAX_LINES = 5_000_000
MAX_LINE_CHARACTERS = 20_000_000
MAX_MARKDOWN_CHARACTERS = 10_000_000

_HTML_START = re.compile(r"\s*<(?:!doctype html|html|body|div|p|h\d|ul|table)[\s>]", re.IGNORECASE)
# What to do with a file in an unsupported format, by suffix.
_ADVICE = {
    ".doc .odt .rtf .pages .wpd": "Save it as .docx.",
    ".xls .xlsx .ods": 'Save it as .csv, with a column headed "text".',
    ".png .jpg .jpeg .tif .tiff .gif .bmp": "If it shows text, run OCR on it.",
}


class RawText(NamedTuple):
    """The text of one document before dehyphenation."""

    source: str
    marked_text: str
    """One block (paragraph, heading or cell) a line, with the markers of `layout.dehyphenation`."""


@dataclass
class FileResult:
    """The texts of one file, with messages as in `LoadResult`."""

    texts: list[RawText] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


type _Loader = Callable[[], bytes]
"""Returns a file's content. It is called only if the format is supported."""
type _Reader = Callable[[FileResult, bytes, str, str | None], None]
"""Takes a result, a file's content, its name and the language, and adds the file's texts to the result."""


def read_file(paths: tuple[Path, Path], lang: str | None) -> FileResult:
    """Return the texts of one file. An invalid file raises nothing: the reason is in `skipped`.

    `paths` is the file's real path and its path as the user gave it. `lang` selects among code pages.
    """
    real_path, given_path = paths
    # A worker on a cluster has another working directory.
    path = given_path if Path(os.path.realpath(given_path)) == real_path else real_path
    result, name = FileResult(), _make_printable(given_path)
    reader = _read_archive if is_archive(name) else _find_reader(name)
    _read_or_skip(result, partial(read_bytes, path), name, lang, reader)
    return result


def _read_or_skip(result: FileResult, load: _Loader, name: str, lang: str | None, reader: _Reader | None) -> None:
    try:
        if reader is None:
            raise _build_format_error(name)
        data, initial_count = load(), len(result.texts) + len(result.skipped)
        if data.startswith(b"%PDF-"):
            _read_pdf(result, data, name, lang)
        elif data:
            reader(result, data, name, lang)
        if len(result.texts) + len(result.skipped) == initial_count:
            result.skipped.append(f"{name} holds no text.")
    except TermloopError as error:
        result.skipped.append(_make_printable(str(error)))
    except OSError as error:
        result.skipped.append(f"{name} cannot be read: {error.strerror}.")
    except RecursionError:
        result.skipped.append(f"{name} is nested too deeply to read. Save it as .pdf or .txt.")
    except MemoryError:
        result.skipped.append(f"{name} does not fit in memory. Split it into smaller files.")


def _read_archive(result: FileResult, data: bytes, name: str, lang: str | None) -> None:
    files = unpack_archive(data, name)
    members = sorted(member for member in files if not any(map(is_hidden, PurePosixPath(member).parts)))
    is_selected, notes = select_dataset_texts([f"/{member}" for member in members], lang)
    result.notes += notes
    for member in compress(members, is_selected):
        source = f"{name}/{_make_printable(member)}"
        _read_or_skip(result, partial(_reject_gzip, files.pop(member), source), source, lang, _find_reader(source))


def _reject_gzip(data: bytes, name: str) -> bytes:
    """Return the archive member `data` unless it is gzipped: each such member could unpack to `MAX_FILE_BYTES`."""
    if data.startswith(GZIP_MAGIC):
        raise TermloopError(f"{name} is packed inside an archive. Unpack the archive first.")
    return data


def _read_pdf(result: FileResult, data: bytes, name: str, lang: str | None) -> None:
    blocks, notes = parse_pdf(data, name)
    result.texts.append(RawText(name, blocks))
    result.notes += notes


def _read_docx(result: FileResult, data: bytes, name: str, lang: str | None) -> None:
    result.texts.append(RawText(name, parse_docx(data, name)))


def _read_html(result: FileResult, data: bytes, name: str, lang: str | None) -> None:
    check_tag_count(data, name)
    result.texts.append(RawText(name, parse_html(strip_markers(decode_html(data, name, lang)))))


def _read_markdown(result: FileResult, data: bytes, name: str, lang: str | None) -> None:
    text = _decode_lines(data, name, lang)
    check_item_count(len(text), MAX_MARKDOWN_CHARACTERS, name, "characters")
    result.texts.append(RawText(name, parse_markdown(strip_markers(text))))


def _read_plain_text(result: FileResult, data: bytes, name: str, lang: str | None) -> None:
    _add_records(result, [Record(name, _decode_lines(data, name, lang))])


def _read_json(result: FileResult, data: bytes, name: str, lang: str | None) -> None:
    _add_records(result, parse_json_records(_decode_lines(data, name, lang), name))


def _read_table(result: FileResult, data: bytes, name: str, lang: str | None) -> None:
    _add_records(result, parse_table_records(_decode_lines(data, name, lang), name))


def _read_xml(result: FileResult, data: bytes, name: str, lang: str | None) -> None:
    root = parse_xml(data, name)
    read_texts = find_xml_reader(root)
    if read_texts is None:
        raise _build_format_error(name)
    result.texts += [RawText(f"{name} ({text_id})", strip_markers(text)) for text_id, text in read_texts(root).items()]


def _add_records(result: FileResult, records: list[Record]) -> None:
    for record in records:
        source, text = record.source, strip_markers(record.text)
        if record.error:
            result.skipped.append(f"{source} {record.error}")
        elif len(text) > MAX_LINE_CHARACTERS and max(map(len, text.splitlines())) > MAX_LINE_CHARACTERS:
            result.skipped.append(f"{source} has a line of over {MAX_LINE_CHARACTERS:,} characters. Break it up.")
        else:
            blocks = parse_html(text) if _HTML_START.match(text) else parse_plain_text(text)
            result.texts.append(RawText(source, blocks))


def _decode_lines(data: bytes, name: str, lang: str | None) -> str:
    """Return `data` as text, if it has at most `MAX_LINES` lines."""
    check_item_count(max(data.count(b"\n"), data.count(b"\r")), MAX_LINES, name, "lines")
    return decode_text(data, name, lang)


_READERS: dict[str, _Reader] = {
    ".pdf": _read_pdf,
    ".docx .docm .dotx": _read_docx,
    ".html .htm .xhtml": _read_html,
    ".md .markdown": _read_markdown,
    ".txt .text": _read_plain_text,
    ".json .jsonl .ndjson": _read_json,
    ".csv .tsv": _read_table,
    ".xml": _read_xml,
}


def _find_reader(name: str) -> _Reader | None:
    suffix = _get_suffix(name) or ".txt"
    return next((reader for suffixes, reader in _READERS.items() if suffix in suffixes.split()), None)


def _build_format_error(name: str) -> TermloopError:
    if is_archive(name):
        return TermloopError(f"{name} is packed inside an archive. Unpack the archive first.")
    suffix = _get_suffix(name)
    advice = next((text for group, text in _ADVICE.items() if suffix in group.split()), "Save it as .pdf or .txt.")
    return TermloopError(f"{name} is a {suffix} file, which Termloop does not read. {advice}")


def _get_suffix(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def _make_printable(name: str | Path) -> str:
    """Return `name` with U+FFFD for each file-name byte that is not valid UTF-8."""
    return os.fsencode(name).decode(errors="replace")
