"""Hanging a skirt under gravity in each pose. Lengths are in the template's units."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import at, resize
from ..common.rotations import blend, dot, swing
from . import bones
from .capsules import Capsules, gaps_to
from .lofting import ANGLES, ring_girths
from .settling import Backstops, Sheet, settle, spread_evenly
from .skinning import Posture
from .sway import AT_REST, Sway
from .tucking import Tuck
from .views import View

_ROW_STEP, _COLUMN_STEP = 3, 2  # only every so many of its vertices fall
_FOLD_REACH = (0.1, 1.5)  # vertices, along and round it
_WAIST_REACH = (0.25, 0.08)
_LEG_SAMPLES = 24  # vertices round a leg at the height of each ring
_CLEARANCE = 0.035
_DOWN = np.array([0.0, 1, 0])
_STANCE = (0.26, 0.4)  # between the knees, at rest
_OVER_FEET = (0.1, 0.4)  # heights over the ankles, between which a leg comes to be allowed into the cloth at rest
_SLACK = 1.1  # a ring's longest girth over the one that the legs draw it out to
_NARROWEST = 0.9  # of its width, that a ring starts from
_OPENING_GIVE = 2.5  # how much more than the cloth a slit or a coat's opening widens
_UNHELD = np.float32(3)  # and how much more as it falls, since nothing holds its edges together
_UPRIGHT = (-0.5, 0.3)  # how far the hips point down, between which gravity takes over from them
_FLOOR_SLOPE = 0.07  # how much lower in the picture the floor is for each unit nearer
_HEMS = (0.6, 1.2, 1.7)  # heights
_RIDING = (-0.25, -0.05, 0), (0.35, 0.3, 0)  # for each of those: in front, and behind
_FREE, _PENCIL_SWAY = (0.25, 0.9), 0.35  # below the waist, where it comes to swing; and how far a straight one does
_LONGEST_SWING = 1.0  # a longer skirt swings no further at its hem
_STRETCH, _ROUND_KNEES = 1.05, 0.9  # how far a stride may stretch a ring, and what of it goes round the knees


@dataclass(frozen=True)
class Drape:
    """Its vectors are those of a body that stands upright and faces the camera.

    R and C count the skirt's vertices, r and c those that fall.
    """

    rings: Array  # [R, C]: the skirt's vertices
    at_waist: Array  # [N]: those and the body's where the two meet, which must not shade each other
    waist_shares: Array  # [N]
    looseness: Array  # [R, 1, 1]: 0 at the waist, which stays on the body
    details: Array  # [2, R, C, 3]: what it has beyond the fallen sheet, at rest and in the photo
    splines: tuple[Array, Array]  # [R, r] and [C, c]
    sheet: Sheet
    sideways: Array  # [r, c]: how far each lies to the left of its ring's middle
    give: Array  # [r, c]: how readily each step round a ring widens
    capsules: Capsules
    legs: Array  # [r, N]: the legs' vertices that each ring goes round
    allowance: Array  # [r, c]: how far those are outside it at rest
    soles: Array  # [N]: the feet's vertices
    freedom: Array  # [r, 1, 1]: the share of a sway that each ring follows
    riding: Array  # [c, 1]: the share of its length by which each column rides up in a squat
    tuck: Tuck

    @classmethod
    def of(cls, view: View) -> Drape:
        assert view.skirt
        photo, posture, rings = view.mannequin.fit.posture, _standing(view), _rings(view)
        points, posed = view.skin.pose(view.vertices, posture), view.posed / np.float32(photo.scale)
        coarse = _coarse(points[rings])
        limbs = [bone for side in bones.SIDES for bone in (side.thigh, side.shin, side.foot)]
        capsules = Capsules.of(limbs, view.vertices[view.pieces == 0], view.skin, _CLEARANCE)
        looseness = ramp(at(view.mannequin.figure.below_hips, view.posed[rings]).mean(1), -0.2, 0.15)
        overlaps = (-gaps_to(coarse, capsules.posed(posture))[0]).clip(0)
        # Toes lift a hem, and never come through it.
        over_feet = ramp(posture.joints[bones.SIDES[0].foot, 1] - coarse[..., 1].mean(1), *_OVER_FEET)
        sheet = Sheet(
            drops=_drops(coarse),
            widths=length(np.roll(coarse, -1, 1) - coarse),
            looseness=looseness[::_ROW_STEP].astype(np.float32),
            leeway=(overlaps * over_feet[:, None, None]).astype(np.float32),
        )
        cloth = resize(view.skirt.alpha, coarse.shape[1::-1])
        is_open = (cloth < 0.7) & (cloth.mean(1, keepdims=True) > 0.6)
        legs, soles = _legs_within(view, rings[::_ROW_STEP]), np.flatnonzero(view.within(*bones.FEET))
        at_waist = _at_waist(view, rings)
        drape = cls(
            rings=rings,
            at_waist=np.flatnonzero(at_waist),
            waist_shares=at_waist[at_waist > 0],
            looseness=looseness[:, None, None],
            details=np.zeros(0),
            splines=(_spline(len(rings), _ROW_STEP, False), _spline(len(ANGLES), _COLUMN_STEP, True)),
            sheet=sheet,
            sideways=(coarse - coarse.mean(1, keepdims=True))[..., 0],
            give=np.where(is_open, _OPENING_GIVE, 1).astype(np.float32),
            capsules=capsules,
            legs=legs,
            allowance=_excess(coarse, points[legs])[0].clip(0) * over_feet[:, None],
            soles=soles,
            freedom=_freedom(view, coarse),
            riding=_riding(coarse),
            tuck=Tuck.of(view, rings),
        )
        at_rest = drape._detail(points, posture)
        broad = gaussian_filter(at_rest, _FOLD_REACH, mode=("nearest", "wrap"), axes=(0, 1))
        at_rest -= broad * (1 - np.repeat(over_feet, _ROW_STEP)[: len(rings), None, None])
        return replace(drape, details=np.stack([at_rest, drape._detail(posed, photo)]))

    def _detail(self, points: Array, posture: Posture) -> Array:
        turn = _turn(posture)
        return np.asarray((points[self.rings] - self._fallen(points, posture, turn, AT_REST)) @ turn)

    def apply(self, points: Array, posture: Posture, nearness: Array, sway: Sway) -> None:
        """Let the skirt fall from where skinning put it in `points` [V, 3]. `nearness` [V] weighs its corrective."""
        turn = _turn(posture)
        detail = lerp(self.details[0], self.details[1], nearness[self.rings, None]) @ turn.T
        fallen = self._fallen(points / np.float32(posture.scale), posture, turn, sway) + detail
        points[self.rings] = lerp(points[self.rings], posture.scale * fallen, self.looseness)
        self.tuck.apply(points, posture.scale)

    def level_waist(self, normals: Array, posture: Posture) -> None:
        """Where the skirt turns into the body, their `normals` [V, 3] would light a ledge."""
        own, down = normals[self.at_waist], posture.rotations[bones.HIPS, :, 1]
        normals[self.at_waist] = unit(own - np.outer(self.waist_shares * (own @ down), down))

    def _fallen(self, points: Array, posture: Posture, turn: Array, sway: Sway) -> Array:
        """[R, C, 3]"""
        legs, capsules, drops = points[self.legs], self.capsules.posed(posture), self.sheet.drops @ turn.T
        drops = drops * (1 - self.riding * np.float32(_sitting(posture)))
        skinned = self._uncrossed(_coarse(points[self.rings]), turn)
        slopes = self.freedom * sway.of_cloth(skinned - skinned.mean(1, keepdims=True))
        reach = length(drops)[..., None]
        drops = reach * unit(drops + reach * slopes)
        cloth = self._round_legs(skinned, legs)
        widths = _SLACK * spread_evenly(cloth, self.sheet.widths, self.give)
        cloth = lerp(skinned, cloth, self.sheet.looseness[:, None, None])
        stops = self._backstops(cloth, capsules)
        # Over a bent knee the cloth is drawn out, and it must stay long enough to get there.
        drawn_out = lerp(1, length(_drops(cloth)) / (length(drops) + 1e-6), stops.firmness).clip(1)
        widths = np.where(self.give > 1, _UNHELD * widths, widths)
        sheet = self.sheet._replace(drops=drops * drawn_out[..., None], widths=widths)
        settle(cloth, sheet, capsules, stops, _FLOOR_SLOPE, _lowest(points[self.soles]))

        hanging = cloth[0] + np.cumsum(drops, 0)
        cloth = hanging + _smoothed(cloth - hanging)
        cloth = hanging + _smoothed(self._round_legs(cloth, legs) - hanging)
        rows, columns = self.splines
        return np.asarray(columns @ np.tensordot(rows, cloth, 1))

    def _uncrossed(self, cloth: Array, turn: Array) -> Array:
        """Each side follows its own leg, so crossed legs would turn the skirt inside out."""
        across = turn[:, 0]
        sides = self.sideways / (self.sideways**2).sum(1, keepdims=True)
        width = ((cloth @ across) * sides).sum(1, keepdims=True)  # against that at rest
        return np.asarray(cloth + (np.maximum(_NARROWEST - width, 0) * self.sideways)[..., None] * across)

    def _round_legs(self, cloth: Array, legs: Array) -> Array:
        excess, outward = _excess(cloth, legs)
        return np.asarray(cloth + _smoothed((excess - self.allowance).clip(0)[..., None] * outward))

    def _backstops(self, cloth: Array, capsules: Array) -> Backstops:
        """Cloth on the top or the outside of a limb stays on that side, or the limb would slip between its vertices."""
        gaps, normals = gaps_to(cloth, capsules)
        gaps += self.sheet.leeway
        shares = np.exp((gaps.min(-1, keepdims=True) - gaps) / _CLEARANCE)
        shares /= shares.sum(-1, keepdims=True)
        normal = unit((shares[..., None, :] @ normals)[..., 0, :])
        outward = unit(cloth - cloth.mean(1, keepdims=True))
        firmness = ramp(0.7 * dot(normal, outward) - normal[..., 1], 0.2, 0.7)
        play = dot(gaps, shares) + 0.6 * (1 - firmness) ** 2
        return Backstops(normal, dot(normal, cloth) - play, firmness)


def widest_stride(view: View) -> float:
    """How far the knees can part. A short skirt holds the thighs only at its hem."""
    if not view.skirt:
        return np.inf
    rings, side = view.vertices[_rings(view)], bones.SIDES[0]
    hip, knee = view.mannequin.fit.joints[[side.thigh, side.shin]]
    heights = rings[..., 1].mean(1)
    level = min(knee[1], heights[-1])
    apart = (_STRETCH * np.interp(level, heights, ring_girths(rings)) - _ROUND_KNEES) / 2
    return float(lerp(2 * hip[0], apart, (knee[1] - hip[1]) / max(level - hip[1], 0.1)))


def covered_shins(view: View) -> float:
    if not view.skirt:
        return 0
    knee, ankle = view.mannequin.fit.joints[[bones.SIDES[0].shin, bones.SIDES[0].foot], 1]
    return float(ramp(view.vertices[_rings(view)[-1], 1].mean(), knee - 0.2, ankle - 0.2))


def _standing(view: View) -> Posture:
    """At unit scale, with both legs alike. In the photo's own stance, a skirt would keep that stride's shape."""
    photo, bind, (left, right) = view.mannequin.fit.posture, view.skin.bind_joints, bones.SIDES
    gap = np.clip(length(photo.joints[left.shin] - photo.joints[right.shin]) / photo.scale, *_STANCE)
    unturned = np.tile(np.eye(3), (bones.COUNT, 1, 1))
    turns = unturned.copy()
    for side in bones.SIDES:
        hip, knee = bind[[side.thigh, side.shin]]
        turns[side.thigh] = swing(knee - hip, np.array([side.sign * gap / 2, *knee[1:]]) - hip)
        turns[side.foot] = turns[side.thigh].T
    return Posture.chained(bind, turns, unturned, bind[bones.HIPS])


def _turn(posture: Posture) -> Array:
    """[3, 3]: the hips' turn, less their tilt. Upside down, a skirt stays on the legs."""
    turn = posture.rotations[bones.HIPS]
    return blend(turn, swing(turn[:, 1], _DOWN) @ turn, ramp(turn[1, 1], *_UPRIGHT)).astype(np.float32)


def _at_waist(view: View, rings: Array) -> Array:
    """[V] in 0–1"""
    is_level = ramp(abs(view.vertices[:, 1] - view.vertices[rings[1], 1].mean()), *_WAIST_REACH)
    return np.asarray(is_level * (view.within(bones.Part.TRUNK) | view.of_shell("skirt")))


def _freedom(view: View, coarse: Array) -> Array:
    below_waist = np.cumsum(length(_drops(coarse)).mean(1))
    fullness = lerp(_PENCIL_SWAY, 1, view.mannequin.garments.fullness)
    fullness = fullness * min(_LONGEST_SWING / below_waist[-1], 1)
    return np.asarray(fullness * ramp(below_waist, *_FREE)[:, None, None], np.float32)


def _riding(coarse: Array) -> Array:
    """The back has to go round the seat, while the front is drawn along the thighs."""
    front, back = (np.interp(coarse[-1, :, 1].mean(), _HEMS, each) for each in _RIDING)
    return lerp(front, back, ramp(unit(coarse[-1] - coarse[-1].mean(0))[:, 2:], -0.4, 0.6)).astype(np.float32)


def _sitting(posture: Posture) -> float:
    """1 when both thighs are drawn up level."""
    return float(ramp(posture.thigh_drops().max(), 0.7, 0))


def _rings(view: View) -> Array:
    return np.flatnonzero(view.pieces == 1).reshape(-1, len(ANGLES))


def _legs_within(view: View, rings: Array) -> Array:
    """[r, N]: both legs' vertices at the height of each ring."""
    heights, nearest = view.vertices[rings, 1].mean(1), []
    for side in bones.SIDES:
        own = np.flatnonzero(view.within(side.leg_part, side.foot_part))
        by_distance = np.argsort(abs(view.vertices[own, 1] - heights[:, None]), 1)
        nearest.append(own[by_distance[:, : 2 * _LEG_SAMPLES : 2]])
    return np.hstack(nearest)


def _coarse(rings: Array) -> Array:
    """Without the folds, which would alias."""
    return np.ascontiguousarray(gaussian_filter1d(rings[::_ROW_STEP], _COLUMN_STEP, 1, mode="wrap")[:, ::_COLUMN_STEP])


def _drops(cloth: Array) -> Array:
    return np.diff(cloth, axis=0, prepend=cloth[:1])


def _smoothed(moves: Array) -> Array:
    return np.asarray(gaussian_filter(moves, (0.5, 0.6), mode=("nearest", "wrap"), axes=(0, 1)))


def _excess(rings: Array, legs: Array) -> tuple[Array, Array]:
    """How far legs [r, N, 3] reach past each vertex of `rings` [r, c, 3], in the direction that is outward there."""
    radial = unit(rings - rings.mean(1, keepdims=True))
    along = unit(np.roll(rings, 1, 1) - np.roll(rings, -1, 1))
    outward = unit(radial - 0.8 * dot(radial, along)[..., None] * along)
    reach = (legs @ outward.transpose(0, 2, 1)).max(1)
    return reach - dot(rings, outward) + _CLEARANCE, outward


def _spline(count: int, step: int, goes_round: bool) -> Array:
    """The matrix that takes every `step`th of `count` values to all of them."""
    knots = np.arange(0, count + goes_round, step)
    known = len(knots) - goes_round
    spline = CubicSpline(
        knots, np.eye(known)[np.arange(len(knots)) % known], 0, "periodic" if goes_round else "natural"
    )
    return np.asarray(spline(np.arange(count)), np.float32)


def _lowest(points: Array) -> float:
    """The level of a floor under points [..., 3], where its depth is 0."""
    return float((points[..., 1] + _FLOOR_SLOPE * points[..., 2]).max())
