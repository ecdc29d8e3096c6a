"""Choosing a torch device, and the precision and threading that are fast on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from threadpoolctl import threadpool_limits
from torch.overrides import TorchFunctionMode

from .streams import mapped

_GPU_BATCH = 8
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


def in_batches[Result](work: Callable[[list[int]], list[Result]], count: int, device: torch.device) -> Iterator[Result]:
    """`work` on the frames 0…count, in order: on a CPU a frame to each core, on a GPU as many at once as fit."""
    threads, largest = torch.get_num_threads(), 1 if device.type == "cpu" else _GPU_BATCH

    def run(frames: list[int]) -> list[Result]:
        nonlocal largest
        if torch.get_num_threads() > 1:  # a frame's operations are too small to share between cores
            torch.set_num_threads(1)
        if len(frames) > (fitting := largest):
            return run(frames[:fitting]) + run(frames[fitting:])
        try:
            return work(frames)
        except torch.OutOfMemoryError:
            if len(frames) == 1:
                raise
        largest = len(frames) // 2
        return run(frames)

    workers, size = min(threads, _MOST_WORKERS) if device.type == "cpu" else 2, largest
    batches = (list(range(start, min(start + size, count))) for start in range(0, count, size))
    try:
        with threadpool_limits(1, "blas"):  # NumPy's idle threads would spin on the cores that draw
            for results in mapped(run, batches, workers, 2 * workers):
                yield from results
    finally:
        torch.set_num_threads(threads)  # the workers' setting is also the default of later threads


class _WithoutInitialisers(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return kwargs["tensor"] if getattr(func, "__module__", "") == "torch.nn.init" else func(*args, **(kwargs or {}))


@contextmanager
def without_weights() -> Iterator[None]:
    """For building a network whose weights are then assigned. Initialising meta tensors imports for a second."""
    with torch.device("meta"), _WithoutInitialisers():
        yield
