"""The effect of page layout: ACTER's corruption texts as plain text, as two-column PDF and as Word files."""

from benchmarks.corpora import load_corpus
from benchmarks.layout import compare_formats
from benchmarks.reporting import format_table


def build_tables(workspace):
    """Return the table "layout", measured in `workspace`."""
    rows = []
    for name, scores in workspace.map_parallel(_score_set, ["corp en", "corp fr", "corp nl"]).items():
        recalls = [f"{score.recall:.3f}" for score in scores.values()]
        rows.append([name, *recalls, *(f"{scores[suffix].stray_share:.1%}" for suffix in (".pdf", ".docx"))])
    headings = ["Set", "Recall, text", "Recall, PDF", "Recall, DOCX", "Stray candidates, PDF", "Stray candidates, DOCX"]
    return {"layout": format_table(headings, rows)}


def _score_set(workspace, name):
    return compare_formats(load_corpus(workspace.data_directory, name), workspace.scratch_directory / f"layout-{name}")
