"""URL and token parsing, error messages and retries, against stub servers."""

from types import SimpleNamespace

import pytest
from flask import request

from termloop import TermloopError
from termloop.studio.client.connection import ServerConnection
from termloop.studio.session import connect_server


@pytest.fixture
def retry_delays(monkeypatch):
    """The delays between retries, in seconds. They are recorded instead of slept."""
    delays = []
    monkeypatch.setattr("httpx_retries.retry.time", SimpleNamespace(sleep=delays.append))
    return delays


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        (" http://localhost:8080/ ", "http://localhost:8080"),
        ("https://example.org/ls/projects/3/data?tab=2#x", "https://example.org/ls"),
        ("HTTP://[::1]:8080/user/login/", "http://[::1]:8080"),
        ("https://example.org/projects/3/data", "https://example.org"),
        ("https://example.org/projects/3/settings/labeling", "https://example.org"),
        ("https://example.org/projects/?page=2", "https://example.org"),
        ("https://example.org/user/account/personal-info", "https://example.org"),
        ("https://example.org/organization", "https://example.org"),
        ("https://example.org/projects/label-studio/", "https://example.org/projects/label-studio"),
        ("https://example.org/projects/label-studio/projects/3", "https://example.org/projects/label-studio"),
        ("https://example.org/user/ann/proxy/8080", "https://example.org/user/ann/proxy/8080"),
        ("https://example.org/user/ann/proxy/8080/user/account", "https://example.org/user/ann/proxy/8080"),
        ("https://example.org/organization/labels", "https://example.org/organization/labels"),
    ],
)
def test_the_base_url_is_derived_from_any_page_url(url, expected):
    with ServerConnection(url, "key") as server:
        assert server.url == expected


@pytest.mark.parametrize(
    "url", ["", "localhost:8080", "ftp://a", "http://", "http://a:99999", "http://a b", "http://["]
)
def test_an_invalid_url_is_rejected_with_an_example(url):
    with pytest.raises(TermloopError, match="such as https://"):
        ServerConnection(url, "key")


def test_a_password_in_the_url_is_rejected_and_not_echoed():
    with pytest.raises(TermloopError, match="must not hold") as raised:
        ServerConnection("https://me:hunter2@example.org", "key")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("key", ["abc123", " abc123\r\n", "Token abc123", '"abc123"'])
def test_whitespace_quotes_and_scheme_are_stripped_from_a_token(run_stub_server, key):
    def get_current_user():
        return {"id": 1}, 200 if request.headers.get("Authorization") == "Token abc123" else 401

    with run_stub_server(get_current_user) as url, connect_server(url, key) as server:
        assert server.sdk.users.whoami().id == 1


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (("<h1>Welcome</h1>", 200), "is not Label Studio"),
        (("", 404), "is not Label Studio"),
        (("", 302, {"Location": "/sign-in?state=1"}), r"redirects to http://127.0.0.1:\d+/sign-in\. "),
        (("", 502), "it answered 502"),
        (({"detail": "legacy token authentication has been disabled for this organization"}, 401), "no legacy tokens"),
    ],
)
def test_an_unexpected_response_is_explained(run_stub_server, response, cause):
    with (
        run_stub_server(lambda: response) as url,
        pytest.raises(TermloopError, match=f"Termloop cannot call Label Studio at {url}: .*{cause}"),
        connect_server(url, "key"),
    ):
        pytest.fail("connected")


def exhaust_retries(run_stub_server, headers):
    with (
        run_stub_server(lambda: ("", 429, headers)) as url,
        pytest.raises(TermloopError, match=r"429 \(rate limit\)"),
        connect_server(url, "key"),
    ):
        pytest.fail("connected")


def test_retries_follow_retry_after_up_to_the_total_limit(run_stub_server, retry_delays):
    exhaust_retries(run_stub_server, {"Retry-After": "8"})
    assert retry_delays == [8, 8, 4]


def test_retries_back_off_without_retry_after(run_stub_server, retry_delays):
    exhaust_retries(run_stub_server, {})
    assert 0 < retry_delays[0] < retry_delays[2]
    assert sum(retry_delays) == pytest.approx(20)


def test_a_server_that_is_down_is_not_retried(run_stub_server, no_backend, retry_delays):
    """Retries would delay a shutdown, which waits for a final pull."""
    with run_stub_server(lambda: ("", 503, {"Retry-After": "60"})) as gateway_url:
        for url in (no_backend, gateway_url):
            with (
                ServerConnection(url, "key") as server,
                pytest.raises(TermloopError, match=r"refused|503"),
                server.translate_api_errors(),
            ):
                server.sdk.users.list()
    assert retry_delays == []


def test_the_proxy_variables_apply_to_a_remote_server(run_stub_server, no_backend, monkeypatch):
    monkeypatch.setattr("termloop.studio.client.connection.is_loopback", lambda _: False)
    with run_stub_server(lambda: ({"id": 1}, 200 if "Authorization" in request.headers else 401)) as proxy_url:
        for name, value in {"http_proxy": proxy_url, "no_proxy": "", "NO_PROXY": ""}.items():
            monkeypatch.setenv(name, value)
        with connect_server(no_backend, "key") as server:
            assert server.sdk.users.whoami().id == 1
