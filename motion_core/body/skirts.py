"""The shell of a skirt, or of the lower part of a dress or coat."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_closing, grey_opening, median_filter
from scipy.spatial import KDTree

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import at, between, between_ends, distance_to, from_nearest, grow, large_patches, wrapped_blur
from ..common.rotations import dot
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose import skeleton as sk
from . import bones
from .bones import LEGS, Part
from .figure import TORSO
from .lofting import ANGLES, FINE, Upright, clear_of, ellipses, finely, lofted, mesh_spans, soft, spans, symmetric_radii
from .mannequin import Mannequin
from .skinning import Skin
from .surface import Shell

_RINGS, _FOLDS = 46, 11
_HEM_SOFTNESS, _SLIT = 14, (30, 60)  # texels of alpha: along a hem; and the depths of a notch that is a slit
_ROUNDNESS = 0.72  # its depth over its width, once it hangs free
_SWEEPING = (0.6, 0.95)  # as `Garments.fullness`
_COAT_BACK = 0.92  # of its greatest length
# In torso lengths.
_WAIST = -0.38  # below the hips, where it leaves the body
_SEAT, _KICK = 0.15, 0.015  # below the hips; and the least slope of the back from there
_OVER_FLOOR = (0.14, 0.04)  # for a straight gown, which the toes would push out, and a full one
_TRAIN, _FISHTAIL = 0.09, 0.13
_EVEN = 0.06  # along which the outline is smoothed
_FOLD = (0.006, 0.022)  # half a fold's depth, in a straight skirt and in a full one
_BULGE = 0.6
_CORNER = 0.15  # above a coat's hem, from which its opening goes straight down
_FRONT = (0.9, 0.05)  # from the middle
_LEVELLING = 0.7  # the share of a hem's dip that is put down to the camera
_SLEEVE = 0.035  # round an arm, within which the outline may be its sleeve's


def skirt(body: Mannequin) -> Shell | None:
    """From the waist to the hem, round both legs. None if arms and bags hide all of it."""
    figure, garments, points = body.figure, body.garments, body.figure.keypoints
    knees = points[[sk.L_KNEE, sk.R_KNEE], :2].mean(0)
    upright = Upright(unit(unit(knees - points[sk.MID_HIP, :2]) + figure.down))
    in_front = (
        grow(body.arms_shown, 0.02 * TORSO)
        | (lb.select(garments.labels, lb.ARMS) & figure.person)
        | garments.bag
        | garments.long_hair
    )
    pixels = garments.skirt & ~in_front
    if not (pixels & (figure.below_hips > 0)).any():
        return None
    hips = upright.local(points[sk.MID_HIP])[1]
    levels = np.linspace(hips + _WAIST * TORSO, upright.pixels(pixels)[:, 1].max(initial=hips) + 2, _RINGS)
    below = (levels - hips) / TORSO

    covered: tuple[Part, ...] = (Part.TRUNK, *LEGS)
    core = upright.local(body.vertices[body.template.within(*covered)])
    left, right = _outline(body, upright, levels, core, in_front)
    # Hips that are turned lie aslant in depth.
    pelvis = core[abs(core[:, 1] - hips) < 0.2 * TORSO]
    slant, middle = np.polyfit(pelvis[:, 0], pelvis[:, 2], 1)[0], pelvis[:, 0].mean()
    if garments.is_gown and _sweep(body) > 0.5:  # it goes round the toes too
        covered += bones.FEET
        core = upright.local(body.vertices[body.template.within(*covered)])
    near, far = mesh_spans(core - np.outer(slant * (core[:, 0] - middle), (0, 0, 1)), levels, 2)
    near, far, hanging = np.minimum.accumulate(near), np.maximum.accumulate(far), ramp(below, -0.1, 0.5)
    spare = np.maximum(_ROUNDNESS * (right - left) - (far - near), 0) * hanging / 2
    rings = ellipses(levels, left, right, soft(near - spare, 2), soft(far + spare, 2), lerp(1.1, 1.05, hanging))
    rings[..., 2] += slant * (rings[..., 0] - middle)
    rings = clear_of(upright.in_figure(rings), *body.depths(*covered))

    rings[..., 2] = _evened(rings[..., 2], levels)
    rings = _folded(_close_at_the_waist(body, rings, below), below, garments.fullness)
    # The first rings lie inside the waist, so that the shell grows out of the body.
    inward = 0.08 * ramp(levels - levels[0], 0.1 * TORSO, 0) ** 2
    rings = lerp(rings, rings.mean(1, keepdims=True), inward[:, None, None])
    pixels |= figure.person & ~in_front & (figure.below_hips < -0.1) & grow(pixels, 0.3 * TORSO)

    label = Label.UPPER_CLOTHES if garments.is_coat else lb.commonest(garments.labels[pixels & (figure.below_hips > 0)])
    shell = lofted("skirt", label, rings, _weights(body, rings, upright, below), _alpha(body, rings, in_front), pixels)
    return replace(shell, lasting=_symmetric(body, shell, below))


def _symmetric(body: Mannequin, shell: Shell, below: Array) -> Array:
    """Its vertices [R C, 3] with left and right alike, and a gown level. The rest is the pose's, or the wind's."""
    skin, posture = Skin.of(shell.weights, body.fit.joints), body.fit.posture
    rings = skin.unpose(shell.vertices, posture).reshape(_RINGS, -1, 3)
    hanging = ramp(below, -0.35, 0.05)[:, None, None]
    centres = rings.mean(1, keepdims=True)
    offsets = rings - centres
    radii = length(offsets[..., ::2])
    # A short bulge is a pocketed hand, or a sleeve that hangs beside it.
    window = round(_BULGE / (below[1] - below[0]))
    continued = np.pad(symmetric_radii(offsets), ((0, window), (0, 0)), "edge")  # so that a flare stays
    wanted = grey_opening(continued, (window, 1))[:_RINGS]
    growth = gaussian_filter1d(wanted / radii - 1, 2, axis=1, mode="wrap")[..., None]
    moves = growth * offsets * (1, 0, 1) - centres * (1, 0, 0)
    # What runs down the front stays straight.
    is_front = ramp(abs(rings[..., :1]), *_FRONT) * (offsets[..., 2:] < 0)
    moves = soft(moves * (1 - is_front * (1, 0, 0)), 2.5)
    rings = rings + hanging * (moves - offsets * (0, body.garments.is_gown, 0))
    shown_widths = np.ptp(shell.vertices[:, 0].reshape(_RINGS, -1), axis=1) / posture.scale
    rings = _levelled(_without_bustle(rings, shown_widths / 2, below), shell.alpha)
    if body.garments.is_gown:
        rings = _with_train(rings, _sweep(body))
    return skin.pose(_off_the_floor(body, rings, shell.alpha).reshape(-1, 3), posture)


def _without_bustle(rings: Array, half_widths: Array, below: Array) -> Array:
    """Behind, a skirt flares no more than the photo shows. The rest is from the depth of the legs, which is a guess."""
    seat, back = abs(below - _SEAT).argmin(), rings[..., 2].max(1)
    most = back[seat] + (half_widths - half_widths[seat]).clip(0) + _KICK * (below - _SEAT)
    excess = soft((back - most).clip(0) * (below > _SEAT), 2)
    front = rings[..., 2].min(1, keepdims=True)
    return np.asarray(
        rings - (excess[:, None] * (rings[..., 2] - front) / (back[:, None] - front))[..., None] * (0, 0, 1)
    )


def _sweep(body: Mannequin) -> float:
    """0 for a gown that falls as a column, and 1 for one that sweeps the floor."""
    return float(ramp(body.garments.fullness, *_SWEEPING))


def _with_train(rings: Array, sweep: float) -> Array:
    """A full gown stands out over the toes. Unless it does so behind and aside too, it looks blown forward."""
    outward = unit(rings - rings.mean(1, keepdims=True))
    down = np.linspace(-1.2, 1, _RINGS).clip(0)[:, None] ** 2
    moves = np.dstack([_FISHTAIL * outward[..., 0], 0 * outward[..., 1], _TRAIN * ramp(outward[..., 2], -0.2, 1)])
    return np.asarray(rings + sweep * down[..., None] * moves)


def _off_the_floor(body: Mannequin, rings: Array, alpha: Array) -> Array:
    """A camera that looks down on a gown sees it reach below the soles."""
    last = min(round(np.flatnonzero(alpha.mean(1) > 0.3).max(initial=0) / FINE), _RINGS - 1)
    waist, hem = rings[[0, last], :, 1].mean(1)
    lowest = body.fit.vertices[body.template.within(*bones.FEET), 1].max() - lerp(*_OVER_FLOOR, _sweep(body))
    shortened = rings.copy()
    shortened[..., 1] = lerp(waist, rings[..., 1], min((lowest - waist) / max(hem - waist, 1e-6), 1))
    return shortened


def _levelled(rings: Array, alpha: Array) -> Array:
    """A camera that looks down on a hem sees it dip in front. From the side, that would be an arch."""
    ends = np.argmax(np.cumsum(alpha[:, ::FINE] > 0.5, 0), 0) / FINE  # [C] rings
    hem = np.array(
        [np.interp(end, np.arange(_RINGS), column) for end, column in zip(ends, rings[..., 1].T, strict=True)]
    )
    is_hem = ends >= 0.75 * ends.max()  # not a slit
    tilts = np.column_stack([np.cos(ANGLES), np.sin(ANGLES), np.cos(2 * ANGLES)])
    found = np.linalg.lstsq(tilts[is_hem], (hem - np.median(hem[is_hem]))[is_hem])[0]
    return np.asarray(
        rings - np.outer(np.linspace(0, 1, _RINGS) ** 2, _LEVELLING * tilts @ found)[..., None] * (0, 1, 0)
    )


def _outline(body: Mannequin, upright: Upright, levels: Array, core: Array, in_front: Array) -> list[Array]:
    """The left and the right edge [R]. Behind an arm or a bag, cloth runs straight from what is seen above to below."""
    is_top = (body.garments.labels == Label.UPPER_CLOTHES) & (not body.garments.is_coat)
    doubtful = (
        in_front | (distance_to(body.arms_around) < np.where(is_top, 4, 1) * _SLEEVE * TORSO) & body.figure.person
    )
    sure = upright.pixels(body.garments.skirt & ~doubtful)
    core_spans = mesh_spans(core, levels)
    shown = spans(sure, levels) if len(sure) else core_spans
    bounds = spans(upright.pixels(body.figure.person), levels)
    middle, edges = np.mean(core_spans, 0), []
    for sign, edge, trunk, bound in zip((-1, 1), shown, core_spans, bounds, strict=True):
        across = lerp(middle[:, None], edge[:, None] + 3 * sign, np.linspace(0.5, 1, 12))
        row = upright.in_figure(np.dstack(np.broadcast_arrays(across, levels[:, None], 0)))
        seen = ~at(doubtful, row).any(1)
        reach, at_waist = sign * edge, levels < levels[0] + 0.12 * TORSO
        reach[at_waist] = sign * trunk[at_waist]
        seen |= at_waist | (levels == levels[-1])
        reach = np.minimum(np.interp(levels, levels[seen], reach[seen]), sign * bound)
        reach = np.maximum(reach, np.where(levels < levels[-1] - 0.1 * TORSO, sign * trunk, -np.inf))
        # The outline narrows where the hem curves, but the cloth does not.
        near_hem = levels > levels[-1] - 0.33 * np.ptp(levels)
        reach[near_hem] = np.maximum.accumulate(reach[near_hem])
        edges.append(sign * (_evened(reach, levels, 2.5 if body.garments.is_coat else 1) + 0.5))
    return edges


def _evened(values: Array, levels: Array, stiffness: float = 1) -> Array:
    """[R, ...] without ledges. Its ends keep their slope."""
    rings = stiffness * _EVEN * TORSO / (levels[1] - levels[0])
    margin = min(round(3 * rings), len(values) - 1)
    padded = np.pad(values, [(margin, margin)] + [(0, 0)] * (values.ndim - 1), "reflect", reflect_type="odd")
    return soft(padded, rings)[margin : margin + len(values)]


def _close_at_the_waist(body: Mannequin, rings: Array, below: Array) -> Array:
    """Rings that begin on the body, and leave it gradually."""
    trunk = body.template.within(Part.TRUNK)
    nearest = KDTree(body.lasting[trunk]).query(rings, 4)[1]
    normals = unit(body.normals[trunk][nearest].mean(2))
    gaps = dot(rings - body.lasting[trunk][nearest].mean(2), normals) - 1
    return np.asarray(rings - (gaps.clip(0) * ramp(below, _WAIST + 0.4, _WAIST + 0.05)[:, None])[..., None] * normals)


def _folded(rings: Array, below: Array, fullness: float) -> Array:
    """The photo has folds only for the side that it shows."""
    uneven = ANGLES + 0.15 * np.sin(3 * ANGLES + 1)
    depth = lerp(*_FOLD, fullness) * TORSO * np.outer(ramp(below, 0, 0.9), ramp(np.cos(ANGLES), -0.05, -0.4))
    return np.asarray(rings + unit(rings - rings.mean(1, keepdims=True)) * (depth * np.cos(_FOLDS * uneven))[..., None])


def _alpha(body: Mannequin, rings: Array, in_front: Array) -> Array:
    """Cut the hem, and a coat's opening."""
    (places, angles), figure = finely(rings), body.figure
    cloth = from_nearest(body.garments.skirt, ~in_front | ~figure.person)
    inside = at(cloth, lerp(places.mean(1, keepdims=True), places, 0.95)) & (abs(np.sin(angles)) < 0.95)
    rows = np.arange(len(places))[:, None]
    hem = (inside * rows).max(0).astype(float)
    behind_something = at(grow(in_front, 3), places[hem.astype(int), np.arange(len(hem))])
    hem *= ~behind_something | behind_something[hem > 0].all()
    if hem.any():
        hem = median_filter(np.interp(angles, angles[hem > 0], hem[hem > 0], period=2 * np.pi), 27, mode="wrap")
    in_person = at(
        figure.person | ~figure.in_picture & figure.is_cut_off, lerp(places.mean(1, keepdims=True), places, 0.96)
    )
    lowest = _unbroken((in_person * rows).max(0).astype(float), 0.05, 3)
    hem = grey_opening(hem, len(hem) // 10, mode="wrap")  # a narrow tooth is something that is worn under it
    closed = _unbroken(hem, 1 / 3, 10)  # an opening or a slit is in the front only
    if body.garments.is_gown:
        hem = closed = lowest = np.full(len(hem), np.median(np.minimum(hem, lowest)))  # it only lies on the shoes
    if body.garments.is_coat:  # its back hangs as low as its tails, though the legs hide it
        closed = lowest = np.maximum(np.minimum(closed, lowest), _COAT_BACK * np.minimum(closed, lowest).max())
    is_cut = ramp(np.cos(angles), 0.2, 0.45) * (not body.garments.is_coat)
    behind = gaussian_filter1d(np.minimum(closed, lowest), _HEM_SOFTNESS, mode="wrap")
    is_cut = is_cut * np.maximum(ramp(np.cos(angles), 0.45, 0.8), ramp(closed - hem, *_SLIT))
    hem = lerp(behind, gaussian_filter1d(hem, 3, mode="wrap"), is_cut)
    alpha = ramp(hem - rows, -0.5, 1.5)
    if body.garments.is_coat:
        gaps = ~cloth & between_ends(cloth) & (figure.below_hips > -0.1)
        gap = large_patches(gaps, 0.2).astype(np.float32)  # a small one is a glove or a pocket
        last = max(int(np.flatnonzero(gap.any(1)).max(initial=0)) - round(_CORNER * TORSO), 0)
        gap[last:] = gap[last]
        opening = cv2.GaussianBlur(gap, (0, 0), 0.015 * TORSO, sigmaY=0.06 * TORSO)
        straight = wrapped_blur(between(opening, places), 1.5, 2.5 * FINE)  # as a coat's edge is
        alpha *= 1 - ramp(straight, 0.17, 0.29) * (np.cos(angles) > 0.5)
    return np.asarray(alpha)


def _unbroken(hem: Array, widest: float, softness: float) -> Array:
    """The rows [C] of a hem, without notches up to that share of the way round."""
    closed = grey_closing(hem, round(widest * len(hem)), mode="wrap")
    return np.asarray(gaussian_filter1d(closed, softness, mode="wrap"))


def _weights(body: Mannequin, rings: Array, upright: Upright, below: Array) -> Array:
    """The waist moves as the body does. Further down, each side follows its own leg."""
    at_waist, joints = body.weights_near(rings, Part.TRUNK), body.fit.posture.joints
    leftward = unit(joints[bones.SIDES[0].thigh] - joints[bones.SIDES[1].thigh])
    across = (rings - rings.mean(1, keepdims=True)) @ leftward
    across /= abs(across).max(1, keepdims=True) + 1e-6
    hanging = np.zeros_like(at_waist)
    for side in bones.SIDES:
        knee = upright.local(joints[side.shin] - joints[side.thigh])[1] / TORSO
        own, on_shin = ramp(side.sign * across, -0.8, 0.8), ramp(below, knee - 0.2, knee + 0.2)[:, None]
        hanging[..., side.thigh], hanging[..., side.shin] = own * (1 - on_shin), own * on_shin
    # The back hangs from the hips, until a leg pushes it.
    backward = unit(rings - rings.mean(1, keepdims=True)) @ body.fit.posture.rotations[bones.HIPS, :, 2]
    on_hips = 0.9 * ramp(backward, -0.7, 0.3) if body.garments.is_coat else 0.6 * ramp(backward, 0, 0.8)
    hanging = lerp(hanging, np.eye(bones.COUNT)[bones.HIPS], on_hips[..., None])
    return lerp(at_waist, hanging, ramp(below, -0.12, 0.25)[:, None, None])
