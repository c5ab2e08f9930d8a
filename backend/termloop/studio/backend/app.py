"""The ML backend's HTTP routes. They read the published model and forward events, and never wait for training."""

import hmac
import logging
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from flask import Flask, abort, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException, UnprocessableEntity

from termloop.errors import TermloopError
from termloop.project.project import Project
from termloop.studio.backend.credentials import WEBHOOK_HEADER, BackendLogin
from termloop.studio.tasks.base import TaskKind
from termloop.studio.tasks.sheets import parse_typed_terms

log = logging.getLogger(__name__)

MAX_REQUEST_BYTES = 32 * 2**20
MAX_TASKS = 20_000
# Each annotator's submission may block a thread briefly, and `/health` must still respond within a second.
_THREAD_COUNT = 32


class WebhookHandler(Protocol):
    """The receiver of Label Studio's webhook events."""

    def handle_event(self, action: str, await_pull: bool) -> None:
        """Handle the event `action`, blocking for under a second. With `await_pull`, wait for it to be stored."""


def create_app(project: Project, kinds: Sequence[TaskKind], login: BackendLogin, handler: WebhookHandler) -> Flask:
    """Return the backend of `project`. Every route requires `login`, including routes that are added later.

    `/predict` uses the first of `kinds` that supports the labeling configuration. `handler` receives the events.
    """
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES

    @app.before_request
    def require_login() -> None:
        has_webhook_key = request.endpoint == "receive_webhook" and _has_header(WEBHOOK_HEADER, login.webhook_key)
        if not (has_webhook_key or _has_header("Authorization", login.authorization)):
            abort(401, "Give the backend's login, which Termloop printed when it started.")
        # CSRF protection: a browser that has logged in attaches the credentials to any site's form.
        if request.method == "POST" and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            abort(403, "The backend takes no requests from other sites' pages.")

    @app.errorhandler(HTTPException)
    def handle_http_error(error: HTTPException) -> tuple[dict[str, Any], int, dict[str, str]]:
        challenge = {"WWW-Authenticate": 'Basic realm="Termloop"'} if error.code == 401 else {}
        return {"error": error.description}, error.code or 500, challenge

    @app.errorhandler(TermloopError)
    def handle_termloop_error(error: TermloopError) -> tuple[dict[str, Any], int]:
        log.error("%s", error)
        return {"error": str(error)}, 503

    @app.get("/health")
    def get_health() -> dict[str, Any]:
        return {"status": "UP"}

    @app.post("/setup")
    def get_model_version() -> dict[str, Any]:
        # Label Studio requests a new prediction whenever this version changes.
        return {"model_version": project.trainer.get_model().version}

    @app.post("/predict")
    def predict_tasks() -> dict[str, Any]:
        body = _parse_body()
        tasks, label_config = body.get("tasks"), body.get("label_config") or ""
        if not (isinstance(tasks, list) and isinstance(label_config, str)):
            abort(400, 'Send a list of tasks under "tasks", and their labeling configuration under "label_config".')
        if len(tasks) > MAX_TASKS:
            abort(413, f"Send at most {MAX_TASKS:,} tasks at a time.")
        for kind in kinds:
            predictions = kind.predict(label_config, tasks)
            if predictions is not None:
                return {"results": predictions}
        raise UnprocessableEntity("Termloop cannot fill in this labeling configuration.")

    @app.post("/webhook")
    def receive_webhook() -> dict[str, Any]:
        body = _parse_body()
        action, annotation = body.get("action"), body.get("annotation")
        # A typed term may be a row of the next sheet, which Label Studio opens as soon as this request returns.
        has_typed_terms = isinstance(annotation, dict) and bool(parse_typed_terms(annotation))
        handler.handle_event(action if isinstance(action, str) else "", has_typed_terms)
        return {"status": "ok"}

    return app


def _has_header(name: str, secret: str) -> bool:
    return hmac.compare_digest(request.headers.get(name, "").encode(), secret.encode())


def _parse_body() -> dict[str, Any]:
    try:
        body = request.get_json(force=True)
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        abort(400, "Send a JSON object.")
    return body


@contextmanager
def serve_app(app: Flask, listener: socket.socket) -> Iterator[None]:
    """Serve `app` on the socket `listener`, with waitress in a background thread, until the block ends."""
    channels: dict[int, Any] = {}
    server: Any = create_server(
        app, channels, sockets=[listener], threads=_THREAD_COUNT, max_request_body_size=MAX_REQUEST_BYTES
    )
    thread = threading.Thread(target=server.run, name="backend", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: server.asyncore.close_all(channels))
        thread.join(5)
