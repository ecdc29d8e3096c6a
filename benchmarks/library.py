"""The stages alone, called from Python with everything loaded."""

import time
from collections import deque
from pathlib import Path

import torch

from motion_core.common.devices import default_device
from motion_core.drivers import DriverOptions, open_driver
from motion_core.media.frames import FrameStream
from motion_core.media.pictures import read_picture
from motion_core.motionformer.config import PRESETS
from motion_core.motionformer.network import MotionFormer, load_motionformer
from motion_core.parsing.parser import load_parser
from motion_core.parsing.structure import structure_map
from motion_core.pipeline import Source, Staging, animate, reenact
from motion_core.pose.estimators.blazepose import BlazePose
from motion_core.reenactment.actor import load_actor
from motion_core.reenactment.performance import Direction
from motion_core.subject import parse_picture, study

from .inputs import Inputs
from .timing import Table, seconds


def run(table: Table, inputs: Inputs, group: Path | None, actor: Path | None) -> None:
    def rendered(work: str, stream: FrameStream) -> None:
        table.row(work, "library", seconds(lambda: deque(stream.pictures(), 0)), stream.count)

    def tracked(work: str, path: Path, frames: int) -> None:
        table.row(work, "library", seconds(lambda: open_driver(path, DriverOptions())), frames)

    tracked("Poses, 720p, one person", inputs.driver(240), 240)
    if group:
        tracked("Poses, 720p, a group", inputs.driver(90, group), 90)
    poses = open_driver(inputs.driver(240), DriverOptions()).poses
    device, model, picture = default_device(), BlazePose(), read_picture(inputs.photo)
    parser, pixels = load_parser().to(device), torch.rand(1, 3, 512, 512, device=device)
    table.row("Parse the photo", "library", seconds(lambda: parse_picture(parser, model, picture, ""), 5), 1)
    table.row("Structure map, 512²", "library", seconds(lambda: structure_map(pixels).cpu(), 9), 1)
    small = load_motionformer("small")
    for name, size, frames in (("256²", (256, 256), 240), ("720p", (720, 1280), 120), ("4K", (2160, 3840), 24)):
        picture, started = read_picture(inputs.picture(size)), time.perf_counter()
        source = Source(study(picture, parser))
        source.prepare(plate=True)
        table.row(f"Study, body and plate, {name}", "library", time.perf_counter() - started)
        rendered(f"Draw the body, {name}", animate(source, poses[:frames], Staging(scale=1)))
        rendered(f"Draw with `small`, {name}", animate(source, poses[: frames // 2], Staging(scale=1), small))
        if name == "256²":  # only the time matters, so the weights are random
            rendered(
                "Draw with `paper`, 256²",
                animate(source, poses[:12], Staging(scale=1), MotionFormer(PRESETS["paper"]).eval()),
            )
    if actor:
        loaded = load_actor(actor)
        rendered(f"Reenact, {loaded.size[0]}×{loaded.size[1]}", reenact(loaded, poses, Direction(), Staging()))
