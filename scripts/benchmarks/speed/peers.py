"""Time and memory from text files to a ranked list, for Termloop and for JATE, each with its defaults."""

from benchmarks.reporting import format_table
from benchmarks.speed.projects import CORPORA, write_texts
from benchmarks.speed.timing import measure_process, measure_termloop


def build_tables(workspace):
    """Return the table "peers", measured in `workspace`."""
    rows, output_path = [], workspace.scratch_directory / "terms.csv"
    measure_termloop("extract", write_texts(workspace, "htfl en"), "-o", output_path)  # downloads the word table
    for name in CORPORA:
        termloop = measure_termloop("extract", write_texts(workspace, name), "-o", output_path)
        jate = measure_process(workspace.jate, "corpus", write_texts(workspace, name), "--output", "csv")
        ratios = f"{jate.seconds / termloop.seconds:.1f}", f"{termloop.peak_bytes / jate.peak_bytes:.0%}"
        rows.append([name, termloop, jate, *ratios])
    headings = ["Corpus", "`termloop extract`", "`jate corpus`", "Times faster", "Share of memory"]
    return {"peers": format_table(headings, rows)}
