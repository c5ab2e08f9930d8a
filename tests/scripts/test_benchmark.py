import pkgutil
import runpy
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import benchmarks
from benchmarks import reporting

SCRIPT_PATH = Path(__file__).parents[2] / "scripts/benchmark"


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(SCRIPT_PATH))


def test_every_module_imports_and_every_section_is_listed(script):
    names = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
    sections = {name for name in names if hasattr(import_module(name), "build_tables")}
    assert sections == {f"benchmarks.{suite}.{name}" for suite, names in script["SECTIONS"].items() for name in names}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("", "{quality,speed,gpu,live,stress}"),
        ("quality", "{acter,glossary,transfer,tagging,passages,layout,genia,encoders,candidate_f,wang,nazar}"),
        ("speed", "{peers,rounds,backend,commands,large}"),
        ("gpu", "{prepare,run}"),
        ("gpu prepare", "data_directory arrays_directory"),
        ("gpu run", "--device"),
        ("live", "data_directory"),
        ("stress", "--kills"),
    ],
)
def test_help_lists_the_choices_without_third_party_packages(command, expected):
    arguments = [sys.executable, "-S", SCRIPT_PATH, *command.split(), "--help"]
    assert expected in subprocess.run(arguments, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("command", ["quality a", "speed a large", "gpu prepare a b", "gpu run a", "live a", "stress"])
def test_each_subcommand_names_a_function(script, command):
    assert callable(pkgutil.resolve_name(script["build_parser"]().parse_args(command.split()).function))


def test_sections_default_to_all_and_an_unknown_one_is_rejected(script, capsys):
    parser = script["build_parser"]()
    assert parser.parse_args(["speed", "data"]).sections == script["SECTIONS"]["speed"]
    assert parser.parse_args(["speed", "data", "large", "peers"]).sections == ["large", "peers"]
    with pytest.raises(SystemExit):
        parser.parse_args(["speed", "data", "acter"])
    assert "invalid choice: 'acter'" in capsys.readouterr().err


def test_publishing_replaces_only_the_marked_table(monkeypatch, tmp_path):
    monkeypatch.setattr(reporting, "DOCS_DIRECTORY", tmp_path)
    page = "Before\n<!-- a -->\n{}\n<!-- /a -->\n<!-- b -->\nother\n<!-- /b -->\n"
    (tmp_path / "page.md").write_text(page.format("old"), "utf-8")
    table = reporting.format_columns({"GENIA": {"F1": reporting.format_mean_std([0.1, 0.2, 0.3])}})
    reporting.publish_tables({"a": table}, "page.md")
    assert (tmp_path / "page.md").read_text("utf-8") == page.format("|  | GENIA |\n| --- | --- |\n| F1 | 20.0 ± 10.0 |")
