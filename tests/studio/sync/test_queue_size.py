import time
from datetime import UTC, datetime, timedelta

import pytest

from termloop.studio.client.remote_project import Account
from termloop.studio.sync.queue_size import QueueSizer

NOW = datetime.now(UTC)


def create_sizer(active_count, *, is_private, idle_count=0):
    sizer = QueueSizer(is_private=is_private)
    activity_times = [NOW] * active_count + [NOW - timedelta(days=2)] * idle_count
    sizer.accounts = {
        account_id: Account(f"{account_id}@example.org" if account_id else "lead", last_active)
        for account_id, last_active in enumerate(activity_times)
    }
    return sizer


def build_annotations(count, interval_seconds, author_id=0):
    """The timestamps are from a server with a large clock skew."""
    start = datetime(2001, 1, 1, tzinfo=UTC)
    timestamps = ((start + timedelta(seconds=index * interval_seconds)).isoformat() for index in range(count))
    return [{"id": index, "completed_by": author_id, "created_at": text} for index, text in enumerate(timestamps)]


@pytest.mark.parametrize(
    ("active_count", "is_private", "expected"), [(1, True, 4), (20, True, 42), (1, False, 8), (200, False, 29)]
)
def test_the_queue_length_allows_for_recently_active_accounts(active_count, is_private, expected):
    assert create_sizer(active_count, is_private=is_private, idle_count=50).compute_queue_length() == expected


def test_only_a_burst_lengthens_the_queue_and_only_for_a_minute(monkeypatch):
    steady, bursty = create_sizer(1, is_private=False), create_sizer(1, is_private=False)
    steady.record_annotations(build_annotations(100, 20))
    for _ in range(2):
        bursty.record_annotations(build_annotations(100, 0.45))
    assert (steady.compute_queue_length(), bursty.compute_queue_length()) == (8, 8 + 3 * 11)
    later = time.monotonic() + 61
    monkeypatch.setattr(time, "monotonic", lambda: later)
    bursty.record_annotations([])
    assert bursty.compute_queue_length() == 8


def test_on_a_shared_server_only_the_lead_and_past_authors_are_annotators():
    sizer = create_sizer(3, is_private=False)
    sizer.record_annotations(build_annotations(1, 1, author_id=2))
    assert sizer.annotators == ["2@example.org", "lead"]
    assert len(create_sizer(3, is_private=True).annotators) == 3
    assert sizer.get_account_ids(["lead", "only in spreadsheets"]) == [0]
