"""The progress page's table of terms, opened from disk in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from support import VERDICTS
from termloop import progress, settle
from termloop.web import page as report_page
from termloop.web import term_table

MARKUP = "<img src=x onerror=alert(1)>@<b>{{ 7*7 }}"
# The text of each rendered line of an element.
GET_LINES_SCRIPT = """element => {
  const lines = new Map(), range = new Range(), walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    [...walker.currentNode.data].forEach((character, index) => {
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + 1);
      const top = Math.round(range.getBoundingClientRect().top);
      lines.set(top, (lines.get(top) ?? "") + character);
    });
  }
  return [...lines.values()];
}"""


@pytest.fixture
def open_report(browser, project, tmp_path):
    def load_report(script="enabled"):
        html = report_page.render_page(project, served=False).html
        if script == "stripped":
            html = re.sub("<script.*?</script>", "", html, flags=re.DOTALL)
        path = tmp_path / "report.html"
        path.write_text(html, "utf-8")
        page = browser.new_page(java_script_enabled=script != "disabled")
        page.goto(path.as_uri())
        if script == "enabled":
            page.get_by_role("radio", name="All").check()
        return page

    yield load_report
    for context in browser.contexts:
        context.close()


def get_status_lines(page, term):
    if page.get_by_role("searchbox").is_visible():
        page.get_by_role("searchbox").fill(term)
    row = page.locator(".terms tr").filter(has=page.locator(".term").get_by_text(term, exact=True))
    return row.locator("td").first.locator(".badge, .aside").all_inner_texts()


@pytest.mark.parametrize("script", ["enabled", "disabled"])
def test_a_ruling_is_distinct_from_a_tie(project, open_report, script):
    project.record({"impeller": False, "cavitation": True, "fuel pump": True, "flow rate": True}, "ann")
    project.record({"cavitation": True, "fuel pump": False}, "bob")
    project.record({"flow rate": True})
    settle(project, "impeller", True)
    settle(project, "cavitation", False)
    page = open_report(script)
    assert get_status_lines(page, "impeller") == ["Checked", "Ruling by lead", "No, overruled: ann"]
    assert get_status_lines(page, "cavitation") == ["Rejected", "Ruling by lead", "Yes, overruled: ann; bob"]
    assert get_status_lines(page, "fuel pump") == ["Disputed", "Yes: ann", "No: bob"]
    assert get_status_lines(page, "flow rate") == ["Checked", "Yes: ann; lead"]


@pytest.mark.parametrize("script", ["enabled", "disabled"])
@pytest.mark.parametrize("width", [1366, 980, 320])
def test_an_email_address_wraps_only_before_the_at_sign(project, open_report, script, width):
    short_address = "second.annotator@example.org"
    long_address = "terminology.department.annotator@translation.services.example.org"
    for address in (short_address, long_address):
        project.record({"impeller": True}, address)
    page = open_report(script)
    page.set_viewport_size({"width": width, "height": 768})
    lines = [name.evaluate(GET_LINES_SCRIPT) for name in page.locator(".terms .annotator").all()]
    assert lines == [[f"{short_address};"], re.split("(?=@)", long_address)]
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_search_ignores_hyphens_and_spaces(project, open_report):
    project.record(dict.fromkeys(["follow-up", "follow-up visit", "checkup", "data set"], True))
    page = open_report()
    expected_terms = {
        "followup": ["follow-up", "follow-up visit"],
        "follow up": ["follow-up", "follow-up visit"],
        "upvisit": ["follow-up visit"],
        "check-up": ["checkup"],
        "dataset": ["data set"],
        "llow-u": ["follow-up", "follow-up visit"],
        "wupv": [],
    }
    for query, expected in expected_terms.items():
        page.get_by_role("searchbox").fill(query)
        assert page.locator(".term").all_inner_texts() == expected, query


@pytest.mark.parametrize("script", ["disabled", "stripped"])
def test_terms_are_listed_without_the_script(project, open_report, script, monkeypatch):
    monkeypatch.setattr(report_page, "MAX_STATIC_PREDICTIONS", 3)
    verdicts = VERDICTS | {MARKUP: True}
    project.record(verdicts, MARKUP)
    page = open_report(script)
    expect(page.locator(".term").first).to_be_visible()
    for status, answer in (("accepted", True), ("rejected", False)):
        expected = {term for term, accepted in verdicts.items() if accepted == answer}
        assert set(page.locator(f".terms .{status} .term").all_inner_texts()) == expected
    assert page.locator(".terms .predicted .badge").all_inner_texts() == ["Guess"] * 3
    expect(page.locator("#terms")).to_contain_text(f"likeliest 3 of {progress(project).predicted} guesses")
    assert get_status_lines(page, MARKUP) == ["Checked", f"Yes: {MARKUP}"]
    assert page.locator("img, b").count() == 0
    assert page.locator("#terms :is(button, input, select):visible").count() == 0


def test_the_guess_limit_applies_to_the_table_but_not_the_download(project, monkeypatch):
    monkeypatch.setattr(term_table, "MAX_PREDICTIONS", 3)
    table = term_table.TermTable(project)
    assert len(table.build_script_data()["rows"]) == 3
    assert len(table.export_file(term_table.PREDICTIONS_DOWNLOAD).splitlines()) - 1 == progress(project).predicted > 3


def test_a_count_of_one_is_singular(project, open_report):
    project.record({"impeller": True})
    text = open_report().locator("body").inner_text()
    assert "1 checked term from 1 verdict." in text
    assert not re.findall(r"(?<![\d,.])1 (?:checked |more )?(?:term|verdict|document|round|context|candidate)s", text)
