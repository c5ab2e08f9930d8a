"""The data of a sheet's task, which `label_config/sheet.xml` displays.

A task stores its terms' text under "terms", so it can be read without the project's cache.
Row n has the opaque value "r<n>", since Label Studio expands a `$` in a value.
"""

import html
from typing import Any

from termloop.constants import ROWS_PER_SHEET
from termloop.project.review.questions import Question, SheetPlan
from termloop.project.review.tasks import Purpose

_SEPARATOR = " | "
# Replaces the spaces in a typed term that contains "|", so that the term cannot contain `_SEPARATOR`.
_NO_BREAK_SPACE = "\xa0"
_TICK_KEYS = "1234567890"
# The letter row below the digits, on QWERTY and on AZERTY. The QWERTY letter is the one displayed.
_UNSURE_KEYS = "qwertyuiop"
_AZERTY_UNSURE_KEYS = "azertyuiop"
_HINTS = {
    Purpose.TRAINING: "Tick the terms. The ticks that you find are the model's guesses.",
    Purpose.AUDIT: "No guess is pre-ticked. This random sample measures the list, and may hold no term at all.",
    Purpose.SECOND_OPINION: "Nothing is pre-ticked. Someone else has judged these; give your own view.",
    Purpose.TIE_BREAK: "Nothing is pre-ticked. Others disagree on these; give your own view.",
    Purpose.REANNOTATION: "No guess is pre-ticked. The lead has asked for these to be judged again.",
    Purpose.RECHECK: "Nothing is pre-ticked. These were judged before and may be slips; your answer now counts.",
}


def build_sheet_data(number: int, plan: SheetPlan) -> dict[str, Any]:
    """Return the task data for `plan`. `number` is the sheet's number in its title."""
    terms = [question.term for question in plan.questions]
    return {
        "title": f"Sheet {number}" + ("" if plan.purpose == Purpose.TRAINING else f": {plan.purpose}"),
        "terms": _SEPARATOR.join(term.replace(" ", _NO_BREAK_SPACE) if "|" in term else term for term in terms),
        "purpose": plan.purpose.value,
        "hint": _HINTS[plan.purpose],
        "candidates": [_build_row(row_index, question) for row_index, question in enumerate(plan.questions)],
        "unsure": [_build_unsure_choice(row_index) for row_index in range(len(terms))],
    }


def _format_hotkey(*keys: str) -> str:
    """Return a Label Studio hotkey list that matches each of `keys` with and without Shift.

    Label Studio compares `keyCode` and the modifiers, not the character, and AZERTY types digits with Shift.
    Duplicates are removed, since each match toggles the choice once.
    """
    return ",".join(f"{key},shift+{key}" for key in dict.fromkeys(keys))


def _build_unsure_choice(row_index: int) -> dict[str, str]:
    key = _UNSURE_KEYS[row_index]
    return {
        "value": f"r{row_index + 1}",
        "hotkey": _format_hotkey(key, _AZERTY_UNSURE_KEYS[row_index]),
        "html": f"<kbd>{key.upper()}</kbd>",
    }


def _build_row(row_index: int, question: Question) -> dict[str, Any]:
    context = question.attestation.context.truncate()
    texts = (question.term, ", ".join(question.related[:2]), context.before, context.term, context.after)
    term, related, before, marked, after = map(html.escape, texts)
    name = f'<b dir="auto">{term}</b>' + (f'<small dir="auto">{related}</small>' if related else "")
    sentence = f"{before}<mark>{marked}</mark>{after}" if marked else "<i>Not in the documents</i>"
    css_class = "row unticked" if question.suggestion is None else "row"
    return {
        "value": f"r{row_index + 1}",
        "hotkey": _format_hotkey(_TICK_KEYS[row_index]),
        # Label Studio falls back on this when no prediction arrives.
        "selected": bool(question.suggestion),
        "html": f'<span class="{css_class}"><kbd>{_TICK_KEYS[row_index]}</kbd><span class="name">{name}</span>'
        f'<span class="sentence" dir="auto">{sentence}</span></span>',
    }


def get_sheet_terms(task: object) -> tuple[str, ...]:
    """Return the term of each row of `task`, or an empty tuple if it is not a Termloop sheet."""
    match task:
        case {"data": {"termloop": str(), "terms": str(joined_terms)}}:
            terms = joined_terms.split(_SEPARATOR, ROWS_PER_SHEET)[:ROWS_PER_SHEET]
            return tuple(term.replace(_NO_BREAK_SPACE, " ") for term in terms)
    return ()
