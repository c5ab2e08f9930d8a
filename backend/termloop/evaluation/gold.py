"""Gold corpora, read as they are downloaded: archive or unpacked, whole or any directory that holds one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from termloop.corpus.datasets import (
    ACTER,
    GENIA,
    RDTEC_1,
    RDTEC_2,
    get_element_text,
    read_genia_texts,
    read_rdtec_texts,
)
from termloop.corpus.document import Document, normalize_term
from termloop.corpus.loader import build_unique_documents
from termloop.corpus.readers.text import parse_plain_text
from termloop.errors import TermloopError, require_choice
from termloop.io.archives import is_archive, parse_xml, unpack_archive
from termloop.io.decoding import read_bytes
lazy from termloop.termlists.readers.registry import read_term_list

Files = dict[str, bytes]
"""Contents by POSIX path."""


@dataclass(frozen=True)
class Gold:
    name: str
    terms: frozenset[str]
    """As `compute_match_key` spells them."""
    lang: str = "en"
    documents: list[Document] = field(default_factory=list)
    """The annotated texts, where the download has them."""
    non_terms: frozenset[str] = frozenset()
    """Candidates that the corpus's annotators rejected, where it lists them."""


def compute_match_key(term: str) -> str:
    """Return the form of `term` that is compared with gold lists: normalized and in lower case."""
    return normalize_term(term).lower().replace("’", "'")


def load_gold(path: str | Path, subset: str | None = None) -> Gold:
    """Read the gold list at `path`: GENIA, ACL RD-TEC 1.0 or 2.0, ACTER, or any list that `termloop import` reads.

    `subset` picks a part: one of ACTER's sets ("htfl_en"), one annotator of RD-TEC 2.0 ("annotator1"), or
    RD-TEC 1.0's technology terms ("technology").
    """
    path = Path(path)
    try:
        files = _read_corpus_files(path)
        names = [name for name, reader in _READERS.items() if any(map(reader.pattern.search, files))]
        if len(names) > 1:
            raise TermloopError(f"{path} holds {' and '.join(names)}. Give the path of one of them.")
        gold = _READERS[names[0]].read(files, subset) if names else _read_plain_list(path, subset)
    except UnicodeDecodeError as error:
        raise TermloopError(f"{path} is damaged ({error}). Download it again.") from error
    if not gold.terms:
        raise TermloopError(f"{path} holds no gold terms. Give a term list, or a gold corpus with its annotations.")
    return gold


def _read_corpus_files(path: Path) -> Files:
    def is_needed(name: str) -> bool:
        return any(reader.pattern.search(name) for reader in _READERS.values())

    if not path.exists():
        raise TermloopError(f"{path} does not exist. Check the path.")
    paths = sorted(path.resolve().rglob("*")) if path.is_dir() else [path.resolve()]
    files = {file.as_posix(): read_bytes(file) for file in paths if is_needed(file.as_posix()) and file.is_file()}
    for archive in (file for file in paths if is_archive(file.name) and not files):
        members = unpack_archive(read_bytes(archive), str(archive))
        files |= {f"/{name}": data for name, data in members.items() if is_needed(f"/{name}")}
    return files


def _read_plain_list(path: Path, subset: str | None) -> Gold:
    if path.is_dir() or is_archive(path.name):
        raise TermloopError(f"{path} holds none of {', '.join(_READERS)}. Give one of those, or a term list.")
    _reject_subset(path.name, subset)
    return Gold(path.name, _to_keys(row.term for row in read_term_list(path) if row.accepted))


def _read_genia(files: Files, subset: str | None) -> Gold:
    _reject_subset("GENIA", subset)
    name, data = next(iter(files.items()))
    root = parse_xml(data, name)
    terms = _to_keys(map(get_element_text, root.iter("cons")))
    return Gold("GENIA", terms, documents=_to_documents(read_genia_texts(root), "en"))


def _read_rdtec_1(files: Files, subset: str | None) -> Gold:
    require_choice("part of ACL RD-TEC 1.0", subset or "valid", ["valid", "technology"])
    lines = next(iter(files.values())).decode().split("\n")
    rows = [line.rstrip().split("\t") for line in lines if line.strip() and not line.startswith("#")]
    positive_labels = ("2",) if subset == "technology" else ("1", "2")
    terms = _to_keys(row[1] for row in rows if row[-1] in positive_labels)
    return Gold(
        f"ACL RD-TEC 1.0 ({subset or 'valid'} terms)", terms, non_terms=_to_keys(row[1] for row in rows) - terms
    )


def _read_rdtec_2(files: Files, subset: str | None) -> Gold:
    annotators = sorted({name.split("/")[-3] for name in files})
    if subset:
        require_choice("part of ACL RD-TEC 2.0", subset, annotators)
        annotators = [subset]
    papers = [parse_xml(data, name) for name, data in sorted(files.items()) if name.split("/")[-3] in annotators]
    terms = _to_keys(get_element_text(term) for paper in papers for term in paper.iter("term"))
    texts = {name: text for paper in papers for name, text in read_rdtec_texts(paper).items()}
    return Gold(f"ACL RD-TEC 2.0 ({' and '.join(annotators)})", terms, documents=_to_documents(texts, "en"))


def _read_acter(files: Files, subset: str | None) -> Gold:
    term_lists = {Path(name).name[:7]: data for name, data in sorted(files.items()) if name.endswith(".tsv")}
    if not term_lists:
        raise TermloopError("These are ACTER's texts without their term list. Give the directory above them.")
    if subset is None and len(term_lists) > 1:
        raise TermloopError(f"ACTER has several gold lists. Add --subset with one of: {', '.join(term_lists)}.")
    subset = subset or next(iter(term_lists))
    require_choice("part of ACTER", subset, term_lists)
    texts = {
        Path(name).name: parse_plain_text(data.decode())
        for name, data in sorted(files.items())
        if name.endswith(".txt") and Path(name).name.startswith(subset)
    }
    terms = _to_keys(line.partition("\t")[0] for line in term_lists[subset].decode("utf-8-sig").splitlines())
    lang = subset[-2:]
    return Gold(f"ACTER {subset} (terms and named entities)", terms, lang, _to_documents(texts, lang))


class _Reader(NamedTuple):
    pattern: re.Pattern[str]
    """Matches the paths of the files that `read` needs."""
    read: Callable[[Files, str | None], Gold]


_ACTER_PATH = r"/[a-z]{4}_[a-z]{2}_terms_nes\.tsv$|/annotated/texts/[a-z]{4}_[a-z]{2}_\d+\.txt$"
_READERS = {
    GENIA.name: _Reader(re.compile(r"/GENIAcorpus[\d.]*\.xml$"), _read_genia),
    RDTEC_1.name: _Reader(re.compile(r"/_all_annotated_candid_term$"), _read_rdtec_1),
    # Not `double_annotated_files`, which repeats the abstracts that both annotators read.
    RDTEC_2.name: _Reader(re.compile(r"/annoitation_files/annotator\d/[^/]+/[^/.][^/]*\.xml$"), _read_rdtec_2),
    ACTER.name: _Reader(re.compile(_ACTER_PATH), _read_acter),
}


def _reject_subset(name: str, subset: str | None) -> None:
    if subset:
        raise TermloopError(f"{name} has no parts, so no subset {subset!r}. Leave out --subset.")


def _to_keys(terms: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(compute_match_key, terms)))


def _to_documents(texts: dict[str, str], lang: str) -> list[Document]:
    documents, _ = build_unique_documents(texts.items(), lang)
    return documents
