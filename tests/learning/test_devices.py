"""Device selection, with simulated GPUs."""

import logging

import pytest
import torch

from termloop.errors import TermloopError
from termloop.learning.devices import _warn_once, find_device

KERNEL_ERROR = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def simulate_gpus(monkeypatch):
    def simulate_gpus(available, working):
        def create_ones(*shape, device):
            if device not in working:
                raise RuntimeError(f"{KERNEL_ERROR}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")
            return torch.full(shape, 1.0)

        monkeypatch.setattr(torch.cuda, "is_available", lambda: "cuda" in available)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: "mps" in available)
        monkeypatch.setattr(torch, "ones", create_ones)

    monkeypatch.setattr(logging.getLogger("termloop"), "propagate", True)
    _warn_once.cache_clear()
    return simulate_gpus


@pytest.mark.parametrize(
    ("available", "working", "expected", "warning_count"),
    [
        ([], [], "cpu", 0),
        (["cuda", "mps"], ["cuda", "mps"], "cuda", 0),
        (["cuda"], [], "cpu", 1),
        (["mps"], [], "cpu", 1),
        (["cuda", "mps"], ["mps"], "mps", 1),
    ],
)
def test_auto_selects_the_first_working_device(simulate_gpus, caplog, available, working, expected, warning_count):
    simulate_gpus(available, working)
    assert [find_device("auto").type for _ in range(2)] == [expected, expected]
    assert caplog.text.count(KERNEL_ERROR) == warning_count


@pytest.mark.parametrize("name", ["cuda", "mps"])
def test_a_named_unusable_device_is_an_error_with_the_remedy(simulate_gpus, name):
    simulate_gpus([name], [])
    with pytest.raises(TermloopError, match=f"{name} device: {KERNEL_ERROR}. Install a build .* --device cpu"):
        find_device(name)
    assert find_device("cpu").type == "cpu"
