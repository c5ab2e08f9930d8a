"""Term lookup, and the lead's corrections: rulings, renames, merges, splits, send-backs and undo."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from termloop.candidates.edits import Edit
from termloop.constants import LEAD
from termloop.corpus.document import normalize_term
from termloop.errors import TermloopError
from termloop.nlp.normalizer import fold_text
from termloop.project.entries import Entry, build_decided_entries, build_predicted_entry
from termloop.project.project import Project
from termloop.project.verdicts.decisions import Status, Verdict
from termloop.project.verdicts.log import Action
from termloop.project.verdicts.submissions import Answer, SourceKind, Submission, validate_term

_MAX_SEARCHED_CANDIDATES = 20_000
"""Spelling suggestions come from this many of the most frequent candidates."""
_MAX_COMMAND_LENGTH = 120


@dataclass(frozen=True)
class Lookup:
    """The result of `look_up`."""

    entry: Entry
    verdicts: list[Verdict]
    """All that are not withdrawn, oldest first, including those that a later verdict replaced."""


def look_up(project: Project, term: str) -> Lookup:
    """Return the entry and verdicts of `term` in `project`, by any of its spellings. Never trains.

    Raises `TermloopError` if `term` has no decision and no document contains it.
    """
    snapshot, term = project.snapshot, normalize_term(term)
    index, decisions = snapshot.index, project.verdicts.get_decisions(snapshot)
    key, candidate = index.compute_keys([term]).item(), index.find_candidates([term]).item()
    verdicts = list(decisions.history.get(key, ()))
    if key in decisions.by_key:
        return Lookup(build_decided_entries(snapshot, [decisions.by_key[key]])[0], verdicts)
    (attestation,) = snapshot.attest_terms([term])
    if attestation is None:
        frequent_terms = map(index.get_term, np.argsort(-index.frequency)[:_MAX_SEARCHED_CANDIDATES].tolist())
        suggestions = get_close_matches(term, list(frequent_terms), cutoff=0.75)
        advice = f"Did you mean: {'; '.join(suggestions)}?" if suggestions else "Check the spelling."
        raise TermloopError(f"{term!r} is not in the documents, and nobody has judged it. {advice}")
    model = project.trainer.get_model(snapshot)
    probability = float(model.probabilities[candidate]) if candidate >= 0 else 0.0
    return Lookup(build_predicted_entry(attestation, probability, model.threshold), verdicts)


def settle(project: Project, terms: Iterable[str], accepted: bool, annotator: str = LEAD) -> int:
    """Record in `project` a ruling by `annotator` that `terms` are `accepted` or not, overriding all other verdicts.

    Returns the number of verdicts that are new for `annotator`.
    """
    terms = [terms] if isinstance(terms, str) else list(terms)
    command = f"{'accept' if accepted else 'reject'} {', '.join(terms)}"
    return _record_ruling(project, command, [Answer(term, accepted) for term in terms], annotator=annotator)


def rename_term(project: Project, term: str, name: str) -> Entry:
    """Show `term` of `project` as `name`, which becomes one of its spellings, and return its entry.

    If `name` is another term, the two are merged, unless they have different decisions.
    """
    name, old = validate_term(name), normalize_term(term)
    statuses = _get_statuses(project, [old, name])
    if len(set(statuses)) > 1:
        raise TermloopError(
            f"{old!r} is {statuses[0]}, and {name!r} is another term, which is {statuses[1]}. To make them one term "
            f"with the decision of the first named, run `{shlex.join(['termloop', 'merge', old, name])}`."
        )
    return _record_merge(project, term, [Edit("rename", old, name)])


def merge_terms(project: Project, term: str, others: Iterable[str]) -> Entry:
    """Make `others` forms of `term` in `project`, and return its entry. It keeps its name, and any decision."""
    name = look_up(project, term).entry.term
    other_names = [look_up(project, other).entry.term for other in ([others] if isinstance(others, str) else others)]
    if not set(other_names) - {name}:
        raise TermloopError(f"That is {name!r} already. Name another term to merge into it.")
    return _record_merge(project, term, [Edit("merge", name, other_name) for other_name in other_names])


def split_term(project: Project, form: str) -> Entry:
    """Make `form` a separate term of `project`, and return its entry.

    A verdict stays with the spelling that it was given on, and the remaining forms keep their decision.
    """
    form = normalize_term(form)
    lookup, folded_form = look_up(project, form), fold_text(form)
    entry = lookup.entry
    if folded_form not in map(fold_text, entry.forms):
        forms = "; ".join(entry.forms) or "none"
        raise TermloopError(f"The documents do not spell it {form!r}. Its forms are: {forms}.")
    if len(entry.forms) == 1:
        raise TermloopError(f"{entry.term!r} has no other form to split from.")
    remaining_form = next(other for other in (entry.term, *entry.forms) if fold_text(other) != folded_form)
    judged_spellings = {fold_text(verdict.term) for verdict in lookup.verdicts if verdict.is_effective}
    loses_decision = entry.status in (Status.ACCEPTED, Status.REJECTED) and judged_spellings == {folded_form}
    answers = [Answer(remaining_form, entry.status == Status.ACCEPTED)] if loses_decision else []
    _record_ruling(project, f"split {form}", answers, [Edit("split", form)])
    return look_up(project, form).entry


def send_back(project: Project, annotator: str) -> int:
    """Discount all answers that `annotator` has given in `project`, and queue their terms again. Returns the count."""
    annotator = normalize_term(annotator).lower()
    verdicts = project.verdicts.list_verdicts()
    authors = [verdict.annotator for verdict in verdicts if verdict.was_queried and verdict.is_effective]
    if annotator not in authors:
        names = ", ".join(sorted(set(authors))) or "nobody"
        raise TermloopError(f"{annotator!r} has no answers to send back. Those who have: {names}.")
    project.verdicts.record_submission(Submission(SourceKind.RULING, f"send-back {annotator}", sent_back=annotator))
    return authors.count(annotator)


def undo(project: Project, file: str | Path | None = None) -> Action:
    """Withdraw and return the last import, correction or `add` of `project`; with `file`, that file's last import.

    Sheets are corrected in Label Studio.
    """
    with project.documents.lock:
        actions = project.verdicts.list_actions()
        if file is not None:
            actions = _filter_imports(actions, Path(file))
        if not actions:
            raise TermloopError(f"{file} has no import to take back." if file else "There is nothing to take back.")
        project.verdicts.withdraw_action(actions[-1])
    return actions[-1]


def _filter_imports(actions: Iterable[Action], file: Path) -> list[Action]:
    """Return the imports of `file`, which may be a bare name if only one imported file has that name."""
    imports = [action for action in actions if action.source in (SourceKind.GLOSSARY, SourceKind.TABLE)]
    all_paths = {Path(action.origin) for action in imports}
    paths = all_paths & {file.resolve()} or {path for path in all_paths if path.name == str(file)}
    if len(paths) > 1:
        raise TermloopError(f"Several files of that name were imported. Name one: {', '.join(sorted(map(str, paths)))}")
    return [action for action in imports if Path(action.origin) in paths]


def _get_statuses(project: Project, terms: Sequence[str]) -> list[Status]:
    """Return the statuses of those `terms` that have a decision."""
    by_key = project.verdicts.get_decisions().by_key
    return [by_key[key].status for key in project.snapshot.index.compute_keys(terms).tolist() if key in by_key]


def _record_merge(project: Project, term: str, edits: list[Edit]) -> Entry:
    """Store `edits`, with a ruling if the merged terms' decisions differ: otherwise the latest verdict would decide."""
    target, others = look_up(project, term).entry, [edit.other for edit in edits]
    statuses = {target.status, *_get_statuses(project, others)} - {Status.PREDICTED, Status.UNLIKELY}
    accepted = target.status != Status.REJECTED and Status.ACCEPTED in statuses
    answers = [Answer(target.term, accepted)] if len(statuses) > 1 else []
    _record_ruling(project, f"{edits[0].kind} {', '.join([target.term, *others])}", answers, edits)
    return look_up(project, term).entry


def _record_ruling(
    project: Project,
    command: str,
    answers: Iterable[Answer],
    edits: Iterable[Edit] = (),
    annotator: str = LEAD,
) -> int:
    submission = Submission(SourceKind.RULING, command[:_MAX_COMMAND_LENGTH], annotator, tuple(answers), tuple(edits))
    return project.verdicts.record_submission(submission)
