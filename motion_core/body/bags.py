"""The shells of a bag that hangs from a hand or lies on the body: a soft box, and its handles."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import at, distance_to, grow, places_of
from ..common.rotations import from_vector
from ..parsing.labels import Label
from . import bones
from .figure import TORSO
from .lofting import Upright, ellipses, lofted, ring_angles, soft, spans
from .mannequin import Mannequin
from .surface import Shell

_RINGS, _STRAP_COLUMNS = 20, 6
_HANGING = 0.8  # the cosine of a forearm to straight down
_TUCK = -0.45  # as `Shell.tucked`: it passes before a sleeve or a skirt, not through it
_SQUARENESS = 1.8
_HANDLE_ENDS = ((0.45, 0.55), (0.87, 0.13))  # shares of the way round the mouth
_SEWN_IN = 0.25  # of the way from the mouth to its middle, where a handle ends
_DEPTH = 0.25  # half of it, over the width
_FULLNESS = (1.0, 0.5)  # of that, in a bag beside the body and in one that lies before it
_OUTWARD = np.radians(55)  # by which a bag beside the body is turned to lie on it
_ON_HIP = 0.8  # of its skin weights
_STRAP_TONE = 0.1  # a quantile of the bag's colours
# Places on the template by which a strap passes.
_OVER_SHOULDER = np.array(
    [
        (0.25, -0.6, -0.2),
        (0.24, -0.8, -0.23),
        (0.24, -0.95, -0.17),
        (0.24, -1.08, -0.12),
        (0.24, -1.17, -0.03),
        (0.24, -1.15, 0.08),
        (0.24, -1.02, 0.18),
        (0.24, -0.85, 0.2),
        (0.27, -0.65, 0.12),
        (0.33, -0.5, 0.03),
    ]
)
# In torso lengths.
_CENTRAL = 0.17  # from the middle of the body
_GRIP = 0.3  # from a hand, within which a bag is held
_SHOULDER_STRAP = 0.25  # above a hand, from which a bag hangs from something else
_IN_HAND, _SMALL = 0.1, 0.65  # from a hand, to the nearest and the furthest part of what it is closed on
_ABOVE_HAND = (0.07, 0.45)  # the top of that; what ends lower hangs, and what reaches higher is on a strap
_HALF_DEPTHS = (0.09, 0.17)
_SHORTEST_HANDLE = 0.2
_PRESSED = 0.05  # into the clothes that it lies on
_IN_FIST = (0.08, 0.14)  # from the grip, within which the fingers close over a handle
_HANDLES, _STRAP = 0.11, 0.016  # half the width of all handles together, and of one


def holder(body: Mannequin, shape: Array) -> bones.Side | None:
    """The side whose hand shows at the top of a bag [H, W]."""
    places = places_of(shape)
    side, offsets = _nearest_hand(body, places[places[:, 1] <= np.quantile(places[:, 1], 0.3)])
    highest, gap = offsets[:, 1].min(), length(offsets).min()
    is_near = gap < _GRIP and highest > -_SHOULDER_STRAP
    # A hand that lies on a bag from the side only steadies it on its shoulder strap.
    forearm = unit(np.subtract(*body.fit.posture.joints[[side.hand, side.forearm]]))
    is_near &= gap > _IN_HAND or forearm[1] > _HANGING
    return side if is_near and (side.hand_part not in body.hidden_parts or highest > 0) else None


def gripper(body: Mannequin, shape: Array) -> bones.Side | None:
    """The side whose hand is closed on a small thing [H, W] itself, such as a clutch, so that it cannot hang."""
    side, offsets = _nearest_hand(body, places_of(shape))
    is_in_hand = length(offsets).min() < _IN_HAND and length(offsets).max() < _SMALL
    is_in_hand &= -_ABOVE_HAND[1] < offsets[:, 1].min() < -_ABOVE_HAND[0]
    return side if is_in_hand and side.hand_part not in body.hidden_parts else None


def _nearest_hand(body: Mannequin, places: Array) -> tuple[bones.Side, Array]:
    """Its side, and the offsets of `places` [N, 2] from it in torso lengths."""
    offsets = [(places - body.fit.posture.joints[side.hold, :2]) / TORSO for side in bones.SIDES]
    return min(zip(bones.SIDES, offsets, strict=True), key=lambda each: length(each[1]).min())


def held_bag(name: str, body: Mannequin, side: bones.Side, shape: Array, pixels: Array) -> Iterator[Shell]:
    """`shape` [H, W] is all of it, and `pixels` are what the photo shows."""
    grip, weights = body.fit.posture.joints[side.hold], np.eye(bones.COUNT)[side.hold]
    box = _without_handles(shape)
    centre = places_of(box).mean(0)
    upright = Upright(unit(centre - grip[:2] + (0, 0.3 * TORSO)))
    plumb = _box(upright.pixels(box), grip[2])
    rings = upright.in_figure(plumb)
    # Away from the photo's pose, it hangs straight down and clear of the hand.
    drop = max((rings[0].mean(0) - grip)[:2] @ upright.down, _SHORTEST_HANDLE * TORSO)
    hanging = plumb - plumb[0].mean(0) + grip + (0, drop, 0)

    def shell(name: str, in_photo: Array, lasting: Array, shown: Array) -> Shell:
        tucked = _TUCK * ramp(length(lasting - grip), *np.multiply(_IN_FIST, TORSO))
        made = lofted(name, Label.BAG, in_photo, weights, np.ones((2, 2)), shown, tucked)
        return replace(made, lasting=lasting.reshape(-1, 3))

    yield shell(name, rings, hanging, pixels & box)
    for index, ends in enumerate(_HANDLE_ENDS):
        handles = (_handle(each[3], ends, grip) for each in (rings, hanging))
        yield shell(f"{name} handle {index}", next(handles), next(handles), np.zeros_like(pixels))


def worn_bag(name: str, body: Mannequin, shape: Array, pixels: Array, surface: float, before: float) -> Iterator[Shell]:
    """One that hangs by a strap at the depth of the body's `surface`. `before` goes from 0 beside the body to 1."""
    box = _without_handles(shape)
    rings = _box(Upright(np.array([0.0, 1])).pixels(box), surface, np.interp(before, (0, 1), _FULLNESS))
    hook = np.append(rings[0, :, :2].mean(0) - (0, _SHORTEST_HANDLE * TORSO), surface)
    hook[2] = min(at(body.depths(bones.Part.TRUNK)[0], hook), surface + _SHORTEST_HANDLE * TORSO)
    # It does not follow an arm that it hangs beside.
    weights = body.weights_near(hook, bones.Part.TRUNK) * np.isin(np.arange(bones.COUNT), bones.TRUNK_BONES)
    weights[bones.CHEST] += 1e-3
    weights /= weights.sum()
    posture = body.fit.posture
    sideways = posture.rotations[bones.CHEST, :, 0]
    aside = (rings[2].mean(0) - posture.joints[bones.HIPS]) @ sideways / TORSO
    lasting = _against_hip(rings, np.sign(aside * sideways[0]), 1 - before)
    # Its weight keeps it on the hip when the chest leans.
    on_hip = lerp(weights, np.eye(bones.COUNT)[bones.HIPS], _ON_HIP)
    shell = lofted(name, Label.BAG, rings, on_hip, np.ones((2, 2)), pixels & box, before * _TUCK / 3)
    yield replace(shell, lasting=lasting.reshape(-1, 3))
    if abs(aside) > _CENTRAL:
        strap, weights = _over_shoulder(body, lasting[2], on_hip, np.sign(aside))
    else:  # its strap goes under a coat
        strap = _handle(rings[2], (0.3, 0.7), hook, _STRAP / 2)
    shell = lofted(f"{name} strap", Label.BAG, strap, weights, np.ones((2, 2)), np.zeros_like(pixels), _TUCK / 10)
    yield replace(shell, colour=np.quantile(body.figure.colours[pixels], _STRAP_TONE, axis=0))


def _against_hip(rings: Array, sign: float, share: float) -> Array:
    """A bag's rings [R, C, 3] on the side `sign` of x, turned so that its face looks outward and no arm meets it."""
    middle = rings.mean((0, 1))
    turned = (rings - middle) @ from_vector(np.array([0, sign * share * _OUTWARD, 0])) + middle
    gap = (sign * turned[..., 0]).min() - (sign * rings[..., 0]).min() + share * _PRESSED * TORSO
    return np.asarray(turned - (sign * gap, 0, 0))


def _over_shoulder(body: Mannequin, mouth: Array, bag_weights: Array, sign: float) -> tuple[Array, Array]:
    """The rings and weights of a strap from a bag's ring `mouth`, up the chest on one side and down the back."""
    template, backward = body.template, body.fit.posture.rotations[bones.CHEST, :, 2]
    trunk = np.flatnonzero(template.within(bones.Part.TRUNK))
    nearest = trunk[KDTree(template.vertices[0, trunk]).query(_OVER_SHOULDER * (sign, 1, 1), 3)[1]]
    normals = unit(body.normals[nearest].mean(1))
    ends = lerp(mouth[[(mouth @ backward).argmin(), (mouth @ backward).argmax()]], mouth.mean(0), _SEWN_IN)
    path = np.vstack([ends[0], body.lasting[nearest].mean(1) + _STRAP * TORSO * normals, ends[1]])
    normals = np.pad(normals, ((1, 1), (0, 0)), "edge")[:, None]
    sideways, angles = unit(np.cross(np.gradient(path, axis=0)[:, None], normals)), ring_angles(_STRAP_COLUMNS)[:, None]
    rings = path[:, None] + _STRAP * TORSO * (1.3 * np.sin(angles) * sideways + 0.3 * np.cos(angles) * normals)
    return rings, np.vstack([bag_weights, template.weights[nearest].mean(1), bag_weights])[:, None]


def _without_handles(shape: Array) -> Array:
    radius = min(_HANDLES * TORSO, 0.7 * distance_to(~shape).max())
    return np.asarray(shape & grow(grow(shape, -radius), 1.4 * radius))


def _box(places: Array, depth: float, fullness: float = 1) -> Array:
    """Rings [R, C, 3] round the upright `places` [N, 3], closed at both ends and fuller towards the bottom."""
    levels = np.linspace(places[:, 1].min(), places[:, 1].max(), _RINGS)
    left, right = (soft(each, 0.8) for each in spans(places, levels))
    half_depth = np.clip(_DEPTH * np.median(right - left), *np.multiply(_HALF_DEPTHS, TORSO))
    half_depth = fullness * half_depth * np.sqrt(ramp(np.arange(_RINGS), -9, 0.7 * _RINGS))
    ends = [0, *range(_RINGS), -1]
    half_depth = np.pad(half_depth, 1)
    return ellipses(levels[ends], left[ends], right[ends], depth - half_depth, depth + half_depth, _SQUARENESS)


def _handle(mouth: Array, ends: tuple[float, float], grip: Array, half_width: float = _STRAP) -> Array:
    """Rings [R, C, 3] round a strap that rises from the ring `mouth` to the hand, and falls again."""
    left, right = lerp(mouth[[round(each * len(mouth)) for each in ends]], mouth.mean(0), _SEWN_IN)
    shares = np.array([[1], [0.6], [0.35], [0.2], [0.04]])
    path = np.vstack([lerp(grip, left, shares), lerp(grip, right, shares[::-1])])
    angles, along = ring_angles(_STRAP_COLUMNS)[:, None], unit(np.gradient(path, axis=0))[:, None]
    across = unit(np.cross(along, [0, 0, 1]))
    return np.asarray(path[:, None] + half_width * TORSO * (np.sin(angles) * across - np.cos(angles) * [0, 0, 1]))
