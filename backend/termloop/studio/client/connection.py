"""The connection to a Label Studio server: authentication, and translation of API errors."""

import json
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import httpx
from label_studio_sdk import LabelStudio
from label_studio_sdk.core.api_error import ApiError

from termloop.errors import TermloopError
from termloop.studio.addresses import is_loopback, list_base_urls, parse_url
from termloop.studio.client.transport import MAX_RETRY_SECONDS, create_transport

KEY_VARIABLE = "LABEL_STUDIO_API_KEY"
_TIMEOUT = httpx.Timeout(60, connect=10)


class ServerConnection(AbstractContextManager["ServerConnection", None]):
    """An authenticated client for one server, and a context manager that closes it. Not thread-safe."""

    def __init__(self, url: str, key: str, key_advice: str = "", *, bypass_proxy: bool = False) -> None:
        """`url` is the server's URL or that of any of its pages. `key` is a personal access token or a legacy token.

        `key_advice` replaces the default remedy for an invalid `key`. The environment's proxy variables are ignored
        with `bypass_proxy`, and for a loopback `url`.
        """
        parts = parse_url(url, "--label-studio")
        self._base_urls = list_base_urls(parts)
        self.url = self._base_urls[0]
        """The server's base URL. `check_access` corrects it if the path in `url` was ambiguous."""
        self.is_local = is_loopback(parts.hostname)
        self._custom_key_advice = key_advice
        # Checked here, because the HTTP library would quote a malformed header in its error.
        token = re.fullmatch(r"""["']?(?:(?:Token|Bearer) +)?([\w.-]+)["']?""", key.strip(), re.ASCII)
        if not token:
            raise TermloopError(f"{KEY_VARIABLE} {'holds no token' if key else 'is not set'}. {self._key_advice}")
        self._key = token[1]
        transport = create_transport(trust_env=not (bypass_proxy or self.is_local))
        self._http = httpx.Client(transport=transport, timeout=_TIMEOUT)
        self._sdk_http = httpx.Client(transport=transport, timeout=_TIMEOUT, event_hooks={"response": [_require_json]})
        self._sdk: Any = None

    def __exit__(self, *_: object) -> None:
        self._http.close()  # and the transport that both clients share

    @property
    def sdk(self) -> Any:
        """The SDK's client, created on first use. Call it inside `translate_api_errors`."""
        if self._sdk is None:
            # The SDK's retries would repeat a POST that may have succeeded. The slash keeps a path in the refresh URL.
            client: Any = LabelStudio
            self._sdk = client(base_url=f"{self.url}/", api_key=self._key, max_retries=0, httpx_client=self._sdk_http)
        return self._sdk

    def check_access(self) -> None:
        """Raise `TermloopError` unless the server is a Label Studio that accepts the token."""
        with self.translate_api_errors():
            self.url = self._find_base_url()
            self.sdk.users.whoami()

    def fetch_invitation_path(self) -> str:
        """Return the path of the sign-up page for colleagues. The SDK can only reset the invitation, not read it."""
        with self.translate_api_errors():
            response = self._http.get(f"{self.url}/api/invite", headers={"Authorization": f"Token {self._key}"})
            return str(response.raise_for_status().json()["invite_url"])

    @contextmanager
    def translate_api_errors(self) -> Iterator[None]:
        """Convert a failed call to a `TermloopError`. The SDK's message is omitted, because it contains headers."""
        try:
            yield
        except ApiError as error:
            if error.status_code == httpx.codes.TOO_MANY_REQUESTS:
                cause = f"it still answered 429 (rate limit) after {MAX_RETRY_SECONDS} seconds of retries"
                raise self._build_error(cause, "Stop other programs that use this token, or try later.") from None
            if error.status_code == httpx.codes.OK:
                raise self._build_error("its response is not JSON", "Check any proxy in front of it.") from None
            if error.status_code != httpx.codes.UNAUTHORIZED:
                raise self._build_error(f"it answered {error.status_code}", "Its own log may say why.") from None
            self._sdk = None  # discards its short-lived access token
            is_legacy = "legacy token authentication has been disabled" in str(error.body)
            cause = "it takes no legacy tokens" if is_legacy else "the token is wrong, expired or revoked"
            raise self._build_error(cause, self._key_advice) from None
        except httpx.HTTPError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise self._build_error(cause, "Check the address, and that Label Studio is running.") from None

    @property
    def _key_advice(self) -> str:
        return self._custom_key_advice or (
            f"Copy a Personal Access Token from {self.url}/user/account (or a Legacy Token, where those are enabled) "
            f"into {KEY_VARIABLE}, and run the command again."
        )

    def _find_base_url(self) -> str:
        """Return the first candidate that serves Label Studio's API, or raise the first candidate's error."""
        errors: list[TermloopError] = []
        for base_url in self._base_urls:
            # Before the key is sent, and without the SDK, which fails obscurely on any other kind of server.
            response = self._http.get(f"{base_url}/api/current-user/whoami")
            if response.status_code == httpx.codes.UNAUTHORIZED and "json" in response.headers.get("Content-Type", ""):
                return base_url
            if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                raise ApiError(status_code=response.status_code)
            if response.is_redirect:
                location = response.url.join(response.headers.get("Location", ""))
                cause = f"it redirects to {location.copy_with(query=None)}"
                advice = "Give Label Studio's own address, with no sign-in page in front of it."
            else:
                cause = f"what answers there (with {response.status_code}) is not Label Studio's API"
                advice = "Give the address at which you open Label Studio in a browser."
            errors.append(self._build_error(cause, advice))
        raise errors[0]

    def _build_error(self, cause: str, advice: str) -> TermloopError:
        return TermloopError(f"Termloop cannot call Label Studio at {self.url}: {cause}. {advice}")


def _require_json(response: httpx.Response) -> None:
    """Raise `ApiError` for a body that is not JSON, such as a proxy's error page.

    The SDK lets the parser's exception escape from a token refresh, and from any call if the body is not UTF-8.
    """
    if response.is_success and response.request.method == "DELETE":
        return
    try:
        json.loads(response.read())
    except ValueError:
        raise ApiError(status_code=response.status_code, body=response.text) from None
