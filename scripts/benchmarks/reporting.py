"""Formats results as Markdown tables, and writes tables and plots into docs/."""

import re
from pathlib import Path

import numpy as np

from termloop.report.plots import save_plot

DOCS_DIRECTORY = Path(__file__).resolve().parents[2] / "docs"


def format_table(headings, rows):
    """Return a Markdown table of `rows` under `headings`."""
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def format_columns(columns):
    """Return a Markdown table of `columns`, which maps each heading to that column's cells by row title."""
    titles = next(iter(columns.values()))
    return format_table(["", *columns], [[title, *(cells[title] for cells in columns.values())] for title in titles])


def format_mean_std(values, scale=100, digits=1, sign=""):
    """Return "mean ± standard deviation" of `values`, one per seed, times `scale` and with `digits` decimals.

    `sign` is the sign option of the mean's format: "+" shows it for positive values too.
    """
    values = scale * np.asarray(values, float)
    return f"{values.mean():{sign}.{digits}f} ± {values.std(ddof=1):.{digits}f}"


def publish_tables(tables, page_name):
    """Print `tables`, and write each between `<!-- its key -->` and `<!-- /its key -->` in docs/`page_name`."""
    print(*tables.values(), sep="\n\n", flush=True)
    page = (DOCS_DIRECTORY / page_name).read_text("utf-8")
    for marker, table in tables.items():
        before, _, after = re.split(f"<!-- /?{marker} -->", page)
        page = f"{before}<!-- {marker} -->\n{table}\n<!-- /{marker} -->{after}"
    (DOCS_DIRECTORY / page_name).write_text(page, "utf-8")


def publish_plot(file_name, title, panels):
    """Draw `panels` under `title`, replacing docs/images/`file_name`."""
    save_plot(DOCS_DIRECTORY / "images" / file_name, title, panels, force=True)
