"""The record that every term list reader returns for one term."""

from dataclasses import dataclass

from termloop.project.verdicts.decisions import Status

PREDICTION_SUBSET = "Termloop: predicted"
PREDICTION_NOTE = "Predicted by Termloop and not yet checked"
"""The two fields that mark a model's guess in a termbase: one to filter by, and one that a translator sees."""


@dataclass(frozen=True, slots=True)
class TermRecord:
    location: str
    """For messages: "row 3", "sheet 'Pumps', row 3" or "line 12"."""
    term: str
    accepted: bool | None
    """None if not judged: an empty verdict, a model's guess, a dispute or a proposal."""
    forms: tuple[str, ...] = ()
    status: Status | None = None
    """Set only in one of Termloop's exports."""
    is_glossary_row: bool = True
    """Whether this is from a glossary, which has no verdicts. There, only a deprecated term is not accepted."""
    is_manual_verdict: bool = False
    """Whether a person put this answer in the file: under `verdict`, or as a status that contradicts its score."""
    annotator: str = ""
    """Set only in a review table that was written for a named annotator."""
    has_score: bool = False
    has_low_score: bool = False
    """Whether it is a guess or a rejected term of an export whose `status` column was deleted."""
