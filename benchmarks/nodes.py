"""Jobs queued on a real ComfyUI server."""

import re
import runpy
import shutil
from pathlib import Path
from typing import Any

from .inputs import Inputs
from .timing import Table, seconds


def run(table: Table, inputs: Inputs, actor: Path | None) -> None:
    server = runpy.run_path(str(Path(__file__).parent.parent / "tests/comfyui_server.py"), run_name="server")["Server"](
        inputs.folder / "comfyui"
    )
    names = {frames: Path(shutil.copy(inputs.driver(frames), server.input)).name for frames in (30, 240, 800)}
    photo = "LoadImage", {"image": Path(shutil.copy(inputs.picture((720, 1280)), server.input)).name}
    if actor:
        shutil.copy(actor, server.models / "actor.safetensors")

    def job(work: str, frames: int, **nodes: Any) -> None:
        table.row(work, "ComfyUI", seconds(lambda: server.run(photo=photo, **nodes)), frames)

    def video_job(work: str, frames: int, kind: str, settings: dict[str, Any], **nodes: Any) -> None:
        video, save = ("LoadVideo", {"file": names[frames]}), ("SaveVideo", {"video": ["made", 0]})
        job(work, frames, video=video, made=(kind, {"video": ["video", 0], **settings}), save=save, **nodes)

    with server:
        loading = re.findall(r"([\d.]+) seconds: .*motion-former", server.log.read_text())
        table.row("Load the pack", "ComfyUI", float(loading[0]))
        rig = {"image": ["photo", 0], "model": "none"}
        video_job("Animate Photo, 720p, 800 frames, first job", 800, "Animate", rig)
        video_job("Animate Photo, another driver of 30 frames", 30, "Animate", rig)
        video_job("Animate Photo with `small`, 240 frames", 240, "Animate", rig | {"model": "small"})
        parsed = "ParsePerson", {"images": ["photo", 0]}
        job("Parse Person", 0, parsed=parsed, save=("PreviewImage", {"images": ["parsed", 2]}))
        job(
            "Structure Map",
            0,
            map=("StructureMap", {"images": ["photo", 0]}),
            save=("PreviewImage", {"images": ["map", 1]}),
        )
        if actor:
            video_job(
                "Reenact, 240 frames, poses known",
                240,
                "Reenact",
                {"actor": ["actor", 0]},
                actor=("LoadActor", {"actor": "actor.safetensors"}),
            )
