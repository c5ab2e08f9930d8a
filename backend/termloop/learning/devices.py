"""Selection of the torch device, and deterministic execution."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from termloop.errors import TermloopError, require_choice

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)

DEVICES = ("auto", "cpu", "cuda", "mps")
_REMEDY = "Install a build of torch that supports it (https://pytorch.org), or use --device cpu."
_RANDOM_STATE_LOCK = threading.RLock()


def find_device(name: str) -> "torch.device":
    """Return the device `name`. "auto" is the first of CUDA, MPS and the CPU that runs a test computation.

    A named device that is missing or fails that computation is an error.
    """
    require_choice("device", name, DEVICES)
    import torch

    if name == "cpu":
        return torch.device(name)
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        for gpu_name in filter(available.get, available):
            failure = _probe_device(gpu_name)
            if not failure:
                return torch.device(gpu_name)
            _warn_once(f"--device auto skips {gpu_name}: {failure}. {_REMEDY}")
        return torch.device("cpu")
    if not available[name]:
        raise TermloopError(f"torch finds no {name} device here. {_REMEDY}")
    failure = _probe_device(name)
    if failure:
        raise TermloopError(f"torch cannot run on the {name} device: {failure}. {_REMEDY}")
    return torch.device(name)


def _probe_device(name: str) -> str:
    """Run a matrix product on the device `name`. Returns the first line of the error, or "" on success.

    `is_available()` is also true for a GPU that this build of torch has no kernels for, or that has no free memory.
    """
    import torch

    try:
        matrix = torch.ones(2, 2, device=name)
        (matrix @ matrix).sum().item()  # `item` synchronizes, so asynchronous errors are raised here
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return ""


@cache
def _warn_once(message: str) -> None:
    """Log `message` once per process, since every round calls `find_device`."""
    log.warning("%s", message)


@contextmanager
def use_single_thread() -> Iterator[None]:
    """Make the calling thread's torch operations single-threaded, so that their results do not depend on the cores.

    That is also the fastest for models this small, and leaves a core for Label Studio.
    """
    import torch

    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(thread_count)


@contextmanager
def deterministic_torch(seed: int) -> Iterator[None]:
    """Make torch's results depend on `seed` alone, and restore its random state on exit. Excludes other threads."""
    import torch

    with _RANDOM_STATE_LOCK, torch.random.fork_rng(devices=[]), use_single_thread():
        torch.default_generator.manual_seed(seed)
        yield
