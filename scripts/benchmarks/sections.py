"""Runs the sections of `quality` and `speed`: modules whose `build_tables(workspace)` returns tables by marker."""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from benchmarks.reporting import publish_tables

_PAGES = {"quality": "figures.md", "speed": "speed.md"}


@dataclass(frozen=True)
class Workspace:
    """The directories and command-line options of one run."""

    data_directory: Path
    scratch_directory: Path
    tagger: str = ""
    jate: str = ""
    workers: int = 1

    def map_parallel(self, function, cases):
        """Return `function(self, case)` by case, for each of `cases`, computed in `workers` processes."""
        results = {}
        with ProcessPoolExecutor(self.workers, get_context("spawn")) as pool:
            for case, result in zip(cases, pool.map(partial(function, self), cases), strict=True):
                results[case] = result
                print(f"{function.__name__} {len(results)}/{len(cases)} {case}", file=sys.stderr)
        return results


def run_sections(suite, sections, data_directory, scratch=None, **options):
    """Run the `sections` of `suite` on the corpora in `data_directory`, and publish the tables of each as it ends.

    `scratch` is a directory to use instead of a temporary one. `options` are the other fields of `Workspace`.
    """
    with tempfile.TemporaryDirectory() as temporary_directory:
        workspace = Workspace(data_directory.resolve(), scratch or Path(temporary_directory), **options)
        workspace.scratch_directory.mkdir(exist_ok=True)
        for section in sections:
            publish_tables(import_module(f"benchmarks.{suite}.{section}").build_tables(workspace), _PAGES[suite])
