"""The `termloop` command."""

import io
import sys
from typing import Annotated, Any
lazy from importlib.metadata import version

from typer import Exit, Option, Typer

from termloop.cli import correct, create, evaluate, review, serve
from termloop.cli.console import configure_logging, print_note
from termloop.cli.options import add_settings
from termloop.errors import TermloopError


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"termloop {version('termloop')}")
        raise Exit


def _define_global_options(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Find the terms in your documents, with a model that learns from each sheet you review."""


def create_cli() -> Typer:
    """Return the Typer application. Each command's docstring is its help text."""
    cli = Typer(
        callback=_define_global_options, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    panels: dict[str, dict[str, Any]] = {
        "Begin": {
            "start": add_settings(serve.start),
            "serve": add_settings(serve.serve),
            "init": add_settings(create.init),
            "add": create.add,
            "encoder": create.switch_encoder,
            "extract": add_settings(create.extract, omit="learner"),
        },
        "Review": {
            "next": review.export_next,
            "import": review.import_file,
            "round": review.run_round,
            "status": review.show_status,
            "report": review.export_report,
            "shares": correct.set_shares,
        },
        "Correct": {
            "show": correct.show,
            "accept": correct.accept,
            "reject": correct.reject,
            "rename": correct.rename,
            "merge": correct.merge,
            "split": correct.split,
            "send-back": correct.send_back,
            "undo": correct.undo,
        },
        "Deliver": {"export": review.export, "save": create.save},
        "Measure": {"score": evaluate.score, "simulate": evaluate.simulate},
    }
    for panel, commands in panels.items():
        for name, command in commands.items():
            cli.command(name, rich_help_panel=panel)(command)
    return cli


def main(arguments: list[str] | None = None) -> None:
    """Run the command line `arguments` (by default `sys.argv`), and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    configure_logging()
    try:
        create_cli()(arguments, prog_name="termloop")
    except (TermloopError, OSError) as error:
        print_note(f"Error: {error}")
        sys.exit(1)
