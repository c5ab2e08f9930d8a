"""The progress page: one HTML document with its style, script and data inline."""

import gzip
import hashlib
import re
from base64 import b64encode
from datetime import UTC, datetime
from importlib.resources import read_text
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from termloop.constants import DEFAULT_DIRECTORY
from termloop.errors import TermloopError
from termloop.io.output_guard import check_replaceable, write_output
from termloop.project.progress import YIELD_WINDOW, progress
from termloop.project.project import Project
from termloop.project.verdicts.decisions import Status
from termloop.report.advice import build_advice
from termloop.web import charts, term_table
from termloop.web.term_table import DOWNLOADS, PREDICTIONS_DOWNLOAD, TermTable

MAX_STATIC_PREDICTIONS = 500
"""In the table that is displayed when the page's script does not run. That table is not paginated."""
_MAX_DISPUTES = 20
_COMMAND_PATTERN = re.compile(r"`([a-z-][a-z\d .-]+)`")


class RenderedPage(NamedTuple):
    """A page and its Content-Security-Policy, which allows only the page's own script and style."""

    html: str
    policy: str


def write_report(project: Project, path: str | Path, *, force: bool = False) -> None:
    """Write the progress page of `project` to `path`, as one file that needs no network.

    Runs a full round first if one is due. `force` replaces a file that is not Termloop's unchanged output.
    """
    path = Path(path)
    check_replaceable(path, project.exports, force=force)
    if path.suffix.lower() not in (".html", ".htm"):
        raise TermloopError(f"The report is a web page, so {path.name} needs the extension .html.")
    project.trainer.ensure_trained()
    html = render_page(project, served=False).html
    with write_output(path, project.exports, force=force) as temporary_path:
        temporary_path.write_text(html, "utf-8", "replace")


def render_page(project: Project, *, served: bool) -> RenderedPage:
    """Return the progress page of `project`, without training. Downloads are links if `served`, else embedded."""
    table, summary, directory_name = TermTable(project), progress(project), project.folder.resolve().name
    verdicts, rounds = project.verdicts.list_verdicts(), project.rounds()
    style, script = (read_text(__package__, f"templates/{name}") for name in ("page.css", "page.js"))
    policy = (
        f"default-src 'none'; script-src {_format_csp_hash(script)}; style-src {_format_csp_hash(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    names = [name for name in DOWNLOADS if (summary.predicted if name == PREDICTIONS_DOWNLOAD else summary.accepted)]
    files = {name: b64encode(gzip.compress(table.export_file(name), 6)).decode() for name in names if not served}
    html = _load_template().render(
        policy=policy,
        style=style,
        script=script,
        served=served,
        project_name="" if directory_name == DEFAULT_DIRECTORY else directory_name,
        now=datetime.now(UTC).isoformat(),
        progress=summary,
        advice=[_COMMAND_PATTERN.split(line) for line in build_advice(summary)],
        accepted_chart=charts.build_accepted_chart(verdicts, table.decisions),
        yield_chart=charts.build_yield_chart(verdicts),
        pseudo_label_chart=charts.build_pseudo_label_chart(rounds),
        rounds=rounds,
        disputes=table.list_decided(Status.DISPUTED)[:_MAX_DISPUTES],
        downloads={name: DOWNLOADS[name] for name in names},
        static_entries=table.list_entries(MAX_STATIC_PREDICTIONS),
        data=table.build_script_data() | {"files": files},
    )
    return RenderedPage(html, policy)


def _load_template() -> Template:
    loader = PackageLoader("termloop.web")
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    jinja.filters |= {"number": "{:,.0f}".format, "percent": "{:.0%}".format, "datetime": _format_datetime}
    jinja.globals |= {"YIELD_WINDOW": YIELD_WINDOW, "MAX_STATIC_PREDICTIONS": MAX_STATIC_PREDICTIONS}
    jinja.globals |= {"charts": charts, "term_table": term_table}
    return jinja.get_template("page.html")


def _format_datetime(timestamp: str) -> str:
    value = datetime.fromisoformat(timestamp)
    return f"{value.day} {value:%B %Y, %H:%M} UTC"


def _format_csp_hash(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
