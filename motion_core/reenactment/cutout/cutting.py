"""Deciding which part each pixel moves with. Labels say what a pixel is; the pose says whose.

Lengths are in torso lengths and areas in their squares.
"""

import numpy as np

from ...common.arrays import Array
from ...common.imaging import blur, distance_to, grow, touching
from ...parsing.labels import ARMS, LEGS, SHOES, SKIN, Label, select
from ...pose import skeleton as sk
from ...pose.proportions import head_centre
from .arms import SLEEVES, assign_arms
from .figure import Figure, nearest
from .parts import ARM_PARTS, LEG_PARTS, Cut, Limb, Part, measured_limb

_LEG_RADII = np.array([0.19, 0.13, 0.08])
_SKIRTS = (Label.SKIRT, Label.DRESS)


def cut(figure: Figure) -> Cut:
    owner = np.full(figure.matte.shape, Part.TORSO, np.uint8)
    trunk, depth = _trunk(figure), distance_to(~figure.person) / figure.torso
    legs = [measured_limb(figure, depth, figure.joints[[*side.leg, side.toe]], _LEG_RADII) for side in sk.SIDES]
    _assign_lower_body(figure, owner, legs)
    _assign_head(figure, owner)
    bag = _opened(figure.person & (figure.labels == Label.BAG), 0.03 * figure.torso)
    if figure.area(bag) > 0.045:  # a smaller thing stays with what holds it
        # Straps that lie on the body stay with it; handles that stand free go with the bag.
        owner[touching(bag | ((figure.labels == Label.BAG) & figure.person & ~grow(trunk, 3)), bag)] = Part.BAG
    arms = assign_arms(figure, owner, depth, trunk)
    limbs = dict(zip(ARM_PARTS + LEG_PARTS, arms + legs, strict=True))
    owner = _without_slivers(figure, owner, limbs, trunk)
    # What billows far beside the body is no part of its girth, and hangs behind the arms.
    beside = (
        select(owner, (Part.TORSO, Part.SKIRT))
        & ~grow(trunk, 0.3 * figure.torso)
        & (figure.below_hips < 0.15)
        & (figure.trunk.real > 0.1)
    )
    if figure.area(beside & figure.person) > 0.07:
        owner[beside] = Part.CAPE
    return Cut(owner, limbs, trunk)


def _opened(mask: Array, radius: float) -> Array:
    return np.asarray(mask & grow(grow(mask, -radius), radius + 1))


def _trunk(figure: Figure) -> Array:
    joints, down = figure.joints, np.exp(1j * np.angle(figure.joints[sk.MID_HIP] - figure.joints[sk.NECK]))
    corners = []
    for centre, pair, along, inset in ((sk.NECK, sk.L_SHOULDER, 0.05, -0.02), (sk.MID_HIP, sk.L_HIP, 0.05, 0.1)):
        half = max(abs(joints[pair] - joints[centre]) / figure.torso + inset, 0.17)
        corners += [joints[centre] + figure.torso * down * (along + 1j * sign * half) for sign in (1, -1)]
    return figure.polygon(corners)


def _assign_head(figure: Figure, owner: Array) -> None:
    x, y, _ = head_centre(figure.body)
    centre, neck = complex(x, y), figure.joints[sk.NECK]
    size = max(0.3, abs(figure.joints[sk.L_EAR] - figure.joints[sk.R_EAR]) / figure.torso)
    near = figure.reach([centre, centre], [size, size])
    towards_neck = figure.local(centre, neck).real / max(abs(neck - centre) / figure.torso, 0.1)
    features = select(figure.labels, (Label.HAIR, Label.HAT, Label.SUNGLASSES))
    features &= (figure.trunk.real < 0) | (abs(figure.trunk.imag) < 0.5)  # further out it is fur or a cape
    skin = (
        select(figure.labels, SKIN) & (towards_neck < np.where(figure.labels == Label.FACE, 0.95, 0.6)) & (near < 1.6)
    )
    # Above the ears everything is head, whatever the parser calls a helmet, a hood or an animal's ears.
    skull = (near < 0.6) | (
        (towards_neck < 0.35 - 0.5 * (near - 0.8).clip(0, 1)) & (figure.trunk.real < -0.1) & (near < 2.5)
    )
    above = figure.person & (figure.trunk.real < -0.02) & (near < 3)
    if figure.area(above & (features | skin)) < 0.3 * figure.area(above):  # no human head, so labels say nothing
        skull |= above
    on_arms = np.minimum(*(figure.reach(figure.joints[side.arm], [0.22, 0.2, 0.2]) for side in sk.SIDES)) < 1
    raised = select(figure.labels, ARMS) | (select(figure.labels, SLEEVES) & on_arms & (near > 0.6))
    head = touching((features | skin | (skull & ~raised)) & figure.person, near < 0.6)
    owner[head] = Part.HEAD
    hat = head & (figure.labels == Label.HAT)
    owner[hat] = Part.HAT if figure.area(hat) > 0.02 else Part.HEAD


def _assign_lower_body(figure: Figure, owner: Array, legs: list[Limb]) -> None:
    labels, below_hips = figure.labels, figure.below_hips
    left, right = (figure.reach(leg.chain, [*leg.radii + 0.1, leg.radii[-1] + 0.1]) for leg in legs)
    reach = np.minimum(left, right)
    leg = select(labels, (Label.TROUSERS, *_SKIRTS)) & (below_hips > 0)
    leg |= select(labels, LEGS + SHOES) & (figure.trunk.real > 0.6 * figure.hip_line)
    leg |= (below_hips > 0.5) | ((below_hips > 0.15) & select(labels, SKIN))
    # A knee drawn up, as in sitting, brings the leg above the hips.
    leg |= (labels == Label.TROUSERS) & (reach < 1) & (abs(figure.trunk.imag) > 0.42)
    owner[leg] = np.where(left < right, Part.LEFT_LEG, Part.RIGHT_LEG)[leg]
    owner[_hanging_cloth(figure, reach)] = Part.SKIRT


def _hanging_cloth(figure: Figure, leg_reach: Array) -> Array:
    """A skirt, dress or long coat below the waist; nothing if there is none."""
    labels, below_hips, on_legs = figure.labels, figure.below_hips, figure.person & (leg_reach < 1.1)
    thighs = on_legs & (below_hips > 0.15) & (below_hips < 0.6)
    skirt, trousers = figure.area(thighs & select(labels, _SKIRTS)), figure.area(thighs & (labels == Label.TROUSERS))
    coat = figure.area(on_legs & (below_hips > 0.42) & (labels == Label.UPPER_CLOTHES)) > 0.035
    if not coat and skirt <= max(0.03, 0.6 * trousers):
        return np.zeros_like(on_legs)
    cloth = (*_SKIRTS, Label.UPPER_CLOTHES, Label.SCARF) if coat else _SKIRTS
    legs = (*SKIN, *SHOES, Label.TROUSERS) if coat else (*SKIN, *SHOES)
    sheet = select(labels, cloth) & (below_hips > -0.1) & figure.person
    # Specks of another label inside a skirt are the parser's doubt, not legs showing through.
    surrounded = blur(sheet, 0.08 * figure.torso) > 0.55 * blur(figure.person, 0.08 * figure.torso)
    sheet |= surrounded & (below_hips > 0) & ~select(labels, legs)
    boots = (below_hips >= 0.9) & (leg_reach <= 0.7) & ~_opened(sheet, 0.11 * figure.torso)
    return np.asarray(sheet & ~boots)


def _without_slivers(figure: Figure, owner: Array, limbs: dict[Part, Limb], trunk: Array) -> Array:
    """Give each scrap that is thin or cut off from its part's body to the neighbour that it lies against."""
    sound = np.zeros_like(figure.person)
    for part in Part:
        mask = (owner == part) & figure.person
        if not mask.any():
            continue
        if part in limbs:
            limb = limbs[part]
            core = _opened(mask, 0.012 * figure.torso)
            sound |= touching(core, figure.reach(limb.chain, [*limb.radii, 0.12]) < 0.8)
        elif part in (Part.TORSO, Part.SKIRT):
            core = _opened(mask, 0.035 * figure.torso)
            anchor = trunk if part == Part.TORSO else abs(figure.trunk.imag) < 0.5
            sound |= touching(
                core,
                anchor
                | (figure.reach([limbs[Part.LEFT_LEG].chain[1], limbs[Part.RIGHT_LEG].chain[1]], [0.3, 0.3]) < 1),
            )
        else:
            sound |= mask
    if not sound.any():
        return owner
    result = owner[nearest(sound)]
    # A scrap of trouser or skirt beside a hand must not leave with the hand.
    of_legs = select(figure.labels, (Label.TROUSERS, Label.SKIRT, Label.BELT, *LEGS)) | (
        (owner == Part.SKIRT) & ~select(figure.labels, SKIN)
    )
    off_arms = np.minimum(*(figure.reach(limbs[part].chain, [0.3, 0.3, 0.25, 0.2]) for part in ARM_PARTS)) > 1
    stray = figure.person & select(result, ARM_PARTS) & ((~sound & of_legs) | (off_arms & ~select(figure.labels, SKIN)))
    body = sound & ~select(owner, ARM_PARTS)
    if stray.any() and body.any():
        result[stray] = owner[nearest(body)][stray]
    return np.asarray(result[nearest(figure.person)])
