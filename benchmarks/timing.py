"""Clocks, the yardstick, and the table that results go into."""

import contextlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import psutil
import torch

from motion_core.pose.estimators.openpose import import_open_pose


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median of `repeats` runs; with more than one, a warm-up run comes first."""
    times = []
    for _ in range(repeats + (repeats > 1)):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[-repeats:])


def process(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes of one `motionformer` command."""
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "motion_core.cli", *map(str, arguments)])
    peak = 0
    while child.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, psutil.Process(child.pid).memory_info().rss)
        time.sleep(0.02)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return time.perf_counter() - started, peak / 1e6


@torch.inference_mode()
def yardstick() -> float:
    """Y: one pass of OpenPose's body network, as controlnet-aux runs it for a 512² frame."""
    network, frame = import_open_pose().model.bodypose_model().eval(), torch.rand(1, 3, 184, 184)
    return seconds(lambda: network(frame), 7)


class Table:
    """Prints Markdown, a row at a time."""

    def __init__(self) -> None:
        self.y = yardstick()
        print(f"Y = {self.y:.3f} s on {torch.get_num_threads()} threads\n")
        print("| Work | Through | Seconds | Frames a second | Y a frame | Peak MB |\n|---|---|---|---|---|---|")

    def row(self, work: str, interface: str, elapsed: float, frames: int = 0, megabytes: float = 0) -> None:
        rates = f"{frames / elapsed:.1f} | {elapsed / frames / self.y:.3f}" if frames else " | "
        print(f"| {work} | {interface} | {elapsed:.2f} | {rates} | {round(megabytes) or ''} |", flush=True)
