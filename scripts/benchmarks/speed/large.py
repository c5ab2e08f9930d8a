"""The 20 million words of the ACL Anthology: `init`, `add`, a round, and the recall that pruning loses."""

from benchmarks.corpora import iter_acl_papers, load_corpus
from benchmarks.reporting import format_columns
from benchmarks.speed.projects import record_gold_verdicts
from benchmarks.speed.timing import measure_termloop, time_full_round, time_quick_round
from termloop import Project


def build_tables(workspace):
    """Return the table "large", measured in `workspace`."""
    all_papers = list(iter_acl_papers(workspace.data_directory))
    gold, columns = load_corpus(workspace.data_directory, "ACL RD-TEC 1.0"), {}
    for heading, papers in {"A tenth": all_papers[::10], "All": all_papers}.items():
        directory = workspace.scratch_directory / heading
        initial_path, added_path = directory.with_suffix(".jsonl"), directory.with_suffix(".added.jsonl")
        initial_path.write_bytes(b"".join(paper for i, paper in enumerate(papers) if i % 100 != 50))
        added_path.write_bytes(b"".join(papers[50::100]))
        column = {
            "`init`, on 99% of the papers": measure_termloop(
                "init", initial_path, "--no-encoder", "--project", directory
            )
        }
        column["Recall of the valid terms that occur"] = _measure_recall(Project(directory), gold)
        column["`add` of the other 1%"] = measure_termloop("add", added_path, "--project", directory)
        record_gold_verdicts(Project(directory), gold, 1000)
        # Switched on only now, so that it runs in the measured process and not in the background.
        Project(directory).set_encoder(True)
        column["The first `round`, with the encoder's pass"] = measure_termloop("round", "--project", directory)
        column["A quick round at 1,000 verdicts"] = time_quick_round(Project(directory))
        column["A full round"] = time_full_round(Project(directory))
        column["`status`"] = measure_termloop("status", "--project", directory)
        columns[heading] = column
    return {"large": format_columns(columns)}


def _measure_recall(project: Project, gold):
    index = project.snapshot.index
    attested = project.snapshot.concordance.index_terms(sorted(gold.terms), index)
    is_candidate = index.find_candidates(list(map(attested.get_term, range(len(attested))))) >= 0
    return f"{is_candidate.mean():.3f}; {is_candidate[attested.frequency >= 5].mean():.3f} of those seen five times"
