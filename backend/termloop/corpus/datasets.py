"""Known corpora: the file layouts and XML formats of the gold corpora, and the demo corpus that Python includes."""

import re
import textwrap
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple
lazy from pydoc_data.topics import topics

from termloop.corpus.document import Document

DEMO_SOURCE_PREFIX = "Python reference: "

_README = re.compile(r"(?:readme|licen[cs]e)[^/]*|sources\.txt", re.IGNORECASE)
# Markup in Python's help topics.
_NON_PROSE = re.compile(r">>>|::=|^\s*[+|]|^\s*#| = |:$\n\s{6,}\S", re.MULTILINE)
_QUOTED_CODE = re.compile(r'"([^"\n]+)"')
_EMPHASIS = re.compile(r"(?<![\w*])\*{1,2}(\w[^*]*)\*{1,2}")


class Dataset(NamedTuple):
    """The file layout of a gold corpus as it is downloaded."""

    name: str
    text_pattern: re.Pattern[str]
    """Matches the paths of texts. Paths with the same group `text` are copies; the group `lang` is optional."""
    auxiliary_pattern: re.Pattern[str]
    """Matches the paths of annotations, tokenized copies and papers."""


GENIA = Dataset(
    "GENIA",
    re.compile(r"/(?P<text>GENIAcorpus)[\d.]*\.(?:xml|tgz)$"),
    re.compile(r"/gpml\.[^/]+$|/genia_treebank[^/]*(?:/|\.tar\.gz$)", re.IGNORECASE),
)
RDTEC_1 = Dataset(
    "ACL RD-TEC 1.0",
    re.compile(r"/(?P<text>acl-anthology-[\d-]+)\.jsonl(?:\.gz)?$"),
    re.compile(r"/annotation/_all_[^/]+$|/misc/pos_sequence_filter$|/licenses/[^/]+$"),
)
RDTEC_2 = Dataset(
    "ACL RD-TEC 2.0",
    re.compile(r"/(?:annoitation_files/annotator\d|raw_abstract_txt)/[^/]+/(?P<text>[A-Z]\d\d-\d+)[^/]*\.xml$"),
    re.compile(
        r"/(?:annoitation_files|pos_tagged_vertical_files|annotations_during_guideline_dev)/"
        r"|/distribution/(?:documents|license)/"
    ),
)
ACTER = Dataset(
    "ACTER",
    re.compile(r"/(?:annotated/|unannotated_)texts/(?P<text>[a-z]{3,4}_(?P<lang>[a-z]{2})_\d+)\.txt$"),
    re.compile(r"/annotated/(?:annotations|texts_tokenised)/"),
)


def select_dataset_texts(paths: Sequence[str], lang: str | None) -> tuple[list[bool], list[str]]:
    """Return whether to read each of `paths` (absolute, POSIX), and notes on the gold corpora among them.

    Of a gold corpus, only one copy of each text is read, and one language: `lang` if it has that, or else English.
    """
    excluded: set[int] = set()
    notes = []
    for dataset in (GENIA, RDTEC_1, RDTEC_2, ACTER):
        matches = {i: match for i, path in enumerate(paths) if (match := dataset.text_pattern.search(path))}
        if not matches:
            continue
        path_langs = {i: match.groupdict().get("lang", "") for i, match in matches.items()}
        name, langs = dataset.name, sorted(set(path_langs.values()))
        text_lang = next((code for code in (lang, "en") if code in langs), langs[0])
        text_indices = {match["text"]: i for i, match in matches.items() if path_langs[i] == text_lang}.values()
        ancestors = {directory for i in matches for directory in PurePosixPath(paths[i]).parents}
        files = enumerate(map(PurePosixPath, paths))
        readmes = {i for i, file in files if _README.fullmatch(file.name) and file.parent in ancestors}
        auxiliary = {i for i, path in enumerate(paths) if dataset.auxiliary_pattern.search(path)}
        unread = {*matches, *readmes, *auxiliary}.difference(text_indices)
        excluded |= unread
        if unread:
            notes.append(f"Only the texts of {name} were read, and not its {len(unread):,} other file(s).")
        if len(langs) > 1:
            notes.append(f"{name} has texts in {', '.join(langs)}; these are in {text_lang}. Choose with --lang.")
        unannotated = sum("/unannotated_" in paths[i] for i in text_indices)
        if 0 < unannotated < len(text_indices):
            notes.append(f"{unannotated} texts of {name} are unannotated. To leave them out, give annotated/texts.")
    return [i not in excluded for i in range(len(paths))], notes


def find_xml_reader(root: Any) -> Callable[[Any], dict[str, str]] | None:
    """Return the function that reads the XML element `root`, or None if it belongs to no known corpus."""
    if root.tag == "Paper" and root.get("acl-id"):
        return read_rdtec_texts
    return read_genia_texts if root.tag == "set" and root.find("article//sentence") is not None else None


def read_genia_texts(root: Any) -> dict[str, str]:
    """Return the abstracts in GENIA's XML element `root`, by MEDLINE number, with one sentence on each line."""
    return {article.findtext(".//bibliomisc"): _join_texts(article, "sentence") for article in root.iter("article")}


def read_rdtec_texts(root: Any) -> dict[str, str]:
    """Return the abstract in ACL RD-TEC 2.0's XML element `root`, by ACL Anthology id, with one sentence a line."""
    return {root.get("acl-id"): _join_texts(root, "Title", "S")}


def get_element_text(element: Any) -> str:
    """Return the text of the XML `element` and its descendants, with whitespace collapsed."""
    return " ".join("".join(element.itertext()).split())


def _join_texts(element: Any, *tags: str) -> str:
    return "\n".join(map(get_element_text, element.iter(*tags)))


def load_demo_documents() -> list[Document]:
    """Return one document for each of Python's help topics: its prose, without paragraphs of earlier topics."""
    seen: set[str] = set()
    documents = []
    for name, text in sorted(topics.items()):
        paragraphs = [prose for prose in map(_extract_prose, text.split("\n\n")) if prose and prose not in seen]
        seen.update(paragraphs)
        if paragraphs:
            documents.append(Document(DEMO_SOURCE_PREFIX + name, "\n".join(paragraphs)))
    return documents


def _extract_prose(paragraph: str) -> str:
    """Return `paragraph` on one line, or "" if it is code, grammar or a table."""
    text = " ".join(re.sub(r"(?<=\w-)\n\s*", "", paragraph).split()).removeprefix("* ")
    if _NON_PROSE.search(textwrap.dedent(paragraph)) or len(text.split()) < 8 or not text.endswith((".", ":", ".)")):
        return ""
    return _EMPHASIS.sub(r"\1", _QUOTED_CODE.sub(r"`\1`", text))
