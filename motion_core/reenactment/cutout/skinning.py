"""Moving the rig's vertices into frames of a motion. Points are complex; `frames` is [B, 1], and results are [B, V]."""

from typing import NamedTuple

import numpy as np

from ...common.arrays import Array, lerp, ramp, wrap_angle
from ...pose import skeleton as sk
from .bones import HEAD_BONES
from .layers import Layer
from .motion import Motion

_JOINTS = [  # parent, child, half the length over which they bend, and the parent's share of the bend
    (f"{side.name}_{parent}" if parent else "torso", f"{side.name}_{child}", radius, share)
    for side in sk.SIDES
    for parent, child, radius, share in (
        ("", "upper_arm", 0.16, 0.0),
        ("upper_arm", "forearm", 0.16, 0.5),
        ("forearm", "hand", 0.08, 0.5),
        ("", "thigh", 0.3, 0.0),
        ("thigh", "shin", 0.2, 0.5),
        ("shin", "foot", 0.1, 0.3),
    )
]


class Skin(NamedTuple):
    places: Array  # complex
    depths: Array  # in torso lengths
    yaws: Array  # against the source


def skin(motion: Motion, frames: Array) -> Skin:
    """All layers' vertices, in the rig's order."""
    layers = [_posed(motion, layer, frames) for layer in motion.rig.layers]
    return Skin(*(np.concatenate(parts, 1) for parts in zip(*layers, strict=True)))


def _between(ends: Array, share: Array) -> Array:
    return lerp(ends[..., 0], ends[..., 1], share)


def _posed(motion: Motion, layer: Layer, frames: Array) -> Skin:
    path, name = motion.paths[layer.bone], layer.bone
    along = layer.profile.local(layer.vertices).real
    share = (along / layer.profile.length).clip(0, 1)
    vertices, depths = _carried(motion, layer, layer.vertices, frames), _between(path.depths[frames], share)
    if name in HEAD_BONES and "torso" in motion.layers:  # the neck and long hair stay on the shoulders
        neck = max(abs(motion.rest_joints[sk.NECK] - layer.profile.start), 0.2 * motion.rig.torso)
        weight = ramp(along / neck, 0.45, 0.95)
        jaw = 0.045 * motion.rig.torso * motion.scale[frames] * ramp(along / neck, -0.3, 0.35)  # it leads in profile
        vertices = vertices - 1j * path.direction[frames] * np.sin(path.yaws[frames, 0]) * jaw
        vertices = lerp(vertices, _carried(motion, motion.layers["torso"], layer.vertices, frames), weight)
    elif name in ("skirt", "lining"):
        vertices, depths = _draped(motion, layer, vertices, frames)
    elif name == "bag":
        vertices, depths[:] = _hung(motion, layer, frames)
    else:
        vertices = _bent(motion, layer, vertices, along, frames)
    # Half a frontal face does not read as a profile, so a face slides less far round.
    yaws = path.yaws[frames] - 0.33 * np.sin(path.yaws[frames]) * (name in HEAD_BONES)
    has_rings = not name.endswith(("bag", "cape", "hand"))
    return Skin(vertices, depths, _between(yaws * has_rings, share))


def _carried(motion: Motion, layer: Layer, points: Array, frames: Array) -> Array:
    """Points moved with a layer's bone. Only the bone's own length is foreshortened, so its ends stay round."""
    path, profile, scale = motion.paths[layer.bone], layer.profile, motion.scale[frames]
    local = profile.local(points)
    on_bone = local.real.clip(0, profile.length)
    share, centre = on_bone / profile.length, profile.ring(local.real)[0]
    widths, shear = path.widths[frames], np.zeros(2)
    if layer.bone in ("torso", "pelvis", "skirt", "lining"):
        widths, shear = widths * motion.breadth[frames], motion.shear[frames]
    width = _between(widths, share)
    if layer.bone == "torso":  # from the side, the chest slopes in towards the neck
        chest = ramp(local.real / motion.rig.torso, 0.25, -0.1)
        width *= 1 - 0.35 * np.sin(path.yaws[frames, 0]) ** 2 * chest * motion.frontal
    across = scale * (centre * _between(np.cos(path.yaws[frames]), share) + (local.imag - centre) * width)
    along = on_bone * path.stretch[frames] + (local.real - on_bone) * scale - across * _between(shear, share)
    return np.asarray(path.start[frames] + path.direction[frames] * (along + 1j * across))


def _bent(motion: Motion, layer: Layer, vertices: Array, along: Array, frames: Array) -> Array:
    """Turn the vertices near each joint part of the way to the next bone. Blending angles loses no width."""
    for parent, child, radius, share in _JOINTS:
        if layer.bone == child or (layer.bone == parent and share):
            bend = wrap_angle(motion.paths[child].turn[frames] - motion.paths[parent].turn[frames])
            # A sharp fold is left to the round caps; this also hides the wrap at half a turn.
            bend = np.sign(bend) * np.minimum(abs(bend), 0.6 * (np.pi - abs(bend)))
            distance = (along if layer.bone == child else along - layer.profile.length) / (radius * motion.rig.torso)
            followed = ramp(distance + 2 * share - 1, -1, 1) if share else 0.75 + 0.25 * ramp(distance, -0.5, 1.5)
            pivot = motion.paths[child].start[frames]
            vertices = pivot + (vertices - pivot) * np.exp(1j * bend * (followed - (layer.bone == child)))
    return vertices


def _draped(motion: Motion, layer: Layer, vertices: Array, frames: Array) -> tuple[Array, Array]:
    """A skirt's two edges each follow the leg on their side, and its hem trails the motion."""
    profile, path, torso = layer.profile, motion.paths["skirt"], motion.rig.torso * motion.scale[frames]
    along, across = profile.unwrapped(layer.vertices)
    below = along - profile.length
    rest_legs, legs, depths = [], [], []
    for side in sk.SIDES:
        chain = motion.rest_joints[side.leg]
        stations = np.maximum.accumulate(profile.local(chain).real + np.arange(3))
        shares = np.stack([np.interp(along, stations, joint) for joint in np.eye(3)])  # of hip, knee and ankle
        rest_legs.append(_carried(motion, layer, chain @ shares, frames))
        legs.append(motion.joints[frames, side.leg] @ shares)
        thigh, shin = (motion.paths[f"{side.name}_{bone}"].depths[frames[:, 0]] for bone in ("thigh", "shin"))
        depths.append(np.hstack([thigh, shin[:, 1:]]) @ shares)
    sideways = path.direction[frames] * 1j

    def ordered(first: Array, second: Array) -> tuple[Array, Array]:
        """The pair's middle, and half the step from its low side to its high side."""
        half = (second - first) / 2
        return first + half, half * np.tanh((half / sideways).real / (0.08 * torso))

    (rest_middle, rest_half), (middle, half) = ordered(*rest_legs), ordered(*legs)
    opening = (half - rest_half) / sideways
    opening = np.maximum(opening.real, 0.25 * opening.real) + 0.7j * opening.imag  # cloth spreads more than it gathers
    follow = ramp(below, -0.15 * motion.rig.torso, 0.25 * motion.rig.torso)
    hang = (below / (1.5 * motion.rig.torso)).clip(0, 1)
    moved = middle - rest_middle + across.clip(-1.3, 1.3) * opening * sideways
    swing = 0.12 * torso * np.tanh(motion.swing["skirt"][frames] / 0.12) * hang
    depth = np.minimum(np.minimum(*depths) - 0.08, path.depths[frames, 1] + 0.05)
    if layer.bone == "lining":  # behind the legs, until the person turns their back
        depth = lerp(np.maximum(*depths) + 0.1, depth + 0.02, ramp(np.cos(path.yaws[frames, 1]), 0.3, -0.3))
    return vertices + follow * moved + swing, depth


def _hung(motion: Motion, layer: Layer, frames: Array) -> tuple[Array, Array]:
    """A bag is rigid, and hangs from the hand that carries it or rides on the hip. Returns its depth [B, 1] too."""
    scale, path = motion.scale[frames], motion.paths["bag"]
    for side in sk.SIDES:
        if motion.rig.bag_joint == side.wrist and (hand := motion.layers.get(f"{side.name}_hand")):
            grip = np.array([hand.profile.start + 0.6 * hand.profile.length * hand.profile.direction])
            turn = np.exp(-0.35j * np.tanh(3 * motion.swing["bag"][frames]))
            vertices = _carried(motion, hand, grip, frames) + (layer.vertices - grip) * scale * turn
            return vertices, motion.paths[hand.bone].depths[frames, 0] + 0.05
    offsets, away = layer.vertices - motion.rest_joints[sk.MID_HIP], 1 - np.cos(path.yaws[frames, 1])
    turned = (offsets - offsets.real.mean() * away) * scale * np.exp(1j * path.turn[frames])
    return motion.joints[frames, sk.MID_HIP] + turned, path.depths[frames].min(-1) - 0.1 + 0.3 * away
