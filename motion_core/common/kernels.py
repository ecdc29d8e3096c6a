"""Plain loops, compiled by Numba."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba.extending import is_jitted


def kernel[Function: Callable[..., Any]](function: Function, counts_references: bool = True) -> Function:
    """Compile on first use and keep the result on disk. The loop releases the interpreter lock."""
    # Numba's cache records the module's name, and ComfyUI imports the pack under another than the command line does.
    # It also notices no change in another file, whose kernels this one may call.
    imported = {each.py_func.__code__.co_filename for each in function.__globals__.values() if is_jitted(each)}
    sources = b"".join(Path(name).read_bytes() for name in sorted(imported))
    function.__qualname__ += f"_{zlib.crc32(function.__module__.encode() + sources):x}"
    options: dict[str, Any] = {"cache": True, "nogil": True, "_nrt": counts_references}
    return cast(Function, numba.njit(function, fastmath=True, error_model="numpy", **options))


def pixel_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that makes no array. It need not count references to those that it hands to helpers."""
    return kernel(function, counts_references=False)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper that is compiled into the kernels that call it."""
    return cast(Function, numba.njit(function, inline="always", fastmath=True, error_model="numpy"))
