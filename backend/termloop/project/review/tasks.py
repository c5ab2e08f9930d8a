"""Label Studio tasks, as the project records them."""

from dataclasses import dataclass
from enum import StrEnum


class TaskState(StrEnum):
    """A task's state when it was last synchronized. The values are stored."""

    OPEN = "open"
    ANSWERED = "answered"
    SKIPPED = "skipped"
    UNREAD = "unread"
    """Submitted too quickly to have been read, so it gives no verdicts."""
    DELETED = "deleted"


class Purpose(StrEnum):
    """Why a term is queried. The values are stored."""

    TRAINING = "teach"
    """The query strategy selected it."""
    AUDIT = "audit"
    SECOND_OPINION = "second opinion"
    TIE_BREAK = "tie-break"
    REANNOTATION = "review"
    """Its verdicts were sent back."""
    RECHECK = "recheck"
    """Its only verdict may be a slip."""

    @property
    def repeats_judged_terms(self) -> bool:
        """Whether a sheet's terms already have verdicts when it is created."""
        return self in (Purpose.SECOND_OPINION, Purpose.TIE_BREAK, Purpose.RECHECK)


@dataclass(frozen=True)
class TaskRecord:
    """A sheet or a passage."""

    origin: str
    """The task's identifier, which is also the origin of its verdicts."""
    terms: tuple[str, ...]
    state: TaskState
    purpose: Purpose = Purpose.TRAINING
    passage: str = ""
    """The text of a passage; empty for a sheet."""
