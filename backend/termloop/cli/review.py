"""The commands on an existing project: `next`, `import`, `round`, `status`, `report` and `export`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import termloop
from termloop.cli import options
from termloop.cli.console import print_note, show_spinner
from termloop.constants import DEFAULT_STRATEGY, LEAD
from termloop.errors import TermloopError
from termloop.plurals import format_count
lazy from termloop.report.terminal import format_missing_terms, format_status, format_truncated_list
lazy from termloop.web.page import write_report


def export_next(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="An .xlsx, .csv, .tsv or .jsonl file.")],
    count: Annotated[int, Option("--count", "-n", metavar="N", help="How many candidates.")] = 50,
    strategy: options.Strategy = DEFAULT_STRATEGY,
    annotator: Annotated[
        str | None, Option(metavar="NAME", help="Who fills it in. Other people then get other terms.")
    ] = None,
    force: options.Force = False,
    directory: options.Directory = options.DEFAULT_PROJECT,
    device: options.Device = "auto",
) -> None:
    """Write the next candidates as a table, for a reviewer without Label Studio."""
    with show_spinner("Choosing"):
        project = termloop.Project(directory, device=device)
        row_count = termloop.export_questions(project, output, count, strategy, annotator, force=force)
    print(f"{output}: {format_count(row_count, 'candidate')}.")
    print_note(
        "Put yes or no under `verdict`, then `termloop import` the file." if row_count else "None is left to ask."
    )


def import_file(
    file: Annotated[
        Path,
        Argument(
            help="A filled-in table, an export or a glossary: XLSX, CSV, TSV, text, TBX or MultiTerm XML.",
            show_default=False,
        ),
    ],
    annotator: Annotated[
        str | None,
        Option(metavar="NAME", help="Whose verdicts these are.", show_default=f"whom the table names, or {LEAD}"),
    ] = None,
    reject: Annotated[bool, Option("--reject", help="The file is a stop list: reject its terms.")] = False,
    column: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Where the terms are: a heading, a column's number or a language.",
            show_default="the project's language",
        ),
    ] = None,
    directory: options.Directory = options.DEFAULT_PROJECT,
) -> None:
    """Read verdicts, a glossary or a stop list from a file."""
    with show_spinner("Importing"):
        result = termloop.import_verdicts(termloop.Project(directory), file, annotator, reject=reject, column=column)
    counts = f"{result.accepted:,} accepted, {result.rejected:,} rejected, {result.not_judged:,} not judged"
    print(f"{file}: {counts}; {result.new:,} new.")
    if result.unchanged:
        print_note(
            f"Not counted, because they are as this project exported them: {format_count(result.unchanged, 'row')}."
        )
    if result.outdated:
        print_note(
            f"The project has changed its decision on some of those since: {format_truncated_list(result.outdated)}. "
            "To change it back, put yes or no in a column headed `verdict`."
        )
    if result.edits:
        print_note(f"It also splits, merges or renames terms: {format_count(result.edits, 'edit')}.")
    if result.new and result.annotator != LEAD:
        print_note(f"They count as the verdicts of {result.annotator}.")
    if result.deprecated:
        print_note(f"{result.deprecated:,} are rejected because the glossary marks them as deprecated or forbidden.")
    if result.disputed:
        print_note(f"{result.disputed:,} of these are disputed by another annotator, and so stay out of the gold list.")
    if result.reversed:
        print_note(
            f"This reverses {len(result.reversed):,} earlier decision(s): {format_truncated_list(result.reversed)}. "
            "For another person's work, give --annotator."
        )
    if result.overruled:
        print_note(
            f"{result.overruled:,} of these do not decide, because of a ruling, send-back, later answer or majority."
        )
    if result.not_in_documents:
        print_note(format_missing_terms(result.not_in_documents))
    if result.new or result.edits:
        print_note("`termloop undo` takes this import back.")


def run_round(directory: options.Directory = options.DEFAULT_PROJECT, device: options.Device = "auto") -> None:
    """Train everything on the verdicts so far, and publish the model."""
    with show_spinner("Training"):
        record = termloop.Project(directory, device=device).run_round()
    labels = f"{record.accepted:,} accepted and {record.rejected:,} rejected candidates"
    labels += f" and {record.pseudo_terms + record.pseudo_non_terms:,} pseudo-labels"
    print(f"Round {record.number}: learned from {labels}, in {record.seconds:.1f} s on {record.device}.")


def show_status(directory: options.Directory = options.DEFAULT_PROJECT, as_json: options.AsJson = False) -> None:
    """Show where the work stands."""
    progress = termloop.progress(termloop.Project(directory))
    print(json.dumps(asdict(progress), indent=2) if as_json else format_status(progress))


def export(
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="FILE", help="An .xlsx, .csv, .tsv, .jsonl, .txt, .tbx, .ttl or .iob file."),
    ],
    predicted: Annotated[bool, Option("--predicted", help="Add the terms that the model predicts.")] = False,
    include_all: Annotated[bool, Option("--all", help="List every candidate.")] = False,
    new: Annotated[bool, Option("--new", help="Leave out the terms of imported glossaries.")] = False,
    format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="For .jsonl: spacy (patterns) or spans (the annotated documents), in place of the term list.",
            show_default="by extension",
        ),
    ] = None,
    force: options.Force = False,
    directory: options.Directory = options.DEFAULT_PROJECT,
    device: options.Device = "auto",
) -> None:
    """Write the term list, best first: by default, only what people accepted."""
    if predicted and include_all:
        raise TermloopError("Give --predicted or --all, not both.")
    with show_spinner("Exporting"):
        project = termloop.Project(directory, device=device)
        scope: Any = "all" if include_all else "predicted" if predicted else "accepted"
        row_count = termloop.export_terms(project, output, scope, new=new, format=format, force=force)
    print(f"{output}: {format_count(row_count, 'term')}.")
    if not row_count and not predicted and not include_all:
        print_note(f"Nothing {'new ' * new}has been accepted yet. --predicted adds the model's guesses.")


def export_report(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="An .html file.")],
    force: options.Force = False,
    directory: options.Directory = options.DEFAULT_PROJECT,
    device: options.Device = "auto",
) -> None:
    """Write the progress page as one file, with the terms and their downloads."""
    with show_spinner("Writing"):
        write_report(termloop.Project(directory, device=device), output, force=force)
    print(f"{output}: open it in a browser.")
    print_note("Before you pass it on: it quotes the documents and names the annotators.")
