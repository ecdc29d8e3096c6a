"""What depends on a whole motion, worked out once so that frames can be posed in any order."""

from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array, ramp, to_complex, wrap_angle
from ...pose import skeleton as sk
from ...pose.cuts import shots
from ...pose.facing import rightward, torso_yaw
from ...pose.proportions import bones, completed, scale_against, true_length
from ...pose.sequence import PoseSequence
from ...pose.signals import soften
from .bones import HEAD_BONES, bones_of
from .layers import Rig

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
_STILL_YAW, _SURE_YAW = 0.2, 0.7  # radians of estimated turn that are taken for noise, and that are drawn in full


@dataclass(frozen=True)
class BonePath:
    """One bone through the motion, against its place in the source."""

    start: Array  # [T]
    direction: Array  # [T] unit
    stretch: Array  # [T]
    turn: Array  # [T] radians in the picture
    depths: Array  # [T, 2]
    yaws: Array  # [T, 2]
    widths: Array  # [T, 2]


class Motion:
    def __init__(self, rig: Rig, poses: PoseSequence) -> None:
        self.rig, self.present = rig, poses.present
        body, parts = completed(poses, rig.body), shots(poses)
        self.scale = scale_against(poses, body, true_length(bones(rig.body)))
        self.joints, self.rest_joints = to_complex(body), to_complex(rig.body)
        self.paths = self._plan(body, poses)
        self.frontal = float(np.cos(torso_yaw(rig.body)) ** 2)
        self.layers = {layer.bone: layer for layer in rig.layers}
        self.shear, self.breadth = self._torso_shape(body)
        hem = self.joints[:, [sk.MID_HIP, sk.L_KNEE, sk.R_KNEE]].real.mean(1)
        self.swing = {
            name: _lag(path, float(poses.rate), parts) / (self.scale * rig.torso)
            for name, path in (("skirt", hem), ("bag", self.joints[:, rig.bag_joint].real))
        }
        # The floor is where the lower foot has lately been, so that a jump leaves it.
        lowest = self.joints[:, sk.LEFT.foot + sk.RIGHT.foot].imag.max(1)
        has_feet = any(name.endswith("foot") for name in self.layers)
        self.floor = (
            np.maximum(lowest, soften(lowest, 0.35, poses.rate, parts)) + 0.04 * rig.torso * self.scale
            if has_feet
            else np.full(len(poses), np.nan)
        )

    def _plan(self, body: Array, poses: PoseSequence) -> dict[str, BonePath]:
        rig, paths = self.rig, {}
        torso = rig.torso * self.scale
        rest, moved = bones_of(rig.body[None], np.array([rig.torso])), bones_of(body, torso)
        profiles = {layer.bone: layer.profile for layer in rig.layers}
        hands = {f"{side.name}_hand": side.hand.start for side in sk.SIDES}
        for name, bone in moved.items():
            home, vector = rest[name], bone.ends[:, 1] - bone.ends[:, 0]
            home_vector = home.ends[0, 1] - home.ends[0, 0]
            yaws = wrap_angle(bone.yaws - home.yaws)
            yaws *= ramp(abs(yaws), _STILL_YAW / (2 if name in HEAD_BONES else 1), _SURE_YAW)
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
            paths[name] = BonePath(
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
        lines, rest, path = lines / (self.scale[:, None] * full), rest / full, self.paths["torso"]
        facing = ramp(abs(lines.real), 0.45, 0.8) * ramp(abs(rest.real), 0.45, 0.8)
        slope, rest_slope = (each.imag * each.real / np.maximum(each.real**2, 0.2) for each in (lines, rest))
        spread = abs(lines.real) / np.maximum(abs(rest.real), 0.1) / path.widths
        shear = facing * (slope - rest_slope * np.cos(path.yaws)).clip(-0.5, 0.5)
        return shear, 1 + facing * (spread.clip(0.75, 1.25) - 1) * [0.6, 0.3]


def _ellipse(yaw: Array, thickness: float) -> Array:
    """The width that a body of unit width shows at `yaw`."""
    return np.asarray(np.hypot(np.cos(yaw), thickness * np.sin(yaw)))


def _lag(path: Array, rate: float, parts: list[slice]) -> Array:
    """How far a weight on a damped spring trails `path` [T]. Importing SciPy's filters would slow every start."""
    decay, angle = np.exp(-4 / rate), min(7 / rate, 2)
    pull, drag = 2 * decay * np.cos(angle), decay**2
    lag = np.zeros(len(path))
    for part in parts:
        before = now = path[part.start]
        for frame, held in enumerate(path[part].tolist(), part.start):
            before, now = now, held + pull * (now - held) - drag * (before - held)
            lag[frame] = now - held
    return lag
