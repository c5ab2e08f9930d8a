"""The exception for errors that the user can correct, and the checks that several layers use to raise it."""

from collections.abc import Iterable


class TermloopError(Exception):
    """An error that the user can correct. The message gives the cause and the remedy."""


def require_choice(setting: str, value: str, choices: Iterable[str]) -> None:
    """Raise `TermloopError` unless `value` is one of `choices`. `setting` says in the message what was being set."""
    choices = list(choices)
    if value not in choices:
        raise TermloopError(f"Unknown {setting} {value!r}. Choose one of: {', '.join(choices)}.")


def check_item_count(count: int, max_count: int, name: str, unit: str) -> None:
    """Raise `TermloopError` if `count` exceeds `max_count` in the file `name`. `unit` is a plural, such as "pages"."""
    if count > max_count:
        raise TermloopError(f"{name} has over {max_count:,} {unit}. Split it into smaller files.")
