from collections import Counter

import pytest

from support import mirror_sheet
from termloop import (
    progress,
    send_back,
)
from termloop.project.agreement import compute_cohens_kappa
from termloop.project.review.tasks import Purpose, TaskRecord, TaskState


def test_cohens_kappa_matches_a_worked_example():
    # Observed 35/50; by chance 0.5 * 0.6 + 0.5 * 0.4.
    table = Counter({(True, True): 20, (True, False): 5, (False, True): 10, (False, False): 15})
    assert compute_cohens_kappa(table) == 0.4
    assert compute_cohens_kappa(Counter({(True, True): 9})) is None


@pytest.mark.parametrize("on_sheet", [False, True])
def test_tie_breaks_are_excluded_from_kappa(project, on_sheet):
    project.record({"impeller": True, "weekly": False}, "ann")
    project.record({"impeller": False}, "bob")
    if on_sheet:
        sheet = TaskRecord("sheet:a", ("impeller",), TaskState.ANSWERED, Purpose.TIE_BREAK)
        mirror_sheet(project, sheet, {"impeller": True}, "cleo")
    else:
        project.record({"impeller": True}, "cleo")
    send_back(project, "bob")
    assert progress(project).agreement == []
    project.record({"weekly": False}, "cleo")
    assert [(pair.first, pair.second, pair.shared) for pair in progress(project).agreement] == [("ann", "cleo", 1)]
