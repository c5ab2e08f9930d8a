"""A PEP 517 backend that downloads gensim's source release and builds a wheel of it for Python 3.15.

gensim 4.4.0 has no wheel after Python 3.13, and the C files in its source release come from Cython 0.29, whose output
no longer compiles. Delete this directory once gensim publishes wheels for Python 3.15.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from Cython.Build import cythonize
from setuptools import build_meta

_REQUIREMENT = "gensim==4.4.0 --hash=sha256:a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"
# fastss.pyx is not in the source release. The PyPy branch of its C file avoids CPython's private API.
_FASTSS_PREAMBLE = b"#define PYPY_VERSION 1\n#define _PyUnicode_Ready(text) 0\n"
# Termloop runs only word2vec_inner. Optimising the other nine extensions would triple the compile time.
_COMPILER_FLAGS = """
for extension in ext_modules:
    extension.extra_compile_args += ["-O2" if extension.name.endswith("word2vec_inner") else "-O0", "-g0"]
"""


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """Write the wheel into `wheel_directory` and return its file name. The other parameters are ignored."""
    output_directory = Path(wheel_directory).resolve()
    with tempfile.TemporaryDirectory() as temporary_directory, chdir(_download_source(Path(temporary_directory))):
        _patch_source()
        return build_meta.build_wheel(str(output_directory))


def _download_source(directory: Path) -> Path:
    """Download the source release from pip's index, verify its hash, and return its root below `directory`."""
    requirements_path = directory / "requirements.txt"
    requirements_path.write_text(_REQUIREMENT)
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-build-isolation", "--no-binary", "gensim"]
    subprocess.run([*command, "--requirement", requirements_path, "--dest", directory], check=True)
    (archive_path,) = directory.glob("*.tar.gz")
    shutil.unpack_archive(archive_path, directory)
    return directory / archive_path.name.removesuffix(".tar.gz")


def _patch_source() -> None:
    """Regenerate the C and C++ files of the source tree in the working directory, and configure its compilation."""
    shutil.rmtree("gensim/test/test_data")
    cythonize("gensim/**/*.pyx", language_level=3, force=True)
    fastss_path = Path("gensim/similarities/fastss.c")
    fastss_path.write_bytes(_FASTSS_PREAMBLE + fastss_path.read_bytes())
    Path("setup.cfg").write_text(f"[build_ext]\nparallel = {os.process_cpu_count()}\n")
    if os.name != "nt":
        setup_path = Path("setup.py")
        setup_path.write_text(setup_path.read_text("utf-8").replace("\nsetup(", f"{_COMPILER_FLAGS}\nsetup("), "utf-8")
