"""The names, parameters and result types of the documented Python API."""

import inspect
from annotationlib import Format
from dataclasses import fields
from operator import attrgetter
from types import NoneType
from typing import get_args

import pytest

import termloop
from termloop.studio.embedded import banned_subnets

SERVER_OPTIONS = "tasks='sheets', backend_host='127.0.0.1', backend_port=None, pages=None"
SIGNATURES = {
    "Document": "(source, text, pages=())",
    "Document.page_at": "(self, offset)",
    "Project": "(folder='termloop-project', *, device='auto')",
    "Project.create": "(documents, folder='termloop-project', settings=None, *, model=None, device='auto')",
    "Project.add": "(self, documents)",
    "Project.ask": "(self, count, strategy='learn', *, annotator=None)",
    "Project.attest": "(self, terms)",
    "Project.entries": "(self, scope='accepted', *, new=False)",
    "Project.record": "(self, verdicts, annotator='lead')",
    "Project.reserve": "(self, annotator, terms)",
    "Project.rounds": "(self)",
    "Project.run_round": "(self)",
    "Scenario": (
        "(*, budgets=(200, 500, 1000), seeds=(0, 1, 2), strategy='learn', batch=50, wrong=0, unread=0, audit=0.1)"
    ),
    "Settings": (
        "(*, lang='en', tagger=None, identifier='auto', max_words=8, word_table='auto', encoder=None, "
        "encoder_model='auto', starter=True, seed=0, learner='cotrain')"
    ),
    "Shares": "(*, audit=0.1, second_opinions=0.1)",
    "export_questions": "(project, path, count, strategy='learn', annotator=None, *, force=False)",
    "export_terms": "(project, path, scope='accepted', *, new=False, format=None, force=False)",
    "extract_terms": (
        "(documents, path, settings=None, *, model=None, scope='predicted', format=None, device='auto', force=False)"
    ),
    "import_verdicts": "(project, path, annotator=None, *, reject=False, column=None)",
    "load_gold": "(path, subset=None)",
    "load_model": "(path)",
    "look_up": "(project, term)",
    "merge_terms": "(project, term, others)",
    "on_cluster": "(address)",
    "progress": "(project)",
    "read_documents": "(paths, lang=None, *, keep_foreign=None)",
    "rename_term": "(project, term, name)",
    "save_model": "(project, path, *, force=False)",
    "score_file": "(path, gold, column=None)",
    "score_terms": "(listed, gold, below_cut=())",
    "send_back": "(project, annotator)",
    "serve_studio": (
        f"(project, url, key=None, strategy='learn', *, backend_url=None, allow_http=False, {SERVER_OPTIONS})"
    ),
    "settle": "(project, terms, accepted, annotator='lead')",
    "simulate": "(gold, project=None, scenario=None, *, learner=None, device='auto')",
    "split_term": "(project, form)",
    "start_studio": f"(project, port=8080, strategy='learn', *, host='127.0.0.1', {SERVER_OPTIONS})",
    "undo": "(project, file=None)",
    "write_report": "(project, path, *, force=False)",
}
ENTRY_FIELDS = "term status score frequency documents forms contexts abbreviations long_forms note id"
POINT_FIELDS = "verdicts list_f1 unjudged_f accepted accepted_right flips_per_sheet precision unfound"


def format_signature(function):
    """Return the parameters of `function` with their kinds and defaults, and without annotations."""
    parameters = inspect.signature(function, annotation_format=Format.STRING).parameters.values()
    return str(inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters]))


def join_field_names(instance):
    return " ".join(field.name for field in fields(instance))


def test_exported_names():
    assert set(termloop.__all__) == {"TermloopError", *(name for name in SIGNATURES if "." not in name)}


@pytest.mark.parametrize("name", SIGNATURES)
def test_signature(name):
    assert format_signature(attrgetter(name)(termloop)) == SIGNATURES[name]


def test_banned_subnets():
    assert format_signature(banned_subnets) == "(allowed)"
    assert {"10.0.0.0/8", "172.29.90.129/32"} <= set(banned_subnets("172.29.90.128"))


def test_user_error_type(tmp_path):
    with pytest.raises(termloop.TermloopError):
        termloop.Project(tmp_path)


def test_read_documents_result(reviewed_directory):
    result = termloop.read_documents([reviewed_directory / "gold.txt"], "en")
    assert join_field_names(result) == "documents skipped lang notes"
    assert join_field_names(result.documents[0]) == "source text pages"


def test_question_and_attestation_attributes(reviewed_project):
    questions = reviewed_project.ask(40)
    assert join_field_names(questions[0]) == "term attestation probability purpose"
    assert {question.purpose: type(question.suggestion) for question in questions} == {"teach": bool, "audit": NoneType}
    attestation, missing = reviewed_project.attest(["PRV", "gearbox"])
    assert (attestation.forms, attestation.frequency, attestation.documents, missing) == (("PRV",), 2, 1, None)
    assert join_field_names(attestation.contexts[0]) == "before term after source page defines"


def test_entry_attributes(reviewed_project):
    lookup = termloop.look_up(reviewed_project, "weekly")
    assert join_field_names(lookup) == "entry verdicts"
    assert join_field_names(lookup.entry) == join_field_names(next(reviewed_project.entries())) == ENTRY_FIELDS
    assert (lookup.entry.context, lookup.entry.source, lookup.entry.page) == (
        "Check the flow rate weekly.",
        "pumps.pdf",
        1,
    )


def test_progress_round_and_shares_fields(reviewed_project):
    assert join_field_names(termloop.progress(reviewed_project)) == (
        "project settings documents candidates verdicts accepted rejected disputed predicted unjudged not_in_documents "
        "disputes recent_yield estimate shares annotators agreement sheets passages model_version model_is_current "
        "rounds last_round encoder"
    )
    assert join_field_names(reviewed_project.rounds()[0]) == (
        "number at seconds accepted rejected pseudo_terms pseudo_non_terms threshold device settings error is_full"
    )
    assert reviewed_project.shares == termloop.Shares(audit=0.5, second_opinions=0.2)


def test_import_and_undo_result_fields(reviewed_project, tmp_path):
    assert join_field_names(termloop.import_verdicts(reviewed_project, tmp_path / "gold.txt")) == (
        "annotator accepted rejected deprecated not_judged new disputed reversed overruled not_in_documents unchanged "
        "outdated edits"
    )
    assert join_field_names(termloop.undo(reviewed_project)) == "number source origin annotator at verdicts"


def test_evaluation_result_fields(reviewed_project, tmp_path):
    gold = termloop.load_gold(tmp_path / "gold.txt")
    assert join_field_names(gold) == "name terms lang documents non_terms"
    assert join_field_names(termloop.score_terms([["impeller"]], gold)) == (
        "gold gold_terms listed correct precision recall f1 precision_at average_precision matching"
    )
    scenario = termloop.Scenario(budgets=[10], seeds=[0], batch=5)
    simulation = termloop.simulate(gold, reviewed_project, scenario, learner="logistic", device="cpu")
    assert join_field_names(simulation) == "gold settings scenario candidates candidate_recall runs estimates"
    assert join_field_names(simulation.runs[0][0]) == POINT_FIELDS
    assert [mean.verdicts for mean, _ in simulation.curve()] == [0, 5, 10]
    assert [mean.verdicts for mean, _ in simulation.at_budgets()] == [0, 10]


@pytest.mark.parametrize(
    ("name", "expected_members"),
    [("start_studio", {"address", "login", "wait"}), ("serve_studio", {"address", "live", "wait"})],
)
def test_session_members(name, expected_members):
    # The return annotation names the yielded type, so no server has to start.
    (session_type, *_) = get_args(inspect.signature(getattr(termloop, name)).return_annotation)
    assert expected_members <= {*dir(session_type), *(field.name for field in fields(session_type))}
