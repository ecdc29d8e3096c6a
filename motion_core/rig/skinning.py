"""Moving the rig's vertices into one frame of a motion. Points are complex."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, lerp, ramp, wrap_angle
from ..pose import skeleton as sk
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


@dataclass(frozen=True)
class PosedLayer:
    layer: Layer
    vertices: Array  # complex [V]
    depths: Array  # [V], in torso lengths
    yaws: tuple[float, float]  # against the source, at the bone's two ends


def posed_layers(motion: Motion, frame: int) -> list[PosedLayer]:
    posed = []
    for layer in motion.rig.layers:
        path, name = motion.paths[layer.bone], layer.bone
        along = layer.profile.local(layer.vertices).real
        depths = np.interp(along, [0, layer.profile.length], path.depths[frame])
        vertices = _carried(motion, layer, layer.vertices, frame)
        if name in HEAD_BONES and "torso" in motion.layers:  # the neck and long hair stay on the shoulders
            neck = max(abs(motion.rest_joints[sk.NECK] - layer.profile.start), 0.2 * motion.rig.torso)
            weight = ramp(along / neck, 0.45, 0.95)
            jaw = 0.045 * motion.rig.torso * motion.scale[frame] * ramp(along / neck, -0.3, 0.35)  # it leads in profile
            vertices = vertices - 1j * path.direction[frame] * np.sin(path.yaws[frame, 0]) * jaw
            vertices = lerp(vertices, _carried(motion, motion.layers["torso"], layer.vertices, frame), weight)
        elif name in ("skirt", "lining"):
            vertices, depths = _draped(motion, layer, vertices, frame)
        elif name == "bag":
            vertices, depths[:] = _hung(motion, layer, frame)
        else:
            vertices = _bent(motion, layer, vertices, along, frame)
        # Half a frontal face does not read as a profile, so a face slides less far round.
        yaws = path.yaws[frame] - 0.33 * np.sin(path.yaws[frame]) * (name in HEAD_BONES)
        first, last = yaws * (not name.endswith(("bag", "cape", "hand")))  # these have no rings to turn
        posed.append(PosedLayer(layer, vertices, depths, (float(first), float(last))))
    return posed


def _carried(motion: Motion, layer: Layer, points: Array, frame: int) -> Array:
    """Points moved with a layer's bone. Only the bone's own length is foreshortened, so its ends stay round."""
    path, profile, scale = motion.paths[layer.bone], layer.profile, motion.scale[frame]
    local = profile.local(points)
    on_bone = local.real.clip(0, profile.length)
    share, centre = on_bone / profile.length, profile.ring(local.real)[0]

    def between(ends: Array) -> Array:
        return lerp(ends[0], ends[1], share)

    widths, shear = path.widths[frame], np.zeros(2)
    if layer.bone in ("torso", "pelvis", "skirt", "lining"):
        widths, shear = widths * motion.breadth[frame], motion.shear[frame]
    width = between(widths)
    if layer.bone == "torso":  # from the side, the chest slopes in towards the neck
        width *= (
            1
            - 0.35 * np.sin(path.yaws[frame, 0]) ** 2 * ramp(local.real / motion.rig.torso, 0.25, -0.1) * motion.frontal
        )
    across = scale * (centre * between(np.cos(path.yaws[frame])) + (local.imag - centre) * width)
    along = on_bone * path.stretch[frame] + (local.real - on_bone) * scale - across * between(shear)
    return np.asarray(path.start[frame] + path.direction[frame] * (along + 1j * across))


def _bent(motion: Motion, layer: Layer, vertices: Array, along: Array, frame: int) -> Array:
    """Turn the vertices near each joint part of the way to the next bone. Blending angles loses no width."""
    for parent, child, radius, share in _JOINTS:
        if layer.bone == child or (layer.bone == parent and share):
            bend = float(wrap_angle(motion.paths[child].turn[frame] - motion.paths[parent].turn[frame]))
            # A sharp fold is left to the round caps; this also hides the wrap at half a turn.
            bend = np.sign(bend) * min(abs(bend), 0.6 * (np.pi - abs(bend)))
            distance = (along if layer.bone == child else along - layer.profile.length) / (radius * motion.rig.torso)
            followed = ramp(distance + 2 * share - 1, -1, 1) if share else 0.75 + 0.25 * ramp(distance, -0.5, 1.5)
            pivot = motion.paths[child].start[frame]
            vertices = pivot + (vertices - pivot) * np.exp(1j * bend * (followed - (layer.bone == child)))
    return vertices


def _draped(motion: Motion, layer: Layer, vertices: Array, frame: int) -> tuple[Array, Array]:
    """A skirt's two edges each follow the leg on their side, and its hem trails the motion."""
    profile, path, torso = layer.profile, motion.paths["skirt"], motion.rig.torso * motion.scale[frame]
    along, across = profile.unwrapped(layer.vertices)
    below = along - profile.length
    rest_legs, legs, depths = [], [], []
    for side in sk.SIDES:
        chain = motion.rest_joints[side.leg]
        stations = np.maximum.accumulate(profile.local(chain).real + np.arange(3))
        rest_legs.append(_carried(motion, layer, np.interp(along, stations, chain), frame))
        legs.append(np.interp(along, stations, motion.joints[frame, side.leg]))
        leg_depths = [
            *motion.paths[f"{side.name}_thigh"].depths[frame],
            motion.paths[f"{side.name}_shin"].depths[frame, 1],
        ]
        depths.append(np.interp(along, stations, leg_depths))
    sideways = path.direction[frame] * 1j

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
    swing = 0.12 * torso * np.tanh(motion.swing["skirt"][frame] / 0.12) * hang
    depth = np.minimum(np.minimum(*depths) - 0.08, path.depths[frame, 1] + 0.05)
    if layer.bone == "lining":  # behind the legs, until the person turns their back
        depth = lerp(np.maximum(*depths) + 0.1, depth + 0.02, ramp(np.cos(path.yaws[frame, 1]), 0.3, -0.3))
    return vertices + follow * moved + swing, depth


def _hung(motion: Motion, layer: Layer, frame: int) -> tuple[Array, float]:
    """A bag is rigid, and hangs from the hand that carries it or rides on the hip. Returns its depth too."""
    scale, path = motion.scale[frame], motion.paths["bag"]
    for side in sk.SIDES:
        if motion.rig.bag_joint == side.wrist and (hand := motion.layers.get(f"{side.name}_hand")):
            grip = np.array([hand.profile.start + 0.6 * hand.profile.length * hand.profile.direction])
            turn = np.exp(-0.35j * np.tanh(3 * motion.swing["bag"][frame]))
            vertices = _carried(motion, hand, grip, frame) + (layer.vertices - grip) * scale * turn
            return vertices, motion.paths[hand.bone].depths[frame, 0] + 0.05
    offsets, away = layer.vertices - motion.rest_joints[sk.MID_HIP], 1 - np.cos(path.yaws[frame, 1])
    vertices = motion.joints[frame, sk.MID_HIP] + (offsets - offsets.real.mean() * away) * scale * np.exp(
        1j * path.turn[frame]
    )
    return vertices, path.depths[frame].min() - 0.1 + 0.3 * away
