"""Writers of the documents with their terms marked, for training a tagger: IOB, and spans in JSON Lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from termloop.nlp.spans import Spans, filter_overlaps
from termloop.project.entries import Entry
from termloop.project.project import Project
from termloop.project.snapshot import Snapshot
from termloop.project.verdicts.decisions import Status
from termloop.termlists.writers.spacy_patterns import LABELS
from termloop.termlists.writers.text import encode_json, open_text


@dataclass(slots=True)
class _Mark:
    """One occurrence of a term. `first` and `last` are inclusive token indices in its sentence."""

    first: int
    last: int
    label: str
    term: str


@dataclass(slots=True)
class _Sentence:
    """`starts` and `ends` are its tokens' character offsets in `CandidateIndex.text`. `page` is 0 if there is none."""

    document: int
    page: int
    starts: list[int]
    ends: list[int]
    marks: list[_Mark]


def write_iob(path: Path, entries: Iterable[Entry], project: Project) -> None:
    """Write the documents of `project` to `path` in CoNLL's layout, with the occurrences of `entries` tagged.

    Each line has a token and its tag, and an empty line follows each sentence.
    """
    snapshot, document = project.snapshot, None
    text = snapshot.index.text
    with open_text(path) as file:
        for sentence in _iter_sentences(entries, snapshot):
            if sentence.document != document:
                document = sentence.document
                file.write("-DOCSTART- -X- O O\n\n")
            tags = ["O"] * len(sentence.starts)
            for mark in sentence.marks:
                tags[mark.first : mark.last + 1] = [f"B-{mark.label}", *[f"I-{mark.label}"] * (mark.last - mark.first)]
            tokens = zip(sentence.starts, sentence.ends, tags, strict=True)
            file.write("".join([f"{text[start:end]}\t{tag}\n" for start, end, tag in tokens]) + "\n")


def write_spans(path: Path, entries: Iterable[Entry], project: Project) -> None:
    """Write each sentence of `project` to `path` as a JSON object, with the occurrences of `entries` as `spans`.

    Offsets count code points of the object's `text`, and `end` is exclusive.
    """
    snapshot = project.snapshot
    with open_text(path) as file:
        for sentence in _iter_sentences(entries, snapshot):
            offset, spans = sentence.starts[0], []
            for mark in sentence.marks:
                start, end = sentence.starts[mark.first] - offset, sentence.ends[mark.last] - offset
                spans.append({"start": start, "end": end, "label": mark.label, "term": mark.term})
            text = snapshot.index.text[offset : sentence.ends[-1]]
            meta = {"source": snapshot.index.source_labels[sentence.document], "page": sentence.page or None}
            file.write(encode_json({"text": text, "spans": spans, "meta": meta}) + "\n")


def _iter_sentences(entries: Iterable[Entry], snapshot: Snapshot) -> Iterator[_Sentence]:
    index, concordance = snapshot.index, snapshot.concordance
    spans, labeled_terms = _find_occurrences(entries, snapshot)
    firsts, lasts, starts = spans.first, spans.last, concordance.starts
    ends = starts + concordance.lengths[concordance.ids]
    is_line_end = concordance.ids == concordance.ids[0]
    # The index of each sentence's first token. A boundary inside an occurrence, after a full stop, is dropped.
    boundaries = starts.searchsorted(index.sentence_starts)
    boundaries = boundaries[firsts.searchsorted(boundaries) == lasts.searchsorted(boundaries)]
    boundaries = np.append(boundaries[boundaries < len(starts)], len(starts))
    pages = index.pages[index.pages[:, 0].searchsorted(starts[boundaries[:-1]], "right") - 1].tolist()
    token_ranges, mark_ranges = pairwise(boundaries.tolist()), pairwise(firsts.searchsorted(boundaries).tolist())
    for (start, end), mark_range, (_, document, page) in zip(token_ranges, mark_ranges, pages, strict=True):
        end -= bool(is_line_end[end - 1])
        if start < end:
            marks = [
                _Mark(firsts.item(mark_index) - start, lasts.item(mark_index) - start, *labeled_terms[mark_index])
                for mark_index in range(*mark_range)
            ]
            yield _Sentence(document, page, starts[start:end].tolist(), ends[start:end].tolist(), marks)


def _find_occurrences(entries: Iterable[Entry], snapshot: Snapshot) -> tuple[Spans, list[tuple[str, str]]]:
    """Return non-overlapping occurrences of `entries` in text order, and the (label, term) of each.

    An accepted term takes precedence over a predicted one, and then a longer occurrence over a shorter one.
    """
    labeled_terms = [(LABELS[entry.status], entry.term) for entry in entries]
    terms = [term for _, term in labeled_terms]
    by_key = dict(zip(snapshot.index.compute_keys(terms).tolist(), labeled_terms, strict=True))
    spans, keys = snapshot.concordance.find_occurrences(terms, snapshot.index)
    matches = [by_key[key] for key in keys.tolist()]
    is_predicted = np.fromiter((label != LABELS[Status.ACCEPTED] for label, _ in matches), bool, len(matches))
    order = np.lexsort((spans.first, -spans.length, is_predicted))
    selected = order[filter_overlaps(spans.first[order].tolist(), (spans.last[order] + 1).tolist())]
    return spans[selected], [matches[match_index] for match_index in selected.tolist()]
