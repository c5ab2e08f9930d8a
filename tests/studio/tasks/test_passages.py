import json
import re
import shutil
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from studio_annotator import Annotator
from support import OFFLINE_SETTINGS, get_statuses, wait_until
from termloop import Document, Project, serve_studio, start_studio
from termloop.project.model_registry import ModelRegistry
from termloop.project.verdicts.mirroring import mirror_tasks
from termloop.studio.backend.app import create_app
from termloop.studio.backend.credentials import BackendLogin
from termloop.studio.client.remote_project import read_label_config
from termloop.studio.tasks.passages import MAX_CHARACTERS, PassageTasks
from termloop.studio.tasks.registry import create_task_kinds

PASSAGE_CONFIG = read_label_config("passage.xml")
CUSTOM_CONFIG = """<View>
  <Text name="heading" value="$title"/>
  <Labels name="kind" toName="body"><Label value="Person"/><Label value="TERM"/></Labels>
  <Text name="body" value="$content"/>
</View>"""
TEXT = "😀 A worn impeller lowers the flow  rate weekly, and cavitation follows."


def build_span(words, text=TEXT):
    start = text.index(words)
    value = {"start": start, "end": start + len(words), "text": "not to be trusted", "labels": ["Term"]}
    return {"from_name": "terms", "to_name": "passage", "type": "labels", "value": value}


def predict_results(project, *terms):
    """Return the prediction's results for `TEXT`, if the model predicts only `terms`."""
    model = project.trainer.get_model()
    model.probabilities[:] = 0
    model.probabilities[project.snapshot.index.find_candidates(terms)] = 0.8
    return PassageTasks(project, "learn").predict(PASSAGE_CONFIG, [build_task()])[0]["result"]


def remove_spans(results, *texts):
    return [result for result in results if result["value"]["text"] not in texts]


def build_task(*annotations, **fields):
    defaults = {"id": 1, "completed_by": 1, "updated_at": "2026-01-01T00:00:00Z", "lead_time": 20}
    data = {"termloop": "key", "passage": TEXT, "asks": ["weekly"]}
    return {"id": 1, "data": data, "annotations": [defaults | annotation for annotation in annotations], **fields}


def read_passage(project, task):
    mirrored = PassageTasks(project, "learn").parse_task(task, {1: "ann"})
    answer_lists = [annotation.answers for annotation in mirrored.annotations if annotation.was_read]
    return mirrored.record.state, [{answer.term: answer.accepted for answer in answers} for answers in answer_lists]


def test_an_annotation_is_read_identically_after_its_verdicts_have_been_stored(project):
    project.record({"cavitation": True})
    answered = build_task(
        {"result": [*remove_spans(predict_results(project, "impeller", "weekly"), "weekly"), build_span("flow  rate")]}
    )
    expected = ("answered", [{"weekly": False, "impeller": True, "flow rate": True}])
    assert read_passage(project, answered) == expected
    mirrored = PassageTasks(project, "learn").parse_task(answered, {1: "ann"})
    mirror_tasks(project, [mirrored])
    project.run_round()
    assert read_passage(project, answered) == expected


def test_an_annotation_without_the_hidden_field_is_read_against_its_prediction(project):
    predictions = [
        {"id": 7, "result": predict_results(project, "weekly")},
        {"id": 8, "result": predict_results(project, "impeller")},
    ]
    cleared = build_task({"result": [], "parent_prediction": 7}, predictions=predictions)
    assert read_passage(project, cleared) == ("answered", [{"weekly": False}])
    never_shown = build_task({"result": [build_span("cavitation")], "parent_prediction": None}, predictions=predictions)
    assert read_passage(project, never_shown) == ("answered", [{"cavitation": True}])


def test_a_skip_or_an_unread_passage_gives_no_verdict(project):
    shown = predict_results(project, "impeller")
    assert read_passage(project, build_task()) == ("open", [])
    assert read_passage(project, build_task({"result": shown, "was_cancelled": True})) == ("skipped", [])
    assert read_passage(project, build_task({"result": shown, "lead_time": 0.5})) == ("unread", [])
    assert read_passage(project, build_task({"result": shown, "lead_time": None})) == ("answered", [{"impeller": True}])
    changed = build_task({"result": remove_spans(shown, "impeller"), "lead_time": 0.5})
    assert read_passage(project, changed) == ("answered", [{"impeller": False}])
    assert PassageTasks(project, "learn").parse_task({"data": {"termloop": "key", "terms": "a | b"}}, {}) is None


ANY_JSON = st.recursive(st.none() | st.integers(-9, 99) | st.floats() | st.text(max_size=3), st.lists, max_leaves=6)
OFFSETS = st.integers(-9, 99)
SPAN_VALUES = st.fixed_dictionaries(
    {"start": OFFSETS, "end": OFFSETS | ANY_JSON, "labels": st.just(["Term"]) | ANY_JSON}
)
SHOWN_SPANS = st.lists(st.tuples(OFFSETS, OFFSETS, st.booleans()))
SHOWN_VALUES = (SHOWN_SPANS | ANY_JSON).map(lambda spans: {"text": [json.dumps(spans)]})
RESULTS = st.fixed_dictionaries(
    {"from_name": st.just("termloop_shown"), "value": SPAN_VALUES | SHOWN_VALUES | ANY_JSON}
)


@given(st.lists(RESULTS | ANY_JSON, max_size=4) | ANY_JSON)
def test_malformed_results_give_verdicts_only_on_text_in_the_passage(template_directory, result):
    _, (verdicts,) = read_passage(Project(template_directory), build_task({"result": result}))
    assert all(term and term in " ".join(TEXT.split()) for term in verdicts)


@pytest.fixture
def predict(project):
    project.record({"bubble chamber": True, "flow meter": True, "describes": False})
    project.trainer.get_model().probabilities[:] = 0
    login = BackendLogin("secret")
    client = create_app(project, list(create_task_kinds(project, "learn").values()), login, Mock()).test_client()

    def post(config, *task_data):
        body = {"label_config": config, "tasks": [{"data": data} for data in task_data]}
        return client.post("/predict", json=body, headers={"Authorization": login.authorization})

    return post


def test_a_custom_project_gets_one_prediction_for_each_task_with_its_tag_names(predict):
    texts = ["𝛽 decay\r\nin a bubble chamber", "It describes nothing.", None, 5, "a flow  meter"]
    predictions = predict(CUSTOM_CONFIG, *({"title": "flow meter", "content": text} for text in texts)).json["results"]
    assert [[result["value"] for result in prediction["result"]] for prediction in predictions] == [
        [{"start": 14, "end": 28, "text": "bubble chamber", "labels": ["TERM"]}],
        [],
        [],
        [],
        [{"start": 2, "end": 13, "text": "flow  meter", "labels": ["TERM"]}],
    ]
    results = [result for prediction in predictions for result in prediction["result"]]
    assert {(result["from_name"], result["to_name"]) for result in results} == {("kind", "body")}
    assert {prediction["model_version"] for prediction in predictions} == {"round-0"}


@pytest.mark.parametrize(
    ("old", "new", "data", "label"),
    [
        ("TERM", "Place", {"content": "flow meter"}, "Person"),
        ('"TERM"', '"Term" alias="T"', {"content": "flow meter"}, "T"),
        ("$content", "$page.body", {"page": {"body": "flow meter"}}, "TERM"),
    ],
)
def test_other_ways_to_name_the_label_and_the_text(predict, old, new, data, label):
    (prediction,) = predict(CUSTOM_CONFIG.replace(old, new), data).json["results"]
    assert [result["value"]["labels"] for result in prediction["result"]] == [[label]]


@pytest.mark.parametrize(
    "config",
    [
        "<View",
        CUSTOM_CONFIG.replace("Labels", "Choices"),
        CUSTOM_CONFIG.replace("<Text", "<HyperText"),
        CUSTOM_CONFIG.replace('"$content"', '"$content" valueType="url"'),
        re.sub("<Label .*?>", "", CUSTOM_CONFIG),
    ],
    ids=["damaged", "choices", "markup", "text at an address", "no label"],
)
def test_a_configuration_without_span_labels_is_rejected(predict, config):
    response = predict(config, {"content": "flow meter"})
    assert response.status_code == 422
    assert "labeling configuration" in response.json["error"]


def test_oversized_text_is_rejected(predict):
    response = predict(CUSTOM_CONFIG, {"content": "x" * (MAX_CHARACTERS + 1)})
    assert response.status_code == 413
    assert "5,000,000 characters" in response.json["error"]


def test_a_label_studio_that_cannot_call_the_backend_gets_the_highlights_uploaded(fresh_demo, team_studio):
    with serve_studio(fresh_demo, team_studio.url, team_studio.login.token, tasks="passages") as session:
        assert not session.live
        annotator = Annotator(session.address, team_studio.login.token)
        passage = annotator.fetch_next_sheet()
        shown = passage["predictions"][0]["result"]
        removed_term = shown[0]["value"]["text"]
        annotator.call("POST", f"tasks/{passage['id']}/annotations/", result=remove_spans(shown, removed_term))
        assert wait_until(lambda: get_statuses(fresh_demo))[removed_term] == "rejected"
        wait_until(lambda: [task.state for task in fresh_demo.tasks.list_tasks()].count("open") >= 4)


PASSAGE = "𝛽 decay <b>x<y</b> & US$5 $title 😀 fills a bubble chamber, so the vacuum pump and a flow meter run weekly."
HIGHLIGHT_SELECTOR = ".lsf-main-view .htx-highlight"
ENDPOINTS_SCRIPT = """(root, words) => {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), range = new Range();
  while (!walker.nextNode().data.includes(words));
  const node = walker.currentNode, start = node.data.indexOf(words);
  range.setStart(node, start);
  range.setEnd(node, start + words.length);
  const boxes = [...range.getClientRects()], first = boxes[0], last = boxes.at(-1);
  return [[first.left + 1, first.top + first.height / 2], [last.right - 1, last.top + last.height / 2]];
}"""


@pytest.fixture(scope="module")
def live_session(demo_template, tmp_path_factory, port):
    documents = [Document("<i>a</i> $passage.txt", PASSAGE)]
    project = Project.create(documents, tmp_path_factory.mktemp("spans") / "project", OFFLINE_SETTINGS)
    non_terms = {entry.term for entry in project.entries("all")} - {"bubble chamber", "weekly", "vacuum pump"}
    project.record(dict.fromkeys(non_terms, False) | {"flow meter": True}, "colleague")
    model = project.trainer.ensure_trained().model
    model.probabilities[project.snapshot.index.find_candidates(["bubble chamber", "weekly", "vacuum pump"])] = (
        0.8,
        0.6,
        0.1,
    )
    ModelRegistry(project.folder, project.settings).publish_model(project.snapshot, model)
    shutil.copytree(demo_template / "label-studio", project.folder / "label-studio")
    with start_studio(project, port, tasks="passages") as session:
        yield project, session


def drag_over_text(page, hotkey, words):
    page.keyboard.press(hotkey)
    start, end = page.locator(".lsf-main-view").evaluate(ENDPOINTS_SCRIPT, words)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_a_passage_is_corrected_with_the_mouse_over_two_page_loads(live_session, page, log_in):
    project, session = live_session
    log_in(session.address, session.login.email, session.login.password)
    page.get_by_text("Label All Tasks").click()
    expect(page.locator(HIGHLIGHT_SELECTOR)).to_have_text(["bubble chamber", "flow meter", "weekly"])
    expect(page.locator(".termloop .passage")).to_have_text(PASSAGE)
    expect(page.get_by_text("<i>a</i> $passage.txt")).to_be_visible()
    with page.expect_response(lambda response: response.request.method == "POST" and "/drafts" in response.url):
        page.locator(HIGHLIGHT_SELECTOR, has_text="weekly").click()
        page.keyboard.press("Backspace")

    page.goto(session.address)
    page.get_by_text("Label All Tasks").click()
    expect(page.locator(HIGHLIGHT_SELECTOR)).to_have_text(["bubble chamber", "flow meter"])
    drag_over_text(page, "1", "acuum pum")
    expect(page.locator(HIGHLIGHT_SELECTOR)).to_have_text(["bubble chamber", "vacuum pump", "flow meter"])
    page.keyboard.press("Control+Enter")

    def get_new_verdicts():
        verdicts = project.verdicts.list_verdicts()
        return {verdict.term: verdict.accepted for verdict in verdicts if verdict.annotator != "colleague"}

    assert wait_until(get_new_verdicts) == {"bubble chamber": True, "vacuum pump": True, "weekly": False}
    assert get_statuses(project)["flow meter"] == "accepted"


def test_the_browser_and_the_stored_spans_agree_in_a_custom_project(live_session, page, log_in):
    project, session = live_session
    text = " 𝛽 decay\r\nin a bubble chamber 👩‍🔬 by a flow  meter, <b>$title</b> and a cafe\u0301 filter, sluice gate"
    project.record({"bubble chamber": True, "café filter": True}, "colleague")
    owner, login = Annotator(session.address, session.login.token), session.backend_login
    owner.project = owner.call("POST", "projects", title="Their own", label_config=CUSTOM_CONFIG)["id"]
    credentials = {"auth_method": "BASIC_AUTH", "basic_auth_user": login.user, "basic_auth_pass": login.password}
    owner.call("POST", "ml", project=owner.project, url=session.backend_url, title="Terms", **credentials)
    owner.call("POST", f"projects/{owner.project}/import", title="One", content=text)

    address = re.sub(r"projects/\d+", f"projects/{owner.project}", session.address)
    log_in(address, session.login.email, session.login.password)
    page.get_by_text("Label All Tasks").click()
    expected = ["bubble chamber", "flow  meter", "cafe\u0301 filter"]
    expect(page.locator(HIGHLIGHT_SELECTOR).first).to_be_visible()
    drag_over_text(page, "2", "sluice gate")
    expect(page.locator(HIGHLIGHT_SELECTOR).last).to_have_text("sluice gate")
    shown = page.locator(HIGHLIGHT_SELECTOR).all_text_contents()
    page.keyboard.press("Control+Enter")
    (annotation,) = wait_until(lambda: owner.tasks()[0]["annotations"])
    assert [text[result["value"]["start"] : result["value"]["end"]] for result in annotation["result"]] == shown
    assert set(shown) >= {*expected, "sluice gate"}
