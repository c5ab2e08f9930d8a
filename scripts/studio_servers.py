"""Label Studio and Termloop as subprocesses, for the live benchmark, the stress test and the tests."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from termloop.studio.addresses import LOOPBACK, Host
from termloop.studio.embedded import LAUNCHER_PATH, build_environment, load_login
from termloop.studio.installation import install_label_studio

# Stock Label Studio, with its own SQLite settings, except that it exits with its parent and calls only the backend.
_STOCK_LAUNCHER = """
import runpy, sys
launcher = runpy.run_path(sys.argv.pop(1))
launcher["exit_with_parent"]()
launcher["restrict_name_resolution"](sys.argv.pop(1))
from label_studio.server import main
main()
"""


def find_free_port():
    """Return a loopback port that is not in use."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


class TeamStudio:
    """A Label Studio that Termloop did not start. Of all private addresses, it may call only `backend_url`'s."""

    def __init__(self, directory, backend_url):
        """Configure a server that stores its data in `directory` and may call `backend_url`."""
        self.folder, self.backend_url, self.login = directory, backend_url, load_login(directory)
        self.port = find_free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        """Start the server, and wait until its health check passes."""
        command = [install_label_studio(), "-I", "-u", "-c", _STOCK_LAUNCHER, LAUNCHER_PATH, self.backend_url, "start"]
        command += ["--no-browser", "--port", str(self.port), "--internal-host", LOOPBACK, "--enable-legacy-api-token"]
        backend_host = urlsplit(self.backend_url).hostname
        variables = build_environment(self.login, self.folder, Host(LOOPBACK, LOOPBACK), backend_host)
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(command, env=variables, stdin=subprocess.PIPE, stdout=log, stderr=log)
        while self.process.poll() is None:
            with suppress(httpx.TransportError):
                if httpx.get(f"{self.url}/health", trust_env=False).is_success:
                    return
            time.sleep(0.2)
        raise RuntimeError(f"Label Studio did not start: see {self.folder / 'server.log'}")

    def kill(self):
        """Send SIGKILL, and wait for the exit."""
        self.process.kill()
        self.process.communicate()


class TermloopProcess(AbstractContextManager):
    """`termloop start` or `termloop serve`, as a user runs it."""

    def __init__(self, *arguments, key="", cwd=None):
        """Start `termloop` with `arguments` in the directory `cwd`, with `key` as Label Studio's API key."""
        self._directory = tempfile.TemporaryDirectory()
        self._stderr_path = Path(self._directory.name, "stderr")
        self.printed = ""
        with self._stderr_path.open("w") as stderr:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "termloop", *map(str, arguments)],
                env=os.environ | {"LABEL_STUDIO_API_KEY": key},
                cwd=cwd,
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
            )

    def __exit__(self, *_):
        self.close()

    def close(self):
        """Send SIGKILL, wait for the exit, and delete the captured standard error."""
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        self._directory.cleanup()

    def wait_until_ready(self):
        """Read standard output into `printed` until Termloop reports that it is ready. Returns `self`."""
        while "Label All Tasks" not in self.printed:
            line = self.process.stdout.readline()
            if not line:
                raise RuntimeError(f"Termloop ended: {self.read_stderr()}")
            self.printed += line
        return self

    def get_printed_value(self, label):
        """Return the value that Termloop printed after `label`, such as "Open" or "Password"."""
        return re.search(rf"^  {label} +(\S+)", self.printed, re.MULTILINE)[1]

    def read_stderr(self):
        """Return the standard error so far."""
        return self._stderr_path.read_text()

    def stop(self):
        """Send SIGINT, as Ctrl+C does, and return the exit code."""
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(120)
