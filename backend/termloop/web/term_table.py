"""The terms on the progress page: data for its script, and files to download."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from termloop.project.entries import Entry, build_decided_entries, iter_predicted_entries
from termloop.project.project import Project
from termloop.project.verdicts.decisions import Decision, Status
from termloop.termlists.exporter import write_entries
from termloop.termlists.writers.registry import resolve_format

PREDICTIONS_DOWNLOAD = "terms-with-guesses.csv"
DOWNLOADS = {
    "checked-terms.xlsx": "Excel",
    "checked-terms.csv": "CSV",
    "checked-terms.tbx": "TBX",
    "checked-terms.ttl": "SKOS",
    PREDICTIONS_DOWNLOAD: "CSV with guesses",
}
"""The button label of each file name. Guesses are offered only in a format with a status column."""
MAX_PREDICTIONS = 30_000
"""In the interactive table. `PREDICTIONS_DOWNLOAD` has no limit."""


class TermTable:
    """The entries of one snapshot of a project, under its published model. Never trains."""

    def __init__(self, project: Project) -> None:
        """Read the current snapshot, decisions and model of `project`."""
        self._project = project
        self._snapshot, self.decisions, self._model = project.trainer.get_state()
        self._decided_cache: dict[Status, list[tuple[Entry, Decision]]] = {}

    def build_script_data(self) -> dict[str, object]:
        """Return `rows`, in the order of `list_entries`, and `texts`, as page.js unpacks them.

        Rows are arrays, to keep the page small. A context is [sentence, term offset, term length, citation], where the
        sentence and the citation are indices into `texts`, and the offset and length count code points.
        """
        text_indices: dict[str, int] = {}

        def intern_text(text: str) -> int:
            return text_indices.setdefault(text, len(text_indices))

        rows = []
        for entry, decision in self.list_entries(MAX_PREDICTIONS):
            contexts = [
                [intern_text(str(context)), len(context.before), len(context.term), intern_text(context.citation)]
                for context in entry.contexts[: 1 if entry.status == Status.REJECTED else None]
            ]
            details = {
                "forms": [form for form in entry.forms if form != entry.term],
                "abbreviations": entry.abbreviations,
                "longForms": entry.long_forms,
                "note": entry.note,
                "votes": decision and group_votes(decision),
            }
            details = {name: value for name, value in details.items() if value}
            score = round(entry.score, 2)
            rows.append([entry.term, entry.status, score, entry.frequency, entry.documents, contexts, details])
        return {"rows": rows, "texts": list(text_indices)}

    def list_entries(self, max_predictions: int) -> list[tuple[Entry, Decision | None]]:
        """Return the accepted and disputed entries, up to `max_predictions` predicted, and the rejected entries.

        Each is paired with its decision, which is None for a prediction.
        """
        accepted, disputed, rejected = map(self.list_decided, (Status.ACCEPTED, Status.DISPUTED, Status.REJECTED))
        predicted = [(entry, None) for entry in islice(self._iter_predictions(), max_predictions)]
        return [*accepted, *disputed, *predicted, *rejected]

    def list_decided(self, status: Status) -> list[tuple[Entry, Decision]]:
        """Return the entries with `status` and their decisions, most frequent first."""
        if status not in self._decided_cache:
            entries = build_decided_entries(self._snapshot, self.decisions.filter_status(status))
            self._decided_cache[status] = [(entry, self.decisions.by_key[entry.id]) for entry in entries]
        return self._decided_cache[status]

    def export_file(self, name: str) -> bytes:
        """Return the content of the file `name`, a key of `DOWNLOADS`, as `termloop export` writes it."""
        accepted = (entry for entry, _ in self.list_decided(Status.ACCEPTED))
        entries = chain(accepted, self._iter_predictions() if name == PREDICTIONS_DOWNLOAD else ())
        with TemporaryDirectory() as directory:
            path = Path(directory, name)
            write_entries(self._project, path, resolve_format(path), entries)
            return path.read_bytes()

    def _iter_predictions(self) -> Iterator[Entry]:
        return iter_predicted_entries(self._snapshot.index, self._model, self.decisions, include_unlikely=False)


def group_votes(decision: Decision) -> list[tuple[str, list[str]]]:
    """Return the non-empty groups of `decision`'s annotators as (label, sorted names), a deciding ruling first."""
    accepted = decision.status == Status.ACCEPTED
    ruling_authors = [name for name in list_annotators(decision, accepted) if decision.verdicts[name].is_ruling]
    groups = [("Ruling by", ruling_authors)]
    for answer, word in ((True, "Yes"), (False, "No")):
        label = f"{word}, overruled:" if ruling_authors and answer != accepted else f"{word}:"
        groups.append((label, [name for name in list_annotators(decision, answer) if name not in ruling_authors]))
    return [(label, names) for label, names in groups if names]


def list_annotators(decision: Decision, accepted: bool) -> list[str]:
    """Return the sorted names of the annotators whose verdict in `decision` equals `accepted`."""
    return sorted(name for name, verdict in decision.verdicts.items() if verdict.accepted == accepted)
