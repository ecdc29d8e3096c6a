"""Running a MotionFormer on the frames of a motion."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..arrays import to_bytes
from ..correction import corrected, placed
from ..cropping import Crop, crops_of
from ..devices import autocast
from ..media.frames import Frame
from ..pose.drawing import draw_sticks
from ..pose.sequence import PoseSequence
from ..rig.rendering import Renderer, Rendering
from ..subject import Subject
from .network import MotionFormer, Prediction, Target


def person_crop(subject: Subject, crop: Crop) -> Tensor:
    """Premultiplied [4, H, W]: the person on black."""
    frame = Frame.of_picture(np.dstack([subject.colours, to_bytes(255 * subject.matte)]))
    return crop.take(torch.from_numpy(frame.pixels).permute(2, 0, 1) / 255, frame.box)


def rig_inputs(renderer: Renderer, rendering: Rendering, crop: Crop, source_crop: Crop) -> tuple[Tensor, Tensor]:
    """`Target.rig` and `Target.origin` of one frame, from a rendering with maps."""
    assert rendering.flow is not None and rendering.behind is not None and rendering.visibility is not None
    planes = torch.cat([crop.take(each, rendering.box) for each in (rendering.rgba, rendering.visibility)])
    _, origin = renderer.look_up(*(crop.take(each, rendering.box, exact=True) for each in (rendering.flow, rendering.behind)))
    corner, size = (origin.new_tensor(each)[:, None, None] for each in ((source_crop.corner.real, source_crop.corner.imag), source_crop.size))
    return planes, ((origin - corner) * 2 / (source_crop.step * size) - 1) * (planes[3] > 0)


class _Inputs(NamedTuple):
    frame: int
    rendering: Rendering | None
    target: tuple[Tensor, ...]


class Transfer:
    """The source is encoded once, here. Frames are independent, so batches of any size give the same result."""

    def __init__(self, network: MotionFormer, subject: Subject, renderer: Renderer, poses: PoseSequence) -> None:
        self.network, self.renderer, self.poses = network, renderer, poses
        self.crops = crops_of(poses, network.config.size)
        self.source_crop = crops_of(subject.pose, network.config.size)[0]
        self.source = person_crop(subject, self.source_crop)[None].to(renderer.device)
        with torch.no_grad(), autocast(renderer.device):
            self.encoded = network.encode(self.source)

    def _inputs(self, frame: int) -> _Inputs | None:
        crop, on_rig = self.crops[frame], self.network.config.on_rig
        rendering = self.renderer(frame, maps=True) if on_rig else None
        if not self.renderer.skinning.present[frame] or (on_rig and rendering is None):
            return None
        sticks = draw_sticks(crop.local(self.poses.points[frame]), self.poses[[frame]].seen[0], crop.size)
        planes = torch.from_numpy(sticks).to(self.renderer.device, non_blocking=True) / 255
        return _Inputs(frame, rendering, (planes, *(rig_inputs(self.renderer, rendering, crop, self.source_crop) if rendering else ())))

    def _predict(self, inputs: Sequence[_Inputs]) -> Prediction:
        target = Target(*map(torch.stack, zip(*(each.target for each in inputs), strict=True)))
        with autocast(self.renderer.device):
            prediction: Prediction = self.network(self.source, target, self.encoded)
        return prediction

    @torch.no_grad()
    def __call__(self, frames: Sequence[int]) -> list[Rendering | None]:
        inputs, results = [each for each in map(self._inputs, frames) if each], {}
        if inputs:
            prediction = self._predict(inputs)
            for (frame, rendering, _), rgba, fields in zip(inputs, prediction.rgba, prediction.correction.fields(), strict=True):
                crop, canvas = self.crops[frame], self.poses.canvas
                results[frame] = corrected(rendering, fields, crop, canvas) if rendering else placed(rgba.minimum(rgba[3:]), crop, canvas)
        return [results.get(frame) for frame in frames]

    @torch.no_grad()
    def inspect(self, frame: int) -> tuple[Tensor, Tensor] | None:
        """The residual flow [2, H, W] in the crop's pixels, and the blend mask [H, W]."""
        if (inputs := self._inputs(frame)) is None:
            return None
        correction = self._predict([inputs]).correction
        return correction.flow[0] * correction.flow.new_tensor(self.network.config.size)[:, None, None] / 2, correction.blend[0, 0]
