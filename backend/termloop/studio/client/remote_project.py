"""Termloop's project on a Label Studio server, accessed through the SDK. No other project is ever modified."""

import json
import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import batched, filterfalse
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from label_studio_sdk.core.api_error import ApiError

from termloop.constants import LEAD
from termloop.project.project import Project
from termloop.resources import get_resource_directory
from termloop.studio.client.configuration import Configuration
from termloop.studio.client.connection import ServerConnection
from termloop.studio.tasks.base import Json, TaskKind, get_excluded_accounts, get_task_origin

log = logging.getLogger(__name__)

_MAX_IDS_PER_QUERY = 100
_PAGE_SIZE = 1000
_MAX_WRITER_THREADS = 6
# Label Studio's default hidden columns, which a view's list replaces, plus the prediction count and internal data keys.
_HIDDEN_COLUMNS = (
    "inner_id annotations_results annotations_ids total_predictions predictions_score predictions_model_versions "
    "predictions_results file_upload storage_filename created_at updated_at updated_by avg_lead_time draft_exists "
    "data.termloop data.not_for"
)


@dataclass(frozen=True)
class Account:
    """A user of the Label Studio server."""

    name: str
    """The annotator name under which its verdicts are stored."""
    last_active: datetime | None


def read_label_config(name: str) -> str:
    """Return the text of the file `name` in `label_config/`."""
    return (get_resource_directory() / "label_config" / name).read_text("utf-8")


class RemoteProject:
    """The Label Studio project for one kind of task. Call its methods inside `server.translate_api_errors`."""

    def __init__(self, server: ServerConnection, project: Project, kind: TaskKind) -> None:
        """Represent the tasks of `kind` for `project` on `server`. Call `attach` or `attach_existing` first."""
        self.server, self.local_project, self.kind = server, project, kind
        self._title = f"Termloop {kind.name}: {project.folder.resolve().name}"[:50]
        self._marker = f"Termloop {kind.name} {project.id}."
        self.id, self._identity, self._creator_id = 0, "", None
        self.model_version: str | None = None
        """The model version whose predictions annotators see."""
        self.label_config = ""
        """The project's labeling configuration as of the last `attach`, which a person may have customized."""
        self._configuration = Configuration(
            server, project.tasks, read_label_config(kind.config_file), read_label_config(kind.instructions_file)
        )

    @property
    def page_path(self) -> str:
        """The path of the project's task table, relative to the server's base URL."""
        return f"/projects/{self.id}/data"

    def attach(self) -> bool:
        """Find or create the project and upgrade its configuration. Returns whether it differs from the last call's."""
        project = self._fetch_attached_project() or self._find_project() or self._create_project()
        # Before any attribute changes, so that the call after a failure still reports a different project.
        self.label_config = self._configuration.upgrade(project).label_config or ""
        identity = _get_identity(project)
        has_changed = identity != self._identity
        if has_changed:
            self._warn_if_unpublished(project)
            self.local_project.tasks.set_remote_identity(self.kind.name, identity)
        self.id, self._identity, self.model_version = project.id, identity, project.model_version
        self._creator_id = project.created_by and project.created_by.id
        return has_changed

    def attach_existing(self) -> bool:
        """Find the project if it has ever been served, without creating it. Returns whether it exists."""
        if not self.local_project.tasks.get_remote_identity(self.kind.name):
            return False
        project = self._fetch_attached_project() or self._find_project()
        if project:
            self.id, self._identity = project.id, _get_identity(project)
        return bool(project)

    def add_tasks(self, batch: Sequence[Json]) -> list[Json]:
        """Create a task for each data object in `batch`, and return the tasks.

        A task with accounts in "not_for" stays closed until `apply_exclusions`. Each task is one request: on
        SQLite a bulk import that collides with a submission sleeps for 3 s, then 6, then 12, and the queue empties.
        """
        create_task = self.server.sdk.tasks.create

        def add_task(data: Json) -> Json:
            task = create_task(project=self.id, data=data, overlap=1, is_labeled=bool(data["not_for"]))
            return _dump_task(task) | {"data": data, "annotations": []}

        # One thread preserves the order. A large batch implies many annotators, so throughput matters more.
        with ThreadPoolExecutor(min(1 + len(batch) // 10, _MAX_WRITER_THREADS)) as pool:
            return list(pool.map(add_task, batch))

    def apply_exclusions(self, tasks: Iterable[Json]) -> list[Json]:
        """Make each still-blocked one of `tasks` available to everyone except its excluded accounts. Idempotent.

        Returns the tasks that it changed.

        The Community edition cannot assign tasks, but it never serves a task to someone who has skipped it. So the
        task gets a placeholder skip from each excluded account, and is then set to need one more annotation.
        """
        sdk = self.server.sdk

        def open_task(task: Json) -> Json:
            excluded_ids = get_excluded_accounts(task)
            for account_id in excluded_ids:
                idempotency_key = str(uuid5(NAMESPACE_OID, f"{get_task_origin(task)}/{account_id}"))
                with _suppress_status(409):
                    sdk.annotations.create(
                        task["id"], completed_by=account_id, result=[], was_cancelled=True, unique_id=idempotency_key
                    )
            sdk.tasks.update(id=str(task["id"]), overlap=len(excluded_ids) + 1, is_labeled=False)
            return {**task, "overlap": len(excluded_ids) + 1}

        closed_tasks = (task for task in tasks if task["overlap"] <= len(get_excluded_accounts(task)))
        with ThreadPoolExecutor(_MAX_WRITER_THREADS) as pool:
            return list(pool.map(open_task, closed_tasks))

    def add_predictions(self, predictions: Mapping[int, Json]) -> None:
        """Upload `predictions`, which are keyed by task id."""
        request = [{**prediction, "task": task_id} for task_id, prediction in predictions.items()]
        self.server.sdk.projects.import_predictions(id=self.id, request=request)

    def show_predictions(self, model_version: str) -> None:
        """Show annotators the predictions of `model_version`. Label Studio rejects a version that has none."""
        if model_version != self.model_version:
            self.server.sdk.projects.update(id=self.id, model_version=model_version, show_collab_predictions=True)
            self.model_version = model_version

    def fetch_timestamps(self, since: str | None = None) -> dict[int, str]:
        """Return each task's "updated_at" by task id. With the timestamp `since`, omit tasks updated before it."""
        filters = [_build_filter("updated_at", "greater_or_equal", "Datetime", since)] if since else []
        return {task["id"]: task["updated_at"] for task in self._query_tasks(filters)}

    def fetch_tasks(self, task_ids: Collection[int]) -> list[Json]:
        """Return the complete tasks with `task_ids`, without placeholder skips. Deleted tasks are omitted."""
        batches = batched(sorted(task_ids), _MAX_IDS_PER_QUERY, strict=False)
        return [_remove_placeholder_skips(task) for batch in batches for task in self._query_tasks([], batch)]

    def fetch_accounts(self) -> dict[int, Account]:
        """Return the server's accounts by id. The project's creator is the lead, whichever token is in use."""
        return {
            user.id: Account(LEAD if user.id == self._creator_id else user.email.lower(), user.last_activity)
            for user in self.server.sdk.users.list()
        }

    def _query_tasks(self, filters: list[Json], task_ids: Sequence[int] = ()) -> list[Json]:
        """Return the tasks that match `filters`: complete with `task_ids`, and otherwise only ids and timestamps.

        No selection in between is possible, because `include` would also strip the fields of the annotations.
        """
        query: dict[str, Any] = {"ordering": ["tasks:id"]}
        if task_ids:
            query["selectedItems"] = {"all": False, "included": task_ids}
        tasks: list[Json] = []
        # Keyset pagination by task id, because a concurrent deletion would shift offsets.
        while True:
            id_filter = _build_filter("id", "greater", "Number", tasks[-1]["id"] if tasks else 0)
            query["filters"] = {"conjunction": "and", "items": [*filters, id_filter]}
            page = self.server.sdk.tasks.list(
                project=self.id,
                fields="all" if task_ids else "task_only",
                include=None if task_ids else "id,updated_at",
                page_size=_PAGE_SIZE,
                query=json.dumps(query),
                resolve_uri=False,
            )
            tasks += map(_dump_task, page.items or [])
            # A server may cap `page_size`, so a short page need not be the last. `total` counts the remaining tasks.
            if not page.items or len(page.items) == page.response.total:
                return tasks

    def _fetch_attached_project(self) -> Any:
        """Return the attached project, or None if there is none or it has been deleted."""
        project = None
        with _suppress_status(404):
            project = self.server.sdk.projects.get(id=self.id) if self.id else None
        return project if project and _get_identity(project) == self._identity else None

    def _find_project(self) -> Any:
        """Return the last served project, even if its description was edited; else the oldest with the marker."""
        last_identity = self.local_project.tasks.get_remote_identity(self.kind.name)
        projects = list(self.server.sdk.projects.list(include="id,created_at,description"))
        project_ids = [project.id for project in projects if _get_identity(project) == last_identity]
        project_ids = project_ids or [project.id for project in projects if self._marker in (project.description or "")]
        return self.server.sdk.projects.get(id=min(project_ids)) if project_ids else None

    def _warn_if_unpublished(self, project: Any) -> None:
        # Community also reports `is_published` as false, but shows every project to every account.
        with _suppress_status(403, 404):
            if not project.is_published and self.server.sdk.versions.get().edition not in (None, "Community"):
                log.warning(
                    "Label Studio Enterprise hides this project from annotators until it is published and they are "
                    "its members. Open %s/projects/%d, move it out of the Personal Sandbox if it is there, add the "
                    "annotators under Members, and click Publish.",
                    self.server.url,
                    project.id,
                )

    def _create_project(self) -> Any:
        project = self.server.sdk.projects.create(
            title=self._title,
            description=f"Click Label All Tasks to review terms. {self._marker}",
            show_instruction=False,
            sampling="Sequential sampling",
            skip_queue="IGNORE_SKIPPED",
            show_collab_predictions=True,
            enable_empty_annotation=True,
            **self._configuration.sources,
        )
        self._configuration.record_installation(project)
        # The columns that are hidden in the task table, and in the narrower table beside an open task.
        explore = [f"tasks:{name}" for name in _HIDDEN_COLUMNS.split()]
        explore += [f"tasks:data.{name}" for name in self.kind.hidden_columns]
        labeling = [*explore, "tasks:id", "tasks:completed_at", "tasks:cancelled_annotations", "tasks:annotators"]
        view = {"title": self.kind.name.capitalize(), "hiddenColumns": {"explore": explore, "labeling": labeling}}
        self.server.sdk.views.create(project=project.id, data=view)
        return project


@contextmanager
def _suppress_status(*status_codes: int) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.status_code not in status_codes:
            raise


def _get_identity(project: Any) -> str:
    """The id alone is not unique: a new database assigns it to an unrelated project."""
    return f"{project.id} {project.created_at.timestamp()}"


def _dump_task(task: Any) -> dict[str, Any]:
    return dict(task.model_dump(mode="json", exclude_unset=True, warnings=False))


def _remove_placeholder_skips(task: Json) -> Json:
    def is_placeholder(annotation: Json) -> bool:
        return bool(annotation.get("was_cancelled")) and annotation["completed_by"] in get_excluded_accounts(task)

    return {**task, "annotations": list(filterfalse(is_placeholder, task["annotations"]))}


def _build_filter(field: str, operator: str, value_type: str, value: object) -> Json:
    return {"filter": f"filter:tasks:{field}", "operator": operator, "type": value_type, "value": value}
