"""`termloop serve`, against a stock Label Studio that the tests share."""

import logging
import stat
import sys
from urllib.parse import urlsplit

import httpx
import jwt
import psutil
import pytest
from label_studio_sdk.tasks.client import TasksClient

from studio_annotator import Annotator, get_task_terms, sign_up
from studio_servers import TermloopProcess
from support import MANUAL, get_statuses, read_rows, wait_until
from termloop import TermloopError, progress, serve_studio
from termloop.project.corrections import send_back
from termloop.project.settings import Shares
from termloop.studio.backend.credentials import load_backend_login
from termloop.studio.session import connect_server


@pytest.fixture
def owner(team_studio):
    owner = Annotator(team_studio.url, team_studio.login.token)
    with owner.http:
        yield owner


@pytest.fixture
def logs(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("termloop"), "propagate", True)
    return caplog


@pytest.fixture
def serve(team_studio, fresh_demo):
    def serve(key=team_studio.login.token, **options):
        return serve_studio(fresh_demo, team_studio.url, key, **options)

    return serve


def fetch_registrations(annotator):
    return [annotator.call("GET", f"{resource}/?project={annotator.project}") for resource in ("ml", "webhooks")]


def get_pre_ticks(task):
    rows = task["predictions"][0]["result"][0]["value"]["choices"] if task["predictions"] else []
    return [term for number, term in enumerate(get_task_terms(task), 1) if f"r{number}" in rows]


def submit_sheet(project, annotator):
    """Accept the first row of the next sheet, and return a predicate for whether the verdicts are stored."""
    task = annotator.fetch_next_sheet()
    first, *rest = get_task_terms(task)
    annotator.submit(task, [first])
    return lambda: get_statuses(project).items() >= ({first: "accepted"} | dict.fromkeys(rest, "rejected")).items()


def test_by_default_it_polls_updates_pre_ticks_and_modifies_no_other_project(
    fresh_demo, serve, team_studio, owner, logs, monkeypatch
):
    for module_name in ("label_studio", "django"):
        monkeypatch.setitem(sys.modules, module_name, None)
    other_id = owner.call("POST", "projects", title="Termloop sheets: termloop-project")["id"]
    owner.call("POST", f"projects/{other_id}/import", text="somebody else's")
    watched_paths = [f"projects/{other_id}/", f"tasks?project={other_id}&fields=all", "jwt/settings"]
    expected_responses = [owner.call("GET", path) for path in watched_paths]

    with serve() as session:
        annotator = Annotator(session.address, team_studio.login.token)
        assert not session.live
        assert f"Label Studio may not call the backend at {session.backend_url}" in logs.text
        assert fetch_registrations(annotator) == [[], []]
        listeners = [connection for connection in psutil.Process().net_connections() if connection.status == "LISTEN"]
        assert {listener.laddr.ip for listener in listeners} == {"127.0.0.1"}
        wait_until(submit_sheet(fresh_demo, annotator))
        queued = annotator.fetch_next_sheet()
        unticked_terms = [term for term in get_task_terms(queued) if term not in get_pre_ticks(queued)]
        fresh_demo.record({term: term in unticked_terms for term in get_task_terms(queued)})
        wait_until(lambda: get_pre_ticks(annotator.fetch_next_sheet()) == unticked_terms)
        annotator.submit(queued, unticked_terms)
        is_stored = submit_sheet(fresh_demo, annotator)
    assert is_stored()
    assert [owner.call("GET", path) for path in watched_paths] == expected_responses

    annotator.call("PATCH", f"projects/{annotator.project}/", title="Renamed", description="Rewritten")
    with serve() as restarted:
        assert (restarted.address, restarted.backend_url) == (session.address, session.backend_url)
        assert restarted.backend_login == session.backend_login
        assert len(annotator.fetch_next_sheet()["predictions"]) == 1
    assert stat.S_IMODE((fresh_demo.folder / "backend.json").stat().st_mode) == 0o600


def test_it_is_live_with_a_personal_token_and_reports_an_unreachable_backend(
    fresh_demo, serve, team_studio, owner, logs
):
    personal_token = owner.call("POST", "token/")["token"]
    with serve(personal_token, backend_url=team_studio.backend_url, backend_host="127.0.0.2") as session:
        annotator = Annotator(session.address, team_studio.login.token)
        assert session.live
        assert annotator.fetch_next_sheet()["predictions"][0]["model_version"] == "round-0"
        wait_until(submit_sheet(fresh_demo, annotator))
        (backend,), (webhook,) = fetch_registrations(annotator)
        assert session.backend_login.password not in str([backend, webhook])
        assert session.backend_login.authorization not in str(webhook)

    with serve(personal_token, backend_url=team_studio.backend_url) as session:
        assert not session.live
        expected = f"Label Studio cannot call the backend at {team_studio.backend_url}: the connection was refused"
        assert expected in logs.text
        assert "--backend-host" in logs.text
        assert fetch_registrations(annotator) == [[], []]
        assert annotator.fetch_next_sheet()["predictions"][0]["model_version"] in ("round-1", "round-2")


def test_a_remote_server_is_not_told_to_call_a_loopback_address(serve, team_studio, logs, monkeypatch):
    monkeypatch.setattr("termloop.studio.client.connection.is_loopback", lambda _: False)
    monkeypatch.setenv("no_proxy", "*")
    with serve(backend_host="127.0.0.2", backend_port=urlsplit(team_studio.backend_url).port) as session:
        assert not session.live
    assert "is on another machine, and has no --backend-url" in logs.text


def encode_token(expiry):
    return jwt.encode({"token_type": "refresh", "exp": expiry}, "not the server's key, but as long as one")


@pytest.mark.parametrize(
    "key",
    ["0123abcd" * 5, encode_token(1), encode_token(2**32), "two\nlines", "clé"],
    ids=["legacy", "expired", "forged", "multiline", "é"],
)
def test_a_wrong_token_says_where_to_get_one_and_is_not_echoed(team_studio, key, logs):
    with (
        pytest.raises(TermloopError, match=f"{team_studio.url}/user/account") as raised,
        connect_server(team_studio.url, key),
    ):
        pytest.fail("connected")
    assert key not in str(raised.getrepr(style="native")) + logs.text


def test_a_revoked_token_loses_nothing(fresh_demo, serve, team_studio, owner, logs):
    key = sign_up(owner.fetch_invitation_url(), "keyholder@example.org")
    with serve(key) as session:
        Annotator(team_studio.url, key).call("POST", "current-user/reset-token/")
        wait_until(lambda: "the token is wrong, expired or revoked" in logs.text)
        is_stored = submit_sheet(fresh_demo, Annotator(session.address, team_studio.login.token))
    assert not is_stored()
    with serve():
        assert is_stored()
    assert key not in logs.text


def test_each_restricted_sheet_goes_unticked_to_another_annotator(fresh_demo, serve, team_studio, owner, monkeypatch):
    fresh_demo.shares = Shares(audit=0, second_opinions=1)
    tokens = {name: sign_up(owner.fetch_invitation_url(), f"{name}@example.org") for name in ("a", "b")}

    def list_open_sheets(purpose):
        return [sheet for sheet in fresh_demo.tasks.list_tasks() if (sheet.purpose, sheet.state) == (purpose, "open")]

    def offer_sheet(annotator, purpose):
        """Move a sheet with `purpose` to the front of the queue. Returns it if `annotator` gets it, or else None."""
        task_id = int(wait_until(lambda: list_open_sheets(purpose))[0].origin.split("/")[1])
        wait_until(lambda: owner.call("GET", f"tasks/{task_id}/")["overlap"] > 1)
        earlier_ids = [task["id"] for task in annotator.tasks() if task["id"] < task_id and not task["annotations"]]
        if earlier_ids:
            action = f"dm/actions?id=delete_tasks&project={annotator.project}"
            owner.call("POST", action, selectedItems={"all": False, "included": earlier_ids})
        task = wait_until(annotator.fetch_next_sheet)
        return task if task["id"] == task_id else None

    # Imitate an interruption: the sheet has its placeholder skip, but is still closed.
    with monkeypatch.context() as patch, serve() as session:
        patch.setattr(TasksClient, "update", lambda *_, **__: None)
        lead = Annotator(session.address, team_studio.login.token)
        user_a, user_b = (Annotator(session.address, token) for token in tokens.values())
        first = user_a.fetch_next_sheet()
        user_a.submit(first, get_task_terms(first))
        wait_until(lambda: list_open_sheets("second opinion"))
        assert progress(fresh_demo).sheets["skipped"] == 0
        fresh_demo.shares = Shares(audit=0, second_opinions=0)

    with serve():
        assert offer_sheet(user_a, "second opinion") is None
        second = offer_sheet(user_b, "second opinion")
        assert (set(get_task_terms(second)), get_pre_ticks(second)) == (set(get_task_terms(first)), [])
        assert offer_sheet(lead, "second opinion") is None  # while user_b has it open
        disputed = get_task_terms(second)[:3]
        user_b.submit(second, get_task_terms(second)[3:])

        assert offer_sheet(user_a, "tie-break") is offer_sheet(user_b, "tie-break") is None
        third = offer_sheet(lead, "tie-break")
        assert (set(get_task_terms(third)), get_pre_ticks(third)) == (set(disputed), [])
        lead.submit(third, disputed[:1])
        expected = ["accepted", "rejected", "rejected"]
        wait_until(lambda: [get_statuses(fresh_demo)[term] for term in disputed] == expected)

        wait_until(submit_sheet(fresh_demo, user_a))
        send_back(fresh_demo, "a@example.org")
        assert offer_sheet(user_a, "review") is None
        assert len(get_task_terms(offer_sheet(user_b, "review"))) == 10


def test_the_command_survives_a_full_disk_and_a_damaged_cache_beside_other_commands(fresh_demo, team_studio, cli):
    key, directory = team_studio.login.token, fresh_demo.folder.parent
    with TermloopProcess(
        "serve", "--label-studio", f"{team_studio.url}/projects?page=1", key=key, cwd=directory
    ) as server:
        annotator, process = (
            Annotator(server.wait_until_ready().get_printed_value("Open"), key),
            psutil.Process(server.process.pid),
        )
        assert "polls it" in server.printed
        login, _ = load_backend_login(fresh_demo.folder)
        assert f"(user termloop, password {login.password})" in server.printed
        with httpx.Client(base_url=server.get_printed_value("Progress"), trust_env=False, timeout=60) as browser:
            assert browser.get("/").status_code == 401
            assert "<html" in browser.get("/", auth=(login.user, login.password)).text

        # Imitate a full disk with a file size limit, which the log stays under and the store's journal exceeds.
        original_limits = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (4000, original_limits[1]))
        is_stored = submit_sheet(fresh_demo, annotator)
        wait_until(lambda: "Check the free space" in server.read_stderr())
        assert not is_stored()
        process.rlimit(psutil.RLIMIT_FSIZE, original_limits)
        wait_until(is_stored)

        for file in (fresh_demo.folder / "cache").iterdir():
            file.write_bytes(b"damaged")
        wait_until(submit_sheet(fresh_demo, annotator))

        code, _, error = cli("serve", "--label-studio", team_studio.url)
        assert (code, "already running" in error) == (1, True)
        (directory / "pumps.txt").write_text(MANUAL["pumps.txt"])
        (directory / "known.txt").write_text("fuel pump\n")
        for command_line in ("add pumps.txt", "import known.txt", "export -o out.csv"):
            code, _, _ = cli(*command_line.split())
            assert code == 0
        exported = {row["term"]: row["frequency"] for row in read_rows(directory / "out.csv")}
        assert (len(exported), exported["fuel pump"]) == (3, "3")
        wait_until(lambda: not fresh_demo.trainer.is_round_due(), 180)
        get_model = fresh_demo.trainer.get_model  # a full round may publish another version at any moment
        wait_until(lambda: annotator.fetch_next_sheet()["predictions"][0]["model_version"] == get_model().version)
        wait_until(submit_sheet(fresh_demo, annotator))

        exposed_text = " ".join(process.cmdline()) + server.read_stderr()
        assert server.stop() == 0
        assert "Traceback" not in server.read_stderr()
        assert key not in exposed_text + server.printed
        assert login.password not in exposed_text


def test_sheets_are_still_pulled_while_passages_are_served(serve, fresh_demo, team_studio):
    with serve() as session:
        annotator = Annotator(session.address, team_studio.login.token)
    is_stored = submit_sheet(fresh_demo, annotator)
    with serve(tasks="passages"):
        assert is_stored()
        is_later_stored = submit_sheet(fresh_demo, annotator)
    assert is_later_stored()
    assert not [sheet for sheet in fresh_demo.tasks.list_tasks() if sheet.state == "open" and not sheet.passage]
