"""Creating and resuming a project from command-line arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import termloop
from termloop.cli.console import print_note, show_spinner
from termloop.errors import TermloopError
lazy from termloop.corpus.datasets import DEMO_SOURCE_PREFIX, load_demo_documents
lazy from termloop.corpus.loader import LoadResult
lazy from termloop.features.embeddings import XLM_R
lazy from termloop.features.priors.distillation import DistilledModel
lazy from termloop.project.project import Project, check_directory_available, is_project
lazy from termloop.project.settings import Settings

type Options = Mapping[str, Any]
"""The values of the options that `options.add_settings` adds. None means not given."""


def open_project(docs: Sequence[Path], directory: Path, device: str, options: Options, demo: bool) -> Project:
    """Resume the project in `directory` on `device`, or create it from `docs` (or the `demo`) with `options`."""
    if docs and demo:
        raise TermloopError("Give documents or --demo, not both.")
    if is_project(directory):
        project = termloop.Project(directory, device=device)
        _check_matches(project, docs, options, demo)
        if options["encoder"] is not None or options["encoder_model"]:
            project.set_encoder(options["encoder"] is not False, resolve_directory(options["encoder_model"]))
        print_note(f"Resuming {directory}")
        return project
    if not (docs or demo):
        raise TermloopError(f"{directory} is not a Termloop project. Give documents to begin one, or try --demo.")
    project, loaded = create_project(docs, directory, device, options)
    print_skipped_count(loaded)
    return project


def create_project(
    docs: Sequence[Path], directory: Path, device: str, options: Options, dask: str | None = None
) -> tuple[Project, LoadResult]:
    """Create a project in `directory` from `docs` and `options`, using `device` and the scheduler at `dask`."""
    check_directory_available(directory)
    with show_spinner("Reading"), termloop.on_cluster(dask):
        loaded, settings, model = load_inputs(docs, options)
        project = termloop.Project.create(loaded.documents, directory, settings, model=model, device=device)
    candidate_count = len(project.snapshot.index)
    print(f"{directory}: {candidate_count:,} candidates from {len(loaded.documents):,} document(s).", flush=True)
    return project, loaded


def start_encoder(project: Project) -> None:
    """Have the encoder of `project` read the documents in the background, if it is on and has not."""
    project.encoding.start_background()
    if project.encoding.get_status().state == "running":
        print_note("The encoder is reading the documents in the background. `termloop status` shows its progress.")


def load_inputs(docs: Sequence[Path], options: Options) -> tuple[LoadResult, Settings, DistilledModel | None]:
    """Return the documents at `docs`, and the settings and saved model that `options` select."""
    given = _get_given_settings(options)
    termloop.Settings(**given)  # an invalid option is reported before any file is read
    model = termloop.load_model(options["model"]) if options["model"] else None
    if model and "word_table" not in given and model.settings.get("word_table") == "none":
        given["word_table"] = "none"
    if model and model.networks and model.networks.encoder == XLM_R:
        given.setdefault("encoder_model", "xlm-r")
    settings = termloop.Settings(**given)
    loaded = load_documents(docs, settings.lang if "lang" in given else None)
    if docs and "lang" not in given:
        print_note(f"The language is {loaded.lang}. If that is wrong, give --lang.")
    return loaded, replace(settings, lang=loaded.lang), model


def load_documents(docs: Sequence[Path], lang: str | None, keep_foreign: bool | None = None) -> LoadResult:
    """Call `read_documents` with `docs`, `lang` and `keep_foreign`, and print its notes. No `docs` means the demo."""
    if not docs:
        return LoadResult(load_demo_documents(), [], lang or "en", [])
    loaded = termloop.read_documents(docs, lang, keep_foreign=keep_foreign)
    for line in [*(f"Note: {note}" for note in loaded.notes), *(f"Skipped: {reason}" for reason in loaded.skipped)]:
        print_note(line)
    return loaded


def print_skipped_count(loaded: LoadResult) -> None:
    """Print how many files `loaded` skipped, if any."""
    if loaded.skipped:
        print_note(f"{len(loaded.skipped):,} file(s) skipped.")


def _get_given_settings(options: Options) -> dict[str, Any]:
    """Return the settings in `options` that were given."""
    settings = {name: value for name, value in options.items() if value is not None and name != "model"}
    for name in settings.keys() & {"tagger", "word_table", "encoder_model"}:
        settings[name] = resolve_directory(settings[name])
    return settings


def resolve_directory(model_name: str | None) -> str | None:
    """Return `model_name` as an absolute path if it names a directory, so that it is found from anywhere."""
    is_directory = model_name not in (None, "auto", "none", "xlm-r") and Path(str(model_name)).is_dir()
    return str(Path(str(model_name)).resolve()) if is_directory else model_name


def _check_matches(project: Project, docs: Sequence[Path], options: Options, demo: bool) -> None:
    """Raise `TermloopError` if the command line describes a project other than `project`."""
    given, stored = _get_given_settings(options), vars(project.settings)
    given["encoder"] = False  # it is switched afterwards, and validated then
    requested = vars(replace(project.settings, **given))
    fixed_names = (name for name in stored if name not in ("encoder", "encoder_model"))
    differences = [f"{name} = {stored[name]!r}" for name in fixed_names if requested[name] != stored[name]]
    if options["model"] and termloop.load_model(options["model"]) != project.documents.initial_model:
        differences.append("another model" if project.documents.initial_model else "no model")
    if differences:
        raise TermloopError(
            f"{project.folder} was made with {differences[0]}. Leave that option out to resume it, or name a new "
            "directory with --project."
        )
    # The demo's text changes with each Python release, so a demo project is recognized by its sources.
    is_demo = demo and any(source.startswith(DEMO_SOURCE_PREFIX) for source in project.documents.list_sources())
    if (docs or demo) and not is_demo:
        # The same command must resume, so the documents are read as they were then.
        loaded = load_documents(docs, project.settings.lang if "lang" in given else None)
        unknown = project.documents.filter_new(loaded.documents)
        if unknown:
            raise TermloopError(
                f"{project.folder} already holds a project, and {len(unknown):,} of these documents are not in it or "
                f"have changed (such as {unknown[0].source}). Bring them in with `termloop add`, give no documents to "
                "resume without them, or name a new directory with --project."
            )
