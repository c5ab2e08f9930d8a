"""The commands on single terms, and the lead's corrections."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import termloop
from termloop.cli import options
from termloop.cli.console import print_note
from termloop.constants import LEAD
lazy from termloop.project.entries import Entry
lazy from termloop.report.terminal import format_lookup

Term = Annotated[str, Argument(help="Any spelling of the term.", show_default=False)]
Terms = Annotated[list[str], Argument(help="Put quotation marks around each.", show_default=False)]
Annotator = Annotated[str, Option(metavar="NAME", help="Whose word this is.")]


def show(term: Term, directory: options.Directory = options.DEFAULT_PROJECT, as_json: options.AsJson = False) -> None:
    """Look a term up: its forms, contexts, verdicts and score."""
    lookup = termloop.look_up(termloop.Project(directory), term)
    print(json.dumps(asdict(lookup), indent=2) if as_json else format_lookup(lookup))


def accept(terms: Terms, annotator: Annotator = LEAD, directory: options.Directory = options.DEFAULT_PROJECT) -> None:
    """Accept terms. This settles any dispute."""
    _settle_terms(terms, True, annotator, directory)


def reject(terms: Terms, annotator: Annotator = LEAD, directory: options.Directory = options.DEFAULT_PROJECT) -> None:
    """Reject terms. This settles any dispute."""
    _settle_terms(terms, False, annotator, directory)


def rename(
    term: Term,
    name: Annotated[str, Argument(help="What to call it from now on.", show_default=False)],
    directory: options.Directory = options.DEFAULT_PROJECT,
) -> None:
    """Change the spelling that a term is shown and exported in."""
    _print_entry(termloop.rename_term(termloop.Project(directory), term, name))


def merge(term: Term, others: Terms, directory: options.Directory = options.DEFAULT_PROJECT) -> None:
    """Make other terms forms of the first."""
    _print_entry(termloop.merge_terms(termloop.Project(directory), term, others))


def split(
    form: Annotated[str, Argument(help="One of the forms that `show` lists.", show_default=False)],
    directory: options.Directory = options.DEFAULT_PROJECT,
) -> None:
    """Make one form of a term a term of its own."""
    _print_entry(termloop.split_term(termloop.Project(directory), form))


def send_back(
    annotator: Annotated[str, Argument(help="As `status` names them.", show_default=False)],
    directory: options.Directory = options.DEFAULT_PROJECT,
) -> None:
    """Set one person's answers aside, and have their terms reviewed again."""
    count = termloop.send_back(termloop.Project(directory), annotator)
    print(f"{count:,} verdicts of {annotator} no longer count. Their terms return on review sheets.")
    print_note("`termloop undo` takes this back.")


def undo(
    file: Annotated[Path | None, Argument(help="Take back this file's last import.", show_default=False)] = None,
    directory: options.Directory = options.DEFAULT_PROJECT,
) -> None:
    """Take back the last import, correction or addition of documents."""
    project = termloop.Project(directory)
    action = termloop.undo(project, file)
    verdicts = f", with {action.verdicts:,} verdict(s) by {action.annotator}" if action.verdicts else ""
    print(f"Taken back: {action.origin or 'a call to the API'}{verdicts}.")


def set_shares(
    audit: Annotated[float | None, Option(metavar="SHARE", help="Of the queue, drawn at random.")] = None,
    second_opinions: Annotated[float | None, Option(metavar="SHARE", help="Of the answers, asked twice.")] = None,
    directory: options.Directory = options.DEFAULT_PROJECT,
) -> None:
    """Show or set how much of the work goes to checking it."""
    project, values = termloop.Project(directory), {"audit": audit, "second_opinions": second_opinions}
    given = {name: share for name, share in values.items() if share is not None}
    project.shares = shares = replace(project.shares, **given)
    print(f"Audit: {shares.audit:.0%} of the queue. Second opinions: {shares.second_opinions:.0%} of the answers.")


def _settle_terms(terms: list[str], accepted: bool, annotator: str, directory: Path) -> None:
    project = termloop.Project(directory)
    termloop.settle(project, terms, accepted, annotator)
    for term in terms:
        _print_entry(termloop.look_up(project, term).entry)


def _print_entry(entry: Entry) -> None:
    forms = f" ({'; '.join(entry.forms)})" if entry.forms not in ((), (entry.term,)) else ""
    print(f"{entry.term}{forms}: {entry.status}" + (f". {entry.note}" if entry.note else ""))
