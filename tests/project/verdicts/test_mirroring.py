import sqlite3
from contextlib import closing

from support import get_statuses, mirror_sheet
from termloop.constants import STORE_FILE
from termloop.project.review.tasks import TaskRecord, TaskState


def test_an_edited_sheet_replaces_its_verdicts_and_keeps_their_history(project):
    sheet = TaskRecord("sheet:a", ("impeller",), TaskState.ANSWERED)
    for answer in (True, True, False):
        mirror_sheet(project, sheet, {"impeller": answer})
    assert get_statuses(project) == {"impeller": "rejected"}
    mirror_sheet(project, sheet)
    assert get_statuses(project) == {}
    with closing(sqlite3.connect(project.folder / STORE_FILE)) as db:
        assert db.execute("SELECT accepted FROM verdicts ORDER BY id").fetchall() == [(1,), (0,)]


def test_editing_one_row_does_not_rewrite_the_others(project):
    def save_annotation(weekly):
        record = TaskRecord("sheet:a", ("impeller", "weekly"), TaskState.ANSWERED)
        mirror_sheet(project, record, {"impeller": False, "weekly": weekly})

    save_annotation(weekly=True)
    project.record({"impeller": True, "weekly": True})
    save_annotation(weekly=False)
    assert get_statuses(project) == {"impeller": "accepted", "weekly": "rejected"}
