"""Registration of the ML backend and its webhook in a Label Studio project. Without them, Termloop polls."""

import logging
import re
import time
from urllib.parse import urlsplit

from label_studio_sdk.core.api_error import ApiError

from termloop.studio.addresses import is_loopback
from termloop.studio.backend.credentials import WEBHOOK_HEADER, BackendLogin
from termloop.studio.client.connection import ServerConnection

log = logging.getLogger(__name__)

_BACKEND_TITLE = "Termloop"
_EVENTS = ["ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_DELETED", "TASKS_DELETED", "PROJECT_UPDATED"]
_INITIAL_RETRY_SECONDS = 30
_POLLING_NOTICE = "Termloop polls it instead, and uploads the pre-ticks."
# Label Studio's error body is a paragraph of HTML around a Python exception. The first pattern that matches applies.
_CAUSES_BY_PATTERN = {
    "Enter a valid URL": "it takes no host name without a dot, so give --backend-url a full name or an address",
    "refused": "the connection was refused",
    "timed out": "it got no answer in time",
    "resolve": "it cannot find that host",
    "certificate": "it does not trust the certificate",
    "authentication parameters": "what answers there does not take the backend's login",
    "Client Error|Server Error|look like a valid": "what answers there is not the backend",
}


class BackendRegistration:
    """Keeps the backend registered, and retries a failed registration with exponential back-off."""

    def __init__(
        self, server: ServerConnection, url: str | None, login: BackendLogin, advice: str, *, allow_http: bool = True
    ) -> None:
        """`url` is where `server` can reach the backend, if anywhere, and `login` is what it authenticates with.

        `advice` ends the warning for an unreachable `url`. Without `allow_http`, `url` must be HTTPS or loopback.
        """
        self._server, self._url, self._login, self._advice = server, url, login, advice
        self._allow_http = allow_http
        self.live = False
        """Whether Label Studio calls the backend."""
        self.problem = ""
        """Why the last registration failed, or an empty string."""
        self._next_retry_time, self._retry_delay = 0.0, _INITIAL_RETRY_SECONDS

    def ensure_registered(self, project_id: int, model_version: str | None, *, force: bool) -> None:
        """Register the backend in the project `project_id`, whose selected model version is `model_version`.

        Without `force`, does nothing while the registration is intact or the retry delay has not elapsed.
        """
        # Pre-ticks come from the backend only while the project's model version is the backend's title.
        is_due = model_version != _BACKEND_TITLE if self.live else time.monotonic() >= self._next_retry_time
        if not (force or is_due):
            return
        problem = self._register(project_id)
        if problem:
            self._unregister(project_id)
            self._next_retry_time = time.monotonic() + self._retry_delay
            self._retry_delay *= 2
        if problem != self.problem:
            log.warning("%s", f"{problem} {_POLLING_NOTICE}" if problem else "Label Studio now calls the backend.")
        self.live, self.problem = not problem, problem

    def _register(self, project_id: int) -> str:
        """Return an error message, or an empty string on success."""
        if not self._url:
            return "Label Studio is on another machine, and has no --backend-url at which to call the backend."
        parts = urlsplit(self._url)
        if parts.scheme != "https" and not (self._allow_http or is_loopback(parts.hostname)):
            return (
                f"Label Studio would send your API token to {self._url} unencrypted. Give an https:// --backend-url, "
                "or --allow-http on a network that you trust."
            )
        try:
            self._upsert_backend(project_id)
            self._upsert_webhook(project_id)
            self._server.sdk.projects.update(id=project_id, model_version=_BACKEND_TITLE, show_collab_predictions=True)
        except ApiError as error:
            if error.status_code == 403:
                return (
                    f"Label Studio may not call the backend at {self._url}: by default it refuses local and private "
                    "addresses, and only its administrator can change that."
                )
            if error.status_code not in (400, 500):
                raise
            causes = (cause for pattern, cause in _CAUSES_BY_PATTERN.items() if re.search(pattern, str(error.body)))
            cause = next(causes, f"it answered {error.status_code}, and its own log may say why")
            return f"Label Studio cannot call the backend at {self._url}: {cause}. {self._advice}"
        return ""

    def _upsert_backend(self, project_id: int) -> None:
        """Label Studio calls `/health` and `/setup` before it accepts the backend."""
        fields = {
            "project": project_id,
            "url": self._url,
            "title": _BACKEND_TITLE,
            "auth_method": "BASIC_AUTH",
            "basic_auth_user": self._login.user,
            "basic_auth_pass": self._login.password,
        }
        backend_ids = self._fetch_backend_ids(project_id)
        if backend_ids:
            self._server.sdk.ml.update(backend_ids[0], **fields)
        else:
            self._server.sdk.ml.create(**fields)

    def _upsert_webhook(self, project_id: int) -> None:
        """The webhook that Label Studio creates for a backend sends every event, and no credentials."""
        fields = {
            "url": f"{self._url}/webhook",
            "headers": {WEBHOOK_HEADER: self._login.webhook_key},
            "send_for_all_actions": False,
            "actions": _EVENTS,
            "send_payload": True,
            "is_active": True,
        }
        webhook_ids = self._fetch_webhook_ids(project_id)
        if webhook_ids:
            self._server.sdk.webhooks.update(webhook_ids[0], **fields)
        else:
            self._server.sdk.webhooks.create(project=project_id, **fields)
        for duplicate_id in webhook_ids[1:]:
            self._server.sdk.webhooks.delete(duplicate_id)

    def _unregister(self, project_id: int) -> None:
        """Otherwise annotators would wait for each call to an unreachable URL."""
        for backend_id in self._fetch_backend_ids(project_id):
            self._server.sdk.ml.delete(backend_id)
        for webhook_id in self._fetch_webhook_ids(project_id):
            self._server.sdk.webhooks.delete(webhook_id)

    def _fetch_backend_ids(self, project_id: int) -> list[int]:
        backends = self._server.sdk.ml.list(project=project_id)
        return [backend.id for backend in backends if backend.title == _BACKEND_TITLE]

    def _fetch_webhook_ids(self, project_id: int) -> list[int]:
        return [
            webhook.id
            for webhook in self._server.sdk.webhooks.list(project=str(project_id))
            if webhook.project == project_id
            and (webhook.url == f"{self._url}/webhook" or WEBHOOK_HEADER in (webhook.headers or {}))
        ]
