"""Annotation sessions: Label Studio, the backend, synchronization and training, running together."""

import logging
import os
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout
from flask import Flask

from termloop.constants import DEFAULT_STRATEGY
from termloop.errors import TermloopError, require_choice
from termloop.learning.query_strategies import STRATEGIES
from termloop.project.project import Project
from termloop.studio.addresses import LOOPBACK, open_listener, parse_url, resolve_host
from termloop.studio.backend.app import create_app, serve_app
from termloop.studio.backend.credentials import BackendLogin, load_backend_login
from termloop.studio.client.connection import KEY_VARIABLE, ServerConnection
from termloop.studio.client.registration import BackendRegistration
from termloop.studio.client.remote_project import RemoteProject
from termloop.studio.embedded import EmbeddedStudio, Login, check_can_start, format_login_advice, run_embedded_studio
from termloop.studio.sync.queue_size import QueueSizer
from termloop.studio.sync.synchronizer import Synchronizer
from termloop.studio.sync.workers import BackgroundWorkers
from termloop.studio.tasks.registry import create_task_kinds

log = logging.getLogger(__name__)

Pages = Callable[[Flask, Project], None]
"""A function that adds routes to the backend. They require its login."""


@dataclass(frozen=True)
class Session:
    """A project that is being served on a Label Studio."""

    address: str
    """The URL of the project's page in Label Studio."""
    backend_url: str
    backend_login: BackendLogin
    registration: BackendRegistration = field(repr=False)
    """The state of the backend's registration in Label Studio."""

    @property
    def live(self) -> bool:
        """Whether Label Studio calls the backend. If not, Termloop polls."""
        return self.registration.live

    def wait(self) -> None:
        """Block until interrupted."""
        while True:
            self._check_server()
            time.sleep(0.5)

    def _check_server(self) -> None:
        """An external server may be down temporarily, so that is not an error."""


@dataclass(frozen=True)
class EmbeddedSession(Session):
    """A session on the embedded Label Studio. `wait` raises `TermloopError` if that process exits."""

    login: Login
    invitation: str = field(repr=False)
    """The URL at which colleagues create their accounts."""
    is_exposed: bool
    """Whether other machines can reach Label Studio."""
    studio: EmbeddedStudio

    def _check_server(self) -> None:
        self.studio.check_alive()


@contextmanager
def start_studio(
    project: Project,
    port: int = 8080,
    strategy: str = DEFAULT_STRATEGY,
    *,
    host: str = LOOPBACK,
    tasks: str = "sheets",
    backend_host: str = LOOPBACK,
    backend_port: int | None = None,
    pages: Pages | None = None,
) -> Iterator[EmbeddedSession]:
    """Serve `project` in an embedded Label Studio on `host` and `port` until the block ends. Yields the session.

    `strategy` names the query strategy, and `tasks` the kind of task. The backend listens on `backend_host` and
    `backend_port`, by default the project's stored port. `pages` adds routes to it.
    """
    with _lock_project(project.folder) as stack:
        studio_host = check_can_start(port, host)
        backend = _Backend(stack, project, strategy, tasks, backend_host, backend_port, pages)
        directory = project.folder / "label-studio"
        notice = "" if directory.exists() else ", which takes about half a minute the first time"
        log.info("Starting Label Studio%s", notice)
        studio = stack.enter_context(run_embedded_studio(directory, port, backend.local_url, host))
        key_advice = format_login_advice(directory)
        server = stack.enter_context(ServerConnection(studio.url, studio.login.token, key_advice, bypass_proxy=True))
        registration = BackendRegistration(server, backend.local_url, backend.login, f"Its log is {studio.log}.")
        base_url = f"http://{studio_host.name}:{port}"
        invitation = base_url + server.fetch_invitation_path()
        address = base_url + backend.start_sync(server, registration, is_private=True)
        yield EmbeddedSession(
            address, backend.url, backend.login, registration, studio.login, invitation, studio_host.is_exposed, studio
        )


@contextmanager
def serve_studio(
    project: Project,
    url: str,
    key: str | None = None,
    strategy: str = DEFAULT_STRATEGY,
    *,
    backend_url: str | None = None,
    allow_http: bool = False,
    tasks: str = "sheets",
    backend_host: str = LOOPBACK,
    backend_port: int | None = None,
    pages: Pages | None = None,
) -> Iterator[Session]:
    """Serve `project` on the Label Studio at `url` until the block ends. Yields the session.

    `key` is the API token, by default LABEL_STUDIO_API_KEY. `backend_url` is where that server reaches the backend, and
    its port is the default `backend_port`. Label Studio sends the backend an API token, so it calls over plain HTTP
    across a network only with `allow_http`; otherwise Termloop polls. `strategy`, `tasks`, `backend_host` and `pages`
    are as in `start_studio`.
    """
    external_url = parse_url(backend_url, "--backend-url") if backend_url else None
    if external_url and backend_port is None:
        backend_port = external_url.port
    with _lock_project(project.folder) as stack:
        server = stack.enter_context(connect_server(url, key))
        backend = _Backend(stack, project, strategy, tasks, backend_host, backend_port, pages)
        # A remote server would resolve a loopback address to itself, and the backend's password must not go there.
        callback_url = backend.url if backend.host.is_exposed else None
        if external_url:
            callback_url = external_url.geturl()
        elif server.is_local:
            callback_url, allow_http = backend.local_url, True
        advice = "Check --backend-url and the firewall."
        if not backend.host.is_exposed:
            advice = f"The backend listens at {backend.url}, for this machine alone; --backend-host opens it."
        registration = BackendRegistration(server, callback_url, backend.login, advice, allow_http=allow_http)
        address = server.url + backend.start_sync(server, registration, is_private=False)
        displayed_url = external_url.geturl() if external_url and registration.live else backend.url
        yield Session(address, displayed_url, backend.login, registration)


@contextmanager
def connect_server(url: str, key: str | None = None) -> Iterator[ServerConnection]:
    """Yield a connection to the Label Studio at `url`, or raise `TermloopError` if it is unreachable or rejects `key`.

    `key` is the API token, by default LABEL_STUDIO_API_KEY.
    """
    with ServerConnection(url, os.environ.get(KEY_VARIABLE, "") if key is None else key) as server:
        server.check_access()
        yield server


def _lock_project(directory: Path) -> ExitStack:
    """Return an exit stack that holds the server lock of the project in `directory`."""
    stack = ExitStack()
    try:
        stack.enter_context(FileLock(directory / ".server.lock", blocking=False))
    except Timeout as error:
        raise TermloopError(f"Termloop is already running on {directory}. Use that one, or stop it first.") from error
    return stack


class _Backend:
    """A running backend, with its background workers."""

    def __init__(
        self,
        stack: ExitStack,
        project: Project,
        strategy: str,
        tasks: str,
        host_name: str,
        port: int | None,
        pages: Pages | None,
    ) -> None:
        """Serve `project` on `host_name` and `port` until `stack` closes.

        `strategy`, `tasks` and `pages` are as in `start_studio`.
        """
        require_choice("strategy", strategy, STRATEGIES)
        kinds = create_task_kinds(project, strategy)
        require_choice("kind of task", tasks, kinds)
        self.host = resolve_host(host_name, "--backend-host")
        self.login, default_port = load_backend_login(project.folder)
        try:
            listener = open_listener(self.host, default_port if port is None else port, "--backend-port")
        except TermloopError:
            if port is not None:
                raise
            listener = socket.create_server((self.host.bind_address, 0))
            log.warning("The backend's usual port, %d, is in use, so it has another address this time.", default_port)
        _, port = stack.enter_context(listener).getsockname()
        self.url, self.local_url = f"http://{self.host.name}:{port}", f"http://{self.host.local_address}:{port}"
        if self.host.is_exposed:
            log.warning("The backend and its pages are open to the network, behind their login, over plain HTTP.")
        project.trainer.get_model()
        # Importing torch stalls every thread, so it happens at startup and not in the first round.
        self._preload = stack.enter_context(ThreadPoolExecutor(1)).submit(project.trainer.preload_learner)
        self._stack, self._project, self._workers = stack, project, BackgroundWorkers(project)
        app = create_app(project, list(kinds.values()), self.login, self._workers)
        if pages:
            pages(app, project)
        stack.enter_context(serve_app(app, listener))
        self._kind = kinds.pop(tasks)
        self._other_kinds = list(kinds.values())

    def start_sync(self, server: ServerConnection, registration: BackendRegistration, *, is_private: bool) -> str:
        """Fill the queue on `server`, start the workers, and return the path of the project's page.

        The workers maintain `registration`. `is_private` is true for the embedded server.
        """
        self._preload.result()
        remote = RemoteProject(server, self._project, self._kind)
        synchronizer = Synchronizer(remote, registration, QueueSizer(is_private=is_private), self._other_kinds)
        synchronizer.connect_project()
        synchronizer.pull_annotations(full_sync=True)
        synchronizer.refill_queue()
        self._stack.enter_context(self._workers.run_threads(synchronizer))
        return remote.page_path
