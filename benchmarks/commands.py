"""Whole processes: start-up, decoding and encoding included."""

from pathlib import Path

from .inputs import Inputs
from .timing import Table, process


def run(table: Table, inputs: Inputs, actor: Path | None, longest: int) -> None:
    def timed(work: str, frames: int, *arguments: object) -> None:
        elapsed, megabytes = process(*arguments)
        table.row(work, "command line", elapsed, frames, megabytes)

    photo, video = inputs.picture((720, 1280)), ["-o", inputs.folder / "out.mp4"]
    full_size = [*video, "--scale", 1]  # a person who is made smaller to fit is quicker to draw
    for model, frames in (("none", 30), ("none", longest // 10), ("none", 800), ("none", longest), ("small", 800)):
        timed(
            f"`animate --model {model}`, 720p, {frames} frames",
            frames,
            "animate",
            photo,
            inputs.driver(frames),
            *full_size,
            "--model",
            model,
        )
    timed("`animate`, 4K, 30 frames", 30, "animate", inputs.picture((2160, 3840)), inputs.driver(30), *full_size)
    timed("`pose`, 720p, 240 frames", 240, "pose", inputs.driver(240), "-o", inputs.folder / "poses.json")
    for name in ("parse", "structure"):
        timed(f"`{name}`, one picture", 0, name, photo, "-o", inputs.folder / "out.png")
    if actor:
        timed("`reenact`, 240 frames", 240, "reenact", actor, inputs.driver(240), *video)
