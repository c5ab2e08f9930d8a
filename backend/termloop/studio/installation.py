"""The embedded Label Studio's virtual environment, which uv installs into the user's cache directory.

Label Studio's metadata pins three packages to versions that do not run on Python 3.15. Only `uv.lock` can override
them, so Label Studio cannot be an ordinary dependency of the wheel.
"""

import hashlib
import logging
import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

from termloop.errors import TermloopError
from termloop.resources import get_resource_directory

log = logging.getLogger(__name__)


def install_label_studio() -> Path:
    """Install the locked Label Studio, unless it is installed already, and return its Python executable."""
    export_options = ("--frozen", "--only-group", "label-studio", "--no-header", "--no-annotate")
    requirements = _run_uv("export", *export_options, "--python", sys.executable, cwd=get_resource_directory())
    digest = hashlib.sha256(requirements + os.fsencode(sys.base_prefix)).hexdigest()
    cache_directory = user_cache_path("termloop", appauthor=False, ensure_exists=True)
    directory = cache_directory / f"label-studio-{digest[:12]}"
    python = directory / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    marker_path = directory / "installed"
    with FileLock(cache_directory / "install.lock"):
        if not (marker_path.exists() and python.exists()):
            log.info("Installing Label Studio into %s, once", directory)
            _run_uv("venv", "--quiet", "--clear", "--python", sys.executable, directory, cwd=cache_directory)
            (directory / "requirements.txt").write_bytes(requirements)
            _run_uv("pip", "install", "--no-deps", "--python", python, "-r", "requirements.txt", cwd=directory)
            marker_path.touch()
    return python


def _run_uv(*arguments: str | Path, cwd: Path) -> bytes:
    """Run uv in `cwd` and return its standard output. Its progress and errors go to standard error."""
    environment = {"UV_SYSTEM_CERTS": "true", **os.environ}
    process = subprocess.run([find_uv_bin(), *arguments], cwd=cwd, env=environment, stdout=subprocess.PIPE)
    if process.returncode:
        raise TermloopError(
            f"Label Studio could not be installed: uv exited with code {process.returncode}, for the reason above. "
            "Check the connection to PyPI, or name a mirror in UV_DEFAULT_INDEX, and run the command again. "
            "`termloop serve` uses a Label Studio that is already running."
        )
    return process.stdout
