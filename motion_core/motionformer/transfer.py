"""Running a MotionFormer on the frames of a motion."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..common.arrays import to_bytes
from ..common.devices import autocast
from ..media.frames import Frame
from ..pose.drawing import draw_sticks
from ..pose.sequence import PoseSequence
from ..rendering.correction import corrected, placed
from ..rendering.cropping import Crop, crops_of
from ..rendering.maps import Maps, Rendering
from ..rendering.renderer import Renderer
from ..subject import Subject
from .network import MotionFormer, Prediction, Target


def person_crop(subject: Subject, crop: Crop) -> Tensor:
    """Premultiplied [4, H, W]: the person on black."""
    frame = Frame.of_picture(np.dstack([subject.colours, to_bytes(255 * subject.matte)]))
    return crop.take_pixels(torch.from_numpy(frame.pixels), frame.box)


def rig_inputs(maps: Maps, crop: Crop, source_crop: Crop) -> tuple[Tensor, Tensor]:
    """`Target.rig` and `Target.origin` of one frame."""
    planes = torch.cat([crop.take_pixels(maps.pixels, maps.box), crop.take(maps.visibility, maps.box)])
    corner = planes.new_tensor([source_crop.corner.real, source_crop.corner.imag])[:, None, None]
    extent = planes.new_tensor(source_crop.size)[:, None, None] * source_crop.step
    return planes, ((crop.take(maps.origin, maps.box, exact=True) - corner) * 2 / extent - 1) * (planes[3] > 0)


class _Inputs(NamedTuple):
    frame: int
    rendering: Rendering | None
    target: tuple[Tensor, ...]


class Transfer:
    """The source is encoded once, here. Frames are independent, so batches of any size give the same result."""

    def __init__(
        self, network: MotionFormer, subject: Subject, renderer: Renderer, poses: PoseSequence, device: torch.device
    ) -> None:
        self.network, self.renderer, self.poses, self.device = network, renderer, poses, device
        self.crops = crops_of(poses, network.config.size)
        self.source_crop = crops_of(subject.pose, network.config.size)[0]
        self.source = person_crop(subject, self.source_crop)[None].to(device)
        with torch.no_grad(), autocast(device):
            self.encoded = network.encode(self.source)

    def _inputs(self, frame: int) -> _Inputs | None:
        if (maps := self.renderer.maps(frame, self.device)) is None:
            return None
        crop = self.crops[frame]
        sticks = draw_sticks(crop.local(self.poses.points[frame]), self.poses[[frame]].seen[0], crop.size)
        planes = torch.from_numpy(sticks).to(self.device, non_blocking=True) / 255
        if not self.network.config.on_rig:
            return _Inputs(frame, None, (planes,))
        return _Inputs(frame, maps, (planes, *rig_inputs(maps, crop, self.source_crop)))

    def _predict(self, inputs: Sequence[_Inputs]) -> Prediction:
        target = Target(*map(torch.stack, zip(*(each.target for each in inputs), strict=True)))
        with autocast(self.device):
            prediction: Prediction = self.network(self.source, target, self.encoded)
        return prediction

    @torch.inference_mode()
    def __call__(self, frames: Sequence[int]) -> list[Rendering | None]:
        inputs, results = [each for each in map(self._inputs, frames) if each], {}
        if inputs:
            prediction = self._predict(inputs)
            for (frame, rendering, _), rgba, fields in zip(
                inputs, prediction.rgba, prediction.correction.fields(), strict=True
            ):
                crop, canvas = self.crops[frame], self.poses.canvas
                results[frame] = (
                    corrected(rendering, fields, crop, canvas)
                    if rendering
                    else placed(rgba.minimum(rgba[3:]), crop, canvas)
                )
        return [results.get(frame) for frame in frames]

    @torch.inference_mode()
    def inspect(self, frame: int) -> tuple[Tensor, Tensor] | None:
        """The residual flow [2, H, W] in the crop's pixels, and the blend mask [H, W]."""
        if (inputs := self._inputs(frame)) is None:
            return None
        correction = self._predict([inputs]).correction
        return correction.flow[0] * correction.flow.new_tensor(self.network.config.size)[
            :, None, None
        ] / 2, correction.blend[0, 0]
