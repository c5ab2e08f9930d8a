"""A parallel map that runs in this process, on all local cores, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

lazy from joblib import Parallel, delayed, parallel_config

from termloop.errors import TermloopError

ExecutionMode = Literal["serial", "threads", "processes"]

_CLUSTER_CLIENT: ContextVar[Any] = ContextVar("cluster_client", default=None)
_CONNECT_TIMEOUT_SECONDS = 10


def parallel_map[T, R](function: Callable[[T], R], items: Sequence[T], mode: ExecutionMode) -> list[R]:
    """Return `function(item)` for each of `items`, in order. `mode` applies only outside an `on_cluster` block."""
    client = _CLUSTER_CLIENT.get()
    if client:
        return list(client.gather(client.map(function, items, pure=False)))
    if mode == "serial" or len(items) < 2:
        return list(map(function, items))

    # Without a short timeout, idle workers would hold their memory while the caller merges the results.
    backend = {"backend": "threading"} if mode == "threads" else {"backend": "loky", "idle_worker_timeout": 3}
    with parallel_config(n_jobs=-1, **backend), warnings.catch_warnings():
        # A worker that times out just as a job is submitted is replaced, and no work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        return list(Parallel()(map(delayed(function), items)))


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within the block, read, tokenize, tag and count on the Dask cluster whose scheduler is at `address`.

    If `address` is None, the work stays on this machine.
    """
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise TermloopError("Dask is not installed. Install Termloop again with the extra [dask].") from error
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        message = f"No Dask scheduler answers at {address}. Check the address, or leave out --dask."
        raise TermloopError(message) from error
    with client:
        try:
            client.wait_for_workers(1, _CONNECT_TIMEOUT_SECONDS)
        except TimeoutError as error:
            message = f"The cluster has no worker. Start some with `dask worker {address} --nthreads 1`."
            raise TermloopError(message) from error
        with _CLUSTER_CLIENT.set(client):
            yield
