"""The entry point of the embedded Label Studio: `python launcher.py BACKEND_URL ARGUMENTS...`.

It runs in Label Studio's virtual environment, where `termloop` cannot be imported.
"""

import logging
import os
import socket
import sys
import threading
import time
from typing import Any
from urllib.parse import urlsplit

_POLL_INTERVAL_SECONDS = 0.1


def exit_with_parent() -> None:
    """Start a thread that exits the process when stdin, a pipe from Termloop, closes: however Termloop ends.

    The thread polls. On Windows a blocking read would hold the pipe's lock, and deadlock NumPy's import, whose
    libraries query stdin as they load.
    """
    descriptor = sys.stdin.fileno()
    os.set_blocking(descriptor, False)

    def poll_stdin() -> None:
        while True:
            try:
                os.read(descriptor, 1)
            except BlockingIOError:
                time.sleep(_POLL_INTERVAL_SECONDS)
            else:
                os._exit(0)

    threading.Thread(target=poll_stdin, daemon=True).start()


def restrict_name_resolution(backend_url: str) -> None:
    """Patch `socket.getaddrinfo` to fail for every host and port except those of `backend_url`.

    Label Studio's SSRF protection ignores ports and allows public hosts: its login page would fetch tips from
    GitHub, and it would call any process that listens on an earlier run's backend port.
    """
    backend, getaddrinfo = urlsplit(backend_url), socket.getaddrinfo

    def resolve_backend_only(host: Any, port: Any, *args: Any, **kwargs: Any) -> Any:
        if host != backend.hostname or int(port or 0) not in (0, backend.port):
            raise socket.gaierror(socket.EAI_NONAME, "The embedded Label Studio calls only Termloop's backend")
        return getaddrinfo(host, port, *args, **kwargs)

    socket.getaddrinfo = resolve_backend_only


def serialize_writes(connection: Any, **_: object) -> None:
    """Make a write on Django's SQLite `connection` wait for the database lock.

    By default a concurrent write fails immediately, and Label Studio sleeps for seconds before it retries, while an
    annotator waits.
    """
    connection.transaction_mode = "IMMEDIATE"
    connection.connection.execute("PRAGMA busy_timeout = 30000")


def main() -> None:
    """Run Label Studio's command line, with the patches above."""
    exit_with_parent()
    restrict_name_resolution(sys.argv.pop(1))
    from django.db.backends.signals import connection_created
    from label_studio.server import main as run_label_studio

    connection_created.connect(serialize_writes)
    # The invitation URL contains a secret token, which must not be logged.
    logging.getLogger("django.server").addFilter(lambda record: "token" not in record.getMessage())
    run_label_studio()


if __name__ == "__main__":
    main()
