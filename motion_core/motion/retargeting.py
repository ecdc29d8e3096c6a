"""Giving one person's motion to another's body, in another picture."""

from dataclasses import replace

import numpy as np

from ..common.arrays import Array, length, ramp
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.facing import with_depth
from ..pose.proportions import bones, completed, from_bones, head_centre, scale_against, seen_bones, still, true_length
from ..pose.sequence import PoseSequence
from ..pose.signals import soften
from .depth import upright
from .footing import planted_ankles, steady_size
from .framing import Placement, fitting, in_view, overshoot
from .shrugging import unshrugged

_ANKLES, _KNEES = [sk.L_ANKLE, sk.R_ANKLE], [sk.L_KNEE, sk.R_KNEE]
_FEET = sk.LEFT.foot + sk.RIGHT.foot
_HIGHEST = 0.1  # the share of a clip in which a half body may be higher than in its photo
_DEEPEST = 0.5  # of what its photo shows below the neck: how far it can sink
_STANCE_TIME = 0.25  # seconds over which the hips' direction is averaged, so that their sway moves no foot


def retarget(
    driver: PoseSequence, source: PoseSequence, keep_in_frame: bool = True, scale: float | None = None
) -> PoseSequence:
    """The driver's bone directions and foreshortening, with the source's bone lengths, where the source stands.

    `scale` is the size against the source's. With `keep_in_frame` it defaults to one at which the whole motion fits,
    and travel that would still take the torso off the picture is taken out. Only then do planted feet slide.
    """
    driver, source = with_depth(driver), still(source)
    rest = completed(source)[0]
    filmed = completed(driver, rest)
    moving = steady_size(filmed, driver) if source.seen[0, _ANKLES].any() else filmed
    # Neither raised arms nor an estimator's lean may pass for a long trunk.
    own, others = unshrugged(upright(rest[None]))[0], unshrugged(upright(moving))
    ratios = _ratios(own, source, others, driver)
    body = from_bones(bones(moving) * ratios[:, None], np.zeros(3))
    neck_ratio = true_length(_necks(own)) / _usual_lengths(_necks(others), others, driver).clip(1e-6)
    body[:, sk.HEAD] += (neck_ratio * _necks(unshrugged(moving)) - _necks(unshrugged(body)))[:, None]
    _place(body, rest, source, moving, driver, ratios)
    if keep_in_frame and scale is None:
        placement = fitting(body[driver.present & (in_view(moving, driver) == 1)], rest, source)
    else:
        placement = Placement.on_the_spot(rest, scale or 1, source.canvas[1])
    body, ratios = placement(body), placement.scale * ratios
    if keep_in_frame:
        body[..., 0] -= overshoot(body, placement(rest), source.canvas[0], moving, driver)[:, None]

    result = replace(driver.copy(), canvas=source.canvas)
    result.points[:, sk.BODY] = body
    for points, anchor in ((sk.LEFT_HAND, sk.L_WRIST), (sk.RIGHT_HAND, sk.R_WRIST), (sk.FACE, sk.NOSE)):
        ratio = ratios[sk.L_EAR if anchor == sk.NOSE else anchor]
        offsets = driver.points[:, points] - filmed[:, [anchor]] * (1, 1, 0)  # their depth is relative already
        result.points[:, points] = body[:, [anchor]] * (1, 1, 0) + ratio * offsets
    # What the source shows and the driver never does stays as it stood; what the source lacks is not invented.
    scores, shown = result.scores[:, sk.BODY], source.seen[0, sk.BODY]
    scores[:, shown & ~driver.seen[:, sk.BODY].any(0)] = 1
    scores[:, [joint for side in sk.SIDES if not shown[side.knee] for joint in side.leg[1:] + side.foot]] = 0
    result.scores[~driver.present] = 0
    return result.with_centres()


def _necks(body: Array) -> Array:
    return np.asarray(head_centre(body) - body[..., sk.NECK, :])


def _usual_lengths(vectors: Array, moving: Array, poses: PoseSequence) -> Array:
    """[T, ..., 3] -> [...]: unforeshortened lengths at the usual distance of the `moving` body from the camera."""
    sizes = scale_against(poses, moving, length(bones(sk.STANDING)))[poses.present]
    return np.asarray(np.quantile(true_length(vectors[poses.present]).T / sizes, 0.7, axis=-1) * np.median(sizes))


def _ratios(rest: Array, source: PoseSequence, moving: Array, driver: PoseSequence) -> Array:
    """[25]: the source's bone lengths over the driver's."""
    wanted, usual = true_length(bones(rest)), _usual_lengths(bones(moving), moving, driver)
    # A bone much shorter than its twin is foreshortened by more than the depth admits.
    wanted, usual = (np.maximum(lengths, 0.96 * lengths[sk.MIRROR]) for lengths in (wanted, usual))
    overall = source.body_sizes()[0] / np.median(driver.body_sizes()[driver.present])
    ratios = np.clip(wanted / np.maximum(usual, 1e-6), overall / 4, overall * 4)
    ratios[~seen_bones(source)[0]] = overall
    for group in (sk.HEAD[1:], _FEET, [sk.L_HIP, sk.R_HIP], [sk.L_SHOULDER, sk.R_SHOULDER]):
        ratios[group] = np.clip(wanted[group].sum() / max(usual[group].sum(), 1e-6), overall / 4, overall * 4)
    return np.asarray(ratios)


def _place(body: Array, rest: Array, source: PoseSequence, moving: Array, driver: PoseSequence, ratios: Array) -> None:
    """Move `body` so that its feet step where the driver's do, at one scale for the whole clip."""
    present = driver.present
    standing = present & driver.seen[:, _ANKLES].any(1)
    torso = float(length(bones(rest)[sk.MID_HIP]))
    if not source.seen[0, _ANKLES].any():
        # A half body sinks from where the photo has it, since rising would show what lies below the picture.
        home = np.median(moving[present, sk.NECK], 0)
        home[1] = np.quantile(moving[present, sk.NECK, 1], _HIGHEST)
        travel = ratios[sk.MID_HIP] * (moving[:, sk.NECK] - home)
        room = _DEEPEST * max(source.canvas[1] - rest[sk.NECK, 1], 0.1 * torso)
        travel[:, 1] = room * np.tanh(travel[:, 1] / room)
        body += (rest[sk.NECK] + travel)[:, None]
        return
    if standing.sum() > 0.3 * present.sum():
        ankles, stride = planted_ankles(moving, driver), ratios[_KNEES + _ANKLES].mean()
        targets = _ground(rest[None, _ANKLES]) + stride * (ankles - _ground(ankles[standing]))
        # Under wider hips than the driver's, feet stand as much further apart, or the legs would cross.
        hips = soften(bones(moving)[:, [sk.L_HIP, sk.R_HIP]] * (1, 0, 1), _STANCE_TIME, driver.rate, shots(driver))
        targets += max(ratios[sk.L_HIP] - stride, 0) * hips
    else:  # a driver without legs: the source keeps its stance
        targets = np.broadcast_to(rest[_ANKLES], body[:, _ANKLES].shape)
        legs = [joint for side in sk.SIDES for joint in side.leg[1:] + side.foot]
        body[:, legs] = body[:, [sk.MID_HIP]] + rest[legs] - rest[sk.MID_HIP]
    # The lower foot carries the body; the small error left in each leg is shared by knee and ankle.
    weight = 0.02 + ramp(targets[..., 1].max(1, keepdims=True) - targets[..., 1], 0.4 * torso, 0)
    error = targets - body[:, _ANKLES]
    shift = (error * weight[..., None]).sum(1) / weight.sum(1)[:, None]
    body += shift[:, None]
    for index, side in enumerate(sk.SIDES):
        left_over = (error[:, index] - shift) * [1, 1, 0]
        body[:, side.knee] += left_over / 2
        body[:, [side.ankle, *side.foot]] += left_over[:, None]


def _ground(ankles: Array) -> Array:
    """[T, 2, 3] -> [3]: midway between the feet, at the height of the lower one."""
    middle = np.median(ankles.mean(1), 0)
    return np.array([middle[0], np.median(ankles[..., 1].max(1)), middle[2]])
