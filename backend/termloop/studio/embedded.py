"""The embedded Label Studio: a private server for one project, run as a child process."""

import ipaddress
import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from pydantic import with_config

from termloop.errors import TermloopError
from termloop.studio.addresses import LOOPBACK, Host, open_listener, resolve_host
from termloop.studio.backend.credentials import load_secret_file
from termloop.studio.installation import install_label_studio

LAUNCHER_PATH = Path(__file__).with_name("launcher.py")
# With this flag, Update is disabled until a result changes, so text in the missed-term field could not be saved.
FEATURE_FLAGS = {"fflag_feat_all_leap_1081_reviewer_flow_updates": "false"}
_START_TIMEOUT_SECONDS = 300
# IANA's special-purpose ranges. `banned_subnets` excludes the backend's address from them.
_RESERVED_IPV4 = (
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 "
    "192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3"
)
_RESERVED_IPV6 = "::/8 64:ff9b::/32 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10 ff00::/8"
# Label Studio reads environment variables as common as HOST and DEBUG, so it inherits only those that Python needs.
_INHERITED_PREFIXES = "PATH HOME LANG LC_ TMP TEMP TZ LD_ SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA"


@with_config(extra="forbid")
@dataclass(frozen=True)
class Login:
    """The lead's account in the embedded Label Studio. The field names are the keys of `login.json`."""

    email: str
    password: str = field(repr=False)
    token: str = field(repr=False)


@dataclass(frozen=True)
class EmbeddedStudio:
    """A running embedded Label Studio."""

    url: str
    login: Login
    process: subprocess.Popen[bytes]
    log: Path
    """The file that receives its standard output and standard error."""

    def check_alive(self) -> None:
        """Raise `TermloopError` if the process has exited."""
        if self.process.poll() is not None:
            raise TermloopError(
                f"Label Studio has stopped (exit code {self.process.returncode}). Its log is {self.log}. No verdict "
                "is lost: run the command again to resume."
            )


def check_can_start(port: int, host_name: str = LOOPBACK) -> Host:
    """Return `host_name` resolved, or raise `TermloopError` if `port` is in use there or on the loopback address.

    Label Studio itself would silently use the next port.
    """
    host = resolve_host(host_name, "--host")
    for interface in (host, Host(LOOPBACK, LOOPBACK)):
        open_listener(interface, port, "--port").close()
    return host


def banned_subnets(allowed: str) -> list[str]:
    """Return subnets, in CIDR notation, that cover every reserved address except the IPv4 address `allowed`."""
    backend = ipaddress.IPv4Network(allowed)
    subnets: list[ipaddress.IPv4Network] = []
    for network in map(ipaddress.IPv4Network, _RESERVED_IPV4.split()):
        subnets += network.address_exclude(backend) if network.overlaps(backend) else [network]
    return [*map(str, subnets), *_RESERVED_IPV6.split()]


def load_login(directory: Path) -> Login:
    """Return the login stored in `directory`. Both are created on first use, readable only by their owner."""
    directory.mkdir(mode=0o700, exist_ok=True)
    generated = Login("lead@termloop.local", password=secrets.token_hex(10), token=secrets.token_hex(20))
    try:
        return load_secret_file(directory / "login.json", generated)
    except ValueError:
        # The cause is omitted, because a validation error quotes the password.
        raise TermloopError(format_login_advice(directory)) from None


def format_login_advice(directory: Path) -> str:
    """Return the error message for an invalid `login.json` in `directory`."""
    return (
        f"{directory / 'login.json'} does not hold this Label Studio's login and token. Restore that file, or move "
        f"the directory {directory} away to get a new Label Studio; the verdicts already pulled stay."
    )


@contextmanager
def run_embedded_studio(
    directory: Path, port: int, backend_url: str, host_name: str = LOOPBACK
) -> Iterator[EmbeddedStudio]:
    """Run Label Studio on `host_name` and `port`, with its data in `directory`, until the block or this process ends.

    It can connect only to `backend_url`.
    """
    host = check_can_start(port, host_name)
    login, log_path = load_login(directory), directory / "server.log"
    command: list[str | Path] = [install_label_studio(), "-I", "-u", LAUNCHER_PATH, backend_url, "start"]
    command += ["--no-browser", "--internal-host", host.bind_address, "--port", str(port), "--enable-legacy-api-token"]
    with log_path.open("wb") as log_file:
        # In a separate process group, so that Ctrl+C leaves it running for the final pull.
        process = subprocess.Popen(
            command,
            env=build_environment(login, directory, host, urlsplit(backend_url).hostname) | FEATURE_FLAGS,
            stdin=subprocess.PIPE,
            stdout=log_file,
            stderr=log_file,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    with process:
        try:
            studio = EmbeddedStudio(f"http://{host.local_address}:{port}", login, process, log_path)
            _wait_until_ready(studio)
            yield studio
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


def build_environment(login: Login, directory: Path, host: Host, backend_address: str | None) -> dict[str, str]:
    """Return the environment of a Label Studio on `host`, with the account `login` and its data in `directory`.

    `backend_address` is the only reserved IPv4 address that it may call, if any.
    """
    settings = {
        "BASE_DATA_DIR": str(directory.resolve()),
        "USERNAME": login.email,
        "PASSWORD": login.password,
        "USER_TOKEN": login.token,
        "DISABLE_SIGNUP_WITHOUT_LINK": "true",
        # Colleagues may reach this machine under any host name.
        "ALLOWED_HOSTS": "*" if host.is_exposed else f"{host.name},{host.bind_address},localhost",
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    if backend_address:
        settings["USE_DEFAULT_BANNED_SUBNETS"] = "false"
        settings["USER_ADDITIONAL_BANNED_SUBNETS"] = ",".join(banned_subnets(backend_address))
    prefixes = tuple(_INHERITED_PREFIXES.split())
    inherited = {name: value for name, value in os.environ.items() if name.upper().startswith(prefixes)}
    return inherited | {f"LABEL_STUDIO_{name}": value for name, value in settings.items()}


def _wait_until_ready(studio: EmbeddedStudio) -> None:
    deadline = time.monotonic() + _START_TIMEOUT_SECONDS
    with httpx.Client(base_url=studio.url, trust_env=False, timeout=30) as client:
        while time.monotonic() < deadline:
            studio.check_alive()
            with suppress(httpx.TransportError):
                if client.get("/health").is_success:
                    headers = {"Authorization": f"Token {studio.login.token}"}
                    if not client.get("/api/current-user/whoami", headers=headers).is_success:
                        raise TermloopError(format_login_advice(studio.log.parent))
                    return
            time.sleep(0.2)
    raise TermloopError(f"Label Studio did not start within {_START_TIMEOUT_SECONDS} seconds. Its log is {studio.log}.")
