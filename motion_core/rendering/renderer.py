"""Drawing a body in the poses of a motion, on the CPU."""

import numpy as np
import torch

from ..body.atlas import HEADROOM
from ..body.building import Body
from ..common.arrays import Array, ramp
from ..common.imaging import Box
from ..common.meshes import vertex_normals
from ..motion.solving import Motion
from ..pose.sequence import PoseSequence
from . import shader
from .light import photo_shading, shading
from .maps import Maps, Rendering
from .raster import ROTATED_GRID, Stencil, rasterise

# In the template's units of depth.
_TUCK, _LINING = 0.25, 0.3  # added to what a skirt covers, and to the inside of a shell
_EDGE_STEP = 0.02
_STRETCH = (1.35, 2.2)  # of the photo's pixels, between which the atlas takes over from them


class Renderer:
    """Frames are independent of each other, so they may be drawn in any order and on several threads."""

    def __init__(self, body: Body, poses: PoseSequence) -> None:
        self.body, self.canvas, self.motion = body, poses.canvas, Motion(body.armature, poses)
        self._photo_light, self._photo_facing = shading(body.photo_normals), -body.photo_normals[:, 2]
        self._assumed_light = photo_shading(body.photo_normals)

    def __call__(self, frame: int) -> Rendering | None:
        """None if the person is absent or off the canvas."""
        drawn = self._draw(frame, 0)
        return drawn and Rendering(drawn[0], torch.from_numpy(drawn[1]))

    def maps(self, frame: int, device: torch.device) -> Maps | None:
        if (drawn := self._draw(frame, shader.PLANES)) is None:
            return None
        box, pixels, planes = drawn
        planes[shader.ORIGIN] += np.float32(self.body.photo_corner)[:, None, None] + 0.5  # type: ignore[index]
        planes[shader.LABEL] *= pixels[..., 3] > 127
        return Maps(box, torch.from_numpy(pixels).to(device), *torch.from_numpy(planes).to(device).split([2, 1, 1]))

    def _draw(self, frame: int, plane_count: int) -> tuple[Box, Array, Array] | None:
        if not self.motion.present[frame]:
            return None
        body, scale = self.body, float(self.motion.scales[frame])
        points = body.skin.pose(body.vertices, self.motion.posture(frame))
        if body.drape:
            body.drape.apply(points, scale)
        box = Box.around(points[body.faces[::2, 0]], 0.1 * scale).inside(self.canvas)
        if box.empty:
            return None
        likeness = float(self.motion.likeness[frame])
        values = self._vertex_values(vertex_normals(points, body.faces), likeness)
        points -= np.float32([box.left + 0.5, box.top + 0.5, 0])
        points[:, 2] += _TUCK * scale * body.tucked
        stencil = Stencil(body.first_shell_face, body.uv, body.atlas.stencil, _LINING * scale)
        buffers = rasterise(points, body.faces, box.size, ROTATED_GRID, stencil)
        pixels = np.zeros((*box.size[::-1], 4), np.uint8)
        planes = np.zeros((plane_count, *box.size[::-1]), np.float32)
        textures = tuple(body.atlas.colours), tuple(body.photo), body.atlas.labels
        step = max(_EDGE_STEP * scale, 2.0)
        ramps = shader.ramps_of(points, body.faces, body.uv, values, body.face_kinds, buffers.face, body.photo.zoom)
        shader.shade(ramps, *buffers, *textures, likeness, step, pixels, planes)
        return box, pixels, planes

    def _vertex_values(self, normals: Array, likeness: float) -> Array:
        """[V, `shader.VALUES`]. The photo serves wherever this view does not stretch its pixels."""
        body, light = self.body, shading(normals)
        stretch = (np.maximum(-normals[:, 2], 0) + 0.1) / np.maximum(self._photo_facing + 0.1, 0.02)
        share = ramp(stretch, _STRETCH[1], _STRETCH[0]) * (1 - body.is_hand)
        values = np.empty((len(normals), shader.VALUES), np.float32)
        values[:, [shader.PHOTO_X, shader.PHOTO_Y]] = body.photo_places
        values[:, shader.PHOTO_SHARE] = np.maximum(share, likeness)
        values[:, shader.PHOTO_LIGHT] = np.minimum(
            light / self._photo_light, np.maximum(light / self._assumed_light, 1)
        )
        # Skin is translucent, so a hand's shade is redder than its light.
        values[:, shader.ATLAS_RED] = light * body.tone[:, 0] * HEADROOM
        values[:, shader.ATLAS_LIGHT] = light * (1 - 0.3 * body.is_hand * (1 - light)) * body.tone[:, 1] * HEADROOM
        return values
