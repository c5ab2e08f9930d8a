"""End-to-end tests: the real command, a real Label Studio and Chromium."""

import shutil
import socket
import subprocess
import sys

import httpx
import psutil
from playwright.sync_api import expect

from studio_annotator import PASSWORD, Annotator
from studio_servers import TermloopProcess
from support import OFFLINE_SETTINGS, get_statuses, read_rows, wait_until
from termloop import Document, Project, progress, serve_studio
from termloop.project.corrections import send_back
from termloop.studio.embedded import run_embedded_studio


def run_start_command(project, port, *options):
    return TermloopProcess("start", "--demo", "--port", port, *options, cwd=project.folder.parent)


def list_children(command):
    children = psutil.Process(command.process.pid).children(recursive=True)
    assert children
    return children


def have_exited(processes):
    """An orphan stays a zombie where nothing reaps it, and holds its port until its last thread has ended."""
    try:
        return all((child.status(), child.num_threads()) == (psutil.STATUS_ZOMBIE, 1) for child in processes)
    except psutil.NoSuchProcess:
        return not any(child.is_running() for child in processes)


def export_terms(project):
    command = [sys.executable, "-m", "termloop", "export", "-o", "terms.csv"]
    subprocess.run(command, cwd=project.folder.parent, check=True, capture_output=True)
    return {row["term"] for row in read_rows(project.folder.parent / "terms.csv")}


def get_open_terms(project):
    return {term for record in project.tasks.list_tasks() if record.state == "open" for term in record.terms}


def wait_for_sheet(page, number):
    """Wait for this sheet, and return each row's term and whether it is ticked."""
    expect(page.locator(".termloop").get_by_text(f"Sheet {number}", exact=True)).to_be_visible()
    rows = page.locator(".termloop label:has(.row)")
    expect(rows.first).to_be_visible()
    script = "rows => rows.map(row => [row.querySelector('b').innerText, row.querySelector('input').checked])"
    return dict(rows.evaluate_all(script))


def flip_rows(page, number, *keys):
    """Flip rows by key, and return the terms that are then ticked."""
    expected = wait_for_sheet(page, number)
    for key in keys:
        term = list(expected)[int(key) - 1]
        expected[term] = not expected[term]
        page.keyboard.press(key)
    wait_until(lambda: wait_for_sheet(page, number) == expected, 10)
    return {term for term, is_ticked in expected.items() if is_ticked}


def test_from_login_to_export_and_through_a_crash(demo, port, no_backend, page, log_in):
    task_responses = []
    page.on("response", lambda response: "next_task" in response.url and task_responses.append(response))

    with run_start_command(demo, port) as started:
        address, email, password = map(started.wait_until_ready().get_printed_value, ("Open", "Email", "Password"))
        assert "Invite" not in started.printed
        log_in(address, email, password)
        expect(page.get_by_text("hotkey")).to_have_count(0)
        page.get_by_text("Label All Tasks").click()
        first = wait_for_sheet(page, 1)
        assert len(first) == 10
        assert set(first.values()) == {True, False}
        expect(page.locator(".termloop mark")).to_have_count(10)
        expect(page.get_by_placeholder("A missed or corrected term")).to_be_in_viewport()

        typed = {"flux <b>capacitor</b> $5 😀"}
        first_ticks = flip_rows(page, 1, "1", "0")
        page.get_by_placeholder("A missed or corrected term").press_sequentially(*typed)
        page.keyboard.press("Enter")
        expect(page.locator(".termloop").get_by_text(*typed)).to_be_visible()
        page.get_by_role("button", name="Submit").first.click()
        later_ticks = set()
        for number in (2, 3, 4):
            later_ticks |= flip_rows(page, number, "2", "5")
            wait_until(lambda number=number: demo.trainer.get_model().round >= number - 1)
            page.keyboard.press("Control+Enter")
        wait_for_sheet(page, 5)
        versions = [response.json()["predictions"][0]["model_version"] for response in task_responses]
        assert versions[0] == "round-0"
        assert int(versions[-1].removeprefix("round-")) >= 3
        wait_until(lambda: export_terms(demo) == first_ticks | later_ticks | typed)
        assert progress(demo).not_in_documents == list(typed)

        # Sheet 5 has been open for a while. Sheet 6 is submitted too quickly to count as read.
        unsure = list(wait_for_sheet(page, 5))[6:8]
        later_ticks |= flip_rows(page, 5, "3", "7") - set(unsure)
        page.keyboard.press("u")
        page.locator(".termloop label:not(:has(.row))").nth(7).click()
        page.keyboard.press("Control+Enter")
        unread = wait_for_sheet(page, 6)
        page.keyboard.press("Control+Enter")
        wait_for_sheet(page, 7)
        wait_until(lambda: progress(demo).sheets["unread"] == 1)
        assert export_terms(demo) == first_ticks | later_ticks | typed
        assert (len(get_statuses(demo)), get_statuses(demo).keys() & unsure) == (49, set())
        wait_until(lambda: unread.keys() <= get_open_terms(demo))

        label_studio = list_children(started)
        started.process.kill()
        wait_until(lambda: have_exited(label_studio))

    with run_embedded_studio(demo.folder / "label-studio", port, no_backend):
        page.goto(f"{address}?task=1")
        wait_until(lambda: {term for term, is_ticked in wait_for_sheet(page, 1).items() if is_ticked} == first_ticks)
        edited = flip_rows(page, 1, "1", "4")
        with page.expect_response(
            lambda response: response.request.method == "PATCH" and "/annotations/" in response.url
        ):
            page.get_by_text("Update", exact=True).click()
        page.goto("about:blank")
    assert export_terms(demo) == first_ticks | later_ticks | typed

    with run_start_command(demo, port, "--host", "0.0.0.0") as resumed:
        public_url, local_url = f"http://{socket.gethostname()}:{port}", f"http://127.0.0.1:{port}"
        assert resumed.wait_until_ready().get_printed_value("Open") == address.replace(local_url, public_url)
        assert resumed.get_printed_value("Password") == password
        assert export_terms(demo) == edited | later_ticks | typed

        # Label Studio is exposed, under any host name; the backend is not.
        assert "plain HTTP" in resumed.printed
        label_studio = list_children(resumed)
        for process, expected in ((label_studio[0], "0.0.0.0"), (psutil.Process(resumed.process.pid), "127.0.0.1")):
            listeners = [connection for connection in process.net_connections() if connection.status == "LISTEN"]
            assert {listener.laddr.ip for listener in listeners} == {expected}
        assert httpx.get(f"{local_url}/user/login/", headers={"Host": "lab"}, trust_env=False).status_code == 200
        page.context.clear_cookies()
        page.goto(resumed.get_printed_value("Invite").replace(public_url, local_url))
        page.fill("#email", "Colleague@example.org")
        page.fill("#password", PASSWORD)
        with page.expect_navigation(wait_until="commit"):
            page.click("button[type=submit]")
        page.goto(address)
        page.get_by_text("Label All Tasks").click()
        # Sheet 7 is still locked by the lead.
        flip_rows(page, 8, "4")
        page.keyboard.press("Control+Enter")
        wait_until(lambda: "colleague@example.org" in progress(demo).annotators)
        page.goto("about:blank")

        assert resumed.stop() == 0
        assert have_exited(label_studio)
        logs = resumed.read_stderr() + (demo.folder / "label-studio/server.log").read_text()
        assert resumed.get_printed_value("Invite").partition("token=")[2] not in logs


def test_markup_is_escaped_and_uploaded_pre_ticks_show(demo_template, tmp_path, port, no_backend, page, log_in):
    text = "𝛽 decay <style>*{display:none}</style> x<y & US$5 $title 😀 in a bubble chamber"
    typed = "<i>US$5</i> | $title 😀"
    project = Project.create([Document("a", text)], tmp_path / "project", OFFLINE_SETTINGS)
    project.record({entry.term: False for entry in project.entries("all") if entry.term != "bubble chamber"}, "other")
    directory = shutil.copytree(demo_template / "label-studio", tmp_path / "label-studio")
    with (
        run_embedded_studio(directory, port, no_backend) as studio,
        serve_studio(project, studio.url, studio.login.token) as session,
    ):
        assert not session.live
        owner = Annotator(session.address, studio.login.token)
        queued = owner.tasks()[0]["data"]["candidates"][0]["selected"]
        project.record({"bubble chamber": not queued}, "other")
        wait_until(lambda: not project.trainer.is_round_due(is_full=True))
        version = project.trainer.get_model().version
        wait_until(lambda: owner.call("GET", f"projects/{owner.project}/")["model_version"] == version)

        log_in(session.address, studio.login.email, studio.login.password)
        page.get_by_text("Label All Tasks").click()
        assert wait_for_sheet(page, 1) == {"bubble chamber": not queued}
        expect(page.locator(".termloop .sentence")).to_have_text(text)
        expect(page.locator(".termloop mark")).to_have_text("bubble chamber")
        page.get_by_placeholder("A missed or corrected term").fill(typed)
        page.get_by_role("button", name="Submit").first.click()
        wait_until(lambda: typed in get_statuses(project))
        assert progress(project).annotators["lead"].flip_rate == 0

        # On a reopened sheet, text in the field is saved by Update alone.
        page.goto(f"{session.address}?task={owner.tasks()[0]['id']}")
        page.get_by_placeholder("A missed or corrected term").fill("typed without Enter")
        page.get_by_text("Update", exact=True).click()
        wait_until(lambda: "typed without Enter" in get_statuses(project))

        send_back(project, "lead")
        wait_until(lambda: len(owner.tasks()) == 2)
        page.goto(session.address)
        page.get_by_text("Label All Tasks").click()
        assert wait_for_sheet(page, "2: review") == {typed: False, "typed without Enter": False}
        page.goto("about:blank")
