"""Find the input files under the given paths, skipping hidden files, projects and Termloop's outputs."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from termloop.constants import STORE_FILE
from termloop.errors import TermloopError
from termloop.io.output_guard import is_output_path

_SIGNATURE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".txt", ".html", ".htm")
_OUTPUT_SIGNATURE = re.compile(
    rb"\A\W{0,4}term\W{1,3}(status\W{1,3}score|verdict\W{1,3}suggestion)\W"
    rb'|\A\{"term": .*?, "(status|verdict)": '
    rb"|\A# The terms below are predicted by Termloop"
    rb"|<title>Terminology progress[^<]*</title>\s*<link rel=\"icon\" href=\"data:,\">"
)


def find_files(roots: Iterable[Path]) -> tuple[dict[Path, Path], list[str]]:
    """Return the files under `roots`, and a message for each skipped output file and unreadable directory.

    The files are a mapping from real path to the first path by which the file was reached.
    """
    files: dict[Path, Path] = {}
    errors: list[OSError] = []
    skipped = []
    for root in roots:
        if not root.exists():
            raise TermloopError(f"{root} does not exist. Check the path.")
        for file in _walk_files(root, errors) if root.is_dir() else [root]:
            if file != root and (is_output_path(file) or _has_output_signature(file)):
                skipped.append(f"{file} was written by Termloop. To read it as a document, name the file itself.")
            else:
                files.setdefault(Path(os.path.realpath(file)), file)
    return files, skipped + [f"{error.filename} cannot be read: {error.strerror}." for error in errors]


def is_hidden(name: str) -> bool:
    """Return whether `name` is a dotfile, or a lock or metadata file of Word, Windows or macOS."""
    return (name.startswith((".", "~$")) and name != "..") or name.lower() in ("thumbs.db", "desktop.ini", "__macosx")


def _has_output_signature(path: Path) -> bool:
    """Return whether the file starts like one of Termloop's tables or reports, as a copy of an output does."""
    if path.suffix.lower() in _SIGNATURE_SUFFIXES and path.is_file():
        with suppress(OSError), path.open("rb") as file:  # the reader reports the error
            return bool(_OUTPUT_SIGNATURE.search(file.read(1024)))
    return False


def _walk_files(root: Path, errors: list[OSError]) -> Iterator[Path]:
    visited = set()
    for directory, subdirectories, filenames in os.walk(root, onerror=errors.append, followlinks=True):
        # A project inside a directory of documents holds logs and exports, not documents.
        real_path = Path(directory).resolve()
        if real_path in visited or (STORE_FILE in filenames and Path(directory) != root):
            subdirectories.clear()
            continue
        visited.add(real_path)
        subdirectories[:] = sorted(name for name in subdirectories if not is_hidden(name))
        yield from (Path(directory, name) for name in sorted(filenames) if not is_hidden(name))
