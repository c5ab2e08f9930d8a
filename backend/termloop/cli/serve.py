"""The commands that serve a project in Label Studio."""

import signal
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import termloop
from termloop.cli import options
from termloop.cli.console import print_note, show_spinner
from termloop.cli.projects import open_project
from termloop.constants import DEFAULT_STRATEGY
lazy from termloop.project.project import is_project
lazy from termloop.studio.embedded import check_can_start
lazy from termloop.studio.installation import install_label_studio
lazy from termloop.studio.session import Session, connect_server
lazy from termloop.web.routes import add_routes

_LOOPBACK = "127.0.0.1"
_NETWORK_WARNING = """\
Label Studio is open to everyone who can reach this machine, over plain HTTP, so passwords and text are not encrypted.
Whoever has the invitation can make an account. Every account can read the sheets, with their sentences from your
documents, and can change or delete anyone's answers. Use it only on a network that you trust.
"""

_Docs = Annotated[list[Path] | None, Argument(help=options.DOCS_HELP, show_default=False)]
_Demo = Annotated[bool, Option("--demo", help="Use Python's language reference as the documents.")]
_Tasks = Annotated[str, Option(metavar="KIND", help="What annotators get: sheets to tick, or passages to mark.")]
_BackendHost = Annotated[str, Option(metavar="ADDRESS", help="Where the backend and its progress page listen.")]
_BackendPort = Annotated[int | None, Option(metavar="N", help="The backend's port.", show_default="the project's own")]


def start(
    docs: _Docs = None,
    directory: options.Directory = options.DEFAULT_PROJECT,
    demo: _Demo = False,
    port: Annotated[int, Option(metavar="N", help="Label Studio's port.")] = 8080,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Open Label Studio to colleagues: this machine's name, or 0.0.0.0.")
    ] = _LOOPBACK,
    tasks: _Tasks = "sheets",
    backend_host: _BackendHost = _LOOPBACK,
    backend_port: _BackendPort = None,
    strategy: options.Strategy = DEFAULT_STRATEGY,
    device: options.Device = "auto",
    demo_if_empty: Annotated[bool, Option("--demo-if-empty", hidden=True)] = False,
    **settings: Any,
) -> None:
    """Create or resume a project, and review its terms in a private Label Studio."""
    if not is_project(directory):
        check_can_start(port, host)
        demo |= demo_if_empty and not docs
    project = open_project(docs or [], directory, device, settings, demo)
    # Before the spinner starts, because uv draws its own progress bars.
    install_label_studio()
    start_studio = partial(
        termloop.start_studio, backend_host=backend_host, backend_port=backend_port, pages=add_routes
    )
    with _run_until_signal(start_studio(project, port, strategy, host=host, tasks=tasks), directory) as session:
        credentials = {"Email": session.login.email, "Password": session.login.password}
        if session.is_exposed:
            credentials["Invite"] = session.invitation
        _print_addresses(session, credentials, _NETWORK_WARNING if session.is_exposed else "")


def serve(
    label_studio: Annotated[
        str, Option(metavar="URL", help="Its address. Put your token in LABEL_STUDIO_API_KEY.", show_default=False)
    ],
    docs: _Docs = None,
    directory: options.Directory = options.DEFAULT_PROJECT,
    demo: _Demo = False,
    backend_url: Annotated[
        str | None, Option(metavar="URL", help="Where Label Studio can call the backend, which takes this port.")
    ] = None,
    allow_http: Annotated[
        bool, Option("--allow-http", help="Let Label Studio call the backend, with your token, over plain HTTP.")
    ] = False,
    tasks: _Tasks = "sheets",
    backend_host: _BackendHost = _LOOPBACK,
    backend_port: _BackendPort = None,
    strategy: options.Strategy = DEFAULT_STRATEGY,
    device: options.Device = "auto",
    **settings: Any,
) -> None:
    """Create or resume a project, and review its terms in a Label Studio that is already running."""
    if not is_project(directory):
        with connect_server(label_studio):
            print_note("Termloop can call Label Studio.")
    project = open_project(docs or [], directory, device, settings, demo)
    session_manager = termloop.serve_studio(
        project,
        label_studio,
        strategy=strategy,
        backend_url=backend_url,
        allow_http=allow_http,
        tasks=tasks,
        backend_host=backend_host,
        backend_port=backend_port,
        pages=add_routes,
    )
    with _run_until_signal(session_manager, directory) as session:
        mode = "Label Studio calls the backend" if session.live else "polls it for answers"
        _print_addresses(session, {}, f"Termloop can call Label Studio, and {mode}.\n")


@contextmanager
def _run_until_signal[T: Session](session_manager: AbstractContextManager[T], directory: Path) -> Iterator[T]:
    """Enter `session_manager`, run the block, and wait for Ctrl+C or a signal."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and (name != "SIGHUP" or signal.getsignal(signal.SIGHUP) != signal.SIG_IGN):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with ExitStack() as stack:
        with show_spinner("Starting"):
            session = stack.enter_context(session_manager)
        with suppress(KeyboardInterrupt):
            yield session
            session.wait()
        print_note("Stopping")
    option = options.format_project_option(directory)
    print_note(f"Stopped. `termloop export{option} -o terms.csv` writes the accepted terms.")


def _print_addresses(session: Session, credentials: Mapping[str, str], notice: str) -> None:
    login = session.backend_login
    paragraphs = [
        "\nTermloop is ready.\n",
        "".join(f"  {name:<10}{value}\n" for name, value in {"Open": session.address, **credentials}.items()),
        f"  Progress  {session.backend_url} (user {login.user}, password {login.password})\n",
        notice,
        'Log in and click "Label All Tasks". Ctrl+C stops; the same command resumes.\n',
    ]
    print("\n".join(filter(None, paragraphs)), flush=True)
