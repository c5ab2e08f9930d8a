import json
import shutil
from pathlib import Path

import pytest

from termloop.project.storage.migration import FORMAT_VERSION


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored_directory(request, tmp_path):
    """A working directory as a release left it. README.md lists its contents."""
    shutil.unpack_archive(Path(__file__).with_name(f"version-{request.param}.tar.xz"), tmp_path)
    return tmp_path


@pytest.fixture
def expected(stored_directory):
    """What that release reported about the project."""
    return json.loads((stored_directory / "expected.json").read_bytes())
