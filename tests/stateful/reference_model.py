"""A reference model of verdicts and their authors. It follows the manual and shares no code with Termloop."""

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(eq=False)
class ReferenceVerdict:
    term: str
    accepted: bool
    annotator: str
    kind: str
    origin: str
    owner: object
    """The action or annotation that it is withdrawn with."""
    is_superseded: bool = False
    is_asked_again: bool = False
    sent_back_by: set = field(default_factory=set)


class GroupEdit(NamedTuple):
    action: object
    kind: str
    term: str
    other: str | None = None


class ReferenceModel:
    def __init__(self, initial_groups):
        self.initial_groups = initial_groups
        self.verdicts, self.edits, self.actions = [], [], []
        self.history = []
        """Every verdict, including the withdrawn ones."""

    def get_groups(self):
        groups = [set(group) for group in self.initial_groups]
        for _, kind, term, other in self.edits:
            (group,) = (group for group in groups if term in group)
            if kind == "split":
                group.remove(term)
                groups.append({term})
            else:
                (part,) = (part for part in groups if other in part)
                groups.remove(part)
                group |= part
        return [frozenset(group) for group in groups]

    def get_group(self, term):
        return next(group for group in self.get_groups() if term in group)

    def get_effective_verdicts(self, term):
        group = self.get_group(term)
        return [
            verdict
            for verdict in self.verdicts
            if verdict.term in group and not (verdict.is_superseded or verdict.sent_back_by)
        ]

    def get_latest_verdicts(self, term):
        latest = {}
        for new in self.get_effective_verdicts(term):
            old = latest.get(new.annotator)
            keeps_ruling = old and old.kind == "ruling" and new.kind != "ruling"
            keeps_typed = old and old.kind == "sheet" and old.origin == new.origin and old.term != new.term
            if not (keeps_ruling or (keeps_typed and old.accepted)):
                latest[new.annotator] = new
        return latest

    def get_status(self, term):
        latest = list(self.get_latest_verdicts(term).values())
        rulings = [verdict for verdict in latest if verdict.kind == "ruling"]
        votes = [verdict.accepted for verdict in rulings or latest]
        if not votes:
            return None
        margin = votes.count(True) - votes.count(False)
        return "accepted" if margin > 0 else "rejected" if margin < 0 else "disputed"

    def start_action(self):
        self.actions.append(object())
        return self.actions[-1]

    def add_verdict(self, *fields, **flags):
        self.verdicts.append(ReferenceVerdict(*fields, **flags))
        self.history.append(self.verdicts[-1])

    def withdraw(self, owner, terms=None):
        self.verdicts = [v for v in self.verdicts if v.owner != owner or (terms is not None and v.term not in terms)]

    def undo(self):
        action = self.actions.pop()
        self.withdraw(action)
        self.edits = [edit for edit in self.edits if edit.action is not action]
        for verdict in self.verdicts:
            verdict.sent_back_by.discard(action)

    def answer_sheet(self, origin, annotation_id, annotator, answers, untouched, known_count):
        """`known_count` verdicts had been written when the sheet was created."""
        known = set(self.history[:known_count])
        for term, accepted in answers.items():
            is_decided_since = any(
                verdict not in known and verdict.origin != origin for verdict in self.get_effective_verdicts(term)
            )
            is_superseded = term in untouched and is_decided_since
            self.add_verdict(term, accepted, annotator, "sheet", origin, annotation_id, is_superseded=is_superseded)

    def select_new_answers(self, name, annotator, answers):
        new = {}
        for term, accepted in answers.items():
            spellings = (self.get_group(term) - answers.keys()) | {term}
            earlier = [v for v in self.verdicts if (v.origin, v.annotator) == (name, annotator) and v.term in spellings]
            is_repeat = earlier and (earlier[-1].term, earlier[-1].accepted) == (term, accepted)
            if not is_repeat or (earlier[-1].sent_back_by and earlier[-1].is_asked_again):
                new[term] = accepted
        return new

    def import_file(self, name, kind, annotator, answers):
        new = self.select_new_answers(name, annotator, answers)
        if new:
            action = self.start_action()
            for term, accepted in new.items():
                self.add_verdict(term, accepted, annotator, kind, name, action)

    def send_back(self, annotator):
        action = self.start_action()
        for verdict in self.verdicts:
            if verdict.annotator == annotator and verdict.kind in ("sheet", "table"):
                verdict.sent_back_by.add(action)
