"""Upgrades of a Label Studio project's labeling configuration and instructions."""

import hashlib
import logging
import re
from collections.abc import Mapping
from typing import Any

from label_studio_sdk.core.api_error import ApiError

from termloop.project.review.task_log import TaskLog
from termloop.studio.client.connection import ServerConnection

log = logging.getLogger(__name__)

_FIELD_NAMES = {"label_config": "labeling configuration", "expert_instruction": "instructions"}
# The texts that version 0.1.0 installed. Later versions record theirs with `TaskLog.add_installed_digest`.
_RELEASED_DIGESTS = {
    "c6d7400984a8eeae6aa50629d9b5369905e7e83cbd85d57264a7fba8e28d9e26",  # sheet.xml
    "e47d1600ce3870ed8b72acd1e3c7ac823b5a868fb3b81b28016616f9b78c1e61",  # instructions.html
    "250e09c9d7b1db13dd12a102895835daebe8a9e76407bb24eac704008bd84e0f",  # passage.xml
    "a786b84c0b7b5efbf632e875ccf16c7dc73a12f64b4111e285cd3f9fbb7607ab",  # passage-instructions.html
}


class Configuration:
    """The texts that Termloop installs in a Label Studio project."""

    def __init__(self, server: ServerConnection, task_log: TaskLog, label_config: str, instructions: str) -> None:
        """`label_config` and `instructions` are the texts to install on `server`. `task_log` records their digests."""
        self._server, self._task_log = server, task_log
        # Label Studio's sanitizer drops these comments too. Without them, its copy usually equals the source.
        instructions = re.sub(r"<!--.*?-->", "", instructions, flags=re.DOTALL)
        self.sources: Mapping[str, str] = {"label_config": label_config, "expert_instruction": instructions}
        """The text for each field of a Label Studio project."""
        self._checked_fields: set[tuple[int, str, str]] = set()
        """The project id, field name and digest of each text that needs no further check."""

    def record_installation(self, project: Any) -> None:
        """Record the fields of the SDK's `project`, which has just been created from `sources`."""
        for field in self.sources:
            self._record_field(project, field)

    def upgrade(self, project: Any) -> Any:
        """Replace each outdated, uncustomized field of the SDK's `project`. Returns the project as it then is."""
        for field in self.sources:
            if (project.id, field, _compute_digest(getattr(project, field))) not in self._checked_fields:
                project = self._upgrade_field(project, field)
                self._checked_fields.add((project.id, field, _compute_digest(getattr(project, field))))
        return project

    def _upgrade_field(self, project: Any, field: str) -> Any:
        installed = self._task_log.get_installed_digests()
        stored_digest, source_digest = _compute_digest(getattr(project, field)), _compute_digest(self.sources[field])
        if installed.get(stored_digest) == source_digest:
            return project
        if stored_digest != source_digest:
            if stored_digest not in installed and stored_digest not in _RELEASED_DIGESTS:
                log.info("The Label Studio project keeps its customised %s.", _FIELD_NAMES[field])
                return project
            try:
                project = self._server.sdk.projects.update(id=project.id, **{field: self.sources[field]})
            except ApiError as error:
                # 400: existing annotations use a tag that the source lacks. 403: the token's role may not edit it.
                if error.status_code not in (400, 403):
                    raise
                log.warning(
                    "Label Studio refused the new %s (HTTP %d), so the project keeps the previous version. To see "
                    "why, paste the file from label_config/ into the project's settings.",
                    _FIELD_NAMES[field],
                    error.status_code,
                )
                return project
            log.info("Updated the Label Studio project's %s.", _FIELD_NAMES[field])
        self._record_field(project, field)
        return project

    def _record_field(self, project: Any, field: str) -> None:
        stored_text, source_text = getattr(project, field), self.sources[field]
        self._task_log.add_installed_digest(_compute_digest(stored_text), _compute_digest(source_text))


def _compute_digest(text: str | None) -> str:
    """SHA-256 of `text` without the surrounding whitespace, which Label Studio may trim."""
    return hashlib.sha256((text or "").strip().encode()).hexdigest()
