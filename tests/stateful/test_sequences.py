"""Seeded random sequences of actions, each compared with the reference model after every step.

TERMLOOP_TEST_SEEDS=START:STOP chooses the sequences. Label Studio is replaced by its task list, as JSON.
"""

import os
import random
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from itertools import count

import pytest

import termloop
from stateful.reference_model import GroupEdit, ReferenceModel
from support import OFFLINE_SETTINGS, import_text, read_rows, write_table
from termloop import Document, Project, TermloopError
from termloop.learning.labels import Labels
from termloop.pipeline.build import analyze_documents
from termloop.project.training import train_model
from termloop.project.verdicts.mirroring import mirror_tasks
from termloop.studio.client.remote_project import read_label_config
from termloop.studio.tasks.sheets import SheetTasks

SEEDS = range(*map(int, os.environ.get("TERMLOOP_TEST_SEEDS", "0:150").split(":")))
STEP_COUNT = 25
TEXT = "The fuel pump. Two fuel pumps. The impeller. The cavitation. The gasket. The weekly."
LATE_DOCUMENTS = [Document("a", "The sluice and the gasket."), Document("b", "The fuel pumps and the rotor.")]
GROUPS = [{"fuel pump", "fuel pumps"}, {"impeller"}, {"cavitation"}, {"gasket"}, {"weekly"}, {"sluice"}]
TERMS = sorted(set().union(*GROUPS))
ANNOTATORS = {1: "lead", 2: "ann", 3: "bob"}
SHEET_CONFIG = read_label_config("sheet.xml")
ACTION_WEIGHTS = {
    **{"queue_sheet": 5, "open_sheet": 2, "answer_sheet": 6, "edit_annotation": 3, "delete_annotation": 1},
    **{
        "import_file": 3,
        "export_file": 2,
        "reimport_export": 3,
        "export_questions": 1,
        "send_back": 2,
        "settle_term": 1,
    },
    **{"merge_terms": 1, "split_term": 1, "undo": 2, "add_document": 1, "reopen_project": 1},
}


class Driver:
    """Applies each action to a project and to the model."""

    def __init__(self, project, seed):
        self.project, self.random, self.model = project, random.Random(seed), ReferenceModel(GROUPS)
        self.directory, self.ids = project.folder.parent, count(1)
        # Label Studio's clock is decades off, in either direction.
        self.clock = datetime(self.random.choice([2001, 2099]), 1, 1, tzinfo=UTC)
        self.tasks, self.unpulled, self.exports, self.changed_files = [], [], [], {}
        self.working_copies, self.export_times = [], {}

    def choose_terms(self, terms):
        """Return up to three of `terms`, each of another group."""
        sample = self.random.sample(terms, min(len(terms), self.random.randint(1, 3)))
        return list({self.model.get_group(term): term for term in sample}.values())

    def pull_tasks(self):
        sheets = SheetTasks(self.project, "learn")
        mirror_tasks(self.project, [sheets.parse_task(task, ANNOTATORS) for task in self.tasks])
        for update_model in self.unpulled:
            update_model()
        self.unpulled = []

    def queue_sheet(self):
        self.pull_tasks()
        purpose = self.random.choice(["teach", "teach", "audit", "second opinion"])
        is_repeat = purpose == "second opinion"
        terms = self.choose_terms([term for term in TERMS if bool(self.model.get_status(term)) == is_repeat])
        if terms:
            rows = [
                {"value": f"r{index + 1}", "selected": purpose == "teach" and self.draw_bool()}
                for index in range(len(terms))
            ]
            data = {"termloop": "key", "terms": " | ".join(terms), "purpose": purpose, "candidates": rows}
            known_count = len(self.model.history) if is_repeat else 0
            self.tasks.append(
                {"id": next(self.ids), "data": data, "annotations": [], "terms": terms, "known": known_count}
            )
            self.pull_tasks()

    def open_sheet(self):
        if self.tasks:
            task = self.random.choice(self.tasks)
            (prediction,) = SheetTasks(self.project, "learn").predict(SHEET_CONFIG, [task])
            if prediction["result"]:
                task["shown"] = prediction["result"]
            ticks = prediction["result"][0]["value"]["choices"] if prediction["result"] else []
            for number, term in enumerate(task["terms"], 1):
                status = self.model.get_status(term)
                if task["data"]["purpose"] != "second opinion" and status in ("accepted", "rejected"):
                    assert (f"r{number}" in ticks) == (status == "accepted")

    def answer_sheet(self):
        tasks = [task for task in self.tasks if len(task["annotations"]) < self.random.choice([1, 1, 2])]
        if not tasks:
            return
        task, user_id = self.random.choice(tasks), self.random.choice(list(ANNOTATORS))
        fallback = [row["value"] for row in task["data"]["candidates"] if row["selected"]]
        ticks = task["shown"][0]["value"]["choices"] if "shown" in task else fallback
        shown = {term: f"r{number}" in ticks for number, term in enumerate(task["terms"], 1)}
        untouched = {term for term in shown if self.random.random() < 0.7}
        rows = {term: ticked if term in untouched else not ticked for term, ticked in shown.items()}
        typed = [self.random.choice(TERMS)] if self.random.random() < 0.3 else []
        annotation = {
            "id": next(self.ids),
            "completed_by": user_id,
            "lead_time": 9,
            "hidden": task.get("shown", [])[1:],
        }
        task["annotations"].append(annotation)
        answers = self.save_annotation(task, annotation, user_id, rows, typed)
        update_model = partial(self.model.answer_sheet, task["id"], annotation["id"], ANNOTATORS[user_id], answers)
        self.unpulled.append(partial(update_model, untouched=untouched - set(typed), known_count=task["known"]))
        if self.random.random() < 0.8:
            self.pull_tasks()

    def save_annotation(self, task, annotation, user_id, rows, typed):
        """Write `rows` and `typed` into `annotation`, and return its answers."""
        self.clock += timedelta(seconds=1)
        ticks = [f"r{number}" for number, term in enumerate(task["terms"], 1) if rows[term]]
        result = [
            {"from_name": "ticks", "value": {"choices": ticks}},
            {"from_name": "missed", "value": {"text": typed}},
        ]
        answers = rows | dict.fromkeys(typed, True)
        annotation.update(result=result + annotation["hidden"], updated_by=user_id, updated_at=self.clock.isoformat())
        annotation.update(rows=rows, typed=typed, answers=answers)
        return answers

    def choose_annotation(self):
        self.pull_tasks()
        pairs = [(task, annotation) for task in self.tasks for annotation in task["annotations"]]
        return self.random.choice(pairs or [(None, None)])

    def edit_annotation(self):
        task, annotation = self.choose_annotation()
        if task:
            user_id, before = self.random.choice(list(ANNOTATORS)), annotation["answers"]
            rows = {term: ticked != (self.random.random() < 0.4) for term, ticked in annotation["rows"].items()}
            typed = self.random.choice([annotation["typed"], annotation["typed"], [], [self.random.choice(TERMS)]])
            after = self.save_annotation(task, annotation, user_id, rows, typed)
            self.model.withdraw(annotation["id"], {term for term in before if before[term] != after.get(term)})
            changed = {term: accepted for term, accepted in after.items() if before.get(term) != accepted}
            update_model = partial(self.model.answer_sheet, task["id"], annotation["id"], ANNOTATORS[user_id], changed)
            self.unpulled.append(partial(update_model, untouched=set(), known_count=0))
            self.pull_tasks()

    def delete_annotation(self):
        task, annotation = self.choose_annotation()
        if task:
            task["annotations"].remove(annotation)
            self.model.withdraw(annotation["id"])
            self.pull_tasks()

    def import_file(self):
        name, terms = self.random.choice(["a.csv", "b.csv", "glossary.csv"]), self.choose_terms(TERMS)
        if name == "glossary.csv":
            kind, annotator, answers = "glossary", "lead", dict.fromkeys(terms, True)
            text = "term\n" + "\n".join(terms)
        else:
            kind, annotator = "table", self.random.choice(list(ANNOTATORS.values()))
            answers = {term: self.draw_bool() for term in terms}
            text = "term,verdict\n" + "\n".join(f"{term},{accepted}" for term, accepted in answers.items())
        import_text(self.project, name, text, annotator)
        self.changed_files[name] = text.encode()
        self.model.import_file(name, kind, annotator, answers)

    def export_file(self):
        name = self.random.choice(["a.csv", "glossary.csv", "export1.csv", "export2.csv", "export3.csv"])
        if name in self.changed_files:
            with pytest.raises(TermloopError, match="left as it is"):
                termloop.export_terms(self.project, self.directory / name)
        else:
            termloop.export_terms(self.project, self.directory / name, self.random.choice(["accepted", "all"]))
            rows = read_rows(self.directory / name)
            self.exports.append((name, rows))
            self.export_times |= {(row["forms"] or row["term"], row["status"]): len(self.model.history) for row in rows}

    def reimport_export(self):
        """Import a working copy of any earlier export, with at most one more status changed."""
        if self.exports and not (self.working_copies and self.draw_bool()):
            name, rows = self.random.choice(self.exports)
            is_in_place = name.startswith("export") and name not in self.changed_files and self.draw_bool()
            self.working_copies.append((name if is_in_place else f"copy{next(self.ids)}.csv", rows, {}))
        name, rows, statuses = self.random.choice(self.working_copies or [(None, [], {})])
        rows_by_term = {row["term"]: row for row in rows if row["term"] in TERMS}
        if not rows_by_term:
            return
        if self.draw_bool():
            statuses[self.random.choice([*statuses, *rows_by_term])] = self.random.choice(["accepted", "rejected"])
        write_table(self.directory / name, [row | {"status": statuses.get(row["term"], row["status"])} for row in rows])
        self.changed_files[name] = (self.directory / name).read_bytes()
        changes = {}
        for term, row in rows_by_term.items():
            status = statuses.get(term, row["status"])
            earlier = [verdict for verdict in self.model.verdicts if (verdict.origin, verdict.term) == (name, term)]
            later_verdicts = self.model.history[self.export_times[row["forms"] or term, row["status"]] :]
            is_changed_back = (
                earlier and earlier[-1] in later_verdicts and earlier[-1].accepted != (status == "accepted")
            )
            if term in statuses and (status != row["status"] or is_changed_back):
                changes[term] = status == "accepted"
        # Of several rows that agree on one merged term, the first counts.
        first_terms = {}
        for term, accepted in reversed(changes.items()):
            first_terms[self.model.get_group(term), accepted] = term
        changes = {term: changes[term] for term in reversed(first_terms.values())}
        new_terms = self.model.select_new_answers(name, "lead", changes)
        # Opposite new answers on one term would split it, which the importer's tests cover and the model lacks.
        if len(set(map(self.model.get_group, new_terms))) == len(new_terms):
            termloop.import_verdicts(self.project, self.directory / name)
            self.model.import_file(name, "table", "lead", changes)

    def export_questions(self):
        name = self.random.choice(["a.csv", "b.csv"])
        termloop.export_questions(self.project, self.directory / name, 6, force=True)
        self.changed_files.pop(name, None)
        terms = {row["term"] for row in read_rows(self.directory / name)}
        for verdict in self.model.verdicts:
            if verdict.sent_back_by and verdict.origin == name and self.model.get_group(verdict.term) & terms:
                verdict.is_asked_again = True

    def send_back(self):
        annotator = self.random.choice(list(ANNOTATORS.values()))
        with suppress(TermloopError):
            termloop.send_back(self.project, annotator)
            self.model.send_back(annotator)

    def settle_term(self):
        term, accepted = self.random.choice(TERMS), self.draw_bool()
        termloop.settle(self.project, [term], accepted)
        self.model.add_verdict(term, accepted, "lead", "ruling", "", self.model.start_action())

    def merge_terms(self):
        term, other = self.random.sample([term for term in TERMS if term != "sluice"], 2)
        if self.model.get_group(other) & {term, *GROUPS[0]}:
            return
        status, other_status = self.model.get_status(term), self.model.get_status(other)
        name, action = termloop.merge_terms(self.project, term, [other]).term, self.model.start_action()
        self.model.edits.append(GroupEdit(action, "merge", term, other))
        if status and other_status and status != other_status:
            self.model.add_verdict(
                name, (other_status if status == "disputed" else status) == "accepted", "lead", "ruling", "", action
            )

    def split_term(self):
        form = self.random.choice(TERMS)
        if len(self.model.get_group(form)) > 1:
            entry, status = termloop.look_up(self.project, form).entry, self.model.get_status(form)
            is_only_judged_form = {verdict.term for verdict in self.model.get_effective_verdicts(form)} == {form}
            termloop.split_term(self.project, form)
            action = self.model.start_action()
            self.model.edits.append(GroupEdit(action, "split", form))
            if is_only_judged_form and status != "disputed":
                remaining_form = next(other for other in (entry.term, *entry.forms) if other != form)
                self.model.add_verdict(remaining_form, status == "accepted", "lead", "ruling", "", action)

    def undo(self):
        if self.model.actions:
            termloop.undo(self.project)
            self.model.undo()

    def add_document(self):
        if self.project.add([self.random.choice(LATE_DOCUMENTS)]):
            self.model.start_action()

    def reopen_project(self):
        self.project = Project(self.project.folder)
        self.pull_tasks()

    def draw_bool(self):
        return self.random.random() < 0.5

    def assert_consistent(self):
        by_key = self.project.verdicts.get_decisions().by_key
        keys = self.project.snapshot.index.compute_keys(TERMS).tolist()
        assert by_key.keys() <= set(keys)
        for term, decision in zip(TERMS, map(by_key.get, keys), strict=True):
            expected = {
                annotator: verdict.accepted for annotator, verdict in self.model.get_latest_verdicts(term).items()
            }
            actual = (
                {annotator: verdict.accepted for annotator, verdict in decision.verdicts.items()} if decision else {}
            )
            assert (term, actual, decision and decision.status) == (term, expected, self.model.get_status(term))
        assert {name: (self.directory / name).read_bytes() for name in self.changed_files} == self.changed_files


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    """A project whose analyses are memoized and whose rounds return the prior, since neither affects a verdict."""
    analyze_once = cache(lambda documents: analyze_documents(documents, OFFLINE_SETTINGS))

    def analyze_cached(documents, *_, **__):
        return analyze_once(tuple(documents))

    def train_without_labels(features, labels, settings, *_):
        return train_model(features, Labels(labels.candidates[:0], labels.accepted[:0]), settings, "cpu")

    directory = tmp_path_factory.mktemp("template") / "project"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("termloop.project.ingestion.analyze_documents", analyze_cached)
        patch.setattr("termloop.project.ingestion.can_extend", lambda *_: False)
        patch.setattr("termloop.project.rounds.train_model", train_without_labels)
        yield Project.create([Document("text", TEXT)], directory, OFFLINE_SETTINGS).folder


@pytest.mark.parametrize("first_seed", SEEDS[::50])
def test_decisions_and_authors_agree_with_the_reference_model(template_directory, tmp_path, first_seed):
    for seed in range(first_seed, min(first_seed + 50, SEEDS.stop)):
        driver = Driver(Project(shutil.copytree(template_directory, tmp_path / str(seed) / "project")), seed)
        actions = driver.random.choices(list(ACTION_WEIGHTS), list(ACTION_WEIGHTS.values()), k=STEP_COUNT)
        for index, action in enumerate(actions):
            try:
                getattr(driver, action)()
                driver.assert_consistent()
            except Exception as error:
                error.add_note(f"seed={seed}, after {actions[: index + 1]}")
                raise
        shutil.rmtree(driver.directory)
