"""Synchronization with Label Studio. Its task list is the source of truth; events only trigger a pull."""

import logging
import secrets
import time
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from termloop.project.review.tasks import TaskState
from termloop.project.verdicts.mirroring import mirror_tasks
from termloop.project.verdicts.submissions import format_timestamp
from termloop.studio.client.registration import BackendRegistration
from termloop.studio.client.remote_project import RemoteProject
from termloop.studio.sync.queue_size import QueueSizer
from termloop.studio.tasks.base import Json, TaskKind, get_excluded_accounts, get_task_origin, is_termloop_task

log = logging.getLogger(__name__)

# Label Studio sets "updated_at" before it commits, and a write may wait several seconds for the database lock.
_LOOKBACK = timedelta(seconds=15)
# How often to poll for changes that update no timestamp: new accounts, and deleted or postponed open tasks.
_REFRESH_INTERVAL_SECONDS = 5
_IDLE_TIMEOUT_SECONDS = 300


class Synchronizer:
    """Pulls annotations from Label Studio, and pushes tasks and predictions to it.

    Each method raises `TermloopError` if Label Studio or the store fails, and is then safe to retry.
    """

    def __init__(
        self, remote: RemoteProject, registration: BackendRegistration, sizer: QueueSizer, other_kinds: list[TaskKind]
    ) -> None:
        """Synchronize `remote` with its local project, maintain `registration`, and size the queue with `sizer`.

        `other_kinds` are inactive: they are not being served, but their Label Studio projects may still be annotated.
        """
        self._project, self._remote, self._registration, self._sizer = remote.local_project, remote, registration, sizer
        self._timestamps: dict[int, str] = {}
        """Each task's "updated_at" as last read, by task id."""
        self._inactive_timestamps: dict[RemoteProject, dict[int, str]] = {
            RemoteProject(remote.server, self._project, kind): {} for kind in other_kinds
        }
        self._latest_update: datetime | None = None
        """The newest "updated_at" that a pull has returned."""
        self._open_tasks: dict[int, Json] = {}
        self._must_register = True
        self._planned_state: object = None
        """The inputs of the last planning. While they are unchanged, a full queue needs no planning."""
        self._last_refresh_time = self._last_change_time = time.monotonic()

    @property
    def poll_interval(self) -> float:
        """The seconds until the next poll."""
        is_idle = time.monotonic() - self._last_change_time > _IDLE_TIMEOUT_SECONDS
        return 3 if self._registration.live or is_idle else 1

    def connect_project(self) -> None:
        """Find or create the Label Studio project, and register the backend in it if possible."""
        remote = self._remote
        with remote.server.translate_api_errors():
            previous_id = remote.id
            if remote.attach():
                if previous_id:
                    url = remote.server.url + remote.page_path
                    log.warning("The Label Studio project is gone. Its verdicts stay, and work goes on at %s", url)
                self._timestamps, self._open_tasks, self._latest_update, self._must_register = {}, {}, None, True
            self._registration.ensure_registered(remote.id, remote.model_version, force=self._must_register)
            self._must_register = False

    def pull_annotations(self, full_sync: bool) -> None:
        """Store new, edited, deleted and skipped annotations. A `full_sync` lists every task, of inactive kinds too."""
        is_refresh = full_sync or time.monotonic() - self._last_refresh_time > _REFRESH_INTERVAL_SECONDS
        since = format_timestamp(self._latest_update - _LOOKBACK) if self._latest_update and not full_sync else None
        with self._remote.server.translate_api_errors():
            timestamps = self._remote.fetch_timestamps(since)
            changed_ids = _find_changed_ids(self._timestamps, timestamps)
            # A Label Studio that stops during a submission may have saved the annotation without updating its task.
            task_ids = changed_ids | self._open_tasks.keys() if is_refresh else changed_ids
            tasks = list(filter(is_termloop_task, self._remote.fetch_tasks(task_ids)))
            annotations = [annotation for task in tasks for annotation in task["annotations"]]
            account_ids = {annotation.get(key) for annotation in annotations for key in ("completed_by", "updated_by")}
            if is_refresh or account_ids - {None, *self._sizer.accounts}:
                self._sizer.accounts, self._last_refresh_time = self._remote.fetch_accounts(), time.monotonic()
        self._store_active_tasks(tasks)
        self._sizer.record_annotations(annotations)
        if changed_ids:
            self._last_change_time = time.monotonic()
        if is_refresh:
            self._open_tasks = {task["id"]: task for task in tasks if task["id"] in self._open_tasks}
            origins = {record.origin for record in self._project.tasks.list_tasks() if record.state == TaskState.OPEN}
            self._project.tasks.close_tasks(origins - set(map(get_task_origin, self._open_tasks.values())))
        if full_sync:
            for remote in self._inactive_timestamps:
                self._pull_inactive_project(remote)
        self._timestamps = timestamps if full_sync else self._timestamps | timestamps
        self._latest_update = max(map(datetime.fromisoformat, timestamps.values()), default=self._latest_update)

    def refill_queue(self) -> int | None:
        """Fill the queue. Returns how many submissions would then empty it, or None if too few tasks are left."""
        project, sizer = self._project, self._sizer
        target_length = sizer.compute_queue_length()
        count = max(target_length - self._count_available_tasks(), 0)
        state = project.verdicts.get_revision(), project.shares, sizer.annotators, self._last_change_time
        new_tasks = (
            self._remote.kind.plan_tasks(count, sizer.annotators) if count or state != self._planned_state else []
        )
        batch = [
            {**task.data, "termloop": secrets.token_hex(8), "not_for": sizer.get_account_ids(task.excluded_annotators)}
            for task in new_tasks
        ]
        with self._remote.server.translate_api_errors():
            if batch:
                added_tasks = self._remote.add_tasks(batch)
                self._store_active_tasks(added_tasks)
                self._timestamps |= {task["id"]: task["updated_at"] for task in added_tasks}
            self._planned_state = state
            for task in self._remote.apply_exclusions(self._open_tasks.values()):
                self._open_tasks[task["id"]] = task
            if not self._registration.live:
                self._upload_predictions()
        available_count = self._count_available_tasks()
        return available_count - sizer.team_size + 1 if available_count >= target_length else None

    def _count_available_tasks(self) -> int:
        """Return the number of open tasks that any annotator can get.

        A postponed task stays locked for a day. Label Studio reports only that it has a draft, so any draft counts.
        """
        return sum(not (get_excluded_accounts(task) or task.get("draft_exists")) for task in self._open_tasks.values())

    def _pull_inactive_project(self, remote: RemoteProject) -> None:
        """An unanswered task is recorded as closed, so that its terms can be queried again."""
        with remote.server.translate_api_errors():
            timestamps = remote.fetch_timestamps() if remote.attach_existing() else {}
            tasks = remote.fetch_tasks(_find_changed_ids(self._inactive_timestamps[remote], timestamps))
        stored = self._store_tasks(remote.kind, filter(is_termloop_task, tasks))
        if stored:
            self._project.tasks.close_tasks(get_task_origin(task) for task, state in stored if state == TaskState.OPEN)
        self._inactive_timestamps[remote] = timestamps

    def _store_tasks(self, kind: TaskKind, tasks: Iterable[Json]) -> list[tuple[Json, TaskState]]:
        """Mirror those of `tasks` that are of `kind` into the project, and return each with its state."""
        annotators = self._sizer.names_by_id
        pairs = [(task, mirrored) for task in tasks if (mirrored := kind.parse_task(task, annotators))]
        if pairs:
            mirror_tasks(self._project, (mirrored for _, mirrored in pairs))
        return [(task, mirrored.record.state) for task, mirrored in pairs]

    def _store_active_tasks(self, tasks: list[Json]) -> None:
        for task, state in self._store_tasks(self._remote.kind, tasks):
            self._open_tasks.pop(task["id"], None)
            if state == TaskState.OPEN:
                self._open_tasks[task["id"]] = task

    def _upload_predictions(self) -> None:
        """Upload what `/predict` would return for each open task. Old predictions stay, as annotations link to them."""
        tasks = list(self._open_tasks.values())
        pairs = zip(tasks, self._remote.kind.predict(self._remote.label_config, tasks) or [], strict=False)
        predictions = {task["id"]: prediction for task, prediction in pairs if prediction["result"]}
        if not predictions:
            return
        version = next(iter(predictions.values()))["model_version"]
        missing = {
            task_id: prediction
            for task_id, prediction in predictions.items()
            if all(old["model_version"] != version for old in self._open_tasks[task_id].get("predictions") or [])
        }
        if missing:
            self._remote.add_predictions(missing)
        for task_id, prediction in missing.items():
            self._open_tasks[task_id] = {**self._open_tasks[task_id], "predictions": [prediction]}
        self._remote.show_predictions(version)


def _find_changed_ids(old_timestamps: Mapping[int, str], new_timestamps: Mapping[int, str]) -> set[int]:
    return {task_id for task_id, timestamp in new_timestamps.items() if old_timestamps.get(task_id) != timestamp}
