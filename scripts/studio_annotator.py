"""A scripted annotator on Label Studio's own API, for the live benchmark, the stress test and the tests."""

from urllib.parse import urljoin

import httpx

PASSWORD = "a scripted annotator"


class Annotator:
    """One user's client for one Label Studio project."""

    def __init__(self, url, token):
        """Log in with the legacy `token`. `url` is the project's, as `termloop start` prints it, or the server's."""
        server_url, _, page = url.partition("/projects/")
        self.project = int(page.partition("/")[0] or 0)
        headers = {"Authorization": f"Token {token}"}
        self.http = httpx.Client(base_url=server_url, headers=headers, trust_env=False, timeout=60)

    def call(self, method, path, **json):
        """Send a `method` request with the body `json` to /api/`path`. Returns the response's JSON, if any."""
        response = self.http.request(method, f"/api/{path}", json=json or None).raise_for_status()
        return response.json() if response.content else None

    def fetch_invitation_url(self):
        """Return the URL at which new users sign up."""
        return urljoin(str(self.http.base_url), self.call("GET", "invite")["invite_url"])

    def fetch_next_sheet(self):
        """Return the task that Label All Tasks would open, or None if the queue is empty."""
        response = self.http.get(f"/api/projects/{self.project}/next")
        return None if response.status_code == httpx.codes.NOT_FOUND else response.raise_for_status().json()

    def tasks(self):
        """Return the project's first 1,000 tasks, with all their fields."""
        return self.call("GET", f"tasks?project={self.project}&fields=all&page_size=1000")["tasks"]

    def submit(self, task, accepted, unsure=(), **fields):
        """Annotate `task` with the terms `accepted` and `unsure`, and extra `fields`. Returns the annotation."""
        result = build_choices_result(task, accepted) + build_choices_result(task, unsure, "unsure")
        return self.call("POST", f"tasks/{task['id']}/annotations/", result=result, **fields)


def sign_up(invitation, email):
    """Create an account for `email` through the form at the URL `invitation`. Returns its legacy token."""
    with httpx.Client(trust_env=False, timeout=60) as client:
        client.get(invitation).raise_for_status()
        form = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
        client.post(invitation, data=form)
        return client.get(urljoin(invitation, "/api/current-user/token")).raise_for_status().json()["token"]


def get_task_terms(task):
    """Return the terms of the sheet `task`, in row order."""
    return task["data"]["terms"].split(" | ")


def build_choices_result(task, terms, control="ticks"):
    """Return an annotation result that selects the rows of `terms` in the `control` of the sheet `task`."""
    rows = [
        row["value"]
        for row, term in zip(task["data"]["candidates"], get_task_terms(task), strict=True)
        if term in terms
    ]
    return [{"from_name": control, "to_name": "sheet", "type": "choices", "value": {"choices": rows}}]
