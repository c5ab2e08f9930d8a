"""Every command's arguments, options and defaults, and the names that options accept."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
import typer
from typer.main import get_command

from termloop.cli.main import main

REQUIRED = "<required>"
# An option maps its flags to its default. "..." marks a parameter that takes several values.
PROJECT = {"--project": "termloop-project"}
DEVICE = {"--device": "auto"}
JSON = {"--json": False}
OUTPUT = {"--output -o": REQUIRED, "--force": False}
GOLD = {"--gold": REQUIRED, "--subset": None}
SETTINGS = {
    "--lang": None,
    "--tagger": None,
    "--identifier": None,
    "--max-words": None,
    "--word-table": None,
    "--encoder --no-encoder": None,
    "--encoder-model": None,
    "--starter --no-starter": None,
    "--model": None,
    "--seed": None,
}
SERVER = {
    **PROJECT,
    **DEVICE,
    **SETTINGS,
    "--learner": None,
    "--demo": False,
    "--tasks": "sheets",
    "--backend-host": "127.0.0.1",
    "--backend-port": None,
    "--strategy": "learn",
}
# Command: positional arguments in order, options. Brackets mark an optional argument.
COMMANDS = {
    "start": ("[docs...]", {**SERVER, "--port": 8080, "--host": "127.0.0.1", "--demo-if-empty": False}),
    "serve": ("[docs...]", {**SERVER, "--label-studio": REQUIRED, "--backend-url": None, "--allow-http": False}),
    "init": ("docs...", {**PROJECT, **DEVICE, **SETTINGS, "--learner": None, "--dask": None}),
    "add": ("docs...", {**PROJECT, **DEVICE, "--dask": None, "--lang": None}),
    "encoder": ("state", {**PROJECT, **DEVICE, "--model": None}),
    "extract": ("docs...", {**OUTPUT, **DEVICE, **SETTINGS, "--format": None, "--all": False, "--dask": None}),
    "next": ("", {**OUTPUT, **PROJECT, **DEVICE, "--count -n": 50, "--strategy": "learn", "--annotator": None}),
    "import": ("file", {**PROJECT, "--annotator": None, "--reject": False, "--column": None}),
    "round": ("", {**PROJECT, **DEVICE}),
    "status": ("", {**PROJECT, **JSON}),
    "report": ("", {**OUTPUT, **PROJECT, **DEVICE}),
    "shares": ("", {**PROJECT, "--audit": None, "--second-opinions": None}),
    "show": ("term", {**PROJECT, **JSON}),
    "accept": ("terms...", {**PROJECT, "--annotator": "lead"}),
    "reject": ("terms...", {**PROJECT, "--annotator": "lead"}),
    "rename": ("term name", PROJECT),
    "merge": ("term others...", PROJECT),
    "split": ("form", PROJECT),
    "send-back": ("annotator", PROJECT),
    "undo": ("[file]", PROJECT),
    "export": (
        "",
        {**OUTPUT, **PROJECT, **DEVICE, "--predicted": False, "--all": False, "--new": False, "--format": None},
    ),
    "save": ("", {**OUTPUT, **PROJECT, **DEVICE}),
    "score": ("terms", {**GOLD, **JSON, "--column": None}),
    "simulate": (
        "",
        {
            **GOLD,
            **PROJECT,
            **DEVICE,
            **JSON,
            "--budget...": None,
            "--seeds": 3,
            "--strategy": "learn",
            "--learner": None,
            "--wrong": 0,
            "--unread": 0,
            "--audit": 0.1,
            "--batch": 50,
            "--plot": None,
            "--force": False,
        },
    ),
}


@pytest.fixture(scope="module")
def root_command():
    """The command group that `main` runs, captured by replacing `Typer.__call__`."""
    applications = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.Typer, "__call__", lambda application, *args, **kwargs: applications.append(application))
        main([])
    return get_command(applications[0])


def format_arguments(command):
    names = []
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            name = parameter.name + ("..." if parameter.nargs == -1 else "")
            names.append(name if parameter.required else f"[{name}]")
    return " ".join(names)


def get_option_defaults(command):
    defaults = {}
    for parameter in command.params:
        if parameter.param_type_name == "option":
            flags = " ".join(parameter.opts + parameter.secondary_opts) + ("..." if parameter.multiple else "")
            default = str(parameter.default) if isinstance(parameter.default, Path) else parameter.default
            defaults[flags] = REQUIRED if parameter.required else default
    return defaults


def test_command_names_and_global_options(root_command):
    assert list(root_command.commands) == list(COMMANDS)
    assert get_option_defaults(root_command) == {"--version": False}


@pytest.mark.parametrize("name", COMMANDS)
def test_command_parameters(root_command, name):
    command = root_command.commands[name]
    assert (format_arguments(command), get_option_defaults(command)) == COMMANDS[name]
    assert [parameter.name for parameter in command.params if parameter.envvar] == []


@pytest.mark.parametrize(
    ("arguments", "expected_choices"),
    [
        ("init gold.txt --project new --learner", "cotrain, networks, logistic, wang2016, nazar2012"),
        ("init gold.txt --project new --identifier", "auto, ngram, pattern, paper-ngram, paper-pos"),
        ("next -o next.csv --strategy", "learn, balanced, harvest, random"),
        ("round --device", "auto, cpu, cuda, mps"),
        ("export -o terms.csv --format", "xlsx, csv, tsv, jsonl, txt, tbx, skos, spacy, iob, spans"),
    ],
)
def test_option_choices(cli, reviewed_project, arguments, expected_choices):
    exit_code, _, stderr = cli(*arguments.split(), "unknown")
    assert exit_code == 1
    assert f": {expected_choices}." in " ".join(stderr.split())


def test_api_key_environment_variable(cli, monkeypatch):
    authorization_headers = []

    class UnauthorizedHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            authorization_headers.append(self.headers["Authorization"])
            self.send_response(401)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(b"{}")

    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "0123456789abcdef")
    with HTTPServer(("127.0.0.1", 0), UnauthorizedHandler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            exit_code, _, _ = cli("serve", "--label-studio", f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()
    assert exit_code == 1
    assert "Token 0123456789abcdef" in authorization_headers
