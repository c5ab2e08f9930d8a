import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

import termloop
from support import MANUAL, read_rows
from termloop.cli.main import create_cli

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_api_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "manuals").mkdir()
    (tmp_path / "manuals/pumps.txt").write_text(MANUAL["pumps.txt"])
    exec(re.search("```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1], {})
    assert (
        {"fuel pump", "impeller", "cavitation"} >= {row["term"] for row in read_rows(tmp_path / "terms.csv")} != set()
    )


def test_the_commands_of_the_guides_run(cli, tmp_path):
    for directory, name in zip(("manuals", "late"), MANUAL, strict=True):
        (tmp_path / directory).mkdir()
        (tmp_path / directory / name).write_text(MANUAL[name])
    (tmp_path / "glossary.csv").write_text("term\nfuel pump\nshaft seal\n")
    text = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("lead", "reviewing", "formats"))
    lines = "".join(re.findall("```sh\n(.*?)```", text, re.DOTALL)).splitlines()
    for line in lines:
        code, _, stderr = cli(*shlex.split(line, comments=True)[1:])
        assert code == 0, (line, stderr)
    assert len(lines) > 20
    assert "impeller" in (tmp_path / "client.tbx").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_that_a_page_names_exists(page):
    commands = get_command(create_cli()).commands
    for name, rest in re.findall(r"(?:^|`|bin/)termloop ([a-z-]+)([^`#\n]*)", page.read_text(), re.MULTILINE):
        known_options = {
            option for parameter in commands[name].params for option in parameter.opts + parameter.secondary_opts
        }
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", rest)) <= known_options | {"--help"}


def test_every_command_and_public_name_is_documented():
    commands, api = ((ROOT / f"docs/{name}.md").read_text() for name in ("commands", "api"))
    assert [name for name in get_command(create_cli()).commands if f"termloop {name}" not in commands] == []
    assert [name for name in termloop.__all__ if name not in api] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_exist(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if heading:
            titles = re.findall("^#+ (.*)", path.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
