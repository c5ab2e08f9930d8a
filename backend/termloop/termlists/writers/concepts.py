"""Grouping of entries into the concepts of a termbase or a thesaurus."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from termloop.project.entries import Entry
from termloop.project.verdicts.decisions import Status
from termloop.termlists.record import PREDICTION_NOTE


class Concept(NamedTuple):
    """An entry and its accepted abbreviations. Any other abbreviation is only mentioned in `notes`."""

    entry: Entry
    abbreviations: tuple[Entry, ...] = ()

    @property
    def id(self) -> str:
        """An XML name that is the same in every export: a hash of the entry's id, or else of its term."""
        return "c" + hashlib.blake2b(str(self.entry.id or self.entry.term).encode(), digest_size=8).hexdigest()

    @property
    def prediction_note(self) -> str:
        """The note that marks a predicted entry, or "" for any other."""
        return f"{PREDICTION_NOTE} (score {self.entry.score:.2f})." if self.entry.status == Status.PREDICTED else ""

    @property
    def notes(self) -> list[str]:
        """The non-empty notes: abbreviations outside the concept, long forms, and the entry's note."""
        member_forms = {form for entry in self.abbreviations for form in (entry.term, *entry.forms)}
        abbreviations = [form for form in self.entry.abbreviations if form not in member_forms]
        notes = [f"Abbreviated in the documents as: {'; '.join(abbreviations)}"] if abbreviations else []
        if self.entry.long_forms:
            notes.append(f"In the documents, short for: {'; '.join(self.entry.long_forms)}")
        return [*notes, self.entry.note] if self.entry.note else notes


def group_concepts(entries: Iterable[Entry]) -> Iterator[Concept]:
    """Yield the concepts of `entries`, in which the accepted entries must be adjacent.

    An accepted abbreviation joins the concept of each of its accepted long forms. A prediction stands alone.
    """
    for status, group in groupby(entries, lambda entry: entry.status):
        if status == Status.ACCEPTED:
            yield from _merge_abbreviations(list(group))
        else:
            yield from map(Concept, group)


def _merge_abbreviations(entries: list[Entry]) -> list[Concept]:
    by_form = {form: entry for entry in entries if not entry.abbreviations for form in (*entry.forms, entry.term)}
    concepts = [
        Concept(entry, tuple(dict.fromkeys(by_form[form] for form in entry.abbreviations if form in by_form)))
        for entry in entries
    ]
    merged_terms = {entry.term for concept in concepts for entry in concept.abbreviations}
    return [concept for concept in concepts if concept.entry.term not in merged_terms]
