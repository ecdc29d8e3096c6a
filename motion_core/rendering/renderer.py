"""Drawing a body in the poses of a motion, on the CPU."""

from typing import NamedTuple

import numpy as np
import torch

from ..body.atlas import HEADROOM
from ..body.bones import COUNT, HIPS, SIDES, Part
from ..body.building import Body
from ..body.expression import UNMOVED, Expression
from ..body.lips import Lips
from ..body.skinning import Posture
from ..body.sway import AT_REST, Sway
from ..common.arrays import Array, Size, lerp, ramp, unit
from ..common.imaging import Box
from ..common.meshes import vertex_normals
from ..motion.likeness import Likeness
from ..motion.solving import Motion
from ..pose.sequence import PoseSequence
from . import ramps, shader
from .arm_shadows import arm_shadows
from .deforming import AgainstPhoto, deformed
from .maps import Maps, Rendering
from .motion_blur import blur_motion
from .occlusion import occlusion
from .raster import ROTATED_GRID, Stencil, ZBuffer, rasterise
from .relighting import Relighting
from .softness import feathered, soften_hair

# In the template's units of depth.
_TUCK, _LINING = 0.35, 0.4  # added to what a skirt covers, and to the inside of a shell
_EDGE_STEP, _OVERHANG = 0.02, 0.01
_HAIR_BLUR = 0.0036
_PARTED = 0.004  # the least opening that shows the mouth's inside

_IS_LEG = np.isin(
    np.arange(COUNT), [HIPS, *(bone for side in SIDES for bone in (side.thigh, side.shin, side.foot, side.toes))]
)
_UNTURNED = (0.15, 0.55)  # a bone's nearness
_THROUGH_FINGERS = np.float32(0.8)  # of a contact shadow on a hand, that its glow takes away
_TURNED = (0.4, 0.85)  # cosines of a turn, between which the atlas takes over from the photo's light and shade
_FROM_THE_FRONT = (0.93, 0.985)  # the same, for hair that lies on skin
_SAME_LOOK = (0.93, 0.99)  # and the head's nearness, since the least tilt moves a jaw against the hair behind it
_SAME_THROAT = np.array([(0.85, 0.4), (0.6, 0.1)])  # and for a throat with a beard or a hard shadow, and a plain one
_OPENING = (0.3, 0.9)  # how much higher an arm is than in the photo, between which its armpit loses its crease
_RAISED_HAND, _FAR_SIDE = (0, -0.5), (0.4, 0.75)  # how far a forearm points down, and its side away from the camera
_STRETCH = (1.35, 2.2)  # of the photo's pixels, between which the atlas takes over from them


class _Scene(NamedTuple):
    """A posed body in its z-buffer."""

    box: Box
    points: Array  # [V + M, 3] in the box's pixels, with the overhangs'
    normals: Array  # [V, 3]
    openness: Array  # [V]: a factor on light, for contact shadows
    staying: Array  # [V]: how far what the photo has on the throat and on the hands still holds
    likeness: Array  # [V]: how far all that the photo has there holds
    buffer: ZBuffer


class Renderer:
    """Frames are independent of each other, so they may be drawn in any order and on several threads."""

    def __init__(self, body: Body, poses: PoseSequence) -> None:
        self.body, self.canvas, self.motion = body, poses.canvas, Motion(body.armature, poses)
        self._drawn, self._first_sheet = np.unique(body.faces), int((body.charts < len(Part)).sum())
        self._faces = np.vstack([body.faces, body.overhangs.faces])
        self._uv, self._is_solid, self._is_shown, self._charts = map(
            body.overhangs.for_faces, (body.uv, body.is_solid, body.is_shown, body.charts)
        )
        self._held = [(side, own) for side in SIDES if len(own := np.flatnonzero(body.skin.bones[:, 0] == side.hold))]
        self._hair = np.unique(body.faces[body.hair])
        self._in_mouth = body.features.lips.between(body.faces) if body.features else np.zeros(0, int)
        self._charts[len(body.faces) :] = ramps.OVERHANGS
        self._unshaded = 1 - body.photo.light.strength * (1 - _THROUGH_FINGERS * body.photo.on_hands.sum(0))
        if body.drape:
            self._unshaded[body.drape.at_waist] = np.maximum(body.drape.waist_shares, 1 - body.photo.light.strength)
        self._photo_rises = body.armature.posture.arm_rises()
        photo = self._scene(body.armature.posture, body.armature.pose.canvas, Likeness(1, 1, 1, 1, 1), AT_REST, UNMOVED)
        self._photo_normals, self._photo_facing = (
            photo.normals,
            np.maximum(-photo.normals[:, 2], body.photo.least_facing),
        )
        self._inside_rim = 1.5 * np.minimum(self._photo_facing, body.photo.most_facing**2)
        self._relighting = Relighting(body, photo.normals, photo.openness)

    def __call__(self, frame: int) -> Rendering | None:
        """None if the person is absent or off the canvas."""
        drawn = self._draw(frame, 0)
        return drawn and Rendering(drawn[0], torch.from_numpy(drawn[1]))

    def maps(self, frame: int, device: torch.device) -> Maps | None:
        if (drawn := self._draw(frame, shader.PLANES)) is None:
            return None
        box, pixels, planes = drawn
        planes[shader.ORIGIN] += np.array(self.body.photo.corner, np.float32)[:, None, None] + 0.5
        planes[shader.LABEL] *= pixels[..., 3] > 127
        return Maps(box, torch.from_numpy(pixels).to(device), *torch.from_numpy(planes).to(device).split([2, 1, 1]))

    def _scene(
        self, posture: Posture, canvas: Size, parts: Likeness, sway: Sway, expression: Expression, margin: float = 0
    ) -> _Scene:
        body, scale = self.body, posture.scale
        nearness = self.motion.nearness(posture)
        likeness = self._likeness(parts, nearness)
        head, hands = self.motion.look_and_hands(posture)
        raised = posture.arm_rises() - self._photo_rises
        points = deformed(body, posture, AgainstPhoto(parts, likeness, nearness, head, raised), sway, expression)
        x, y = (points[self._drawn, axis] for axis in range(2))
        corners = np.array([(x.min(), y.min()), (x.max(), y.max())])
        box = Box.around(corners, 3 + _OVERHANG * scale + margin).inside(canvas)
        normals, cast = vertex_normals(points, body.faces), arm_shadows(points, posture, body.photo.light.towards_key)
        if body.drape:
            body.drape.level_waist(normals, posture)
        points -= np.array([box.left + 0.5, box.top + 0.5, 0], np.float32)
        points[:, 2] += _TUCK * scale * self._tucked(posture)
        drawn = body.overhangs.placed(points, normals, posture, 1 - likeness, sway)
        stencil = Stencil(self._first_sheet, self._is_solid, self._uv, body.atlas.stencil, _LINING * scale)
        buffer = rasterise(drawn, self._faces, box.size, ROTATED_GRID, stencil)
        points, copies = drawn[: len(points)].copy(), drawn[len(points) :]
        points[body.overhangs.sources] = copies
        openness = lerp(cast * occlusion(points, normals, buffer, scale), 1, self._unshaded)
        body.seat.darken(openness, posture)
        body.inseams.darken(openness, posture, 1 - parts.legs)
        if body.features:
            body.features.darken(openness, expression)
        throat_moved = ramp(head, *lerp(_SAME_THROAT[0], _SAME_THROAT[1], body.photo.plain_throat))
        staying = 1 - throat_moved * body.photo.under_jaw - (1 - hands) @ body.photo.on_hands
        staying *= 1 - ramp(head, *_SAME_LOOK[::-1]) * body.photo.by_jaw
        staying *= 1 - ramp(raised, *_OPENING) @ body.photo.in_armpits
        return _Scene(box, drawn, normals, openness, staying, likeness, buffer)

    def _tucked(self, posture: Posture) -> Array:
        """[V]. Beyond a raised forearm a bag falls back instead, or it would seem to pass through that."""
        body = self.body
        tucked = body.locks.tucked(body.tucked, posture) if body.locks else body.tucked.copy()
        for side, held in self._held:
            forearm = unit(posture.joints[side.hand] - posture.joints[side.forearm])
            is_far = ramp(side.sign * posture.rotations[HIPS, 2, 0], *_FAR_SIDE)
            tucked[held] *= 1 - 2 * is_far * ramp(forearm[1], *_RAISED_HAND)
        return tucked

    def _likeness(self, parts: Likeness, nearness: Array) -> Array:
        """[V], from the bones' `nearness` [B], since keypoints hardly show a slight turn."""
        if max(parts.trunk, parts.legs) < 1e-3:
            return np.zeros(len(self.body.vertices), np.float32)
        likeness = self.body.skin.spread(np.where(_IS_LEG, parts.legs, parts.trunk) * ramp(nearness, *_UNTURNED))
        return np.asarray(likeness * (1 - (1 - parts.overlying[:, None]) * self.body.photo.overlaid).min(0))

    def _draw(self, frame: int, plane_count: int) -> tuple[Box, Array, Array] | None:
        if not self.motion.present[frame]:
            return None
        body, posture, likeness = self.body, self.motion.posture(frame), self.motion.likeness(frame)
        expression = self.motion.expression.at(frame)
        trails = self.motion.trails(frame)
        scene = self._scene(
            posture, self.canvas, likeness, self.motion.sway[frame], expression, float(abs(trails).max())
        )
        if scene.box.empty:
            return None
        values, (width, height) = self._vertex_values(scene, posture), scene.box.size
        if as_photo := min(likeness):
            values[:, ramps.PHOTO_LIGHT :] *= lerp(1, body.photo.fade, as_photo)[:, None]
        table = ramps.ramps_of(
            scene.points,
            self._faces,
            self._uv,
            body.overhangs.for_vertices(values),
            self._is_shown,
            self._charts,
            self._first_sheet,
            body.photo.texture.zoom,
        )
        if body.features and body.features.lips.parting(expression) > _PARTED:
            table[self._in_mouth] = self._mouth_ramps(scene, values, body.features.lips, expression)
        pixels, planes = np.zeros((height, width, 4), np.uint8), np.zeros((plane_count, height, width), np.float32)
        textures = body.atlas.colours, body.photo.texture, body.atlas.labels
        edge_step = round(max(_EDGE_STEP * posture.scale, 2) / scene.buffer.step)
        shader.shade(table, scene.buffer.keys, *textures, edge_step, pixels, planes)
        if body.hair and not body.photo.ink:
            box = Box.around(scene.points[self._hair], 2).inside((width, height))
            deviation = _HAIR_BLUR * body.hair_softness * posture.scale * (1 - min(likeness))
            soften_hair(pixels, scene.buffer, body.hair, box, deviation)
        if body.photo.ink:
            pixels = body.photo.ink.drawn(pixels, scene.buffer, posture.scale, 1 - min(likeness))
        elif not plane_count and trails.any():
            moves = np.column_stack([body.skin.spread(each) for each in trails.T])
            blur_motion(pixels, scene.buffer, self._faces, scene.points, body.overhangs.for_vertices(moves))
        return scene.box, feathered(pixels, body.photo.softness), planes

    def _mouth_ramps(self, scene: _Scene, values: Array, lips: Lips, expression: Expression) -> Array:
        """For the faces between the lips, which show the mouth's inside and nothing of the photo."""
        faces, count = self._faces[self._in_mouth], len(self._in_mouth)
        uv = lips.inside_uv(faces, self.body.atlas.mouth, expression)
        values = values.copy()
        values[faces, ramps.PHOTO_SHARE], values[faces, ramps.ATLAS_LIGHT :] = (
            0,
            HEADROOM * lips.light_inside(expression),
        )
        charts = np.full(count, ramps.MOUTH, np.uint8)
        return ramps.ramps_of(scene.points, faces, uv, values, np.zeros(count, bool), charts, count, 1.0)

    def _unturned(self, scene: _Scene, posture: Posture) -> Array:
        """[V]: the cosine of its turn since the photo. A surface that faces up or down turns only with its bone."""
        of_bones = (posture.rotations[:, 2] * self.body.armature.posture.rotations[:, 2]).sum(1)
        of_normals = np.einsum("vi,vi->v", scene.normals, self._photo_normals)
        return np.asarray(np.minimum(of_normals, self.body.skin.spread(of_bones)), np.float32)

    def _vertex_values(self, scene: _Scene, posture: Posture) -> Array:
        """[V, `ramps.VALUES`]"""
        body, values = self.body, np.empty((len(scene.normals), ramps.VALUES), np.float32)
        values[:, ramps.PHOTO_X], values[:, ramps.PHOTO_Y] = body.photo.places.T
        # The photo serves wherever this view does not stretch its pixels.
        stretch = (np.maximum(-scene.normals[:, 2], 0) + 0.1) / np.maximum(self._photo_facing + 0.1, 0.02)
        # Its rim, which has some of the background in it, serves only while that is the same rim.
        unturned = self._unturned(scene, posture)
        same_side = ramp(unturned + self._inside_rim, 0.75, 0.95) * ramp(unturned, *_TURNED)
        serves = ramp(stretch, _STRETCH[1], _STRETCH[0]) * same_side * scene.staying
        serves *= lerp(1, ramp(unturned, *_FROM_THE_FRONT), body.photo.veiled)
        values[:, ramps.PHOTO_SHARE] = lerp(serves, float(ramps.ALL_PHOTO), scene.likeness)
        lights = self._relighting(scene.normals, scene.openness, unturned, scene.likeness)
        values[:, ramps.PHOTO_LIGHT : ramps.VALUES] = np.column_stack(lights)
        return values
