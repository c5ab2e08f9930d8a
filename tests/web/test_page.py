import re
import time

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect
from typer import Typer
from typer.testing import CliRunner

from support import MANUAL, OFFLINE_SETTINGS, TERMS, VERDICTS, mirror_sheet, read_rows
from termloop import Document, Project, TermloopError, export_terms, progress
from termloop.cli.review import export_report
from termloop.learning.audit import AuditSample
from termloop.project.review.tasks import TaskRecord, TaskState
from termloop.project.rounds import Round
from termloop.project.verdicts.submissions import format_timestamp
from termloop.web.page import render_page, write_report

MARKUP = "</script><img src=x onerror=alert(1)> <!-- $& {{ 7*7 }} 😀"


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a project's report from disk. A console message, a script error or a network request fails the test."""
    page, errors, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: request.url == path.as_uri() or errors.append(request.url))

    def load_report(project):
        path.write_text(render_page(project, served=False).html, "utf-8")
        page.goto(path.as_uri())
        return page

    yield load_report
    page.close()
    assert not errors


@pytest.fixture
def reviewed_project(project):
    """Twelve sheets that include audit samples, one dispute, and five rounds of which the last failed."""
    project.record(VERDICTS, "annotator-1")
    project.record({"impeller": False, "fuel pump": True}, "annotator-2")
    terms = [project.snapshot.index.get_term(candidate) for candidate in range(len(project.snapshot.index))]
    terms = [term for term in terms if term not in VERDICTS and not re.search("pump|brake", term)][:120]
    for sheet_index in range(12):
        sheet_terms = tuple(terms[10 * sheet_index : 10 * sheet_index + 10])
        answers = tuple((term, row_index < 3) for row_index, term in enumerate(sheet_terms))
        sheet = TaskRecord(f"sheet:{sheet_index}", sheet_terms, TaskState.ANSWERED)
        mirror_sheet(project, sheet, answers, "annotator-3", 42, 4)
    samples = {term: AuditSample(0.3, bool(index % 2), 5.0, index) for index, term in enumerate(terms[:30])}
    project.tasks.add_audit_samples(samples)
    for index in range(5):
        error = f"OSError: {project.folder} is full" if index == 4 else None
        project.trainer._insert_round(
            Round(0, format_timestamp(), 1.5, 40, 90, index, 500 * index, error=error), time.perf_counter() - 1.5
        )
    return project


def get_visible_terms(page):
    return page.locator("#rows .term").all_inner_texts()


def get_cells(page, region):
    rows = page.get_by_role("region", name=region, exact=True).locator("tbody tr")
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.innerText))")


def download_file(page, label, directory):
    with page.expect_download() as download:
        page.get_by_role("button", name=label, exact=True).click()
    path = directory / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_a_new_project_shows_guesses_and_placeholders(project, open_report):
    page = open_report(project)
    for text in ("No verdicts yet", "No estimates yet", "No term is disputed", "No round yet", "nobody has checked"):
        expect(page.get_by_text(text).last).to_be_visible()
    assert set(page.locator("#rows .badge").all_inner_texts()) == {"Guess"}
    assert page.locator(".downloads button").all_inner_texts() == ["CSV with guesses"]


def test_the_page_shows_the_projects_statistics(reviewed_project, open_report):
    page, summary = open_report(reviewed_project), progress(reviewed_project)
    assert page.locator(".totals .figure").all_inner_texts() == ["42", str(summary.predicted), "1", "91"]
    expect(page.locator("#progress")).to_contain_text("42 checked terms from 136 verdicts")
    expect(page.locator("#progress")).to_contain_text("30% of the last 100 answers were yes")
    unfound = summary.estimate.unfound
    expect(page.locator(".estimate").first).to_contain_text(
        f"{unfound.value:.0f} likely {unfound.low:.0f} to {unfound.high:.0f}"
    )
    assert get_cells(page, "Annotators")[::2] == [
        ["annotator-3", "120", "12", "42 s", "40%"],
        ["annotator-2", "2", "0", "–", "–"],
    ]
    assert get_cells(page, "Agreement") == [["annotator-1 and annotator-2", "2", "50%", "0.00"]]
    assert get_cells(page, "Disputes")[0][:2] == ["impeller", "Yes: annotator-1\nNo: annotator-2"]
    page.get_by_text("Every round").click()
    failed_row, successful_row = get_cells(page, "Rounds")[:2]
    assert failed_row[-1] == "Failed"
    assert (successful_row[0], successful_row[2:]) == ("4", ["40", "90", "3", "1,500", "1.5 s"])
    expect(page.locator("#advice")).to_contain_text("Round 5 failed")
    assert str(reviewed_project.folder.parent) not in page.content()
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_table_is_searched_filtered_sorted_and_paged_by_keyboard(reviewed_project, open_report):
    page = open_report(reviewed_project)
    first_page = get_visible_terms(page)
    expect(page.locator("#guess-warning")).to_be_hidden()
    page.get_by_role("button", name="Next").press("Enter")
    expect(page.locator("#page-range")).to_have_text("11 to 20 of 42")
    assert not set(first_page) & set(get_visible_terms(page))
    page.select_option("#page-size", "50")
    page.select_option("#order", "alphabetical")
    expected_initials = sorted(entry.term[0].lower() for entry in reviewed_project.entries())
    assert [term[0].lower() for term in get_visible_terms(page)] == expected_initials
    page.get_by_role("searchbox").fill("FÜEL-pumps")
    assert get_visible_terms(page) == ["fuel pump"]
    expect(page.locator("#rows")).to_contain_text("Yes: annotator-1; annotator-2")
    page.get_by_role("searchbox").fill("brake")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert set(page.locator("#rows .badge").all_inner_texts()) == {"Guess"}
    assert all("brake" in term and term != "brake disc" for term in get_visible_terms(page))
    expect(page.locator("#guess-warning")).to_be_visible()
    page.get_by_role("searchbox").fill("customers rarely")
    page.get_by_role("radio", name="Disputed").check()
    page.get_by_role("button", name="under All").click()
    assert "customers rarely" in get_visible_terms(page)
    page.locator(".totals .disputed").click()
    assert get_visible_terms(page) == ["impeller"]


def test_a_download_equals_the_export(project, open_report, tmp_path):
    project.record(VERDICTS | {"=1+1": True})
    project.run_round()
    page = open_report(project)
    for label, scope in (("CSV", "accepted"), ("TBX", "accepted"), ("CSV with guesses", "predicted")):
        path = download_file(page, label, tmp_path)
        exported_path = path.with_stem("exported")
        export_terms(project, exported_path, scope)
        assert path.read_bytes() == exported_path.read_bytes()
    assert "'=1+1" in [row["term"] for row in read_rows(path)]
    column = load_workbook(download_file(page, "Excel", tmp_path)).active["A"][1:]
    assert {(cell.value, cell.data_type) for cell in column} == {(term, "s") for term in [*TERMS, "=1+1"]}


def test_user_text_is_escaped_and_directory_paths_are_omitted(open_report, tmp_path):
    text = f"A first page.\n𝛽 decay {MARKUP} is seen in a bubble chamber (BC) at once."
    documents = [Document(f"{tmp_path}/<b>$1.pdf", text, (0, 14)), Document(f"{tmp_path}/a.txt", MANUAL["pumps.txt"])]
    project = Project.create(documents, tmp_path / "R&D {{ x }}", OFFLINE_SETTINGS)
    project.record({"bubble chamber": True, f"typed {MARKUP}": True, "decay": True}, MARKUP)
    project.record({"decay": False})
    page = open_report(project)
    assert page.title() == "Terminology progress: R&D {{ x }}"
    assert get_visible_terms(page) == ["bubble chamber", f"typed {MARKUP}"]
    row = page.locator("#rows tr").first
    assert row.locator("mark").inner_text() == "bubble chamber"
    assert row.locator(".quote").inner_text() in text
    assert {"Abbreviation: BC", f"Yes: {MARKUP}", "<b>$1.pdf, p. 2"} <= set(row.locator(".aside").all_inner_texts())
    assert get_cells(page, "Disputes")[0][:2] == ["decay", f"Yes: {MARKUP}\nNo: lead"]
    assert page.locator("img, b").count() == 0
    assert str(tmp_path) not in page.content() + download_file(page, "CSV with guesses", tmp_path).read_text("utf-8")


def test_the_content_security_policy_blocks_injected_scripts(project, browser):
    page = browser.new_page()
    page.set_content(render_page(project, served=False).html.replace("<main>", "<main><script>window.ran = 1</script>"))
    assert get_visible_terms(page)
    assert page.evaluate("window.ran") is None


def test_the_command_runs_a_due_round_and_writes_only_html(project, tmp_path):
    project.record(VERDICTS)
    with pytest.raises(TermloopError, match=r"terms\.csv needs the extension \.html"):
        write_report(project, tmp_path / "terms.csv")
    with pytest.raises(TermloopError, match="is a directory"):
        write_report(project, tmp_path)
    assert not project.rounds()
    cli, path = Typer(), tmp_path / "Report.HTML"
    cli.command()(export_report)
    assert str(path) in CliRunner().invoke(cli, ["-o", str(path), "--project", str(project.folder)]).stdout
    assert "1 round so far" in path.read_text("utf-8")
