"""Answers 100 sheets from ACTER's English heart-failure gold list, through `termloop start` and a real Label Studio."""

import sys
import tempfile
import time
from pathlib import Path

import termloop
from benchmarks.corpora import load_corpus
from studio_annotator import Annotator, get_task_terms
from studio_servers import TermloopProcess, find_free_port
from termloop.evaluation.gold import compute_match_key
from termloop.project.review.tasks import Purpose
from termloop.studio.embedded import load_login

SHEET_COUNT = 100
MIN_LIST_F1 = 0.6


def main(data_directory):
    """Answer sheets as fast as Label Studio accepts them, from the corpus in `data_directory`, and print the results.

    Exits with an error if the queue is ever empty, a candidate is asked twice but for a recheck, a verdict is lost, or
    list F1 ends below `MIN_LIST_F1`.
    """
    gold = load_corpus(data_directory, "htfl en")
    with tempfile.TemporaryDirectory() as directory:
        project = termloop.Project.create(gold.documents, Path(directory, "project"))
        with TermloopProcess("start", "--project", project.folder, "--port", find_free_port()) as server:
            annotator = Annotator(
                server.wait_until_ready().get_printed_value("Open"), load_login(project.folder / "label-studio").token
            )
            start_time = time.perf_counter()
            queried, model_versions = _answer_sheets(annotator, project, gold)
            seconds = time.perf_counter() - start_time
            server.stop()
        termloop.export_terms(project, Path(directory, "terms.csv"), "predicted")
        score, status = termloop.score_file(Path(directory, "terms.csv"), gold), termloop.progress(project)
    unique_count = len(set(queried))
    print(f"{SHEET_COUNT} sheets in {seconds:.0f} s, under {len(model_versions)} model versions")
    print(f"{unique_count} distinct candidates asked, {status.verdicts} verdicts stored, {status.accepted} accepted")
    print(f"List F1 {100 * score.f1:.1f}")
    if not (unique_count == len(queried) == status.verdicts and score.f1 >= MIN_LIST_F1):
        sys.exit("Failed.")


def _answer_sheets(annotator: Annotator, project: termloop.Project, gold):
    queried, model_versions = [], set()
    for number in range(SHEET_COUNT):
        task = annotator.fetch_next_sheet()
        if task is None:
            sys.exit(f"The queue was empty after {number} sheets.")
        terms = get_task_terms(task)
        is_term = [not gold.terms.isdisjoint(map(compute_match_key, item.forms)) for item in project.attest(terms)]
        annotator.submit(task, [term for term, accepted in zip(terms, is_term, strict=True) if accepted])
        if task["data"]["purpose"] != Purpose.RECHECK:
            queried += project.snapshot.index.find_candidates(terms).tolist()
        model_versions.add(task["predictions"][0]["model_version"])
    return queried, model_versions
