"""The keys that each command prints with `--json`, in order."""

import json

import pytest

SETTINGS_KEYS = "lang tagger identifier max_words word_table encoder encoder_model starter seed learner"
ESTIMATE_KEYS = "precision guess_precision unfound found audited"
POINT_KEYS = "verdicts list_f1 unjudged_f accepted accepted_right flips_per_sheet precision unfound"


@pytest.fixture
def run_json(cli, reviewed_project):
    def run_command(*arguments):
        exit_code, stdout, stderr = cli(*arguments, "--json")
        assert exit_code == 0, stderr
        return json.loads(stdout)

    return run_command


def join_keys(mapping):
    return " ".join(mapping)


def test_status_keys(run_json):
    status = run_json("status")
    assert join_keys(status) == (
        "project settings documents candidates verdicts accepted rejected disputed predicted unjudged not_in_documents "
        "disputes recent_yield estimate shares annotators agreement sheets passages model_version model_is_current "
        "rounds last_round encoder"
    )
    assert join_keys(status["settings"]) == SETTINGS_KEYS
    assert join_keys(status["estimate"]) == ESTIMATE_KEYS
    assert join_keys(status["estimate"]["unfound"]) == "value low high"
    assert join_keys(status["shares"]) == "audit second_opinions"
    assert join_keys(status["annotators"]["ann"]) == "verdicts sent_back sheets passages seconds_per_sheet flip_rate"
    assert join_keys(status["agreement"][0]) == "first second shared agreed kappa"
    assert join_keys(status["sheets"]) == join_keys(status["passages"]) == "open answered skipped unread deleted"
    assert join_keys(status["last_round"]) == (
        "number at seconds accepted rejected pseudo_terms pseudo_non_terms threshold device settings error is_full"
    )
    assert status["model_version"] == "round-3"


def test_show_keys(run_json):
    lookup = run_json("show", "PRV")
    assert join_keys(lookup) == "entry verdicts"
    assert (
        join_keys(lookup["entry"])
        == "term status score frequency documents forms contexts abbreviations long_forms note id"
    )
    assert lookup["entry"]["id"] == 11530229557011765391
    assert join_keys(lookup["entry"]["contexts"][0]) == "before term after source page defines"
    assert join_keys(lookup["verdicts"][0]) == (
        "term accepted annotator source origin at submission id is_explicit is_superseded is_tie_break is_asked_again "
        "sent_back"
    )


def test_score_keys(run_json):
    score = run_json("score", "gold.txt", "--gold", "gold.txt")
    assert (
        join_keys(score) == "gold gold_terms listed correct precision recall f1 precision_at average_precision matching"
    )


def test_simulate_keys(run_json):
    simulation = run_json("simulate", "--gold", "gold.txt", "--budget", 44, "--seeds", 1, "--audit", 0.5)
    assert join_keys(simulation) == "gold settings scenario candidates candidate_recall runs estimates summary"
    assert join_keys(simulation["settings"]) == SETTINGS_KEYS
    assert join_keys(simulation["scenario"]) == "budgets seeds strategy batch wrong unread audit"
    assert join_keys(simulation["runs"][0][-1]) == POINT_KEYS
    assert join_keys(simulation["estimates"][0][-1]) == ESTIMATE_KEYS
    assert {name: join_keys(point) for name, point in simulation["summary"][-1].items()} == {
        "mean": POINT_KEYS,
        "sd": POINT_KEYS,
    }
