"""Small inputs and helpers that several test files use."""

import csv
import time
from dataclasses import replace

from termloop import Document, Settings, import_verdicts
from termloop.pipeline.build import analyze_documents
from termloop.project.verdicts.mirroring import MirroredTask, ParsedAnnotation, mirror_tasks
from termloop.project.verdicts.submissions import Answer, format_timestamp

OFFLINE_SETTINGS = Settings(word_table="none")

MANUAL = {
    "pumps.txt": (
        "The fuel pump feeds the engine through a fuel filter. Two fuel pumps share one fuel pump relay.\n"
        "A worn impeller lowers the flow rate, and cavitation damages the impeller. Check the flow rate weekly.\n"
        "The pressure relief valve opens when the discharge pressure is too high. Replace the shaft seal yearly.\n"
        "Air in the suction line causes cavitation. Bleed the suction line, then restart the centrifugal pump."
    ),
    "brakes.txt": (
        "The brake system uses hydraulic fluid. A master cylinder pushes hydraulic fluid to each brake caliper.\n"
        "The annual report describes the system. An annual ring shows the age of the timber in the old frame.\n"
        "Worn brake pads score the brake disc. A technician measures the brake disc with a micrometer.\n"
        "The state of the art in braking is described in a separate chapter, which customers rarely read."
    ),
}
TERMS = ["fuel pump", "fuel filter", "impeller", "cavitation", "flow rate", "suction line", "brake disc"]
NON_TERMS = ["feeds", "weekly", "high", "describes", "old frame", "customers rarely", "pushes hydraulic"]
VERDICTS = dict.fromkeys(TERMS, True) | dict.fromkeys(NON_TERMS, False)


def index_text(text, **settings):
    return analyze_documents([Document("test", text)], replace(OFFLINE_SETTINGS, **settings)).index


def extract_forms(text, **settings):
    """Every form of every candidate, in lower case."""
    index = index_text(text, **settings)
    return {form.lower() for candidate in range(len(index)) for form in index.get_forms(candidate)}


def get_statuses(project):
    return {decision.term: decision.status for decision in project.verdicts.get_decisions().by_key.values()}


def get_accepted_terms(project):
    return {entry.term for entry in project.entries()}


def predict_terms(project, terms):
    """Return the published model's version, and its probability for each of `terms`."""
    snapshot, _, model = project.trainer.get_state()
    return model.version, model.get_probabilities(snapshot.index.find_candidates(terms))


def mirror_sheet(project, sheet, verdicts=None, annotator="lead", seconds=None, flips=0):
    """Store `sheet` with one annotation that has these explicit `verdicts`, or with none."""
    answers = tuple(Answer(term, accepted) for term, accepted in dict(verdicts or {}).items())
    annotation = ParsedAnnotation(1, annotator, annotator, format_timestamp(), answers, seconds, flips)
    mirror_tasks(project, [MirroredTask(sheet, [] if verdicts is None else [annotation])])


def import_text(project, name, text, annotator=None, **options):
    """Write `text` to the file `name` beside the project, and import it."""
    path = project.folder.parent / name
    path.write_text(text, "utf-8")
    return import_verdicts(project, path, annotator, **options)


def read_rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def wait_until(predicate, timeout=60):
    """Poll `predicate` and return its first true result. `timeout`, in seconds, only ends a test that would hang."""
    deadline = time.monotonic() + timeout
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"still false after {timeout} s: {predicate}"
        time.sleep(0.1)
    return result
