"""Keyboard operation and phone layout of the labeling configurations, in Chromium on a stock Label Studio."""

import pytest
from playwright.sync_api import expect, sync_playwright

from studio_annotator import Annotator
from termloop.candidates.index import Attestation, Context
from termloop.project.review.questions import Question, SheetPlan
from termloop.project.review.tasks import Purpose
from termloop.studio.client.remote_project import read_label_config
from termloop.studio.tasks.sheet_data import build_sheet_data

BEFORE, AFTER = "When the discharge pressure is too high, the ", " opens and returns the fluid to the suction line."
ROW_VALUES = [f"r{number}" for number in range(1, 11)]
DESKTOP = {"viewport": {"width": 1366, "height": 768}}
# Label Studio's initial scale of 0.9 makes this 356 CSS pixels wide.
PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}

# A keystroke is (key, code, keyCode, shiftKey). keyCode follows the layout for letters and the position for digits.
QWERTY_DIGITS = [(digit, f"Digit{digit}", ord(digit), False) for digit in "1234567890"]
AZERTY_DIGITS = [(key, code, key_code, True) for key, code, key_code, _ in QWERTY_DIGITS]
AZERTY_SYMBOLS = [(key, *digit[1:]) for key, digit in zip("&é\"'(-è_çà", QWERTY_DIGITS, strict=True)]
NUMPAD_DIGITS = [(digit, f"Numpad{digit}", 96 + int(digit), False) for digit in "1234567890"]
AZERTY_CODES = {"a": "KeyQ", "z": "KeyW", "q": "KeyA", "w": "KeyZ"}
SHIFT_MODIFIER = 8


def build_letter_keystrokes(letters, codes):
    return [(key, codes.get(key.lower(), f"Key{key.upper()}"), ord(key.upper()), key.isupper()) for key in letters]


def send_keystrokes(page, keystrokes):
    session = page.context.new_cdp_session(page)
    shift_event = {"key": "Shift", "code": "ShiftLeft", "windowsVirtualKeyCode": 16}
    for key, code, key_code, shift in keystrokes:
        event = {"key": key, "code": code, "windowsVirtualKeyCode": key_code, "modifiers": SHIFT_MODIFIER * shift}
        events = [event | {"type": "keyDown", "text": key}, event | {"type": "keyUp"}]
        if shift:
            shift_down = shift_event | {"type": "rawKeyDown", "modifiers": SHIFT_MODIFIER}
            events = [shift_down, *events, shift_event | {"type": "keyUp"}]
        for parameters in events:
            session.send("Input.dispatchKeyEvent", parameters)
    session.detach()


def build_sheet(number):
    terms = [f"relief valve {letter}" for letter in "abcdefghij"]
    attestations = [Attestation(term, (term,), 1, 1, (Context(BEFORE, term, AFTER, "a.txt"),)) for term in terms]
    questions = [Question(attestation.term, attestation, 0.1) for attestation in attestations]
    return build_sheet_data(number, SheetPlan(Purpose.TRAINING, questions))


def build_previous_release_sheet():
    """Return task data with only the keys, the markup and the single hotkeys that already queued sheets have."""
    row_html = (
        '<span class="row"><kbd>{}</kbd><span class="name"><b dir="auto">valve</b></span>'
        f'<span class="sentence" dir="auto">{BEFORE}<mark>valve</mark>{AFTER}</span></span>'
    )
    return {
        "title": "Sheet 1",
        "terms": " | ".join(["valve"] * 10),
        "purpose": "teach",
        "hint": "Tick the terms.",
        "candidates": [
            {"value": value, "hotkey": key, "selected": False, "html": row_html.format(key)}
            for value, key in zip(ROW_VALUES, "1234567890", strict=True)
        ],
        "unsure": [
            {"value": value, "hotkey": key, "html": f"<kbd>{key.upper()}</kbd>"}
            for value, key in zip(ROW_VALUES, "qwertyuiop", strict=True)
        ],
    }


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        expect.set_options(timeout=60_000)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def storage_state(browser, team_studio):
    with browser.new_context() as context:
        url = f"{team_studio.url}/user/login/"
        context.request.get(url)
        csrf_token = next(cookie["value"] for cookie in context.cookies() if cookie["name"] == "csrftoken")
        form = {"email": team_studio.login.email, "password": team_studio.login.password}
        context.request.post(url, form=form | {"csrfmiddlewaretoken": csrf_token})
        return context.storage_state()


@pytest.fixture
def open_project(browser, storage_state, team_studio):
    """Import `tasks` into a new project, and open the label stream, or the first task if it has an annotation."""
    owner = Annotator(team_studio.url, team_studio.login.token)

    def open_project(tasks, device=DESKTOP, config_file="sheet.xml"):
        label_config = read_label_config(config_file)
        owner.project = owner.call("POST", "projects", title="Screens", label_config=label_config)["id"]
        owner.http.post(f"/api/projects/{owner.project}/import", json=tasks).raise_for_status()
        if "predictions" in tasks[0]:
            owner.call("PATCH", f"projects/{owner.project}/", model_version="round-0")
        page = browser.new_page(storage_state=storage_state, **device)
        page.set_default_timeout(60_000)
        page.route(lambda url: not url.startswith(team_studio.url), lambda route: route.abort())
        address = f"{team_studio.url}/projects/{owner.project}/data"
        if "annotations" in tasks[0]:
            page.goto(f"{address}?task={owner.tasks()[0]['id']}")
        else:
            page.goto(address)
            # The task table is wider than a phone, and Playwright does not pan the visual viewport to this button.
            page.get_by_text("Label All Tasks").dispatch_event("click")
        expect(page.locator(".termloop :is(.row, .passage)").first).to_be_visible()
        return page

    with owner.http:
        yield open_project
        for context in browser.contexts:
            context.close()
        owner.call("DELETE", f"projects/{owner.project}/")


def get_field(page):
    return page.get_by_placeholder("A missed or corrected term")


def assert_checked_rows(page, control, expected):
    choices = page.locator(".termloop .lsf-choices").nth(["ticks", "unsure"].index(control))
    expect(choices.locator("input:checked")).to_have_count(len(expected))
    assert choices.locator("input:checked").evaluate_all("inputs => inputs.map(input => input.name)") == expected


def save_annotation(page, action):
    """Call `action`, and return the stored annotation's values by control name."""
    with page.expect_response(
        lambda response: response.request.method in {"POST", "PATCH"} and "/annotations" in response.url
    ) as response:
        action()
    return {result["from_name"]: result["value"] for result in response.value.json()["result"]}


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def assert_fits_phone(page):
    """Assert that the page does not scroll horizontally, and that the submit button is on screen."""
    assert page.evaluate("document.documentElement.scrollWidth <= Math.ceil(visualViewport.width)")
    for button in page.locator(".lsf-controls button").all():
        expect(button).to_be_in_viewport(ratio=0.99)
    expect(page.locator("button[name=submit]")).to_be_in_viewport(ratio=0.99)


def test_consecutive_sheets_are_completed_by_keyboard(open_project):
    page = open_project([{"data": build_previous_release_sheet()}, {"data": build_sheet(2)}, {"data": build_sheet(3)}])
    for number in (1, 2):
        expect(page.locator(".termloop .title")).to_have_text(f"Sheet {number}")
        expect(page.locator(".termloop .row")).to_have_count(10)
        for locator in (page.locator(".termloop .row").last, get_field(page), page.locator(".termloop .keys")):
            expect(locator).to_be_in_viewport(ratio=0.99)
        press_keys(page, "1", "w", "Tab")
        expect(get_field(page)).to_be_focused()
        page.keyboard.type("Type 2 pump\n")
        expect(get_field(page)).to_be_empty()
        page.keyboard.type("no Enter")
        press_keys(page, "Tab", "0")
        assert save_annotation(page, lambda: press_keys(page, "Control+Enter")) == {
            "ticks": {"choices": ["r1", "r10"]},
            "unsure": {"choices": ["r2"]},
            "missed": {"text": ["Type 2 pump", "no Enter"]},
        }


def test_each_key_toggles_its_row_on_qwerty_and_azerty(open_project):
    page = open_project([{"data": build_sheet(1)}, {"data": build_sheet(2)}])
    # On the second sheet, a handler left over from the first would toggle a row twice.
    send_keystrokes(page, AZERTY_DIGITS[:1])
    assert save_annotation(page, lambda: press_keys(page, "Control+Enter")) == {"ticks": {"choices": ["r1"]}}
    expect(page.locator(".termloop .title")).to_have_text("Sheet 2")
    label_locator = page.locator(".termloop .lsf-choices").last.locator("kbd")
    expect(label_locator).to_have_text(list("QWERTYUIOP"))
    key_rows = [
        *(("ticks", keystrokes) for keystrokes in (QWERTY_DIGITS, AZERTY_DIGITS, AZERTY_SYMBOLS, NUMPAD_DIGITS)),
        ("unsure", build_letter_keystrokes("qwertyuiop", {})),
        *(("unsure", build_letter_keystrokes(row, AZERTY_CODES)) for row in ("qwertyuiop", "azertyuiop", "AZERTYUIOP")),
    ]
    # Even passes check the rows one by one, and odd passes uncheck them.
    for pass_index, (control, keystrokes) in enumerate(key_rows):
        for count, keystroke in enumerate(keystrokes, start=1):
            send_keystrokes(page, [keystroke])
            assert_checked_rows(page, control, ROW_VALUES[count:] if pass_index % 2 else ROW_VALUES[:count])
        assert_checked_rows(page, "unsure" if control == "ticks" else "ticks", [])


def test_pending_text_on_a_reopened_sheet_is_flagged_until_update_can_save_it(open_project):
    ticks = {"from_name": "ticks", "to_name": "sheet", "type": "choices", "value": {"choices": ["r1"]}}
    page = open_project([{"data": build_sheet(1), "annotations": [{"result": [ticks]}]}])
    update_button = page.locator("button[name=submit]")

    def get_warning():
        return page.locator(".lsf-controls").evaluate("element => getComputedStyle(element, '::before').content")

    assert_checked_rows(page, "ticks", ["r1"])
    assert get_warning() == "none"
    get_field(page).fill("shaft seal")
    expect(update_button).to_be_disabled()
    assert "Press Enter" in get_warning()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(update_button).to_be_enabled()
    get_field(page).fill("no Enter")
    assert get_warning() == "none"
    assert save_annotation(page, update_button.click) == {
        "ticks": {"choices": ["r1"]},
        "missed": {"text": ["shaft seal", "no Enter"]},
    }


@pytest.mark.parametrize("is_reopened", [False, True])
def test_a_sheet_is_completed_on_a_phone(open_project, is_reopened):
    task = {"data": build_previous_release_sheet()} | ({"annotations": [{"result": []}]} if is_reopened else {})
    page = open_project([task], PHONE)
    get_field(page).fill("shaft seal")
    assert_fits_phone(page)
    sentence = page.locator(".termloop .sentence").last
    line_count = sentence.evaluate("element => element.offsetHeight / parseFloat(getComputedStyle(element).lineHeight)")
    assert len(sentence.inner_text()) / line_count > 20
    sentence.tap()
    page.locator(".termloop .lsf-choices").last.locator("label").first.tap()
    assert save_annotation(page, page.locator("button[name=submit]").tap) == {
        "ticks": {"choices": ["r10"]},
        "unsure": {"choices": ["r1"]},
        "missed": {"text": ["shaft seal"]},
    }


def test_a_passage_fits_a_phone_and_its_hotkey_works_on_azerty(open_project):
    data = {"title": "Passage 1", "document": "manuals/pumps.txt", "passage": f"{BEFORE}valve{AFTER} " * 4}
    span = {"start": len(BEFORE), "end": len(BEFORE) + len("valve"), "labels": ["Term"]}
    result = {"from_name": "terms", "to_name": "passage", "type": "labels", "value": span}
    task = {"data": data, "predictions": [{"model_version": "round-0", "result": [result]}]}
    page = open_project([task], PHONE, "passage.xml")
    assert_fits_phone(page)
    assert page.locator(".termloop .passage").bounding_box()["width"] > 300
    send_keystrokes(page, AZERTY_DIGITS[:1])
    expect(page.locator(".termloop .lsf-label_selected")).to_contain_text("Term")
    press_keys(page, "1")
    expect(page.locator(".termloop .lsf-label_selected")).to_have_count(0)
    highlight = page.locator(".termloop .htx-highlight")
    highlight.tap()
    page.locator("#Info-draggable").tap()
    page.get_by_role("button", name="Delete selected region").tap()
    expect(highlight).to_have_count(0)
