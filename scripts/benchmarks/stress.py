"""Eight scripted annotators against a real Label Studio, while `termloop serve` and Label Studio are killed.

Every kill is a SIGKILL, during the first two thirds of the sheets. The last third is a burst, with no pause between
sheets. Meanwhile the lead edits other people's sheets and sends work back. The run fails unless Termloop's verdicts
equal those in Label Studio's own export, each with its real author and set aside only by a later send-back. It also
fails if an annotator finds the queue empty while Termloop is up.
"""

import random
import sys
import tempfile
import threading
import time
import uuid
import zlib
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx

from studio_annotator import Annotator, build_choices_result, get_task_terms, sign_up
from studio_servers import TeamStudio, TermloopProcess, find_free_port
from termloop import Project, TermloopError, send_back
from termloop.corpus.datasets import load_demo_documents

ANNOTATOR_COUNT = 8
FAILURE_COUNTERS = ("lost", "duplicated", "wrongly_set_aside", "wrongly_restored", "empty_while_up", "exit_code")
# Annotators work more slowly during an outage, or they would answer most of the sheets during the first few.
_MAX_THINK_SECONDS = {"up": 1.5, "down": 20}
_SUMMARY = """\
{annotators} annotators submitted {submitted} sheets ({submitted_while_down} while Termloop was down), edited \
{edited} and skipped {skipped}
Termloop ({mode} Label Studio) was killed {kill} times, and Label Studio {restart} times
Label Studio's export: {annotations} annotations, {exported} verdicts
Termloop's store: {stored} verdicts, {lost} lost, {duplicated} doubled or wrong
The lead changed {edited_by_lead} rows and sent work back {send_backs} times: {set_aside} verdicts are set aside, \
{wrongly_set_aside} of them wrongly, and {wrongly_restored} count again
Empty queues: {empty_while_up} while Termloop was up, {empty_while_down} while it was down"""


class Row(NamedTuple):
    """A verdict, in the fields that both Termloop and Label Studio store."""

    task_id: int
    annotator: str
    term: str
    accepted: bool


@dataclass
class SharedState:
    """What the annotators, the lead and the fault injector share across their threads."""

    sheet_count: int
    ready_server: TermloopProcess | None = None
    """The Termloop process, from when it reports that it is ready until it is killed."""
    burst: threading.Event = field(default_factory=threading.Event)
    stopped: threading.Event = field(default_factory=threading.Event)
    counts: Counter = field(default_factory=Counter)
    editable: list = field(default_factory=list)
    """The task, annotation and author of sheets that the author will not change again."""
    lead_edits: set = field(default_factory=set)
    """The annotation id and term of each row that the lead has changed."""
    must_be_sent_back: set = field(default_factory=set)
    """An annotator's stored rows just before each send-back of their work."""
    may_be_sent_back: set = field(default_factory=set)
    """The same, just after it."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def increment(self, counter):
        """Add one to `counts[counter]`."""
        with self._lock:
            self.counts[counter] += 1

    def claim_sheet(self):
        """Return whether the caller is to submit another sheet. For the last third, this blocks until `burst`."""
        while not self.stopped.is_set():
            with self._lock:
                if self.counts["claimed"] == self.sheet_count:
                    return False
                if self.burst.is_set() or self.counts["claimed"] < self.sheet_count * 2 // 3:
                    self.counts["claimed"] += 1
                    return True
            self.burst.wait(0.5)
        return False

    def retry(self, function, *arguments, **options):
        """Return `function(*arguments, **options)`, retrying after connection and server errors.

        Returns None on a conflict, which means that an earlier attempt stored the annotation.
        """
        while True:
            try:
                return function(*arguments, **options)
            except httpx.HTTPStatusError as error:
                if error.response.status_code == httpx.codes.CONFLICT:
                    return None
                if not error.response.is_server_error:
                    raise
            except httpx.TransportError:
                pass
            self.sleep(0.5)

    def sleep(self, seconds):
        """Wait for `seconds`, or raise `RuntimeError` as soon as the run has stopped."""
        if self.stopped.wait(seconds):
            raise RuntimeError("The run has ended.")


def main(**options):
    """Call `run_stress_test` with `options` on the demo, print its counts, and exit with an error if it failed."""
    with tempfile.TemporaryDirectory() as directory:
        project = Project.create(load_demo_documents(), Path(directory, "project"))
        with TeamStudio(Path(directory, "label-studio"), f"http://127.0.0.1:{find_free_port()}") as studio:
            counts = run_stress_test(studio, project, **options)
    mode = "called by" if counts["backend_called"] else "polling"
    print(_SUMMARY.format_map(defaultdict(int, counts, annotators=ANNOTATOR_COUNT, mode=mode)))
    if any(counts[name] for name in FAILURE_COUNTERS) or counts["annotations"] < counts["submitted"]:
        sys.exit("Failed.")


def run_stress_test(studio: TeamStudio, project: Project, sheets, kills, restarts, polling=False, seed=0):
    """Serve `project` on `studio` until `sheets` sheets are submitted, and return a `Counter` of events and errors.

    Termloop is killed `kills` times and Label Studio `restarts` times, at points sampled with `seed`. With `polling`,
    Label Studio does not call the backend.
    """
    rng, state, api_key = random.Random(seed), SharedState(sheets), studio.login.token
    command = ["serve", "--project", project.folder, "--label-studio", studio.url]
    if not polling:
        command += ["--backend-url", studio.backend_url, "--backend-host", urlsplit(studio.backend_url).hostname]
    invitation = Annotator(studio.url, api_key).fetch_invitation_url()
    emails = [f"annotator{number}@example.org" for number in range(ANNOTATOR_COUNT)]
    tokens = {email: sign_up(invitation, email) for email in emails}
    faults = rng.sample(["kill"] * kills + ["restart"] * restarts, kills + restarts)
    thresholds = sorted(rng.uniform(0, sheets * 2 // 3 - 1) for _ in faults)

    server = TermloopProcess(*command, key=api_key)
    with ThreadPoolExecutor(ANNOTATOR_COUNT + 1) as pool:
        try:
            state.ready_server = server.wait_until_ready()
            url = server.get_printed_value("Open")
            futures = [
                pool.submit(_run_annotator, state, Annotator(url, token), email, random.Random(rng.random()))
                for email, token in tokens.items()
            ]
            futures.append(pool.submit(_run_lead, state, Annotator(url, api_key), project, random.Random(rng.random())))
            for fault, threshold in zip(faults, thresholds, strict=True):
                # One in five of the kills that follow a kill happens while Termloop is still starting.
                if state.ready_server or fault == "restart" or rng.random() < 0.8:
                    state.ready_server = server.wait_until_ready()
                    while state.counts["submitted"] < threshold and not any(future.done() for future in futures):
                        time.sleep(0.05)
                time.sleep(rng.uniform(0, 2 if state.ready_server else 10))
                if fault == "restart":
                    studio.kill()
                    studio.start()
                else:
                    state.ready_server = None
                    server.close()
                    server = TermloopProcess(*command, key=api_key)
                state.increment(fault)
            state.ready_server = server.wait_until_ready()
            state.burst.set()
            for future in futures:
                future.result()
            state.counts["backend_called"] = int("Label Studio calls the backend" in server.printed)
            state.counts["exit_code"] = server.stop()
        finally:
            state.stopped.set()
            server.close()
    _count_discrepancies(state, Annotator(url, api_key), project)
    return state.counts


def _run_annotator(state: SharedState, annotator: Annotator, email, rng):
    """Answer sheets by a rule that all annotators share, with random errors, unsure rows, skips and edits."""
    while state.claim_sheet():
        task = _wait_for_sheet(state, annotator)
        if rng.random() < 0.03:
            state.retry(annotator.submit, task, get_task_terms(task), was_cancelled=True, unique_id=str(uuid.uuid4()))
            state.increment("skipped")
            task = _wait_for_sheet(state, annotator)
        start_time, fraction = time.monotonic(), rng.random()
        while time.monotonic() - start_time < fraction * _MAX_THINK_SECONDS["up" if state.ready_server else "down"]:
            if state.burst.wait(0.1):
                break
        terms = get_task_terms(task)
        accepted = [term for term in terms if (zlib.crc32(term.encode()) % 3 == 0) != (rng.random() < 0.05)]
        unsure = [term for term in terms if rng.random() < 0.02]
        annotation = state.retry(annotator.submit, task, accepted, unsure, unique_id=str(uuid.uuid4()))
        state.increment("submitted")
        state.increment("submitted_while_up" if state.ready_server else "submitted_while_down")
        if annotation and rng.random() < 0.05:
            state.retry(
                annotator.call,
                "PATCH",
                f"annotations/{annotation['id']}/",
                result=build_choices_result(task, terms[:2]),
            )
            state.increment("edited")
        elif annotation and rng.random() < 0.15:
            state.editable.append((task, annotation, email))


def _wait_for_sheet(state: SharedState, annotator: Annotator):
    while True:
        server = state.ready_server
        task = state.retry(annotator.fetch_next_sheet)
        if task:
            return task
        state.increment("empty_while_up" if server and server is state.ready_server else "empty_while_down")
        state.sleep(1)


def _run_lead(state: SharedState, lead: Annotator, project: Project, rng):
    """Flip rows of other people's sheets, and send work back at even intervals, once per 100 sheets."""
    interval_count, counts = max(state.sheet_count // 100, 1) + 1, state.counts
    while not state.stopped.wait(0.5) and counts["submitted"] < state.sheet_count:
        rows = [row for row, _ in _list_stored_rows(project)]
        # Label Studio keeps no history, so an edit can be distinguished only from a version that was pulled.
        pulled = {(row.task_id, row.annotator) for row in rows}
        for task, annotation, author in list(state.editable):
            if (task["id"], author) in pulled:
                state.editable.remove((task, annotation, author))
                _flip_row(state, lead, task, annotation, rng)
        if rows and counts["submitted"] * interval_count >= state.sheet_count * (counts["send_backs"] + 1):
            email = rng.choice([row.annotator for row in rows if row.annotator != "lead"])
            with suppress(TermloopError):  # all of that person's answers are sent back already
                send_back(project, email)
                state.must_be_sent_back.update(row for row in rows if row.annotator == email)
                state.may_be_sent_back.update(row for row, _ in _list_stored_rows(project) if row.annotator == email)
                state.increment("send_backs")


def _flip_row(state: SharedState, lead: Annotator, task, annotation, rng):
    ticked, unsure = (set(item["value"]["choices"]) for item in annotation["result"])
    terms = _get_terms_by_choice(task)
    judged = sorted(terms.keys() - unsure)
    if judged:
        flipped = rng.choice(judged)
        result = build_choices_result(task, [terms[choice] for choice in ticked ^ {flipped}]) + annotation["result"][1:]
        state.retry(lead.call, "PATCH", f"annotations/{annotation['id']}/", result=result)
        state.lead_edits.add((annotation["id"], terms[flipped]))


def _get_terms_by_choice(task):
    return dict(zip((row["value"] for row in task["data"]["candidates"]), get_task_terms(task), strict=True))


def _list_stored_rows(project: Project):
    """Return each stored verdict as its `Row` and whether it is sent back."""
    return [
        (Row(int(verdict.origin.split("/")[-1]), verdict.annotator, verdict.term, verdict.accepted), verdict.sent_back)
        for verdict in project.verdicts.list_verdicts()
    ]


def _export_rows(state: SharedState, owner: Annotator):
    """Count the annotations in Label Studio's export, and return a `Counter` of their rows. Uses no Termloop code."""
    emails, rows = {user["id"]: user["email"] for user in owner.call("GET", "users")}, Counter[Row]()
    for task in owner.call("GET", f"projects/{owner.project}/export?exportType=JSON"):
        for annotation in task["annotations"]:
            if annotation["was_cancelled"]:
                continue
            state.increment("annotations")
            choices = {item["from_name"]: item["value"]["choices"] for item in annotation["result"]}
            for choice, term in _get_terms_by_choice(task).items():
                author = "lead" if (annotation["id"], term) in state.lead_edits else emails[annotation["completed_by"]]
                if choice not in choices.get("unsure", []):
                    rows[Row(task["id"], author, term, choice in choices["ticks"])] += 1
    return rows


def _count_discrepancies(state: SharedState, owner: Annotator, project: Project):
    exported, rows = _export_rows(state, owner), _list_stored_rows(project)
    stored = Counter(row for row, _ in rows)
    state.counts.update(
        edited_by_lead=len(state.lead_edits),
        set_aside=sum(is_sent_back for _, is_sent_back in rows),
        wrongly_set_aside=sum(is_sent_back and row not in state.may_be_sent_back for row, is_sent_back in rows),
        wrongly_restored=sum(not is_sent_back and row in state.must_be_sent_back for row, is_sent_back in rows),
        exported=exported.total(),
        stored=stored.total(),
        lost=(exported - stored).total(),
        duplicated=(stored - exported).total(),
    )
