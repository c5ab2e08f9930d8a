import json
import socket
import subprocess
import sys

import pytest
import torch

from support import MANUAL, OFFLINE_SETTINGS, TERMS, VERDICTS, get_accepted_terms, read_rows, write_table
from termloop import Document, Project


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    for name, text in MANUAL.items():
        (tmp_path / "docs" / name).write_text(text)


def test_review_loop_with_a_csv_table(cli, docs, tmp_path):
    (tmp_path / "gold.txt").write_text("\n".join(TERMS))
    code, output, stderr = cli("init", "docs", "--seed", 3)
    assert (code, "from 2 document" in output, "Finding candidates" in stderr) == (0, True, True)
    assert cli("next", "-n", 30, "-o", "review.csv", "--strategy", "harvest")[0] == 0
    rows = [row | {"verdict": "yes" if row["term"] in TERMS else "no"} for row in read_rows(tmp_path / "review.csv")]
    accepted_terms = {row["term"] for row in rows if row["verdict"] == "yes"}
    write_table(tmp_path / "review.csv", rows)
    assert f"{len(accepted_terms)} accepted" in cli("import", "review.csv", "--annotator", "second")[1]
    assert cli("round", "--device", "cpu")[1].startswith("Round 1:")

    status = json.loads(cli("status", "--json")[1])
    assert (
        status["accepted"],
        {name: statistics["verdicts"] for name, statistics in status["annotators"].items()},
        status["settings"]["seed"],
    ) == (len(accepted_terms), {"second": 30}, 3)
    cli("export", "-o", "terms.txt")
    assert set((tmp_path / "terms.txt").read_text().splitlines()) == accepted_terms != set()
    score = json.loads(cli("score", "terms.txt", "--gold", "gold.txt", "--json")[1])
    assert (score["precision"], score["recall"]) == (1, len(accepted_terms) / len(TERMS))
    assert "no stemming" in " ".join(cli("score", "terms.txt", "--gold", "gold.txt")[1].split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("init missing", "missing does not exist"),
        ("init empty", "no files in empty"),
        ("init scan.pdf", "scan.pdf is damaged"),
        ("init binary.txt", "binary.txt is a binary file"),
        ("init docs --lang klingon", "Unknown language 'klingon'"),
        ("init docs --tagger no_such_pipeline", "spacy download no_such_pipeline"),
        ("init docs --tagger numpy", "is not installed"),
        ("init docs --lang punctuation", "Unknown language"),
        ("init docs --max-words 0", "1 to 16"),
        ("init docs --device tpu", "auto, cpu, cuda, mps"),
        ("init docs --project docs", "not an empty directory"),
        ("status", "not a Termloop project"),
        ("status --project docs", "docs is not a Termloop project"),
        ("start", "try --demo"),
        ("start docs --demo", "not both"),
        ("start docs --port 70000", "1 to 65535"),
        ("score docs/pumps.txt --gold empty", "holds none of GENIA"),
    ],
)
def test_invalid_input_is_reported_and_creates_no_files(cli, docs, tmp_path, arguments, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.4")
    (tmp_path / "binary.txt").write_bytes(bytes(range(256)) * 4)
    before = sorted(tmp_path.rglob("*"))
    code, output, stderr = cli(*arguments.split())
    assert (code, output) == (1, "")
    assert message in stderr
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("init docs", "already holds a project"),
        ("start other.txt", "other.txt"),
        ("start --demo", "not in it"),
        ("start --lang fr", "lang = 'en'"),
        ("export -o docs", "docs is a directory"),
        ("export -o nowhere/a.csv", "does not exist"),
        ("export -o a.pdf", ".csv, .tsv, .jsonl, .txt"),
        ("export -o a.csv --all --predicted", "not both"),
        ("next -o a.csv -n 0", "at least one"),
        ("next -o a.csv --strategy best", "learn, balanced, harvest, random"),
        ("import missing.csv", "does not exist"),
    ],
)
def test_invalid_input_does_not_change_the_project(cli, docs, project, tmp_path, arguments, message):
    (tmp_path / "other.txt").write_text("Another job.")
    project.record(VERDICTS)
    code, _, stderr = cli(*arguments.split())
    assert code == 1
    assert message in stderr
    assert get_accepted_terms(project) == set(TERMS)


def test_a_busy_port_is_an_error(cli, project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code, _, stderr = cli("start", "--port", listener.getsockname()[1])
    assert code == 1
    assert "is in use" in stderr


def test_a_demo_from_another_python_version_resumes(cli, monkeypatch):
    Project.create([Document("Python reference: assert", MANUAL["pumps.txt"])], settings=OFFLINE_SETTINGS)
    monkeypatch.setattr("termloop.cli.serve.install_label_studio", lambda: sys.exit("starting"))
    code, _, stderr = cli("start", "--demo")
    assert (code, "Resuming" in stderr) == ("starting", True)


def test_a_missing_gpu_is_an_error(cli, project, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    code, _, stderr = cli("round", "--device", "cuda")
    assert code == 1
    assert "no cuda device" in stderr


@pytest.mark.parametrize("command", ["--help", "status", "export -o a.csv"])
def test_light_commands_load_no_heavy_library(project, tmp_path, command):
    project.record(VERDICTS)
    arguments = [sys.executable, "-X", "importtime", "-m", "termloop", *command.split()]
    process = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "spacy", "gensim", "simplemma", "label_studio_sdk"}
