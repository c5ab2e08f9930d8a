"""The interface of a kind of task, and accessors for the fields that all Termloop tasks have."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from termloop.project.project import Project
from termloop.project.review.tasks import TaskState
from termloop.project.verdicts.mirroring import MirroredTask, ParsedAnnotation

Json = Mapping[str, Any]


@dataclass(frozen=True)
class NewTask:
    """A task that has been planned but not yet created in Label Studio."""

    data: Json
    """The synchronizer adds the keys "termloop" (a random id) and "not_for" (the excluded account ids)."""
    excluded_annotators: Collection[str] = ()


class TaskKind(ABC):
    """A kind of task, with its own Label Studio project. The synchronizer and `/predict` use only this interface."""

    name: ClassVar[str]
    """The value of `--tasks`, a plural noun."""
    config_file: ClassVar[str]
    """The labeling configuration, in `label_config/`."""
    instructions_file: ClassVar[str]
    """The annotators' instructions, in `label_config/`."""
    hidden_columns: ClassVar[tuple[str, ...]]
    """The keys of a task's data that the project's table does not show."""

    def __init__(self, project: Project, strategy: str) -> None:
        """`strategy` names the query strategy that selects the candidates of `project`."""
        self._project, self._strategy = project, strategy

    @abstractmethod
    def plan_tasks(self, count: int, annotators: Sequence[str]) -> list[NewTask]:
        """Return up to `count` unrestricted tasks, plus any restricted tasks that are due for `annotators`.

        `count` may be 0. Never trains.
        """

    @abstractmethod
    def parse_task(self, task: Json, annotators: Mapping[int, str]) -> MirroredTask | None:
        """Return the record and annotations of `task`, or None if it is of another kind.

        `annotators` maps account ids to names. Malformed results must not raise.
        """

    @abstractmethod
    def predict(self, label_config: str, tasks: Sequence[Any]) -> list[Json] | None:
        """Return one prediction for each of `tasks`, or None if this kind does not support `label_config`.

        `tasks` is unvalidated request data. An empty "result" means that there is nothing to show. Never trains.
        """


def is_termloop_task(task: object) -> bool:
    """Return whether Termloop created `task`."""
    match task:
        case {"data": {"termloop": str()}}:
            return True
    return False


def get_task_origin(task: Json) -> str:
    """Return the unique name under which `task` is stored.

    It has both ids, because task ids restart in a new Label Studio, and a copied task keeps its "termloop" value.
    """
    return f"sheet:{task['data']['termloop']}/{task['id']}"


def get_excluded_accounts(task: Json) -> list[int]:
    """Return the ids of the accounts that must not get `task`."""
    account_ids = task["data"].get("not_for")
    return account_ids if isinstance(account_ids, list) else []


def get_task_state(task: Json, submitted: Sequence[ParsedAnnotation]) -> TaskState:
    """Return the state of `task`, given its `submitted` annotations, which exclude skips."""
    if submitted:
        return TaskState.ANSWERED if any(annotation.was_read for annotation in submitted) else TaskState.UNREAD
    return TaskState.SKIPPED if task["annotations"] else TaskState.OPEN
