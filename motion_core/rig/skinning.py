"""Moving the rig's vertices into each pose of a motion. Points are complex."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from ..arrays import Array, lerp, ramp, to_complex, wrap_angle
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.facing import rightward, torso_yaw
from ..pose.proportions import bones, completed, scale_against, true_length
from ..pose.sequence import PoseSequence
from ..pose.signals import soften
from .bones import HEAD_BONES, bones_of
from .layers import Layer, Rig

_THICKNESS = {
    "cape": 0.45,
    "torso": 0.74,
    "pelvis": 0.74,
    "skirt": 0.8,
    "lining": 0.8,
    "head": 1.1,
    "hat": 1.05,
    "mane": 0.8,
}  # over the width; limbs are round
_STILL_YAW = 0.2  # radians of estimated turn that are taken for noise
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


@dataclass(frozen=True)
class _Path:
    """One bone through the motion, against its place in the source."""

    start: Array  # [T]
    direction: Array  # [T] unit
    stretch: Array  # [T]
    turn: Array  # [T] radians in the picture
    depths: Array  # [T, 2]
    yaws: Array  # [T, 2]
    widths: Array  # [T, 2]


class Skinning:
    """Holds all that depends on the whole motion, so that frames can be posed in any order."""

    def __init__(self, rig: Rig, poses: PoseSequence) -> None:
        self.rig, self.present = rig, poses.present
        body, parts = completed(poses, rig.body), shots(poses)
        self.scale = scale_against(poses, body, true_length(bones(rig.body)))
        self.scale /= scale_against(
            poses[[int(np.argmax(self.present))]], rig.body[None], true_length(bones(rig.body))
        )[0]
        self._joints, self._rest_joints = to_complex(body), to_complex(rig.body)
        self._paths = self._plan(body, poses)
        self._frontal = float(np.cos(torso_yaw(rig.body)) ** 2)
        self._layers = {layer.bone: layer for layer in rig.layers}
        self._shear, self._breadth = self._torso_shape(body)
        hem = self._joints[:, [sk.MID_HIP, sk.L_KNEE, sk.R_KNEE]].real.mean(1)
        self._swing = {
            name: _lag(path, float(poses.rate), parts) / (self.scale * rig.torso)
            for name, path in (("skirt", hem), ("bag", self._joints[:, rig.bag_joint].real))
        }
        # The floor is where the lower foot has lately been, so that a jump leaves it.
        lowest = self._joints[:, sk.LEFT.foot + sk.RIGHT.foot].imag.max(1)
        has_feet = any(name.endswith("foot") for name in self._layers)
        self.floor = (
            np.maximum(lowest, soften(lowest, 0.35, poses.rate, parts)) + 0.04 * rig.torso * self.scale
            if has_feet
            else np.full(len(poses), np.nan)
        )

    def _plan(self, body: Array, poses: PoseSequence) -> dict[str, _Path]:
        rig, paths = self.rig, {}
        torso = rig.torso * self.scale
        rest, moved = bones_of(rig.body[None], np.array([rig.torso])), bones_of(body, torso)
        profiles = {layer.bone: layer.profile for layer in rig.layers}
        hands = {f"{side.name}_hand": side.hand.start for side in sk.SIDES}
        for name, bone in moved.items():
            home, vector = rest[name], bone.ends[:, 1] - bone.ends[:, 0]
            home_vector = home.ends[0, 1] - home.ends[0, 0]
            yaws = wrap_angle(bone.yaws - home.yaws)
            yaws *= ramp(abs(yaws), _STILL_YAW * (1 if name in HEAD_BONES else 2) / 2, 3.5 * _STILL_YAW)
            yaws[:, 1] = yaws[:, 0] + wrap_angle(yaws[:, 1] - yaws[:, 0])
            direction = np.exp(1j * np.angle(vector))
            home_direction = profiles[name].direction if name in profiles else np.exp(1j * np.angle(home_vector))
            if name in hands:  # the wrist keeps the photo's bend, unless the driver's hand points say otherwise
                direction *= np.exp(1j * np.angle(home_direction / home_vector) * np.cos(yaws[:, 0]))
                points = [hands[name], hands[name] + sk.MIDDLE_KNUCKLE]
                wrist, knuckle = to_complex(poses.points[:, points]).T
                bend = np.angle((knuckle - wrist + 1e-9) / direction).clip(-1.3, 1.3) * poses.seen[:, points].all(1)
                direction *= np.exp(1j * soften(bend, 0.06, poses.rate, shots(poses)))
            stretch = abs(vector) / max(abs(home_vector), 0.02 * rig.torso)
            if name.endswith("foot"):
                # From behind, the heel hides the length that the front shows.
                stretch = np.clip(stretch, (0.65 + 0.15 * np.cos(yaws[:, 0])) * self.scale, 1.3 * self.scale)
            thickness = _THICKNESS.get(name, 1)
            widths = _ellipse(home.yaws + yaws, thickness) / _ellipse(home.yaws, thickness)
            paths[name] = _Path(
                bone.ends[:, 0],
                direction,
                stretch,
                np.angle(direction / home_direction),
                bone.depths / torso[:, None],
                yaws,
                widths,
            )
        return paths

    def _torso_shape(self, body: Array) -> tuple[Array, Array]:
        """[T, 2] each: how the shoulder and hip lines tilt and spread, where they face the camera."""
        left, right = [sk.L_SHOULDER, sk.L_HIP], [sk.R_SHOULDER, sk.R_HIP]
        lines, rest = (
            to_complex(each[..., left, :] - each[..., right, :]) / rightward(each)[..., None]
            for each in (body, self.rig.body)
        )
        full = true_length(self.rig.body[left] - self.rig.body[right]) + 1e-6
        lines, rest, path = lines / (self.scale[:, None] * full), rest / full, self._paths["torso"]
        facing = ramp(abs(lines.real), 0.45, 0.8) * ramp(abs(rest.real), 0.45, 0.8)
        slope, rest_slope = (each.imag * each.real / np.maximum(each.real**2, 0.2) for each in (lines, rest))
        spread = abs(lines.real) / np.maximum(abs(rest.real), 0.1) / path.widths
        shear = facing * (slope - rest_slope * np.cos(path.yaws)).clip(-0.5, 0.5)
        return shear, 1 + facing * (spread.clip(0.75, 1.25) - 1) * [0.6, 0.3]

    def pose(self, frame: int) -> list[PosedLayer]:
        posed = []
        for layer in self.rig.layers:
            path, name = self._paths[layer.bone], layer.bone
            along = layer.profile.local(layer.vertices).real
            depths = np.interp(along, [0, layer.profile.length], path.depths[frame])
            vertices = self._carried(layer, layer.vertices, frame)
            if name in HEAD_BONES and "torso" in self._layers:  # the neck and long hair stay on the shoulders
                neck = max(abs(self._rest_joints[sk.NECK] - layer.profile.start), 0.2 * self.rig.torso)
                weight = ramp(along / neck, 0.45, 0.95)
                jaw = 0.045 * self.rig.torso * self.scale[frame] * ramp(along / neck, -0.3, 0.35)  # it leads in profile
                vertices = vertices - 1j * path.direction[frame] * np.sin(path.yaws[frame, 0]) * jaw
                vertices = lerp(vertices, self._carried(self._layers["torso"], layer.vertices, frame), weight)
            elif name in ("skirt", "lining"):
                vertices, depths = self._draped(layer, vertices, frame)
            elif name == "bag":
                vertices, depths[:] = self._hung(layer, frame)
            else:
                vertices = self._bent(layer, vertices, along, frame)
            # Half a frontal face does not read as a profile, so a face slides less far round.
            yaws = path.yaws[frame] - 0.33 * np.sin(path.yaws[frame]) * (name in HEAD_BONES)
            first, last = yaws * (not name.endswith(("bag", "cape", "hand")))  # these have no rings to turn
            posed.append(PosedLayer(layer, vertices, depths, (float(first), float(last))))
        return posed

    def _carried(self, layer: Layer, points: Array, frame: int) -> Array:
        """Points moved with a layer's bone. Only the bone's own length is foreshortened, so its ends stay round."""
        path, profile, scale = self._paths[layer.bone], layer.profile, self.scale[frame]
        local = profile.local(points)
        on_bone = local.real.clip(0, profile.length)
        share, centre = on_bone / profile.length, profile.ring(local.real)[0]

        def between(ends: Array) -> Array:
            return lerp(ends[0], ends[1], share)

        widths, shear = path.widths[frame], np.zeros(2)
        if layer.bone in ("torso", "pelvis", "skirt", "lining"):
            widths, shear = widths * self._breadth[frame], self._shear[frame]
        width = between(widths)
        if layer.bone == "torso":  # from the side, the chest slopes in towards the neck
            width *= (
                1
                - 0.35
                * np.sin(path.yaws[frame, 0]) ** 2
                * ramp(local.real / self.rig.torso, 0.25, -0.1)
                * self._frontal
            )
        across = scale * (centre * between(np.cos(path.yaws[frame])) + (local.imag - centre) * width)
        along = on_bone * path.stretch[frame] + (local.real - on_bone) * scale - across * between(shear)
        return np.asarray(path.start[frame] + path.direction[frame] * (along + 1j * across))

    def _bent(self, layer: Layer, vertices: Array, along: Array, frame: int) -> Array:
        """Turn the vertices near each joint part of the way to the next bone. Blending angles loses no width."""
        for parent, child, radius, share in _JOINTS:
            if layer.bone == child or (layer.bone == parent and share):
                bend = float(wrap_angle(self._paths[child].turn[frame] - self._paths[parent].turn[frame]))
                # A sharp fold is left to the round caps; this also hides the wrap at half a turn.
                bend = np.sign(bend) * min(abs(bend), 0.6 * (np.pi - abs(bend)))
                distance = (along if layer.bone == child else along - layer.profile.length) / (radius * self.rig.torso)
                followed = ramp(distance + 2 * share - 1, -1, 1) if share else 0.75 + 0.25 * ramp(distance, -0.5, 1.5)
                pivot = self._paths[child].start[frame]
                vertices = pivot + (vertices - pivot) * np.exp(1j * bend * (followed - (layer.bone == child)))
        return vertices

    def _draped(self, layer: Layer, vertices: Array, frame: int) -> tuple[Array, Array]:
        """A skirt's two edges each follow the leg on their side, and its hem trails the motion."""
        profile, path, torso = layer.profile, self._paths["skirt"], self.rig.torso * self.scale[frame]
        along, across = profile.unwrapped(layer.vertices)
        below = along - profile.length
        rest_legs, legs, depths = [], [], []
        for side in sk.SIDES:
            chain = self._rest_joints[side.leg]
            stations = np.maximum.accumulate(profile.local(chain).real + np.arange(3))
            rest_legs.append(self._carried(layer, np.interp(along, stations, chain), frame))
            legs.append(np.interp(along, stations, self._joints[frame, side.leg]))
            leg_depths = [
                *self._paths[f"{side.name}_thigh"].depths[frame],
                self._paths[f"{side.name}_shin"].depths[frame, 1],
            ]
            depths.append(np.interp(along, stations, leg_depths))
        sideways = path.direction[frame] * 1j

        def ordered(first: Array, second: Array) -> tuple[Array, Array]:
            """The pair's middle, and half the step from its low side to its high side."""
            half = (second - first) / 2
            return first + half, half * np.tanh((half / sideways).real / (0.08 * torso))

        (rest_middle, rest_half), (middle, half) = ordered(*rest_legs), ordered(*legs)
        opening = (half - rest_half) / sideways
        opening = (
            np.maximum(opening.real, 0.25 * opening.real) + 0.7j * opening.imag
        )  # cloth spreads more than it gathers
        follow = ramp(below, -0.15 * self.rig.torso, 0.25 * self.rig.torso)
        hang = (below / (1.5 * self.rig.torso)).clip(0, 1)
        moved = middle - rest_middle + across.clip(-1.3, 1.3) * opening * sideways
        swing = 0.12 * torso * np.tanh(self._swing["skirt"][frame] / 0.12) * hang
        depth = np.minimum(np.minimum(*depths) - 0.08, path.depths[frame, 1] + 0.05)
        if layer.bone == "lining":  # behind the legs, until the person turns their back
            depth = lerp(np.maximum(*depths) + 0.1, depth + 0.02, ramp(np.cos(path.yaws[frame, 1]), 0.3, -0.3))
        return vertices + follow * moved + swing, depth

    def _hung(self, layer: Layer, frame: int) -> tuple[Array, float]:
        """A bag is rigid, and hangs from the hand that carries it or rides on the hip. Returns its depth too."""
        scale, path = self.scale[frame], self._paths["bag"]
        for side in sk.SIDES:
            if self.rig.bag_joint == side.wrist and (hand := self._layers.get(f"{side.name}_hand")):
                grip = np.array([hand.profile.start + 0.6 * hand.profile.length * hand.profile.direction])
                turn = np.exp(-0.35j * np.tanh(3 * self._swing["bag"][frame]))
                vertices = self._carried(hand, grip, frame) + (layer.vertices - grip) * scale * turn
                return vertices, self._paths[hand.bone].depths[frame, 0] + 0.05
        offsets, away = layer.vertices - self._rest_joints[sk.MID_HIP], 1 - np.cos(path.yaws[frame, 1])
        vertices = self._joints[frame, sk.MID_HIP] + (offsets - offsets.real.mean() * away) * scale * np.exp(
            1j * path.turn[frame]
        )
        return vertices, path.depths[frame].min() - 0.1 + 0.3 * away


def _ellipse(yaw: Array, thickness: float) -> Array:
    """The width that a body of unit width shows at `yaw`."""
    return np.asarray(np.hypot(np.cos(yaw), thickness * np.sin(yaw)))


def _lag(path: Array, rate: float, parts: list[slice]) -> Array:
    """How far a weight on a damped spring trails `path` [T]."""
    decay, angle = np.exp(-4 / rate), min(7 / rate, 2)
    poles = np.array([1, -2 * decay * np.cos(angle), decay**2])
    lag = np.zeros(len(path))
    for part in parts:
        moved = path[part] - path[part][0]
        lag[part] = lfilter([poles.sum()], poles, moved) - moved
    return lag
