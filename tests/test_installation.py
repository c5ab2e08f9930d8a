"""The installers behind `scripts/start`, `scripts/test` and `termloop start`. `.ci/wheel` runs a whole installation."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import environment
from termloop import TermloopError
from termloop.studio.installation import install_label_studio


@pytest.fixture
def installed_packages(monkeypatch, tmp_path):
    """For each installation into a temporary `.venv`, the names of its packages. Only `uv export` really runs."""
    installations = []

    def run_installer(*command):
        if "export" in command:
            subprocess.run(command, cwd=environment.ROOT, check=True)
            lines = Path(command[-1]).read_text().splitlines()
            installations.append({line.partition("==")[0] for line in lines if not line.startswith((" ", "#"))})

    monkeypatch.setattr(environment, "VENV_DIRECTORY", tmp_path)
    monkeypatch.setattr(environment, "_create_venv", lambda: None)
    monkeypatch.setattr(environment, "_run_installer", run_installer)
    monkeypatch.delenv("UV_TORCH_BACKEND", raising=False)
    return installations


def test_development_tools_are_installed_only_for_tests_and_only_once(installed_packages):
    for dev in (False, False, True, True, False):
        environment.install_dependencies(dev)
    for_start, for_tests = installed_packages
    assert {"torch", "transformers", "distributed", "./scripts/gensim_build"} <= for_start
    assert not for_start & {"pytest", "ruff", "mypy", "playwright", "label-studio", "triton"}
    assert for_start | {"pytest", "ruff", "mypy", "playwright"} <= for_tests


def test_a_torch_backend_leaves_out_the_cuda_libraries(installed_packages, monkeypatch):
    monkeypatch.setenv("UV_TORCH_BACKEND", "cpu")
    environment.install_dependencies()
    assert "spacy" in installed_packages[0]
    assert [name for name in installed_packages[0] if name.startswith(("torch", "nvidia", "cuda", "triton"))] == []


@pytest.mark.parametrize("compiler", ["missing-compiler", "false"])
def test_a_missing_compiler_is_reported_before_any_download(tmp_path, compiler):
    for name in ("pyproject.toml", "uv.lock"):
        shutil.copy(environment.ROOT / name, tmp_path)
    shutil.copytree(environment.ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "bin").mkdir()
    for name in ("false", "dnf"):
        (tmp_path / "bin" / name).symlink_to(shutil.which("false"))
    variables = os.environ | {"PATH": str(tmp_path / "bin"), "CXX": compiler}
    command = [sys.executable, tmp_path / "scripts/start"]
    process = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert process.returncode == 1
    assert "sudo dnf install gcc-c++" in process.stderr
    assert not (tmp_path / ".venv").exists()


def test_an_old_python_is_refused_with_the_command_to_run(installed_packages, monkeypatch):
    monkeypatch.setattr(environment, "MIN_PYTHON_VERSION", (4, 0))
    with pytest.raises(SystemExit, match=r"needs Python 4\.0.*run: python4\.0 "):
        environment.install_dependencies()
    assert installed_packages == []


def test_a_failed_label_studio_installation_names_the_remedy_and_is_retried(monkeypatch, tmp_path):
    for name, value in {"XDG_CACHE_HOME": tmp_path, "UV_CACHE_DIR": tmp_path / "uv", "UV_OFFLINE": "1"}.items():
        monkeypatch.setenv(name, str(value))
    for _ in range(2):
        with pytest.raises(TermloopError, match="UV_DEFAULT_INDEX"):
            install_label_studio()


def test_an_installed_label_studio_needs_no_network(monkeypatch, tmp_path):
    python = install_label_studio()
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path))
    assert install_label_studio() == python
    subprocess.run([python, "-I", "-c", "import label_studio, environ, pyarrow"], check=True)
