"""The commands that read documents: `init`, `add`, `encoder` and `extract`; and `save`, for a later project."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import termloop
from termloop.cli import options
from termloop.cli.console import print_note, show_spinner
from termloop.cli.projects import (
    create_project,
    load_documents,
    load_inputs,
    print_skipped_count,
    resolve_directory,
    start_encoder,
)
from termloop.errors import TermloopError
from termloop.parallel import on_cluster
lazy from termloop.corpus.language import normalize_language
lazy from termloop.io.output_guard import check_replaceable
lazy from termloop.termlists.writers.registry import resolve_format

Docs = Annotated[list[Path], Argument(help=options.DOCS_HELP, show_default=False)]


def init(
    docs: Docs,
    directory: options.Directory = options.DEFAULT_PROJECT,
    device: options.Device = "auto",
    dask: options.Dask = None,
    **settings: Any,
) -> None:
    """Read documents, find candidate terms and rank them."""
    project, loaded = create_project(docs, directory, device, settings, dask)
    start_encoder(project)
    option = options.format_project_option(directory)
    print_note(f"Next: `termloop start{option}` to review in Label Studio, or `termloop next{option} -o review.xlsx`.")
    print_skipped_count(loaded)


def add(
    docs: Docs,
    directory: options.Directory = options.DEFAULT_PROJECT,
    device: options.Device = "auto",
    dask: options.Dask = None,
    lang: Annotated[
        str | None, Option(metavar="CODE", help="The project's language. Keeps documents that seem to be in another.")
    ] = None,
) -> None:
    """Bring more documents into a project. Every verdict stays, and annotators can work on."""
    project = termloop.Project(directory, device=device)
    if lang and normalize_language(lang) != project.settings.lang:
        raise TermloopError(f"--lang must be the project's language, {project.settings.lang}, not {lang}.")
    with show_spinner("Reading"), on_cluster(dask):
        loaded = load_documents(docs, project.settings.lang, keep_foreign=bool(lang))
        old_sources, added = set(project.documents.list_sources()), project.add(loaded.documents)
    for source in (document.source for document in added if document.source in old_sources):
        print_note(
            f"Note: {source} has changed, and both versions now count. `termloop undo` takes this addition back."
        )
    duplicate_count = len(loaded.documents) - len(added)
    duplicates = f"; {duplicate_count:,} already in the project" if duplicate_count else ""
    print(f"{directory}: {len(added):,} new document(s){duplicates}. {len(project.snapshot.index):,} candidates.")
    start_encoder(project)
    print_skipped_count(loaded)


def switch_encoder(
    state: Annotated[Literal["on", "off"], Argument(show_default=False)],
    model: Annotated[str | None, Option(metavar="NAME", help=options.ENCODER_MODEL_HELP)] = None,
    directory: options.Directory = options.DEFAULT_PROJECT,
    device: options.Device = "auto",
) -> None:
    """Switch a project's encoder on or off, or change it. Every verdict stays."""
    project = termloop.Project(directory, device=device)
    project.set_encoder(state == "on", resolve_directory(model))
    print(f"{directory}: the encoder is {state}.")
    start_encoder(project)


def extract(
    docs: Docs,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="In any format of `export`.")],
    format: Annotated[str | None, Option(metavar="NAME", help="As for `export`.")] = None,
    include_all: Annotated[bool, Option("--all", help="List every candidate.")] = False,
    force: options.Force = False,
    device: options.Device = "auto",
    dask: options.Dask = None,
    **settings: Any,
) -> None:
    """Write the likely terms of some documents, best first, with no project and no review."""
    resolve_format(output, format)
    check_replaceable(output, force=force)
    with show_spinner("Reading"), on_cluster(dask):
        loaded, resolved, model = load_inputs(docs, settings)
        scope: Any = "all" if include_all else "predicted"
        count = termloop.extract_terms(
            loaded.documents, output, resolved, model=model, scope=scope, format=format, device=device, force=force
        )
    print(f"{output}: {count:,} unchecked terms from {len(loaded.documents):,} document(s).")
    print_skipped_count(loaded)


def save(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="Such as pumps.model.")],
    force: options.Force = False,
    directory: options.Directory = options.DEFAULT_PROJECT,
    device: options.Device = "auto",
) -> None:
    """Save what the project has learned, for `extract --model` and `init --model`."""
    with show_spinner("Saving"):
        count = termloop.save_model(termloop.Project(directory, device=device), output, force=force)
    print(f"{output}: a model, with {count:,} decided terms and no sentence of the documents.")
