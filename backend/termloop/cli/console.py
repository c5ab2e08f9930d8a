"""Notes and progress, on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn


def print_note(text: str) -> None:
    """Print `text` to standard error."""
    print(text, file=sys.stderr, flush=True)


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_note(self.format(record))


def configure_logging() -> None:
    """Print the `termloop` logger's messages to whatever standard error is at the time, which a spinner redirects."""
    logger = logging.getLogger("termloop")
    logger.handlers = [_NoteHandler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False


@contextmanager
def show_spinner(text: str) -> Iterator[None]:
    """In a terminal, show a spinner with `text` and the elapsed time until the block ends."""
    if not sys.stderr.isatty():
        yield
        return

    columns = (SpinnerColumn(), text, TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as spinner:
        spinner.add_task(text, total=None)
        yield
