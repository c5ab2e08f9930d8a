"""Installs the locked dependencies into `.venv`, for `scripts/start`, `scripts/test` and the Dockerfile.

Uses only the standard library, in syntax that an old Python can parse far enough to report its version.
"""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV_DIRECTORY = ROOT / ".venv"
BIN_DIRECTORY = VENV_DIRECTORY / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN_DIRECTORY / ("python.exe" if os.name == "nt" else "python")
MIN_PYTHON_VERSION = (3, 15)
EXTRAS = ("dask",)
_LOCK_INPUTS = ("pyproject.toml", "uv.lock", "scripts/gensim_build/build_backend.py")
_PRECOMPILED_MODULES = ("gensim", "spacy", "torch._dynamo", "termloop.cli.main", "termloop.studio.session")
_COMPILER_COMMANDS = {
    "apt-get": "sudo apt-get install g++",
    "dnf": "sudo dnf install gcc-c++",
    "zypper": "sudo zypper install gcc-c++",
    "pacman": "sudo pacman -S gcc",
    "apk": "sudo apk add g++",
    "xcode-select": "xcode-select --install",
    "winget": "winget install Microsoft.VisualStudio.2022.BuildTools --override "
    '"--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"',
}


def install_dependencies(dev: bool = False, extras: "tuple[str, ...]" = EXTRAS, editable: bool = True) -> None:
    """Install Termloop and its `extras` into `.venv`, unless they are current. `dev` adds the development tools."""
    options = [f"--extra={extra}" for extra in extras] + ([] if editable else ["--no-editable"])
    inputs = b"".join((ROOT / name).read_bytes() for name in _LOCK_INPUTS)
    digest = hashlib.sha256(inputs + repr((str(ROOT), options)).encode()).hexdigest()
    stamp_path = VENV_DIRECTORY / "termloop-installed"
    sufficient_stamps = [f"{digest} dev=True", f"{digest} dev={dev}"]
    if PYTHON.exists() and stamp_path.exists() and stamp_path.read_text() in sufficient_stamps:
        return
    _check_python_version()
    _check_compiler()
    print(f"Installing Termloop into {VENV_DIRECTORY}, once.", file=sys.stderr, flush=True)
    _create_venv()
    _run_installer(PYTHON, "-m", "pip", "install", "--quiet", f"uv=={_get_locked_version('uv')}")
    _install_locked_packages(options if dev else [*options, "--no-dev"])
    # uv compiles no bytecode, and under PYTHONDONTWRITEBYTECODE every command would spend seconds on its imports.
    # Compiling only the modules that get imported takes a fraction of the time of `--compile-bytecode`.
    _run_installer(PYTHON, "-I", "-c", f"import {', '.join(_PRECOMPILED_MODULES)}")
    stamp_path.write_text(f"{digest} dev={dev}")


def run_python(*arguments: str, dev: bool = False) -> None:
    """Install if necessary, then replace this process with `.venv`'s Python, which gets signals directly."""
    try:
        install_dependencies(dev)
    except KeyboardInterrupt:
        sys.exit(130)
    command = [str(PYTHON), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def _check_python_version() -> None:
    if sys.version_info < MIN_PYTHON_VERSION:
        required = ".".join(map(str, MIN_PYTHON_VERSION))
        sys.exit(
            f"Termloop needs Python {required}, and this is {sys.version.split()[0]}. Install it from python.org or "
            f"with your package manager, and run: python{required} {shlex.join(sys.argv)}"
        )


def _check_compiler() -> None:
    """Exit unless gensim can be compiled, which takes a C++ compiler and Python's header files."""
    if not _has_compiler():
        commands = (command for manager, command in _COMPILER_COMMANDS.items() if shutil.which(manager))
        sys.exit(
            "Termloop compiles one library, gensim, and found no working C++ compiler. Install one, and run this "
            f"again:\n  {next(commands, 'Install g++ or clang++ with your package manager.')}"
        )
    header_path = Path(sysconfig.get_path("include"), "Python.h")
    if not header_path.exists():
        version = sysconfig.get_python_version()
        sys.exit(
            f"Termloop compiles one library, gensim, and {header_path} is missing. Install python{version}-dev "
            f"(Debian, Ubuntu) or python{version}-devel (Fedora), and run this again."
        )


def _has_compiler() -> bool:
    with tempfile.TemporaryDirectory() as directory:
        if os.name == "nt":
            vswhere = Path(os.environ["PROGRAMFILES(X86)"], "Microsoft Visual Studio/Installer/vswhere.exe")
            command = [vswhere, "-products", "*", "-requires", "Microsoft.VisualStudio.Component.VC.Tools.*", "-nologo"]
            return vswhere.exists() and bool(subprocess.run(command, capture_output=True).stdout.strip())
        # Finding the executable is not enough: macOS has a stub of that name.
        Path(directory, "probe.cpp").write_text("#include <cstddef>\nint main() {}\n")
        compiler = shlex.split(os.environ.get("CXX") or sysconfig.get_config_var("CXX"))
        return bool(shutil.which(compiler[0])) and not (
            subprocess.run([*compiler, "probe.cpp"], cwd=directory, capture_output=True).returncode
        )


def _create_venv() -> None:
    """Create `.venv`, replacing one of another Python version, and keeping the packages in one of this version."""
    is_current = PYTHON.exists()
    if is_current:
        version_script = "import sysconfig; print(sysconfig.get_python_version())"
        version = subprocess.run([PYTHON, "-c", version_script], capture_output=True, text=True).stdout.strip()
        is_current = version == sysconfig.get_python_version()
        if not is_current:
            print(f"Replacing the environment of Python {version}.", file=sys.stderr, flush=True)
    venv.create(VENV_DIRECTORY, clear=not is_current, with_pip=True, symlinks=os.name != "nt")


def _get_locked_version(package_name: str) -> str:
    return re.search(rf'^name = "{package_name}"\nversion = "(.*)"', (ROOT / "uv.lock").read_text("utf-8"), re.M)[1]


def _install_locked_packages(export_options: "list[str]") -> None:
    """Install through `uv export`, because `uv sync` would bypass a configured mirror and UV_TORCH_BACKEND."""
    uv = BIN_DIRECTORY / "uv"
    install = [uv, "pip", "install", "--python", PYTHON]
    # triton, at 0.9 GB, serves only torch.compile.
    pruned_package = "triton"
    if os.environ.get("UV_TORCH_BACKEND"):
        # The lock file has the hashes and CUDA dependencies of PyPI's build only.
        pruned_package = "torch"
        _run_installer(*install, f"torch=={_get_locked_version('torch')}")
    requirements_path = VENV_DIRECTORY / "requirements.txt"
    export = [uv, "export", "--quiet", "--frozen", "--python", PYTHON, "--prune", pruned_package, *export_options]
    _run_installer(*export, "--output-file", requirements_path)
    _run_installer(*install, "--no-deps", "--requirements", requirements_path)


def _run_installer(*command: "str | Path") -> None:
    if subprocess.run(command, cwd=ROOT, env={"UV_SYSTEM_CERTS": "true", **os.environ}).returncode:
        sys.exit("The installation failed, for the reason above. Correct that and run this again.")
