"""The light on each vertex in a new pose: in full on made-up surface, and on the photo only what has changed."""

import numpy as np

from ..body.atlas import HEADROOM
from ..body.bones import COUNT, HAND_BONES, HEAD, NECK, SIDES
from ..body.building import Body
from ..common.arrays import Array, lerp, ramp

_ARM_BONES = [*HAND_BONES, *(bone for side in SIDES for bone in (side.upper_arm, side.forearm))]
_SKIN_SHADE = np.float32(0.08)  # skin is translucent, so its green and blue darken this much more than its red
_SKIN_BLOOD = np.float32(0.3)  # and this share of its red stays in a shadow
_CLOTH_GLOSS = 0.5  # against that of skin
_BURNT = (250, 150)  # levels of colour, between which there comes to be room for it
_FORM = np.float32(0.35)  # made-up surface needs stronger shading than the photo to look round
# For cloth and for skin: below that light, the body gives an arm this share of the rest back.
_DEEP_SHADE, _BOUNCE = np.array([0.95, 0.91], np.float32), np.array([0.75, 0.55], np.float32)
_ROUND_ARM, _ROUND_SKIN = (0.9, 1.11), np.float32(0.6)  # that flattens it, so its rim and its middle get these factors
_ROUNDED = np.zeros(COUNT, np.float32)  # by bone
_ROUNDED[[side.upper_arm for side in SIDES]], _ROUNDED[[side.forearm for side in SIDES]] = 0.4, 1
_ON_FACE = np.float32(0.8)  # of that, on other skin
# For cloth and for skin: the light that makes up for all those shades. Without it, filmed sides and backs are brighter.
_FILL = np.array([0.04, 0.07], np.float32)
_UNTURNED = (0.6, 0.95)  # cosines of a turn, between which made-up surface comes to be lit as the photo is
_EVENED = (0.98, 0.8)  # and between which the cheeks come to be alike
_NEARER = (-0.15, 0.05)  # how much more a cheek faces the camera than in the photo
_RED_EVENED = np.float32(0.72)  # shade took less of the red
_KEY_FILL, _IN_KEY = np.float32(0.5), (1.02, 1.12)  # the share of its shade that goes, between these side lights
_BRIGHTEST = 1.1  # of side light on such surface
_MOST_GAIN = 1.06  # on the photo, whose highlights would burn out


class Relighting:
    """Its methods take and give arrays [V, ...]. `openness` is the factor on light that shadows leave."""

    def __init__(self, body: Body, photo_normals: Array, photo_openness: Array) -> None:
        self._body, self._light, facing = body, body.photo.light, -photo_normals[:, 2]
        self._on_arms = body.skin.spread(np.isin(np.arange(COUNT), _ARM_BONES))
        self._deep_shade, self._bounce = (
            _DEEP_SHADE.take(body.is_skin),
            _BOUNCE.take(body.is_skin) * np.maximum(self._on_arms, _ON_FACE * body.is_skin),
        )
        self._gloss = np.where(body.is_skin, 1, _CLOTH_GLOSS).astype(np.float32) * np.float32(self._light.strength)
        room = ramp(body.colours.max(1), *_BURNT)
        self._gloss *= np.maximum(room, 0.6 * body.is_skin)
        self._rounded = body.skin.spread(_ROUNDED) * np.where(body.is_skin, _ROUND_SKIN, np.float32(1))
        self._rounded *= np.float32(self._light.strength) * np.sqrt(room)
        self._fill = 1 + np.float32(self._light.strength) * _FILL.take(body.is_skin) * np.sqrt(room)
        # The shader only multiplies, so a sheen is given as a share of the colour under it.
        self._per_red, self._per_green, _ = HEADROOM * self._gloss / body.colours.T
        self._beside_photo = ramp(facing, -0.4, -0.1) * (1 - self._on_arms)
        self._beside_throat = body.skin.spread(np.arange(COUNT) == NECK).clip(0, 0.4) * 2
        self._beside_throat *= 1 - body.photo.under_jaw * ramp(abs(photo_normals[:, 0]), 0.85, 0.45)
        self._on_head = body.skin.spread(np.isin(np.arange(COUNT), (NECK, HEAD))) * body.is_skin
        self._photo_openness, self._shown_openness = photo_openness, np.where(facing > 0.3, photo_openness, 1)
        self._photo_facing = facing
        self._photo_front = self._light.from_front(photo_normals)
        self._assumed_front = self._light.assumed_from_front(photo_normals)
        self._photo_red, self._photo_rest = self._light.from_side(photo_normals, body.is_skin)

    def __call__(self, normals: Array, openness: Array, unturned: Array, likeness: Array) -> tuple[Array, ...]:
        """Factors on the photo's green and blue, on its red, and the same for the atlas.

        `unturned` is the cosine of each vertex's turn since the photo, and `likeness` is 1 in the photo's pose.
        """
        towards_camera = normals.copy()  # so that a lining shows its folds
        towards_camera[:, 2] = -abs(towards_camera[:, 2])
        front = self._light.from_front(towards_camera)
        red, rest = self._light.from_side(normals, self._body.is_skin)
        on_photo = self._on_photo(front, red, rest, openness, likeness)
        is_near = ramp(-normals[:, 2] - self._photo_facing, *_NEARER)  # the far cheek keeps its shade
        evened = np.exp(self._body.photo.evening * ramp(unturned, *_EVENED) * is_near)
        on_photo = on_photo[0] * evened, on_photo[1] * evened**_RED_EVENED
        on_green, on_red = self._on_atlas(front, abs(normals[:, 2]), red, rest, openness, unturned)
        form, sheen = self._light.from_key(normals)
        form, sheen = lerp(1, form, self._gloss), sheen * openness
        return *on_photo, form * on_green + sheen * self._per_green, form * on_red + sheen * self._per_red

    def _on_photo(self, front: Array, red: Array, rest: Array, openness: Array, likeness: Array) -> tuple[Array, Array]:
        shadow = lerp(np.minimum(openness / self._shown_openness, 1), 1, likeness)
        change = shadow * np.minimum(front / self._photo_front, np.maximum(front / self._assumed_front, 1))
        change = np.minimum(change, _MOST_GAIN * self._photo_rest / rest)
        blood = 1 + _SKIN_BLOOD * self._body.is_skin * (1 - change).clip(0)
        return change * rest / self._photo_rest, blood * change * red / self._photo_red

    def _on_atlas(
        self, front: Array, facing: Array, red: Array, rest: Array, openness: Array, unturned: Array
    ) -> tuple[Array, Array]:
        body = self._body
        # Beside the photo's own surface, and turned as it is, made-up surface must be lit as evenly.
        as_photo = ramp(unturned, *_UNTURNED) * self._beside_photo
        front = front * lerp(1, self._assumed_front / self._photo_front, as_photo)
        openness = np.minimum(openness / lerp(1, self._photo_openness, as_photo * body.photo.under_jaw), 1)
        light = front * openness * (1 + _FORM * self._light.strength * (front - 0.9))
        # Under a raised arm several shades would add up to a stain.
        light *= lerp(1, self._deep_shade / np.minimum(light * rest, self._deep_shade), self._bounce)
        light *= lerp(1, lerp(*_ROUND_ARM, facing**2), self._rounded)
        light *= HEADROOM / np.maximum(lerp(1, rest / _BRIGHTEST, as_photo), 1)
        light *= lerp(self._fill, 1, as_photo)
        translucency = 1 - _SKIN_SHADE * body.is_skin * (1 - front)
        blood = 1 + _SKIN_BLOOD * body.is_skin * (1 - openness)
        # The key light reaches behind the jaw on its own side.
        in_key = _KEY_FILL * self._on_head * ramp(rest, *_IN_KEY)
        tone = lerp(body.tone, 1, np.maximum(as_photo * self._beside_throat, in_key)[:, None])
        return light * rest * tone[:, 1] * translucency, light * red * tone[:, 0] * blood
