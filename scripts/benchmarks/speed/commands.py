"""The time of the other commands, readers and exporters, through the command line and the API."""

import shutil

import termloop as api
from benchmarks.corpora import load_corpus
from benchmarks.reporting import format_table
from benchmarks.speed.projects import CORPORA, create_project
from benchmarks.speed.timing import measure_termloop, time_call
from benchmarks.typesetting import WRITERS


def build_tables(workspace):
    """Return the tables "commands" and "readers", measured in `workspace`."""
    columns = [_time_commands(workspace, name) for name in CORPORA]
    headings = [f"{name}, {interface}" for name in CORPORA for interface in ("command", "API")]
    rows = [[title, *(cell for column in columns for cell in column[title])] for title in columns[0]]
    return {"commands": format_table(["Seconds", *headings], rows), "readers": _time_readers(workspace)}


def _time_commands(workspace, name):
    """Return, by row title, the seconds as a command and as an API call that includes opening the project."""
    project, directory = create_project(workspace, name, 1000), workspace.scratch_directory / f"{name} output"
    project.run_round()
    directory.mkdir()
    first, second = (entry.term for entry in list(project.entries())[:2])
    cells = {"`--help`": [f"{measure_termloop('--help').seconds:.2f}", ""]}

    def time_both(title, command, function, *arguments):
        copy = shutil.copytree(project.folder, directory / "copy")
        command_seconds = measure_termloop(*command, "--project", copy).seconds
        shutil.rmtree(copy)
        shutil.copytree(project.folder, copy)
        api_seconds = time_call(lambda: function(api.Project(copy), *arguments))
        shutil.rmtree(copy)
        cells[title] = [f"{command_seconds:.2f}", f"{api_seconds:.2f}"]

    def time_output(title, command, file_name, function, *arguments):
        time_both(title, [*command, "-o", directory / file_name], function, directory / f"api-{file_name}", *arguments)

    time_both("`status`", ["status"], api.progress)
    time_output("`export`", ["export"], "accepted.csv", api.export_terms)
    time_output("`next`", ["next"], "next.csv", api.export_questions, 50)
    time_both("`show`", ["show", first], api.look_up, first)
    time_both("`merge`", ["merge", first, second], api.merge_terms, first, second)
    time_both("`round`", ["round"], api.Project.run_round)
    time_output("`save`", ["save"], "saved.model", api.save_model)
    time_output("`report`", ["report"], "report.html", api.write_report)
    for suffix in (".csv", ".xlsx", ".jsonl", ".tbx", ".ttl", ".iob"):
        title = f"`export --predicted`, {suffix}"
        time_output(title, ["export", "--predicted"], f"predicted{suffix}", api.export_terms, "predicted")
    time_output("`export --all`, .csv", ["export", "--all"], "all.csv", api.export_terms, "all")
    for suffix in (".csv", ".xlsx", ".tbx"):
        path = directory / f"predicted{suffix}"
        time_both(f"`import` of that {suffix}", ["import", path], api.import_verdicts, path)
    return cells


def _time_readers(workspace):
    gold, rows = load_corpus(workspace.data_directory, "GENIA"), []
    paragraphs = [line for document in gold.documents for line in document.text.split("\n")]
    word_count = sum(len(line.split()) for line in paragraphs)
    for suffix, write in WRITERS.items():
        directory = workspace.scratch_directory / f"typeset{suffix}"
        directory.mkdir()
        for number in range(100):
            write(directory / f"{number}{suffix}", paragraphs[number::100])
        seconds = time_call(api.read_documents, directory)
        rows.append([suffix, f"{seconds:.1f}", f"{word_count / seconds:,.0f}"])
    return format_table(["GENIA as 100 files", "Seconds to read", "Words a second"], rows)
