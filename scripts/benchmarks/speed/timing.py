"""The wall-clock time of calls, and the time and peak memory of processes."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import psutil


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int
    """The peak resident memory of the process and its children together."""

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.peak_bytes / 1e9:.2f} GB"


def measure_process(*command):
    """Run `command` and return its `Usage`. If it fails, exit with its standard error."""
    with tempfile.TemporaryFile() as stderr:
        start_time, peak_bytes = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=stderr)
        while process.poll() is None:
            with suppress(psutil.Error):
                processes = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in processes))
            # Polling at 2% of the elapsed time is precise for a short process, and takes little CPU from a long one.
            time.sleep(min((time.perf_counter() - start_time) / 50, 0.1))
        seconds = time.perf_counter() - start_time
        stderr.seek(0)
        if process.returncode:
            sys.exit(f"{command} failed:\n{stderr.read().decode()}")
    return Usage(seconds, peak_bytes)


def measure_termloop(*arguments):
    """Run `termloop` with `arguments` and return its `Usage`."""
    return measure_process(sys.executable, "-m", "termloop", *arguments)


def time_call(function, *arguments):
    """Return the seconds that `function` takes on `arguments`."""
    start_time = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start_time


def time_quick_round(project):
    """Return as a table cell the median time of three quick rounds of `project`, each after one more verdict."""
    project.trainer.preload_learner()
    durations = []
    for question in project.ask(3):
        project.record({question.term: bool(question.suggestion)})
        durations.append(time_call(project.trainer.ensure_updated))
    return f"{median(durations):.2f} s"


def time_full_round(project):
    """Return as a table cell the time of a full round of `project`, not counting the learner's imports."""
    project.trainer.preload_learner()
    return f"{time_call(project.run_round):.1f} s"
