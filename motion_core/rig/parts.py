"""Deciding which part of the body each pixel moves with. Labels say what a pixel is; the pose says whose."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from ..arrays import Array, to_bytes
from ..imaging import Box, blur, distance_to, grow, size_of, touching
from ..parsing.labels import ARMS, LEGS, SHOES, SKIN, Label, select
from ..parsing.matte import refine_matte
from ..pose import skeleton as sk
from ..pose.proportions import head_centre
from .figure import Figure, nearest


class Part(IntEnum):
    TORSO = 1
    HEAD = 2
    HAT = 3
    SKIRT = 4
    BAG = 5
    LEFT_ARM = 6
    RIGHT_ARM = 7
    LEFT_LEG = 8
    RIGHT_LEG = 9
    CAPE = 10


ARM_PARTS, LEG_PARTS = (Part.LEFT_ARM, Part.RIGHT_ARM), (Part.LEFT_LEG, Part.RIGHT_LEG)
HAND_LENGTH = 0.34
_ARM_RADII, _LEG_RADII = np.array([0.135, 0.115, 0.085]), np.array([0.19, 0.13, 0.08])
_SLEEVES = (Label.UPPER_CLOTHES, Label.DRESS, Label.SCARF)
_SKIRTS = (Label.SKIRT, Label.DRESS)


@dataclass(frozen=True)
class Limb:
    chain: Array  # complex [4]: root, middle joint, wrist or ankle, tip
    radii: Array  # [3], in torso lengths


@dataclass(frozen=True)
class Cut:
    owner: Array  # [H, W] of Part; outside the person, the nearest part
    limbs: dict[Part, Limb]
    trunk: Array  # [H, W] bool: where a torso with this pose would be


def cut(figure: Figure) -> Cut:
    owner = np.full(figure.matte.shape, Part.TORSO, np.uint8)
    trunk, depth = _trunk(figure), distance_to(~figure.person) / figure.torso
    legs = [_limb(figure, depth, figure.joints[[*side.leg, side.toe]], _LEG_RADII) for side in sk.SIDES]
    _assign_lower_body(figure, owner, legs)
    _assign_head(figure, owner)
    bag = _opened(figure.person & (figure.labels == Label.BAG), 0.03 * figure.torso)
    if figure.area(bag) > 0.045:  # a smaller thing stays with what holds it
        # Straps that lie on the body stay with it; handles that stand free go with the bag.
        owner[touching(bag | ((figure.labels == Label.BAG) & figure.person & ~grow(trunk, 3)), bag)] = Part.BAG
    arms = _assign_arms(figure, owner, depth, trunk)
    limbs = dict(zip(ARM_PARTS + LEG_PARTS, arms + legs, strict=True))
    owner = _without_slivers(figure, owner, limbs, trunk)
    # What billows far beside the body is no part of its girth, and hangs behind the arms.
    beside = (
        select(owner, (Part.TORSO, Part.SKIRT))
        & ~grow(trunk, 0.3 * figure.torso)
        & (figure.trunk.real < figure.hip_line + 0.15)
    )
    if figure.area(beside & figure.person) > 0.08:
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


def _limb(figure: Figure, depth: Array, chain: Array, usual: Array) -> Limb:
    """Radii are the distance from the bones to the outline, within what a limb can have."""
    spots = [(0, 0.3, 0.7), (1, -0.15, 0.25), (1, 0.6, 0.9)]
    measured = [
        np.median(figure.at(depth, chain[bone] + (chain[bone + 1] - chain[bone]) * np.linspace(start, end, 7)))
        for bone, start, end in spots
    ]
    return Limb(chain, np.clip(measured, 0.65 * usual, 1.3 * usual))


def _centred(figure: Figure, depth: Array, joint: complex, radius: float) -> complex:
    """A joint that was found on the outline, moved in to where the limb has its thickness."""
    steps = np.linspace(0, 0.07, 8)[:, None]
    candidates = joint + figure.torso * steps * np.exp(2j * np.pi * np.arange(16) / 16)
    merit = np.minimum(figure.at(depth, candidates), 0.85 * radius) - 0.4 * steps
    return complex(candidates.flat[np.argmax(merit)])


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
    head = touching((features | skin | (skull & ~select(figure.labels, ARMS))) & figure.person, near < 0.6)
    owner[head] = Part.HEAD
    hat = head & (figure.labels == Label.HAT)
    owner[hat] = Part.HAT if figure.area(hat) > 0.02 else Part.HEAD


def _assign_lower_body(figure: Figure, owner: Array, legs: list[Limb]) -> None:
    below_hips = figure.trunk.real - figure.hip_line
    reaches = [figure.reach(leg.chain, [*leg.radii + 0.1, leg.radii[-1] + 0.1]) for leg in legs]
    on_legs = figure.person & (np.minimum(*reaches) < 1.1)
    thighs = on_legs & (below_hips > 0.15) & (below_hips < 0.6)
    skirted = figure.area(thighs & select(figure.labels, _SKIRTS)) > 0.6 * figure.area(
        thighs & (figure.labels == Label.TROUSERS)
    )
    skirted &= figure.area(thighs & select(figure.labels, _SKIRTS)) > 0.03
    coat = figure.area(on_legs & (below_hips > 0.42) & (figure.labels == Label.UPPER_CLOTHES)) > 0.035
    hanging = [*(_SKIRTS if skirted or coat else ()), *((Label.UPPER_CLOTHES, Label.SCARF) if coat else ())]
    leg = select(figure.labels, (Label.TROUSERS, *_SKIRTS)) & (below_hips > 0)
    leg |= select(figure.labels, LEGS + SHOES) & (figure.trunk.real > 0.6 * figure.hip_line)
    leg |= (below_hips > 0.5) | ((below_hips > 0.15) & select(figure.labels, SKIN))
    # A knee drawn up, as in sitting, brings the leg above the hips.
    leg |= (figure.labels == Label.TROUSERS) & (np.minimum(*reaches) < 1) & (abs(figure.trunk.imag) > 0.42)
    owner[leg] = np.where(reaches[0] < reaches[1], Part.LEFT_LEG, Part.RIGHT_LEG)[leg]
    if hanging:
        sheet = select(figure.labels, hanging) & (below_hips > -0.1) & figure.person
        # Specks of another label inside a skirt are the parser's doubt, not legs showing through.
        sheet |= (
            (blur(sheet, 0.08 * figure.torso) > 0.55 * blur(figure.person, 0.08 * figure.torso))
            & (below_hips > 0)
            & ~select(figure.labels, (*SKIN, *SHOES, *[Label.TROUSERS] * coat))
        )
        sheet &= (
            (below_hips < 0.9) | _opened(sheet, 0.11 * figure.torso) | (np.minimum(*reaches) > 0.7)
        )  # narrower is a boot
        owner[sheet] = Part.SKIRT


def _assign_arms(figure: Figure, owner: Array, depth: Array, trunk: Array) -> list[Limb]:
    limbs, claims = [], []
    for side in sk.SIDES:
        shoulder, elbow, wrist = figure.joints[side.arm]
        tip = wrist + HAND_LENGTH * figure.torso * np.exp(1j * np.angle(wrist - elbow))
        chain = np.array([shoulder, elbow, wrist, tip])
        chain[:3] = [_centred(figure, depth, joint, radius) for joint, radius in zip(chain, _ARM_RADII, strict=False)]
        limb = _limb(figure, depth, chain, _ARM_RADII)
        limbs.append(limb)
        claims.append(figure.reach(limb.chain, [*limb.radii, 0.11]))
    free = figure.person & ~select(owner, (Part.BAG, Part.HAT)) & ~((owner == Part.HEAD) & ~select(figure.labels, ARMS))
    skin = select(figure.labels, ARMS) | (
        select(figure.labels, SKIN) & (np.minimum(*claims) < 1) & (owner == Part.TORSO) & ~trunk
    )
    for index in np.argsort([-figure.body[side.wrist, 2] for side in sk.SIDES]):  # the nearer arm has the last word
        side, limb, reach = sk.SIDES[index], limbs[index], claims[index]
        nearer = (reach <= claims[1 - index]) | (reach < 0.9)
        arm = touching(skin & free & nearer & (reach < 3.5), reach < 1.2) | _sleeve(
            figure, side, limb, reach, free, skin, trunk
        )
        owner[_snapped(figure, arm) & free] = ARM_PARTS[index]
        hand = (
            arm
            & (figure.local(limb.chain[2], limb.chain[3]).real > 0)
            & (abs(figure.grid - limb.chain[2]) < 0.5 * figure.torso)
        )
        if figure.area(hand) > 0.01:
            direction = np.exp(1j * np.angle(figure.grid[hand].mean() - limb.chain[2]))
            limb.chain[3] = limb.chain[2] + HAND_LENGTH * figure.torso * direction
    return limbs


def _snapped(figure: Figure, mask: Array) -> Array:
    """A mask with its inner edges moved onto the picture's, so that a hand takes no cloth with it."""
    box = Box.of_mask(mask).grown(12).inside(size_of(mask))
    if not mask.any():
        return mask
    chance = np.where(figure.person, blur(mask, 1.5) / np.maximum(blur(figure.person, 1.5), 1e-3), blur(mask, 1.0))
    snapped = mask.copy()
    snapped[box.slices] = (
        refine_matte(figure.colours[box.slices], chance[box.slices].clip(0.1, 0.9), 0.022 * figure.torso) > 0.5
    )
    return np.where(grow(figure.person & ~mask, 0.025 * figure.torso), snapped, mask)


def _sleeve(figure: Figure, side: sk.Side, limb: Limb, reach: Array, free: Array, skin: Array, trunk: Array) -> Array:
    """The cloth on an arm, parted from the same cloth on the torso along the strongest edge near the arm's outline."""
    shoulder, elbow, wrist, tip = limb.chain
    upper, past_wrist = figure.local(shoulder, elbow), figure.local(wrist, tip).real
    on_forearm = figure.reach([elbow, wrist, tip], [1, 1, 1]) < figure.reach([shoulder, elbow], [1, 1])
    cloth = free & select(figure.labels, _SLEEVES)
    # Where the bone runs over skin the arm is bare, and cloth beside it is the torso's.
    axis = np.concatenate([np.linspace(shoulder, elbow, 24), np.linspace(elbow, wrist, 24)])
    bare = np.flatnonzero(figure.at(grow(skin & (reach < 1), 0.02 * figure.torso), axis))
    hand = (past_wrist > 0) & on_forearm
    if len(bare) > 3:
        covered = figure.reach(axis[[0, min(bare[0], 23), bare[0]]], [1, 1, 1]) if bare[0] else np.inf
        rest = figure.reach(axis[[bare[0], max(bare[0], 23), -1]], [1, 1, 1])
        cloth &= (
            (covered < rest) | (rest > 0.22) | (abs(figure.grid - axis[bare[0]]) < 0.13 * figure.torso * (bare[0] > 4))
        )
    # Cloth in the hand's place is a glove if it hangs free or no skin shows anywhere; else it is a pocket or a hem.
    in_hand = hand & (reach < 1)
    hangs_free = figure.area(hand & (reach < 1.8) & ~figure.person) > 0.7 * figure.area(
        hand & (reach > 1) & (reach < 1.8)
    )
    gloved = figure.area(in_hand & skin) < 0.008 and (
        hangs_free or figure.area(select(figure.labels, SKIN) & figure.person) < 0.02
    )
    held = touching(free & (figure.labels == Label.BAG) & (reach < 3), in_hand)
    glove = free & ~skin & (reach < 1.5) & ~select(figure.labels, (Label.TROUSERS, Label.SKIRT))
    cuff = cloth & ((past_wrist < 0.04) | (hangs_free & (reach < 2)))
    cloth = np.where(hand, glove if gloved else cuff, cloth)
    for joint, segment in ((side.elbow, ~on_forearm), (side.wrist, on_forearm)):
        behind = figure.body[joint, 2] > figure.body[[sk.NECK, sk.MID_HIP], 2].mean() + 0.1 * figure.torso
        if behind and figure.scores[joint] < 0.75:
            cloth &= ~(segment & grow(trunk, 0.08 * figure.torso))
    cloth &= (upper.real > 0) | (reach < 1) | on_forearm

    markers = np.zeros(reach.shape, np.int32)
    away = distance_to(trunk) / figure.torso
    outer = (away > reach * limb.radii[1] + 0.06) & (reach < 2.2) & (figure.trunk.real < figure.hip_line + 0.1)
    markers[(reach > 1.35) | (grow(trunk, -0.04 * figure.torso) & (reach > 1))] = 2
    markers[(reach < 0.7) | outer] = 1
    markers[~figure.person] = np.where(reach < 1.6, 1, 2)[~figure.person]
    markers[figure.person & ~cloth & ~skin] = 2
    flooded = cv2.watershed(to_bytes(blur(figure.colours, 1.0)), markers) == 1
    # At the shoulder no edge parts sleeve from body, and a round cap turns best.
    flooded = np.where((upper.real < 0.15) & ~on_forearm, (reach < 1) | outer, flooded)
    return np.asarray((blur(flooded, 0.025 * figure.torso) > 0.45) & cloth | held)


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
