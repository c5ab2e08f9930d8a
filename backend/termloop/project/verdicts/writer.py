"""The only write path for verdicts: the submissions of every source go through `VerdictWriter.write`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from termloop.candidates.edits import Edit, apply_key_edits
from termloop.candidates.index import CandidateIndex
from termloop.nlp.normalizer import fold_text
from termloop.project.storage.verdict_tables import VerdictTables
from termloop.project.verdicts.decisions import Status, Verdict, compute_status, select_latest
from termloop.project.verdicts.grouping import group_by_key, pair_with_keys
from termloop.project.verdicts.submissions import Answer, SourceKind, Submission, normalize_annotator, validate_answer


class VerdictWriter:
    """Writes within one transaction, and keeps each term's verdicts current from one submission to the next."""

    def __init__(self, tables: VerdictTables, index: CandidateIndex, history: Mapping[int, list[Verdict]]) -> None:
        """Write to `tables`. `history` is the stored verdicts by their key in `index`, and is not modified."""
        self.tables, self._index, self._history = tables, index, dict(history)

    def write(self, submission: Submission, last_known_verdict_id: int = 0, is_tie_break: bool = False) -> int:
        """Validate and store `submission`. Returns the number of answers that are new for its annotator.

        An answer that is not explicit is stored as superseded if its term has a verdict from another origin with an id
        above `last_known_verdict_id`. `is_tie_break` makes every verdict a tie-break, even if its term is no longer
        disputed.
        """
        submission = self._normalize_submission(submission)
        is_empty = not (submission.answers or submission.edits or submission.sent_back)
        if is_empty and submission.source != SourceKind.TASK:
            return 0
        origin, first_id = submission.origin, self.tables.get_last_verdict_id() + 1
        create_verdict = partial(Verdict, annotator=submission.annotator, source=submission.source, origin=origin)
        verdicts, new_count = [], 0
        for verdict_id, (key, answer) in enumerate(pair_with_keys(submission.answers, self._index), first_id):
            history = self._history.get(key, [])
            latest = select_latest(history)
            previous = latest.get(submission.annotator)
            unseen = (other for other in history if other.id > last_known_verdict_id and other.origin != origin)
            is_superseded = not answer.is_explicit and any(other.is_effective for other in unseen)
            is_disputed = bool(latest) and compute_status(latest.values()) == Status.DISPUTED
            breaks_tie = is_tie_break or (is_disputed and not previous)
            verdicts.append(
                create_verdict(**answer._asdict(), id=verdict_id, is_superseded=is_superseded, is_tie_break=breaks_tie)
            )
            self._history[key] = [*history, verdicts[-1]]
            new_count += not (previous and previous.accepted == answer.accepted)
        self.tables.insert_submission(submission, verdicts)
        return new_count

    def withdraw(self, verdicts: Sequence[Verdict]) -> None:
        """Withdraw `verdicts`. The caller must also write or withdraw a submission."""
        verdict_ids = {verdict.id for verdict in verdicts}
        self.tables.withdraw_verdicts(verdict_ids)
        for key in group_by_key(verdicts, self._index):
            self._history[key] = [verdict for verdict in self._history[key] if verdict.id not in verdict_ids]

    def _normalize_submission(self, submission: Submission) -> Submission:
        """Return `submission` as it is to be stored, and apply its edits. Only a sheet keeps redundant answers."""
        answers, edits = list(map(validate_answer, submission.answers)), submission.edits
        submission = replace(submission, annotator=normalize_annotator(submission.annotator))
        if submission.source in (SourceKind.TABLE, SourceKind.GLOSSARY) and edits:
            applied = {edit for origin in submission.origins for edit in self.tables.select_edits(origin)}
            edits = tuple(edit for edit in edits if edit not in applied)
        self._apply_edits(edits)
        if submission.source != SourceKind.TASK:
            if submission.source != SourceKind.RULING:
                answers = self._drop_duplicates(_drop_variants(answers, self._index), submission)
            splits = _find_splits(answers, self._index)
            self._apply_edits(splits)
            answers, edits = list(merge_spellings(answers, self._index).values()), (*edits, *splits)
        return replace(submission, answers=tuple(answers), edits=edits)

    def _apply_edits(self, edits: Sequence[Edit]) -> None:
        if edits:
            self._index = apply_key_edits(self._index, edits)
            self._history = group_by_key(self.tables.select_verdicts(), self._index)

    def _drop_duplicates(self, answers: Sequence[Answer], submission: Submission) -> list[Answer]:
        """Return `answers` without those that the same annotator has already given from the same origin.

        A row of a file that is imported again is not a new answer, so it must not undo a later verdict, a merge or a
        send-back. An answer from another origin is kept, because that origin can be withdrawn.
        """
        pairs, annotator = pair_with_keys(answers, self._index), submission.annotator
        if submission.source == SourceKind.API:
            latest = ((answer, select_latest(self._history.get(key, ())).get(annotator)) for key, answer in pairs)
            return [
                answer for answer, v in latest if not (v and v.source == SourceKind.API and _is_duplicate(answer, v))
            ]
        # `_history` may be stale here, because `is_asked_again` changes without a new revision.
        stored = [verdict for origin in submission.origins for verdict in self.tables.select_verdicts(origin)]
        stored = sorted((verdict for verdict in stored if verdict.annotator == annotator), key=lambda v: v.id)
        history, terms, new_answers = group_by_key(stored, self._index), {answer.term for answer in answers}, []
        for key, answer in pairs:
            # The file's other rows are not earlier versions of this row, even if they have been merged with it.
            versions = [v for v in history.get(key, ()) if v.term == answer.term or v.term not in terms]
            if not (versions and _is_duplicate(answer, versions[-1])):
                new_answers.append(answer)
        return new_answers


def merge_spellings(answers: Iterable[Answer], index: CandidateIndex) -> dict[int, Answer]:
    """Return one of `answers` for each key in `index`: the first that accepts, or else the first."""
    groups = group_by_key(list(answers), index)
    return {key: max(group, key=lambda answer: answer.accepted) for key, group in groups.items()}


def _drop_variants(answers: Sequence[Answer], index: CandidateIndex) -> list[Answer]:
    """Return the first of `answers` for each key, in order.

    If a key has both a yes and a no, the first answer for each of its spellings is returned, so that they can be split.
    Of spellings that differ only in letter case, which cannot be split, a yes wins.
    """
    rows = [((key, fold_text(answer.term)), answer) for key, answer in pair_with_keys(answers, index)]
    accepted = {spelling for spelling, answer in rows if answer.accepted}
    mixed_keys = {key for key, _ in accepted} & {key for (key, text), _ in rows if (key, text) not in accepted}
    first_answers: dict[tuple[int, str], Answer] = {}
    for (key, text), answer in rows:
        if answer.accepted or (key, text) not in accepted:
            first_answers.setdefault((key, text if key in mixed_keys else ""), answer)
    return list(first_answers.values())


def _is_duplicate(answer: Answer, previous: Verdict) -> bool:
    is_reopened = previous.sent_back and previous.is_asked_again
    return not is_reopened and (previous.term, previous.accepted) == (answer.term, answer.accepted)


def _find_splits(answers: Sequence[Answer], index: CandidateIndex) -> list[Edit]:
    """Return the splits that separate spellings of one key which have opposite `answers`.

    The displayed spelling keeps the term's other forms; if it has no answer, the accepted spellings do.
    """
    splits = []
    for group in group_by_key(answers, index).values():
        by_spelling = {fold_text(answer.term): answer for answer in group}
        if len({answer.accepted for answer in by_spelling.values()}) > 1:
            candidate = index.find_candidates([group[0].term]).item()
            displayed = by_spelling.get(fold_text(index.get_term(candidate))) if candidate >= 0 else None
            kept_value = displayed.accepted if displayed else True
            splits += [Edit("split", other.term) for other in by_spelling.values() if other.accepted != kept_value]
    return splits
