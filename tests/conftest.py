import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from support import MANUAL, OFFLINE_SETTINGS
from termloop import Document, Project, TermloopError, read_documents
from termloop.cli.main import main

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def state_directory(tmp_path_factory):
    """Keeps the records of the tests' outputs out of the user's own state directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def data_directory():
    directory = Path(os.environ.get("TERMLOOP_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not (directory / "acter").is_dir():
        pytest.skip("needs the gold corpora: set TERMLOOP_TEST_DATA to their directory (see CONTRIBUTING.md)")
    return directory


@pytest.fixture(scope="session")
def tagger():
    name = os.environ.get("TERMLOOP_TEST_TAGGER") or (find_spec("en_core_web_sm") and "en_core_web_sm")
    if not name:
        pytest.skip("needs a tagger: install en_core_web_sm, or set TERMLOOP_TEST_TAGGER to its directory")
    return name


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("needs a browser: put Chromium on the PATH")
    return path


@pytest.fixture(scope="session")
def template_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pristine") / "project"
    Project.create([Document(name, text) for name, text in MANUAL.items()], directory, OFFLINE_SETTINGS)
    return directory


@pytest.fixture
def project(template_directory, tmp_path):
    """A small project with no verdicts, in the default directory under `tmp_path`."""
    return Project(shutil.copytree(template_directory, tmp_path / "termloop-project"))


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in `tmp_path`, and returns its exit code, output and notes."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        return (exit_info.value.code, *capsys.readouterr())

    return run_command


@pytest.fixture
def save_file(tmp_path):
    def write_file(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_file


@pytest.fixture
def read_blocks(save_file):
    """The blocks of all the documents in a file with this name and content."""
    return lambda name, content: [
        block
        for document in read_documents(save_file(name, content), "en").documents
        for block in document.text.split("\n")
    ]


@pytest.fixture
def get_read_error(save_file):
    """The error for a file with this name and content."""

    def get_message(name, content):
        with pytest.raises(TermloopError) as error:
            read_documents(save_file(name, content))
        assert name in str(error.value)
        return str(error.value)

    return get_message
