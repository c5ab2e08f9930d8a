"""The progress page and its downloads, as routes of the backend. None trains or waits for a round."""

import gzip
from io import BytesIO
from threading import Lock

from flask import Flask, Response, abort, request, send_file

from termloop.project.project import Project
from termloop.web.page import render_page
from termloop.web.term_table import DOWNLOADS, TermTable

_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}


def add_routes(app: Flask, project: Project) -> None:
    """Serve the progress page of `project` at `/` of `app`, and its downloads. `app` must authenticate requests."""
    # Rendering is serialized, so that many page loads take no more CPU from the annotators' requests than one does.
    render_lock = Lock()

    @app.get("/")
    def get_progress_page() -> Response:
        with render_lock:
            page = render_page(project, served=True)
        response = Response(page.html.encode(errors="replace"), mimetype="text/html", headers=_HEADERS)
        response.headers["Content-Security-Policy"] = f"{page.policy}; frame-ancestors 'none'"
        if request.accept_encodings["gzip"]:
            response.data, response.content_encoding = gzip.compress(response.data, 3), "gzip"
        return response

    @app.get("/downloads/<name>")
    def get_download(name: str) -> Response:
        if name not in DOWNLOADS:
            abort(404, f"The downloads are {', '.join(DOWNLOADS)}.")
        with render_lock:
            content = TermTable(project).export_file(name)
        response = send_file(BytesIO(content), as_attachment=True, download_name=name)
        response.headers.update(_HEADERS)
        return response
