"""Which device is chosen, and that threads take turns on one that cannot be shared."""

import threading

import pytest
import torch
from torch.overrides import TorchFunctionMode

from backend.models.loading import configured_device
from nat_core import devices
from nat_core.decoding.job import Job
from nat_core.decoding.loop import decode
from nat_core.errors import ModelError
from nat_core.loading import load_runtime
from nat_core.model.config import read_config
from nat_core.model.example import Example, Match
from tests import tiny


def test_apple_silicon_gets_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert devices.choose_device().type == "cpu"


def test_a_card_that_fails_gives_way_to_the_cpu_unless_it_was_asked_for(monkeypatch):
    def fail(*_sizes, **_options):
        raise RuntimeError("CUDA error: no kernel image is available")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "zeros", fail)
    monkeypatch.delenv("RETOUCHE_DEVICE", raising=False)
    assert configured_device().type == "cpu"
    monkeypatch.setenv("RETOUCHE_DEVICE", "cuda")
    with pytest.raises(ModelError, match="no kernel image"):
        configured_device()


@pytest.mark.parametrize("decoder", ["sequential", "parallel"])
def test_a_device_with_a_lock_is_never_touched_without_it(monkeypatch, decoder):
    """The CPU stands in for MPS."""
    folder, lock, held = tiny.erratic_model(), threading.Lock(), set()
    assert devices.exclusive(torch.device("mps")) is devices.exclusive(torch.device("mps:0"))
    monkeypatch.setitem(devices._LOCKS, "cpu", lock)

    class Watch(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            held.add(lock.locked())
            return function(*args, **kwargs or {})

    cpu = torch.device("cpu")
    with Watch():
        runtime = load_runtime(read_config(folder), folder, cpu, tuned=False)
        example = Example((tiny.UNITS[0][0],), (Match(*zip(tiny.UNITS[9]), 0.7),))
        between = {lock.locked() for _ in decode(runtime, [Job(example, runtime.vocabulary)], decoder)}
    assert (held, between) == ({True}, {False})
