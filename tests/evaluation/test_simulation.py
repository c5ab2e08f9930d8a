import json
from dataclasses import replace

import pytest

import termloop
from support import MANUAL, OFFLINE_SETTINGS, TERMS, VERDICTS, get_statuses, mirror_sheet, read_rows, write_table
from termloop import Document, Project, Scenario, TermloopError, load_gold, simulate
from termloop.evaluation.gold import Gold, compute_match_key
from termloop.project.review.questions import plan_sheets
from termloop.project.review.tasks import TaskRecord, TaskState

GOLD = Gold("test", frozenset([*TERMS, "never a candidate"]))
SHORT_SCENARIO = Scenario(budgets=[20, 40], seeds=[0], batch=20)


@pytest.mark.parametrize("audit", [0.1, 0.5])
def test_simulation_matches_the_live_loop_on_sheets(project, tmp_path, audit):
    final = simulate(GOLD, project, replace(SHORT_SCENARIO, audit=audit)).runs[0][-1]
    project.shares = termloop.Shares(audit=audit)
    for _ in range(2):
        project.trainer.ensure_updated()
        for plan in plan_sheets(project, 2):
            terms = tuple(question.term for question in plan.questions)
            task = TaskRecord(terms[0], terms, TaskState.ANSWERED, plan.purpose)
            mirror_sheet(project, task, {term: term in TERMS for term in terms})
    termloop.export_terms(project, tmp_path / "a.csv", "predicted")
    assert final.list_f1 == pytest.approx(termloop.score_file(tmp_path / "a.csv", GOLD).f1)
    assert (final.verdicts, final.accepted) == (40, termloop.progress(project).accepted)


def test_learner_receives_only_queried_labels(project, monkeypatch):
    label_counts, train_model = [], termloop.evaluation.simulation.train_model

    def count_labels(features, labels, *arguments):
        label_counts.append(len(labels))
        return train_model(features, labels, *arguments)

    monkeypatch.setattr("termloop.evaluation.simulation.train_model", count_labels)
    simulate(GOLD, project, SHORT_SCENARIO)
    assert label_counts == [0, 20, 20, 40, 40]  # at a budget, a quick round and a full one


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"batch": 0}, "batch must be at least 1, got 0"),
        ({"budgets": [50, -1]}, "budget must be at least 1, got -1"),
        ({"seeds": []}, "seeds must be at least 1, got 0"),
        ({"wrong": 10}, "wrong must be from 0 to 1, such as 0.1, got 10"),
    ],
)
def test_invalid_scenario_names_the_parameter_and_value(arguments, message):
    with pytest.raises(TermloopError, match=message):
        Scenario(**arguments)


def test_wrong_and_unread_answers(project):
    full_scenario = Scenario(budgets=[10_000], seeds=[0], batch=10_000)
    right, wrong, unread = (
        simulate(GOLD, project, replace(full_scenario, **overrides)).runs[0][-1]
        for overrides in ({}, {"wrong": 1}, {"unread": 1})
    )
    assert (right.verdicts, right.accepted, right.accepted_right) == (len(project.snapshot.index), 7, 7)
    assert (wrong.accepted, wrong.accepted_right) == (len(project.snapshot.index) - 7, 0)
    assert right.flips_per_sheet + wrong.flips_per_sheet == pytest.approx(10)
    assert unread.flips_per_sheet == 0


def test_starter_model_is_disabled_for_genia(project, tmp_path):
    genia = replace(GOLD, name="GENIA")
    no_starter = Project.create(
        project.documents.list_documents(), tmp_path / "without", replace(OFFLINE_SETTINGS, starter=False)
    )
    assert simulate(genia, project, SHORT_SCENARIO) == simulate(genia, no_starter, SHORT_SCENARIO)
    assert simulate(genia, project, SHORT_SCENARIO).runs != simulate(GOLD, project, SHORT_SCENARIO).runs


def test_unrelated_gold_list_is_rejected(project):
    with pytest.raises(TermloopError, match="gold list of these documents"):
        simulate(Gold("other", frozenset({"bribery"})), project)


def test_command_writes_table_json_and_plot_without_changing_the_project(cli, project, tmp_path):
    project.record(VERDICTS)
    before = get_statuses(project)
    (tmp_path / "gold.txt").write_text("\n".join(TERMS))
    arguments = [
        "simulate",
        "--gold",
        "gold.txt",
        "--budget",
        15,
        "--budget",
        30,
        "--seeds",
        2,
        "--learner",
        "logistic",
    ]
    table = cli(*arguments, "--plot", "curve.png")[1]
    result = json.loads(cli(*arguments, "--json")[1])
    assert [point["mean"]["verdicts"] for point in result["summary"]] == [0, 15, 30]
    assert f"{100 * result['summary'][-1]['mean']['list_f1']:.1f} ±" in table
    assert (len(result["runs"]), result["settings"]["learner"]) == (2, "logistic")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert (get_statuses(project), project.rounds()) == (before, [])


@pytest.mark.parametrize("learner", ["wang2016", "nazar2012"])
def test_paper_learners_run_in_a_project(tmp_path, tagger, learner):
    documents = [Document(name, text) for name, text in MANUAL.items()]
    Project.create(documents, tmp_path / "p", replace(OFFLINE_SETTINGS, learner=learner, tagger=tagger))
    project = Project(tmp_path / "p")
    project.record(VERDICTS)
    assert len({question.term for question in project.ask(10)} - VERDICTS.keys()) == 10
    assert (project.rounds()[0].settings["learner"], project.rounds()[0].error) == (learner, None)


def test_default_learner_improves_f1_on_acter(data_directory):
    gold = load_gold(data_directory / "acter", "htfl_en")
    result = simulate(gold, scenario=Scenario(budgets=[300], seeds=[0]))
    assert result.candidate_recall > 0.95
    assert result.runs[0][0].list_f1 > 0.5
    assert result.runs[0][-1].list_f1 > 0.62


def test_genia_end_to_end(data_directory, cli, tmp_path):
    gold = load_gold(data_directory / "genia")
    (tmp_path / "docs").mkdir()
    for number, document in enumerate(gold.documents):
        (tmp_path / f"docs/{number}.txt").write_text(document.text)
    assert cli("init", "docs", "--no-starter", "--no-encoder")[0] == 0
    for _ in range(4):
        cli("next", "-n", 50, "-o", "review.csv")
        rows = read_rows(tmp_path / "review.csv")
        is_terms = (not gold.terms.isdisjoint(map(compute_match_key, row["forms"].split(" | "))) for row in rows)
        write_table(
            tmp_path / "review.csv",
            [row | {"verdict": "yes" if is_term else "no"} for row, is_term in zip(rows, is_terms, strict=True)],
        )
        assert "50 new" in cli("import", "review.csv")[1]
    cli("export", "--predicted", "-o", "terms.csv")
    score = json.loads(cli("score", "terms.csv", "--gold", data_directory / "genia/GENIAcorpus3.02.tgz", "--json")[1])
    assert (score["gold_terms"], score["f1"] > 0.45) == (35_517, True)
