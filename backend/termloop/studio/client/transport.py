"""The HTTP transport for calls to Label Studio, which retries rate-limited requests."""

import httpx
from httpx_retries import Retry, RetryTransport

MAX_RETRY_SECONDS = 20
"""Total delay per request. It also bounds how long a rate limit can delay a shutdown's final pull."""


def create_transport(*, trust_env: bool) -> httpx.BaseTransport:
    """Return a transport that retries on HTTP 429, after `Retry-After` or an exponential back-off.

    A 429 means that the request was not processed, so every method is safe to repeat. Nothing else is retried: after
    a timeout or a 5xx a POST may have succeeded, and the sync loop repeats failed reads itself.

    `trust_env` is whether the environment's proxy and certificate variables apply.
    """
    retry = Retry(
        total=30,
        total_timeout=MAX_RETRY_SECONDS,
        backoff_factor=0.2,
        backoff_jitter=0.5,
        allowed_methods=["GET", "POST", "PUT", "PATCH", "DELETE"],
        status_forcelist=[httpx.codes.TOO_MANY_REQUESTS],
        retry_on_exceptions=[],
    )
    return RetryTransport(_ClientTransport(httpx.Client(trust_env=trust_env)), retry)


class _ClientTransport(httpx.BaseTransport):
    """Send through `client`, because httpx ignores the proxy variables in a client that has a custom transport."""

    def __init__(self, client: httpx.Client) -> None:
        self._client = client

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return self._client.send(request, stream=True)

    def close(self) -> None:
        self._client.close()
