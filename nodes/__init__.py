"""Thin ComfyUI nodes over `motion_core`: the only code that imports ComfyUI."""

from comfy_api.latest import ComfyExtension, io

from . import actor, animate, compositing, frames, parsing, poses, transfer
from .folders import register_model_folder


class MotionFormerExtension(ComfyExtension):
    async def get_node_list(self) -> list[type[io.ComfyNode]]:
        register_model_folder()  # not in `on_load`, which ComfyUI 0.3.75 never calls
        return [
            node for stage in (animate, poses, transfer, parsing, compositing, frames, actor) for node in stage.NODES
        ]
