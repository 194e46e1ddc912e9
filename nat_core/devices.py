"""Which device runs the model, and in what precision."""

import threading
from contextlib import AbstractContextManager, nullcontext

import torch

from nat_core.errors import ModelError

_LOCKS = {"mps": threading.RLock()}


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else CUDA if there is one, or else the CPU. MPS is used only when it is named."""
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        with exclusive(device):
            torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise ModelError("bad_device", f"The device {name!r} cannot be used: {reason}") from error
    return device


def exclusive(device: torch.device | str) -> AbstractContextManager[object]:
    """Keeps other threads off a device that cannot be shared.

    Two threads on MPS at once kill the process (pytorch#197805).
    """
    lock = _LOCKS.get(str(device).partition(":")[0])
    return nullcontext() if lock is None else lock


def training_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. T5's activations overflow float16, so the rest stay in float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def has_int8(device: torch.device) -> bool:
    """Without AVX-512 VNNI, torch multiplies int8 matrices in a plain loop."""
    return device.type == "cpu" and torch.cpu._is_vnni_supported()


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """For decoding with torch. On a CPU, casting would cost a short pass more than it saves."""
    if device.type == "cuda" and training_precision(device) == torch.bfloat16:
        return torch.autocast("cuda", dtype=torch.bfloat16)
    return nullcontext()
