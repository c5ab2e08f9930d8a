"""The plain-text writer, and the text encoding that the other writers share."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from termloop.project.entries import Entry
from termloop.project.project import Project
from termloop.termlists.prediction_markers import format_plain_lines

_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

encode_json = json.JSONEncoder(ensure_ascii=False).encode


def write_plain_text(path: Path, entries: Iterable[Entry], project: Project) -> None:
    """Write the terms of `entries` to `path`, one on each line. `project` is unused."""
    with open_text(path) as file:
        file.writelines(format_plain_lines(entries))


def open_text(path: Path, encoding: str = "utf-8") -> TextIO:
    """Return `path` opened for writing in `encoding`, with no newline translation. A lone surrogate becomes "?"."""
    return path.open("w", encoding=encoding, errors="replace", newline="")


def sanitize_xml_text(text: str) -> str:
    """Return `text` with U+FFFD in place of each character that XML 1.0 does not allow."""
    return text if text.isprintable() else _INVALID_XML_CHARACTER.sub("\ufffd", text)
