"""The target length of the task queue, from the number of annotators and their recent submission rate."""

import time
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from termloop.constants import LEAD
from termloop.studio.client.remote_project import Account
from termloop.studio.tasks.base import Json

_MAX_QUEUE_LENGTH = 300
# How long Label Studio reserves a task for the annotator who opened it.
_TASK_LOCK_DURATION = timedelta(days=1)
# On a shared server most active accounts work on other projects, but a few may be about to start on this one.
_MAX_NEW_ANNOTATORS = 8
_BURST_WINDOW_SECONDS = 5
_HISTORY_SECONDS = 60


class QueueSizer:
    """Tracks the server's accounts and their annotations, to compute how many tasks must be open."""

    def __init__(self, *, is_private: bool) -> None:
        """`is_private` is true for the embedded server, on which every account works on this project."""
        self._is_private = is_private
        self.accounts: Mapping[int, Account] = {}
        self._author_ids: set[int] = set()
        """The accounts that have annotated in this project."""
        self._submit_times: dict[tuple[int, str], float] = {}
        """The local monotonic time of each recent annotation, by its id and "created_at"."""

    @property
    def names_by_id(self) -> dict[int, str]:
        """The annotator name of each account."""
        return {account_id: account.name for account_id, account in self.accounts.items()}

    @property
    def annotators(self) -> list[str]:
        """The sorted names of the annotators who are expected to work on this project."""
        team_ids = self.accounts.keys() if self._is_private else self._author_ids
        return sorted(name for account_id, name in self.names_by_id.items() if account_id in team_ids or name == LEAD)

    def get_account_ids(self, names: Collection[str]) -> list[int]:
        """Return the sorted account ids of the annotators `names`. One who only uses spreadsheets has no account."""
        return sorted(account_id for account_id, name in self.names_by_id.items() if name in names)

    def record_annotations(self, annotations: Sequence[Json]) -> None:
        """Record the authors and times of `annotations`. The newest counts as current, to cancel any clock skew."""
        self._author_ids |= {annotation["completed_by"] for annotation in annotations} - {None}
        keys = [(annotation["id"], annotation["created_at"]) for annotation in annotations]
        server_times = [datetime.fromisoformat(created_at).timestamp() for _, created_at in keys]
        now = time.monotonic()
        offset = now - max(server_times, default=0)
        times = {key: seconds + offset for key, seconds in zip(keys, server_times, strict=True)} | self._submit_times
        self._submit_times = {key: seconds for key, seconds in times.items() if now - seconds < _HISTORY_SECONDS}

    @property
    def team_size(self) -> int:
        """The number of people who may each have a task locked, or be about to open one. At least 1."""
        cutoff = datetime.now(UTC) - _TASK_LOCK_DURATION
        others = (account for account_id, account in self.accounts.items() if account_id not in self._author_ids)
        new_count = sum(account.last_active > cutoff for account in others if account.last_active)
        return max(1, len(self._author_ids) + (new_count if self._is_private else min(new_count, _MAX_NEW_ANNOTATORS)))

    def compute_queue_length(self) -> int:
        """Return a task count that gives everyone a task and lasts until the next refill at the peak recent rate.

        The shorter the queue, the more recent the model that selected each task. A shared server needs a longer one:
        it may have high latency, be under load, and be unable to send webhook events.
        """
        times, size = sorted(self._submit_times.values()), self.team_size
        window_counts = (bisect_right(times, start + _BURST_WINDOW_SECONDS) - i for i, start in enumerate(times))
        burst = max(window_counts, default=0)
        length = 2 + 2 * size + burst // 2 if self._is_private else 5 + 3 * size + 3 * max(burst - 1, 0)
        return min(length, max(_MAX_QUEUE_LENGTH, 2 * size))
