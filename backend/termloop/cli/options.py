"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from termloop.constants import DEFAULT_DIRECTORY

DEFAULT_PROJECT = Path(DEFAULT_DIRECTORY)

DOCS_HELP = "PDF, Word, HTML, text and other documents, and folders of them."

Directory = Annotated[Path, Option("--project", metavar="DIR", help="The project's folder.")]
Device = Annotated[str, Option(metavar="NAME", help="Where to train: auto, cpu, cuda or mps.")]
Dask = Annotated[
    str | None, Option(metavar="ADDRESS", help="Read, tokenise, tag and count on the Dask cluster with this scheduler.")
]
Force = Annotated[bool, Option("--force", help="Replace a file that is not Termloop's own, unchanged output.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
GoldPath = Annotated[
    Path, Option("--gold", metavar="PATH", help="GENIA, ACL RD-TEC or ACTER as downloaded, or a term list.")
]
Subset = Annotated[
    str | None, Option(metavar="NAME", help="A part of the gold corpus, such as htfl_en, annotator1 or technology.")
]
Strategy = Annotated[
    str,
    Option(
        metavar="NAME",
        help="What to ask: learn (the best model soonest), balanced, harvest (the most terms) or random.",
    ),
]

ENCODER_MODEL_HELP = "The encoder: auto (the word table's own), xlm-r, or a model's name or folder."
LEARNER_HELP = "cotrain, networks (no pseudo-labels), logistic, wang2016 or nazar2012."


def _define_setting(kind: type, help: str, default: str | bool = False, metavar: str | None = None) -> Any:
    """Return an option that is None unless given, so that resuming can tell a given value from the `default`."""
    return Annotated[
        kind | None, Option(help=help, show_default=default, metavar=metavar, rich_help_panel="For a new project")
    ]


_SETTINGS = {
    "lang": _define_setting(str, "The documents' language.", "detected", "CODE"),
    "tagger": _define_setting(str, "A trained spaCy pipeline: propose only noun phrases.", metavar="PIPELINE"),
    "identifier": _define_setting(str, "ngram, pattern, paper-ngram or paper-pos.", "by --tagger", "NAME"),
    "max_words": _define_setting(int, "The longest term.", "8", "N"),
    "word_table": _define_setting(str, "Pretrained words: a model's name or folder, or none.", "auto", "NAME"),
    "encoder": _define_setting(bool, "Read the sentences with an encoder, in the background.", "on"),
    "encoder_model": _define_setting(str, ENCODER_MODEL_HELP, "auto", "NAME"),
    "starter": _define_setting(bool, "Begin with the starter model and pretrained networks, fitted on GENIA.", "on"),
    "learner": _define_setting(str, LEARNER_HELP, "cotrain", "NAME"),
    "model": _define_setting(Path, "Start from what another project learned: see `save`.", metavar="FILE"),
    "seed": _define_setting(int, "Fixes every random choice.", "0", "N"),
}


def add_settings(command: Callable[..., None], omit: str = "") -> Callable[..., None]:
    """Give `command` the options for a new project, except `omit`. It receives them in its `**settings`."""
    signature = inspect.signature(command)
    *parameters, _ = signature.parameters.values()
    for name, annotation in _SETTINGS.items():
        if name != omit:
            parameters.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            )
    wrapper = wraps(command)(lambda **arguments: command(**arguments))
    wrapper.__dict__["__signature__"] = signature.replace(parameters=parameters)
    return wrapper


def format_project_option(directory: Path) -> str:
    """Return the text that a suggested command needs in order to use the project in `directory`."""
    return "" if directory == DEFAULT_PROJECT else f" --project {directory}"
