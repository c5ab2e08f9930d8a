"""Atomic file replacement: a reader sees the old content or the new, never a partial file."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from termloop.errors import TermloopError


def check_writable(path: Path) -> None:
    """Raise `TermloopError` if `path` cannot be a regular file. Call it before computing the content."""
    if path.is_dir():
        raise TermloopError(f"{path} is a directory. Name a file to write.")
    if path.exists() and not path.is_file():
        raise TermloopError(f"{path} is a device or a pipe. Name a file to write.")
    if not path.parent.is_dir():
        raise TermloopError(f"The directory {path.parent} does not exist. Create it, or write somewhere else.")


@contextmanager
def atomic_write(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield an empty temporary file, which replaces `path` if the block succeeds.

    A symbolic link is followed. An existing file keeps its permissions and owner; a new one gets `mode`, masked by
    the umask.
    """
    check_writable(path)
    target = Path(os.path.realpath(path))
    temporary_path = target.with_name(f".{secrets.token_hex(6)}.draft")
    try:
        old_stat = target.stat() if target.exists() else None
        temporary_path.touch(0o600 if old_stat else mode, exist_ok=False)
        yield temporary_path
        with temporary_path.open("rb+") as file:
            os.fsync(file.fileno())
        if old_stat:
            _copy_permissions(old_stat, temporary_path)
        temporary_path.replace(target)
    except OSError as error:
        raise TermloopError(
            f"{path} could not be written: {error.strerror}. Close it in other programs, and check the free space "
            "and your rights to the directory."
        ) from error
    finally:
        temporary_path.unlink(missing_ok=True)


def _copy_permissions(source: os.stat_result, path: Path) -> None:
    if hasattr(os, "chown"):
        # Two calls: any member of the group may set the group, but only root may set the owner.
        for owner, group in ((-1, source.st_gid), (source.st_uid, -1)):
            with suppress(OSError):
                os.chown(path, owner, group)
    with suppress(OSError):  # FAT and some network file systems have no modes
        path.chmod(stat.S_IMODE(source.st_mode))
