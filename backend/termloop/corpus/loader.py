"""Load a corpus: read each file independently, then detect the language, dehyphenate and remove duplicates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, compress
from pathlib import Path

from termloop.corpus.datasets import select_dataset_texts
from termloop.corpus.discovery import find_files
from termloop.corpus.document import Document, fingerprint_text
from termloop.corpus.language import DEFAULT_LANGUAGE, detect_language, find_foreign_language, normalize_language
from termloop.corpus.layout.dehyphenation import PAGE_BREAK, dehyphenate
from termloop.corpus.readers.registry import FileResult, read_file
from termloop.errors import TermloopError
from termloop.parallel import parallel_map

_MAX_SERIAL_BYTES = 3_000_000
"""The total file size above which starting worker processes saves time."""
_MAX_LISTED_REASONS = 20


@dataclass(frozen=True)
class LoadResult:
    """The result of `read_documents`."""

    documents: list[Document]
    skipped: list[str]
    """One message for each file or record that was left out."""
    lang: str
    """The language code, as given or detected."""
    notes: list[str]
    """Warnings about the documents that were kept."""


def read_documents(
    paths: str | Path | Iterable[str | Path], lang: str | None = None, *, keep_foreign: bool | None = None
) -> LoadResult:
    """Return the documents in `paths`: files, directories and archives. Raises `TermloopError` if there are none.

    With no `lang`, the language is detected. Documents in another language are left out unless `keep_foreign`, which
    by default is true if `lang` is given.
    """
    roots = [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]
    lang = lang and normalize_language(lang)
    keep_foreign = bool(lang) if keep_foreign is None else keep_foreign
    files, skipped = find_files(roots)
    is_selected, notes = select_dataset_texts([path.as_posix() for path in files], lang)
    selected_files = list(compress(files.items(), is_selected))
    is_large = sum(path.stat().st_size for path, _ in selected_files if path.is_file()) > _MAX_SERIAL_BYTES
    # Never threads: PDFium is not thread-safe.
    file_results = parallel_map(partial(read_file, lang=lang), selected_files, "processes" if is_large else "serial")
    result = _merge_results([FileResult(skipped=skipped, notes=notes), *file_results], lang, keep_foreign)
    if not result.documents:
        reasons = result.skipped or [f"There are no files in {', '.join(map(str, roots)) or 'the list'}."]
        if len(reasons) > _MAX_LISTED_REASONS:
            reasons = [*reasons[:_MAX_LISTED_REASONS], f"{len(reasons) - _MAX_LISTED_REASONS:,} more were left out."]
        raise TermloopError(
            "No document could be read. Give PDF, Word, HTML, text, Markdown, JSON Lines or CSV files, or directories "
            "of them.\n" + "\n".join(reasons)
        )
    return result


def build_unique_documents(texts: Iterable[tuple[str, str]], lang: str) -> tuple[list[Document], list[str]]:
    """Return the distinct documents, and a message for each text that is empty or a duplicate.

    `texts` holds (source, blocks) pairs, as in `RawText`. They are dehyphenated together, as language `lang`.
    """
    texts = list(texts)
    by_fingerprint: dict[bytes, Document] = {}
    skipped = []
    for (source, _), text in zip(texts, dehyphenate([blocks for _, blocks in texts], lang), strict=True):
        segments = text.split(PAGE_BREAK)
        document = Document(source, "".join(segments), pages=tuple(accumulate(map(len, segments[:-1]))))
        if not document.text:
            skipped.append(f"{source} holds no text.")
            continue
        original = by_fingerprint.setdefault(fingerprint_text(document.text), document)
        if original is not document:
            skipped.append(f"{source} has the same text as {original.source}, so it counts once.")
    return list(by_fingerprint.values()), skipped


def _merge_results(results: Sequence[FileResult], lang: str | None, keep_foreign: bool) -> LoadResult:
    texts = [text for result in results for text in result.texts]
    skipped = [reason for result in results for reason in result.skipped]
    notes = [note for result in results for note in result.notes]
    lang = lang or detect_language([text.marked_text for text in texts])
    if not lang:
        lang = DEFAULT_LANGUAGE
        notes.append(f"There is too little text to tell its language, so it is taken as {lang}. Set it with --lang.")
    included_texts = []
    for source, blocks in texts:
        other_lang = find_foreign_language(blocks, lang)
        if other_lang and not keep_foreign:
            skipped.append(f"{source} is in {other_lang}, and the other documents in {lang}. --lang {lang} keeps it.")
            continue
        if other_lang:
            notes.append(f"{source} seems to be in {other_lang}, but is read as {lang}.")
        included_texts.append((source, blocks))
    documents, empty_or_duplicate = build_unique_documents(included_texts, lang)
    return LoadResult(documents, skipped + empty_or_duplicate, lang, notes)
