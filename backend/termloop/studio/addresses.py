"""Validation of the host names, ports and URLs that the user gives."""

import ipaddress
import os
import re
import socket
from dataclasses import dataclass
from urllib.parse import SplitResult, urlsplit

from termloop.errors import TermloopError

LOOPBACK = "127.0.0.1"
_WILDCARD = "0.0.0.0"
# The paths of Label Studio's pages, at the end of a URL's path.
_PAGE_PATH = re.compile(
    r"(/projects(/\d+(/(data|settings|dashboard|members)(/[^/]+)?)?)?"
    r"|/user/(login|signup|account(/[^/]+)?)"
    r"|/organization(/webhooks)?)$"
)


@dataclass(frozen=True)
class Host:
    """The network interface on which a server listens."""

    name: str
    """The host name for URLs that are shown to users."""
    bind_address: str
    """The IPv4 address to bind."""

    @property
    def local_address(self) -> str:
        """The address that processes on this machine connect to."""
        return LOOPBACK if self.bind_address == _WILDCARD else self.bind_address

    @property
    def is_exposed(self) -> bool:
        """Whether other machines can connect."""
        return not is_loopback(self.bind_address)


def resolve_host(name: str, option: str) -> Host:
    """Return the interface of this machine that `name` resolves to. `option` names the option in the error."""
    try:
        # An empty name would resolve to the wildcard address.
        address = socket.gethostbyname(name or LOOPBACK)
        socket.create_server((address, 0)).close()
    except (OSError, UnicodeError) as error:
        raise TermloopError(
            f"{option} {name} is not a name or an IPv4 address of this machine. Give one that is, or {_WILDCARD} "
            "for all of them."
        ) from error
    return Host(socket.gethostname() if address == _WILDCARD else name or LOOPBACK, address)


def open_listener(host: Host, port: int, option: str) -> socket.socket:
    """Return a socket that listens on `host` and `port`. `option` names the port's option in errors."""
    if not 1 <= port <= 65535:
        raise TermloopError(f"{option} must be from 1 to 65535, got {port}.")
    try:
        return socket.create_server((host.bind_address, port))
    except OSError as error:
        raise TermloopError(
            f"Port {port} is in use or not allowed ({os.strerror(error.errno or 0)}). Stop the program that has it, "
            f"or choose another with {option}."
        ) from error


def parse_url(url: str, option: str) -> SplitResult:
    """Return the parts of the HTTP(S) `url`, without its trailing slash, query and fragment.

    Errors name `option` but omit `url`, which may contain a password.
    """
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not parts.netloc.isprintable() or " " in parts.netloc:
        raise TermloopError(f"{option} must be a whole address, such as https://example.org or http://localhost:8080.")
    if "@" in parts.netloc:
        raise TermloopError(f"{option} must not hold a name or a password, which others on this machine could see.")
    return parts._replace(path=parts.path.rstrip("/"), query="", fragment="")


def list_base_urls(parts: SplitResult) -> list[str]:
    """Return the possible base URLs of the Label Studio that serves the page `parts`, most likely first.

    A path alone is ambiguous: /projects/3/x can be a deployment's prefix, or a page that `_PAGE_PATH` does not list.
    """
    section_matches = re.finditer(r"/(projects|user|organization)(?=/|$)", parts.path)
    prefixes = [parts.path[: match.start()] for match in section_matches]
    paths = dict.fromkeys([_PAGE_PATH.sub("", parts.path), parts.path, *reversed(prefixes)])
    return [parts._replace(path=path).geturl() for path in paths]


def is_loopback(name: str | None) -> bool:
    """Return whether `name` is a loopback IP address or "localhost", without a DNS lookup."""
    try:
        return ipaddress.ip_address(name or "").is_loopback
    except ValueError:
        return name == "localhost"
