import pytest

from benchmarks.stress import FAILURE_COUNTERS, run_stress_test


@pytest.mark.timeout(900)
def test_no_verdict_is_lost_or_duplicated_when_both_servers_are_killed_under_load(team_studio, fresh_demo):
    counts = run_stress_test(team_studio, fresh_demo, sheets=75, kills=2, restarts=1)
    assert {name: counts[name] for name in FAILURE_COUNTERS} == dict.fromkeys(FAILURE_COUNTERS, 0)
    assert min(counts["edited_by_lead"], counts["set_aside"]) > 0
    assert (counts["kill"], counts["restart"], counts["submitted"]) == (2, 1, 75)
    assert counts["annotations"] == 75
    assert counts["stored"] > 500
