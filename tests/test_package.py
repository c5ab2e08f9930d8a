import ast
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import termloop
from termloop.features.embeddings import PINNED_REVISIONS
from termloop.studio.embedded import LAUNCHER_PATH

ROOT = Path(__file__).parents[1]


def get_declared_dependencies():
    """Return the version range of each runtime dependency, extras included."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    return {
        requirement.name: requirement.specifier for requirement in map(Requirement, project["dependencies"] + extras)
    }


def load_locked_packages():
    return tomllib.loads((ROOT / "uv.lock").read_text())["package"]


def iter_imported_modules():
    """The launcher is left out: it runs in Label Studio's environment."""
    for path in set(ROOT.glob("backend/**/*.py")) - {LAUNCHER_PATH}:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_the_dependencies_are_exactly_what_is_imported():
    providers = packages_distributions()
    modules = set(iter_imported_modules()) - sys.stdlib_module_names - {"termloop", "_typeshed"}
    assert {canonicalize_name(providers[module][0]) for module in modules} == set(get_declared_dependencies())


def test_every_dependency_has_a_tested_version_in_its_range():
    pins = {package["name"]: package["version"] for package in load_locked_packages()}
    assert [
        name for name, allowed in get_declared_dependencies().items() if name not in pins or pins[name] not in allowed
    ] == []


def test_the_lock_file_names_only_pypi():
    urls = re.findall(r'"(\w+://[^/"]*)', (ROOT / "uv.lock").read_text())
    assert set(urls) == {"https://pypi.org", "https://files.pythonhosted.org"}


def test_the_notices_name_every_dependency_and_model():
    notices = (ROOT / "docs/notices.md").read_text().lower()
    names = [*get_declared_dependencies(), *PINNED_REVISIONS, *PINNED_REVISIONS.values()]
    assert [name for name in names if name.lower() not in notices] == []


def test_importing_the_package_loads_no_submodule():
    script = "import sys, termloop; print([name for name in sys.modules if name.startswith('termloop.')])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_learning_and_its_imports_have_python_3_12_syntax():
    script = """
import importlib, pkgutil, sys, termloop.learning, termloop.project.storage.cache
for module in pkgutil.walk_packages(termloop.learning.__path__, "termloop.learning."):
    importlib.import_module(module.name)
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("termloop")), sep="\\n")"""
    paths = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert len(paths) > 15
    # At this target version ruff also reports annotations that need deferred evaluation.
    options = ["--isolated", "--target-version", "py312", "--select", "F821"]
    subprocess.run([sys.executable, "-m", "ruff", "check", *options, *paths], check=True)


def test_every_public_name_exists():
    assert all(callable(getattr(termloop, name)) for name in termloop.__all__)


def test_wheel_includes_its_data_and_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = (
        "import termloop as t; from termloop.studio.client.remote_project import read_label_config\n"
        "project = t.Project.create([t.Document('a', 'fuel pump')], '../p', t.Settings(word_table='none'))\n"
        "print(t.__file__, len(project.snapshot.index), read_label_config('sheet.xml')[:5])"
    )
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path / "site", check=True, capture_output=True, text=True
    )
    assert process.stdout.strip() == f"{tmp_path / 'site/termloop/__init__.py'} 3 <View"
