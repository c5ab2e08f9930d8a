"""The backend's login and default port, and the JSON files that persist credentials between runs."""

import hmac
import json
import logging
import secrets
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter

from termloop.io.atomic_write import atomic_write

log = logging.getLogger(__name__)

WEBHOOK_HEADER = "X-Termloop-Key"
# Below the ephemeral ports, which operating systems assign to outgoing connections.
_PORT_RANGE = range(20000, 32000)


@dataclass(frozen=True)
class BackendLogin:
    """The backend's credentials for HTTP Basic authentication."""

    password: str = field(repr=False)
    user: str = "termloop"

    @property
    def authorization(self) -> str:
        """The value of the Authorization header."""
        return "Basic " + b64encode(f"{self.user}:{self.password}".encode()).decode()

    @property
    def webhook_key(self) -> str:
        """A key that authorizes only `/webhook`, because Label Studio shows a webhook's headers to every account."""
        return hmac.new(self.password.encode(), b"webhook", "sha256").hexdigest()


class _BackendFile(BaseModel, strict=True, hide_input_in_errors=True):
    """The contents of `backend.json`."""

    password: str = Field(min_length=1)
    port: int


def load_backend_login(directory: Path) -> tuple[BackendLogin, int]:
    """Return the login and default port of the project in `directory`. They are generated if missing or invalid."""
    path = directory / "backend.json"
    generated = _BackendFile(password=secrets.token_hex(16), port=secrets.choice(_PORT_RANGE))
    try:
        stored = load_secret_file(path, generated)
    except ValueError:
        log.warning("%s is damaged, so the backend gets a new password and port.", path)
        stored = load_secret_file(path, generated, overwrite=True)
    return BackendLogin(stored.password), stored.port


def load_secret_file[T](path: Path, default: T, *, overwrite: bool = False) -> T:
    """Return the JSON file `path` as the type of `default`, or raise `ValueError` if it is invalid.

    If the file is missing, or with `overwrite`, `default` is written first. Only the owner can read a new file.
    """
    adapter = TypeAdapter(type(default))
    if overwrite or not path.exists():
        with atomic_write(path, mode=0o600) as temporary_path:
            temporary_path.write_text(json.dumps(adapter.dump_python(default), indent=2) + "\n")
    # Unlike pydantic's parser, `json.loads` accepts the BOM or UTF-16 of a file that was edited on Windows.
    return adapter.validate_python(json.loads(path.read_bytes()))
