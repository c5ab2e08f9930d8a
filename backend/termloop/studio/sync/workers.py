"""The background threads: for synchronization, for quick rounds and for full rounds. None blocks another."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from termloop.errors import TermloopError
from termloop.project.project import Project
from termloop.project.rounds import Round
from termloop.project.verdicts.decisions import Status
from termloop.studio.sync.synchronizer import Synchronizer

log = logging.getLogger(__name__)

_MIN_FULL_SYNC_INTERVAL_SECONDS = 30
# The share of the time that periodic full syncs may take. They list every task, which is slow in a large project.
_MAX_FULL_SYNC_SHARE = 0.05
_MAX_BLOCK_SECONDS = 0.8  # Label Studio's webhook timeout is 1 s
# An incremental pull detects these changes. Any other event needs a full sync.
_INCREMENTAL_EVENTS = ("ANNOTATION_CREATED", "ANNOTATION_UPDATED")


class BackgroundWorkers:
    """Runs the sync loop and the two training loops, and wakes them on webhook events."""

    def __init__(self, project: Project) -> None:
        """`project` is the project to train. No thread starts until `run_threads`."""
        self._project = project
        self._pull_requested = threading.Event()
        self._full_sync_requested = threading.Event()
        self._training_requested = threading.Event()
        self._full_round_requested = threading.Event()
        self._round_forced = threading.Event()
        self._stop_requested = threading.Event()
        self._condition = threading.Condition()
        """Guards writes to the four counters below."""
        self._submission_count = 0
        self._started_pull = self._finished_pull = 0
        """The sequence numbers of the last pulls that started and finished."""
        self._submission_limit: float = math.inf
        """The value of `_submission_count` at which the queue would be empty."""

    def handle_event(self, action: str, await_pull: bool) -> None:
        """Request a pull for the webhook event `action`.

        Blocks for up to `_MAX_BLOCK_SECONDS`: while the queue is nearly empty and, with `await_pull`, until a pull that
        started after the event has finished. It never waits for training.
        """
        if action not in _INCREMENTAL_EVENTS:
            self._full_sync_requested.set()
        if action == "START_TRAINING":
            self._round_forced.set()
            self._full_round_requested.set()
        with self._condition:
            self._submission_count += action == "ANNOTATION_CREATED"
            # A pull that is in progress may have listed the tasks before this event.
            required_pull = self._started_pull + 1 if await_pull else 0
            self._pull_requested.set()

            def is_ready() -> bool:
                return self._submission_limit - self._submission_count > 1 and self._finished_pull >= required_pull

            # Backpressure: Label Studio sends the event during the submission, so blocking here delays an annotator
            # who is faster than the refill. An empty queue would end their label stream.
            self._condition.wait_for(is_ready, _MAX_BLOCK_SECONDS)

    @contextmanager
    def run_threads(self, synchronizer: Synchronizer) -> Iterator[None]:
        """Run the loops until the block ends, and then pull once more with `synchronizer`."""
        loops = {
            "sync": partial(self._run_sync_loop, synchronizer),
            "quick rounds": partial(self._run_training_loop, self._training_requested, self._run_quick_round),
            "full rounds": partial(self._run_training_loop, self._full_round_requested, self._run_full_round),
        }
        threads = [threading.Thread(target=loop, name=name, daemon=True) for name, loop in loops.items()]
        self._pull_requested.set()
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            for event in (
                self._stop_requested,
                self._pull_requested,
                self._training_requested,
                self._full_round_requested,
            ):
                event.set()
            for thread in threads:
                thread.join()

    def _run_sync_loop(self, synchronizer: Synchronizer) -> None:
        next_full_sync_time = time.monotonic() + _MIN_FULL_SYNC_INTERVAL_SECONDS
        last_error, is_final = "", False
        while not is_final:
            self._pull_requested.wait(synchronizer.poll_interval)
            with self._condition:
                self._pull_requested.clear()
                self._started_pull += 1
            is_final = self._stop_requested.is_set()
            start_time, submission_count = time.monotonic(), self._submission_count
            is_requested = _consume_event(self._full_sync_requested)
            full_sync = is_requested or is_final or bool(last_error) or start_time > next_full_sync_time
            try:
                if full_sync and not is_final:
                    synchronizer.connect_project()
                synchronizer.pull_annotations(full_sync)
                with self._condition:
                    self._finished_pull = self._started_pull
                    self._condition.notify_all()
                self._training_requested.set()
                if full_sync:
                    interval = (time.monotonic() - start_time) / _MAX_FULL_SYNC_SHARE
                    next_full_sync_time = start_time + max(_MIN_FULL_SYNC_INTERVAL_SECONDS, interval)
                if not is_final:
                    self._set_submission_limit(submission_count + (synchronizer.refill_queue() or math.inf))
            except Exception as error:
                # The loop continues: annotators can keep working, and Label Studio stores their annotations.
                message = str(error) or repr(error)
                if is_final:
                    log.warning("The last sheets could not be pulled, but the next start will. %s", error)
                elif message != last_error:
                    template = "%s Label Studio keeps the answers meanwhile, and Termloop keeps trying."
                    log.warning(template, message, exc_info=not isinstance(error, TermloopError))
                last_error = message
                self._set_submission_limit(math.inf)
                self._stop_requested.wait(1)
            else:
                if last_error:
                    log.info("In step with Label Studio again.")
                last_error = ""

    def _set_submission_limit(self, limit: float) -> None:
        with self._condition:
            self._submission_limit = limit
            self._condition.notify_all()

    def _run_training_loop(self, requested: threading.Event, train: Callable[[], Round | None]) -> None:
        """Call `train` whenever `requested` is set, but not again on a state for which it has failed."""
        project, failed_state = self._project, None
        while requested.wait() and not self._stop_requested.is_set():
            requested.clear()
            state = None
            try:
                state = project.snapshot.digest, project.verdicts.get_revision(), project.settings
                is_forced = requested is self._full_round_requested and self._round_forced.is_set()
                record = train() if state != failed_state or is_forced else None
                if record:
                    decisions, name = project.verdicts.get_decisions(), "Round" if record.is_full else "Quick round"
                    counts = (len(decisions.filter_status(status)) for status in (Status.ACCEPTED, Status.REJECTED))
                    log.info("%s %d: %d accepted, %d rejected (%.1f s)", name, record.number, *counts, record.seconds)
                    self._pull_requested.set()
            except Exception as error:
                failed_state = state
                is_unexpected = not isinstance(error, TermloopError)
                log.error("A round failed, so the last model stays: %s", error, exc_info=is_unexpected)

    def _run_quick_round(self) -> Round | None:
        """The full round's thread follows, so that it never repeats what a learner with one speed has just done."""
        record = self._project.trainer.ensure_updated()
        self._full_round_requested.set()
        return record

    def _run_full_round(self) -> Round | None:
        """Until the encoder has finished, only its progress is reported."""
        project = self._project
        project.encoding.start_background()
        project.encoding.log_progress()
        if project.encoding.get_status().state not in ("off", "ready"):
            return None
        is_due = _consume_event(self._round_forced) or project.trainer.is_round_due(is_full=True)
        return project.run_round() if is_due else None


def _consume_event(event: threading.Event) -> bool:
    """Return whether `event` was set, and clear it only in that case, so that a concurrent `set` is not lost."""
    was_set = event.is_set()
    if was_set:
        event.clear()
    return was_set
