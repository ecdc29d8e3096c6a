"""Built-in motions, so that a photo can move with no video. Each loops."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np
from scipy.spatial.transform import Rotation

from ..common.arrays import Array, length, ramp, unit
from ..pose import skeleton as sk
from ..pose.proportions import bones
from ..pose.sequence import PoseSequence
from ..pose.stage import filmed

_RATE = 30
_LENGTHS = length(bones(sk.STANDING))
Curve = Array | float


class _Puppet:
    """A body posed over all frames at once. Angles are degrees and distances torso lengths; +x is its left."""

    def __init__(self, seconds: float) -> None:
        self.time = np.arange(round(seconds * _RATE)) / _RATE
        self.body = np.tile(sk.STANDING, (len(self.time), 1, 1))

    def wave(self, period: float, delay: float = 0) -> Array:
        return np.asarray(np.sin(2 * np.pi * (self.time / period - delay)))

    def during(self, start: float, end: float, fade: float = 0.5) -> Array:
        return np.asarray(ramp(self.time, start, start + fade) * ramp(self.time, end, end - fade))

    def _vector(self, *components: Curve) -> Array:
        return np.stack(np.broadcast_arrays(*components, self.time)[:-1], -1)

    def turn(self, joints: list[int], about: int, roll: Curve = 0, yaw: Curve = 0) -> None:
        matrices = Rotation.from_euler("yz", self._vector(-yaw, roll), degrees=True).as_matrix()
        pivot = self.body[:, [about]]
        self.body[:, joints] = pivot + np.einsum("tij,tnj->tni", matrices, self.body[:, joints] - pivot)

    def trunk(self, x: Curve = 0, drop: Curve = 0, lean: Curve = 0, twist: Curve = 0, tilt: Curve = 0) -> None:
        self.turn(sk.HEAD, sk.NECK, tilt, -twist / 2)
        self.turn([sk.NECK, *sk.HEAD, *sk.LEFT.arm, *sk.RIGHT.arm], sk.MID_HIP, lean, twist)
        self.body += self._vector(x, drop, 0)[:, None]

    def arm(self, side: sk.Side, upper: Curve, lower: Curve, forward: Curve = 0, bend: Curve = 10) -> None:
        """Each segment's angle outward from hanging, and how far the arm and then the forearm come forward."""
        outward = np.sign(sk.STANDING[side.shoulder, 0])
        for joint, raised, ahead in ((side.elbow, upper, forward), (side.wrist, lower, forward + bend)):
            raised, ahead = np.radians(raised), np.radians(ahead)
            direction = self._vector(
                outward * np.sin(raised) * np.cos(ahead), np.cos(raised) * np.cos(ahead), -np.sin(ahead)
            )
            self.body[:, joint] = self.body[:, sk.PARENTS[joint]] + _LENGTHS[joint] * direction

    def foot(self, side: sk.Side, out: Curve = 0, lift: Curve = 0, forward: Curve = 0) -> None:
        """Put the foot there and bend the knee forward to suit."""
        outward = np.sign(sk.STANDING[side.hip, 0])
        joints = [side.ankle, *side.foot]
        self.body[:, joints] = sk.STANDING[joints] + self._vector(outward * out, -lift, -forward)[:, None]
        reach = self.body[:, side.ankle] - self.body[:, side.hip]
        slack = np.sqrt(np.maximum(_LENGTHS[[side.knee, side.ankle]].mean() ** 2 - (length(reach) / 2) ** 2, 0))
        pole = unit(np.cross(reach, [1, 0, 0.25 * outward]))
        self.body[:, side.knee] = self.body[:, side.hip] + 0.51 * reach + slack[:, None] * pole


def _wave() -> Array:
    puppet = _Puppet(4)
    raised = puppet.during(0.1, 3.9, 0.7)
    puppet.trunk(x=0.04 * raised, drop=0.005, lean=2 * raised, tilt=-6 * raised)
    puppet.arm(sk.RIGHT, 10 + raised * (55 + 4 * puppet.wave(0.6)), 6 + raised * (160 + 22 * puppet.wave(0.6, 0.1)))
    puppet.arm(sk.LEFT, 10 + 2 * raised, 5)
    for side in sk.SIDES:
        puppet.foot(side)
    return puppet.body


def _walk() -> Array:
    puppet = _Puppet(4.8)
    puppet.trunk(
        x=0.02 * puppet.wave(1.2, 0.25), drop=0.008 + 0.055 * puppet.wave(1.2) ** 2, twist=-5 * puppet.wave(1.2)
    )
    for side, delay in zip(sk.SIDES, (0, 0.5), strict=True):
        stride = puppet.wave(1.2, delay)
        puppet.foot(side, -0.04, 0.17 * np.maximum(puppet.wave(1.2, delay - 0.3), 0) ** 2, 0.42 * stride)
        puppet.arm(side, 9, 5, -22 * stride, 20 - 8 * stride)
    return puppet.body


def _dance() -> Array:
    """Side steps with swinging arms, disco points to each side, then both arms overhead."""
    puppet = _Puppet(8)
    sway, bounce = puppet.wave(2), puppet.wave(1, 0.25) ** 2
    points, overhead = puppet.during(1.8, 6.1), puppet.during(5.6, 8)
    puppet.trunk(0.2 * sway, 0.045 + 0.06 * bounce, -7 * puppet.wave(2, 0.08), 14 * sway, 7 * sway)
    for side, sign in zip(sk.SIDES, (1, -1), strict=True):
        lead = sign * sway
        puppet.foot(side, 0.14, 0.13 * np.maximum(-lead, 0) ** 3)
        up, swing = ramp(lead, -0.5, 0.9), 1 - np.maximum(points, overhead)
        upper = swing * (38 + 24 * lead) + points * (1 - overhead) * (38 + 100 * up) + overhead * (142 - 16 * lead)
        lower = swing * (45 + 55 * lead) + points * (1 - overhead) * (-35 + 185 * up) + overhead * (168 - 30 * lead)
        puppet.arm(side, upper, lower, 5, 15)
    return puppet.body


_MOTIONS: dict[str, tuple[Callable[[], Array], float]] = {
    "wave": (_wave, 0),
    "walk": (_walk, -40),
    "dance": (_dance, 0),
}


def builtin_motion(name: str, camera_angle: float = 0) -> PoseSequence:
    make, own_angle = _MOTIONS[name]
    return filmed(make(), Fraction(_RATE), own_angle + camera_angle)
