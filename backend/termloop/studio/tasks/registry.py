"""The registry of the kinds of task."""

from termloop.project.project import Project
from termloop.studio.tasks.base import TaskKind
from termloop.studio.tasks.passages import PassageTasks
from termloop.studio.tasks.sheets import SheetTasks

TASK_KINDS: tuple[type[TaskKind], ...] = (SheetTasks, PassageTasks)
"""To add a kind of task, subclass `TaskKind`, put its two files in `label_config/`, and list the class here.

`/predict` tries the kinds in this order.
"""


def create_task_kinds(project: Project, strategy: str) -> dict[str, TaskKind]:
    """Return an instance of each of `TASK_KINDS` by name, for `project` and the query strategy named `strategy`."""
    return {kind.name: kind(project, strategy) for kind in TASK_KINDS}
