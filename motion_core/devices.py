"""Choosing a torch device, and the precision and threading that are fast on it."""

from collections.abc import Callable, Iterable, Iterator

import torch

from .streams import Item, Result, mapped

_MOST_WORKERS = 4  # beyond that the interpreter lock is the limit


def default_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    """Half precision where the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.float16
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def autocast(device: torch.device) -> torch.autocast:
    dtype = fast_dtype(device)
    return torch.autocast("cpu", enabled=False) if dtype == torch.float32 else torch.autocast(device.type, dtype)


def frame_workers(work: Callable[[Item], Result], frames: Iterable[Item], device: torch.device) -> Iterator[Result]:
    """One frame a core, in order. A frame's operations are too small to share between cores."""
    threads = torch.get_num_threads()

    def alone(frame: Item) -> Result:
        if torch.get_num_threads() > 1:
            torch.set_num_threads(1)  # binds this thread, and those that start before it is restored
        return work(frame)

    workers = min(threads, _MOST_WORKERS) if device.type == "cpu" else 2
    try:
        yield from mapped(alone, frames, workers, 2 * workers)
    finally:
        torch.set_num_threads(threads)
