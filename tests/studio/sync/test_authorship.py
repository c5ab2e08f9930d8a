"""The author and validity of each verdict, against a real Label Studio that calls the backend."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from studio_annotator import Annotator, build_choices_result, get_task_terms, sign_up
from support import get_accepted_terms, get_statuses, import_text, wait_until
from termloop import Shares, load_gold, progress, send_back, serve_studio, settle
from termloop.project.verdicts.submissions import format_timestamp


@pytest.fixture(scope="module")
def tokens(team_studio):
    invitation = Annotator(team_studio.url, team_studio.login.token).fetch_invitation_url()
    return {"lead": team_studio.login.token} | {name: sign_up(invitation, f"{name}@example.org") for name in "xy"}


@pytest.fixture
def serve(team_studio, fresh_demo):
    fresh_demo.shares = Shares(audit=0, second_opinions=0)
    options = {"backend_url": team_studio.backend_url, "backend_host": "127.0.0.2"}
    return lambda: serve_studio(fresh_demo, team_studio.url, team_studio.login.token, **options)


def get_pre_ticks(task):
    rows = task["predictions"][0]["result"][0]["value"]["choices"]
    return [term for number, term in enumerate(get_task_terms(task), 1) if f"r{number}" in rows]


def submit_untouched(annotator, task, typed=()):
    """Submit as the browser does after a draft: with the prediction's results, but no link to it."""
    missed = {"from_name": "missed", "to_name": "sheet", "type": "textarea", "value": {"text": list(typed)}}
    result = task["predictions"][0]["result"] + [missed] * bool(typed)
    return annotator.call("POST", f"tasks/{task['id']}/annotations/", result=result, lead_time=20)


def get_queued_terms(annotator):
    return {term for task in annotator.tasks() if not task["annotations"] for term in get_task_terms(task)}


def get_authors(project, terms):
    by_key = project.verdicts.get_decisions().by_key
    keys = project.snapshot.index.compute_keys(terms).tolist()
    return [list(by_key[key].verdicts) if key in by_key else [] for key in keys]


def test_queued_rows_show_decisions_and_override_none(fresh_demo, serve, tokens):
    with serve() as session:
        lead, colleague = (Annotator(session.address, tokens[name]) for name in ("lead", "x"))
        first, queued = lead.fetch_next_sheet(), lead.tasks()[1]
        rows = zip(get_task_terms(queued), queued["data"]["candidates"], strict=True)
        typed, imported, ruled = [term for term, row in rows if not row["selected"]][:3]
        submit_untouched(lead, first, [typed, "x" * 351])
        wait_until(lambda: typed in get_statuses(fresh_demo))
        opened = colleague.fetch_next_sheet()
        assert (opened["id"], typed in get_pre_ticks(opened)) == (queued["id"], True)

        # These decisions are made while the sheet is open, so it cannot show them.
        was_ticked = {term: term in get_pre_ticks(opened) for term in (imported, ruled)}
        import_text(fresh_demo, "list.txt", imported, reject=was_ticked[imported])
        settle(fresh_demo, [ruled], not was_ticked[ruled])
        expected = get_statuses(fresh_demo)
        submit_untouched(colleague, opened)
        wait_until(lambda: "x@example.org" in progress(fresh_demo).annotators)
    assert get_statuses(fresh_demo).items() >= expected.items()
    assert get_authors(fresh_demo, [typed, imported, ruled]) == [["lead"]] * 3
    assert len(get_statuses(fresh_demo)) == 20


def test_untouched_sheets_lose_no_glossary_term_and_new_documents_are_queried(
    fresh_demo, serve, team_studio, page, log_in, data_directory
):
    def wait_for_sheet(number):
        # A long queue is created by several threads, so the titles need not be in order.
        title = lead.tasks()[number - 1]["data"]["title"]
        expect(page.locator(".termloop").get_by_text(title, exact=True)).to_be_visible()
        rows = page.locator(".termloop label:has(.row)")
        expect(rows).to_have_count(10)
        script = "rows => rows.map(row => [row.querySelector('b').innerText, row.querySelector('input').checked])"
        return dict(rows.evaluate_all(script))

    with serve() as session:
        lead = Annotator(session.address, team_studio.login.token)
        log_in(session.address, team_studio.login.email, team_studio.login.password)
        page.get_by_text("Label All Tasks").click()
        glossary = [term for term, is_ticked in wait_for_sheet(1).items() if not is_ticked]
        glossary += [term for task in lead.tasks()[1:3] for term in get_task_terms(task)[5:]]
        import_text(fresh_demo, "glossary.txt", "\n".join(glossary))
        old_index = fresh_demo.snapshot.index
        fresh_demo.add(load_gold(data_directory / "genia").documents[:150])
        for number in (1, 2, 3):
            rows = wait_for_sheet(number)
            assert number == 1 or all(rows[term] for term in rows.keys() & glossary)
            page.wait_for_timeout(2100)  # the reading time below which a sheet counts as unread
            page.keyboard.press("Control+Enter")
        wait_until(lambda: progress(fresh_demo).sheets["answered"] == 3)
        page.goto("about:blank")
        assert get_accepted_terms(fresh_demo) >= set(glossary)

        def has_new_term():
            task = lead.fetch_next_sheet()
            lead.submit(task, get_pre_ticks(task))
            return -1 in old_index.find_candidates(get_task_terms(task))

        assert any(has_new_term() for _ in range(80))


def test_annotations_made_from_predictions_give_no_verdicts(fresh_demo, serve, tokens):
    with serve() as session:
        lead = Annotator(session.address, tokens["lead"])
        answered = lead.fetch_next_sheet()
        lead.submit(answered, set(get_task_terms(answered)) - set(get_pre_ticks(answered)))
        unanswered = lead.fetch_next_sheet()
        expected = wait_until(lambda: get_statuses(fresh_demo))
        action = f"dm/actions?id=predictions_to_annotations&project={lead.project}"
        lead.call("POST", action, selectedItems={"all": True, "excluded": []}, model_version=["round-0", "round-1"])
        assert [len(task["annotations"]) for task in lead.tasks()[:2]] == [2, 1]
        wait_until(lambda: progress(fresh_demo).sheets["unread"] == 1)
        wait_until(lambda: get_queued_terms(lead) >= set(get_task_terms(unanswered)))
    assert get_statuses(fresh_demo) == expected


def test_only_the_changed_rows_of_an_edit_are_new_and_they_are_the_editors(fresh_demo, serve, tokens):
    with serve() as session:
        lead, colleague = (Annotator(session.address, tokens[name]) for name in ("lead", "x"))
        task = colleague.fetch_next_sheet()
        terms, path = get_task_terms(task), f"annotations/{colleague.submit(task, [])['id']}/"
        wait_until(lambda: get_statuses(fresh_demo))
        lead.call("PATCH", path, result=build_choices_result(task, terms[:1]))
        wait_until(lambda: get_authors(fresh_demo, terms) == [["lead"]] + [["x@example.org"]] * 9)
        send_back(fresh_demo, "x@example.org")
        colleague.call("PATCH", path, result=build_choices_result(task, terms[:2]))
        wait_until(lambda: get_authors(fresh_demo, terms) == [["lead"], ["x@example.org"]] + [[]] * 8)
    assert get_statuses(fresh_demo) == dict.fromkeys(terms[:2], "accepted")
    assert [annotator.sheets for annotator in progress(fresh_demo).annotators.values()] == [1, 0]


def test_authors_are_kept_when_their_accounts_are_deleted(fresh_demo, serve, tokens, team_studio):
    with serve() as session:
        lead, terms = Annotator(session.address, tokens["lead"]), []
        accounts = [
            Annotator(session.address, sign_up(lead.fetch_invitation_url(), f"gone{i}@example.org")) for i in (1, 2)
        ]
        for account in accounts:
            task = account.fetch_next_sheet()
            account.submit(task, [])
            terms.append(get_task_terms(task)[0])
    # Community has no page for this, so an administrator does it in the database.
    with closing(sqlite3.connect(team_studio.folder / "label_studio.sqlite3", timeout=60)) as db, db:
        query = "UPDATE task_completion SET completed_by_id = NULL, updated_by_id = NULL WHERE project_id = ?"
        db.execute(query, (lead.project,))
    with serve():
        assert {annotation["completed_by"] for task in lead.tasks() for annotation in task["annotations"]} == {None}
    assert get_authors(fresh_demo, terms) == [["gone1@example.org"], ["gone2@example.org"]]


@pytest.mark.parametrize("days", [-400, 400])
def test_the_later_verdict_wins_despite_clock_skew(fresh_demo, serve, tokens, monkeypatch, days):
    monkeypatch.setattr(
        "termloop.project.storage.verdict_tables.format_timestamp",
        lambda: format_timestamp(datetime.now(UTC) + timedelta(days)),
    )
    with serve() as session:
        lead = Annotator(session.address, tokens["lead"])
        task = lead.fetch_next_sheet()
        terms, path = get_task_terms(task), f"annotations/{lead.submit(task, [])['id']}/"
        wait_until(lambda: get_statuses(fresh_demo))
        fresh_demo.record({terms[0]: True, terms[1]: False})
        lead.call("PATCH", path, result=build_choices_result(task, terms[1:2]))
    assert [get_statuses(fresh_demo)[term] for term in terms[:2]] == ["accepted", "accepted"]


def test_postponed_sheets_do_not_starve_a_colleague(fresh_demo, serve, tokens):
    with serve() as session:
        lead, first, second = (Annotator(session.address, token) for token in tokens.values())
        postponed_ids = set()
        for _ in lead.tasks():
            task = first.fetch_next_sheet()
            first.call("POST", f"tasks/{task['id']}/drafts", result=[], was_postponed=True)
            postponed_ids.add(task["id"])
        assert len(postponed_ids) >= 8
        assert wait_until(second.fetch_next_sheet)["id"] not in postponed_ids


def test_a_token_is_not_sent_unencrypted_by_default(fresh_demo, team_studio, monkeypatch):
    """The backend's loopback address stands in for one on a network."""
    monkeypatch.setattr("termloop.studio.client.registration.is_loopback", lambda _: False)
    for allow_http in (False, True):
        options = {"backend_url": team_studio.backend_url, "backend_host": "127.0.0.2", "allow_http": allow_http}
        with serve_studio(fresh_demo, team_studio.url, team_studio.login.token, **options) as session:
            lead = Annotator(session.address, team_studio.login.token)
            assert session.live == bool(lead.call("GET", f"ml/?project={lead.project}")) == allow_http
            assert ("--allow-http" in session.registration.problem) != allow_http
