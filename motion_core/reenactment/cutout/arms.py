"""Cutting the arms free, although a sleeve has the same label as the cloth that it lies on."""

import cv2
import numpy as np

from ...common.arrays import Array, length, to_bytes
from ...common.imaging import Box, blur, distance_to, grow, size_of, touching
from ...parsing.labels import ARMS, SKIN, Label, select
from ...parsing.matte import refine_matte
from ...pose import skeleton as sk
from .figure import Figure
from .parts import ARM_PARTS, HAND_LENGTH, Limb, Part, measured_limb

_ARM_RADII = np.array([0.135, 0.115, 0.085])
SLEEVES = (Label.UPPER_CLOTHES, Label.DRESS, Label.SCARF)


def assign_arms(figure: Figure, owner: Array, depth: Array, trunk: Array) -> list[Limb]:
    """Mark both arms in `owner`. `depth` is each pixel's distance inside the outline."""
    limbs = [_arm_limb(figure, depth, side) for side in sk.SIDES]
    reaches = [figure.reach(limb.chain, [*limb.radii, 0.11]) for limb in limbs]
    labelled = select(figure.labels, ARMS)
    free = figure.person & ~select(owner, (Part.BAG, Part.HAT)) & ((owner != Part.HEAD) | labelled)
    mislabelled = select(figure.labels, SKIN) & (np.minimum(*reaches) < 1) & (owner == Part.TORSO) & ~trunk
    skin = labelled | mislabelled
    for index in np.argsort([-figure.body[side.wrist, 2] for side in sk.SIDES]):  # the nearer arm has the last word
        limb, reach = limbs[index], reaches[index]
        nearer = (reach <= reaches[1 - index]) | (reach < 0.9)
        cloth, held = _clothes_on(figure, sk.SIDES[index], limb, reach, free, skin, trunk)
        arm = touching(skin & free & nearer & (reach < 3.5), reach < 1.2) | held
        arm |= cloth & _sleeve_outline(figure, limb, reach, cloth | skin, trunk)
        owner[_snapped(figure, arm) & free] = ARM_PARTS[index]
        _aim_hand(figure, limb, arm)
    return limbs


def _arm_limb(figure: Figure, depth: Array, side: sk.Side) -> Limb:
    _, elbow, wrist = joints = figure.joints[side.arm]
    tip = wrist + HAND_LENGTH * figure.torso * np.exp(1j * np.angle(wrist - elbow))
    centred = [_centred(figure, depth, joint, radius) for joint, radius in zip(joints, _ARM_RADII, strict=True)]
    return measured_limb(figure, depth, np.array([*centred, tip]), _ARM_RADII)


def _centred(figure: Figure, depth: Array, joint: complex, radius: float) -> complex:
    """A joint that was found on the outline, moved in to where the limb has its thickness."""
    steps = np.linspace(0, 0.07, 8)[:, None]
    candidates = joint + figure.torso * steps * np.exp(2j * np.pi * np.arange(16) / 16)
    merit = np.minimum(figure.at(depth, candidates), 0.85 * radius) - 0.4 * steps
    return complex(candidates.flat[np.argmax(merit)])


def _aim_hand(figure: Figure, limb: Limb, arm: Array) -> None:
    """Point the chain's tip at the hand's pixels, if there are any."""
    wrist, tip = limb.chain[2:]
    hand = arm & (figure.local(wrist, tip).real > 0) & (abs(figure.grid - wrist) < 0.5 * figure.torso)
    if figure.area(hand) > 0.01:
        limb.chain[3] = wrist + HAND_LENGTH * figure.torso * np.exp(1j * np.angle(figure.grid[hand].mean() - wrist))


def _below_elbow(figure: Figure, limb: Limb) -> Array:
    return figure.reach(limb.chain[1:], [1, 1, 1]) < figure.reach(limb.chain[:2], [1, 1])


def _clothes_on(
    figure: Figure, side: sk.Side, limb: Limb, reach: Array, free: Array, skin: Array, trunk: Array
) -> tuple[Array, Array]:
    """The cloth that could be this arm's, and the small thing that its hand holds."""
    shoulder, elbow, wrist, tip = limb.chain
    past_wrist, lower = figure.local(wrist, tip).real, _below_elbow(figure, limb)
    cloth = free & select(figure.labels, SLEEVES) & ~_beside_bare_skin(figure, limb, skin & (reach < 1))

    # Cloth in the hand's place is a glove if it hangs free, stands out or no skin shows anywhere; else it is a pocket.
    hand = (past_wrist > 0) & lower
    palm, around = hand & (reach < 1), hand & (reach < 1.8)
    hangs_free = figure.area(around & ~figure.person) > 0.7 * figure.area(around & ~palm)
    shows_skin = figure.area(select(figure.labels, SKIN) & figure.person) >= 0.02
    if figure.area(palm & skin) < 0.008 and (
        hangs_free or not shows_skin or _stands_out(figure, hand & (reach < 0.6), around & (reach > 1.3))
    ):
        on_hand = free & ~skin & (reach < 1.5) & ~select(figure.labels, (Label.TROUSERS, Label.SKIRT))
    else:
        on_hand = cloth & ((past_wrist < 0.04) | (hangs_free & (reach < 2)))
    cloth = np.where(hand, on_hand, cloth)

    for joint, segment in ((side.elbow, ~lower), (side.wrist, lower)):
        behind = figure.body[joint, 2] > figure.body[[sk.NECK, sk.MID_HIP], 2].mean() + 0.1 * figure.torso
        if behind and figure.scores[joint] < 0.75:
            cloth &= ~(segment & grow(trunk, 0.08 * figure.torso))
    cloth &= (figure.local(shoulder, elbow).real > 0) | (reach < 1) | lower
    return cloth, touching(free & (figure.labels == Label.BAG) & (reach < 3), palm)


def _stands_out(figure: Figure, patch: Array, surround: Array) -> bool:
    patch, surround = patch & figure.person, surround & figure.person
    if min(figure.area(patch), figure.area(surround)) < 0.004:
        return False
    contrast = length(figure.colours[surround] - np.median(figure.colours[patch], 0))
    return bool(np.quantile(contrast, 0.25) > 90)


def _beside_bare_skin(figure: Figure, limb: Limb, skin: Array) -> Array:
    """From where the bones run over skin the arm is bare, and cloth beside it is the torso's."""
    axis = np.linspace(limb.chain[:2], limb.chain[1:3], 24, axis=1).ravel()  # the elbow is at index 23
    bare = np.flatnonzero(figure.at(grow(skin, 0.02 * figure.torso), axis))
    if len(bare) <= 3:
        return np.zeros_like(skin)
    hem = bare[0]
    to_sleeve = figure.reach(axis[[0, min(hem, 23), hem]], [1, 1, 1]) if hem else np.inf
    to_skin = figure.reach(axis[[hem, max(hem, 23), -1]], [1, 1, 1])
    at_hem = (abs(figure.grid - axis[hem]) < 0.13 * figure.torso) & (hem > 4)
    return np.asarray((to_skin <= to_sleeve) & (to_skin <= 0.22) & ~at_hem)


def _sleeve_outline(figure: Figure, limb: Limb, reach: Array, possible: Array, trunk: Array) -> Array:
    """Part the arm from the torso along the strongest edge near where its outline should be (a watershed)."""
    arm, other = 1, 2
    away = distance_to(trunk) / figure.torso
    outer = (away > reach * limb.radii[1] + 0.06) & (reach < 2.2) & (figure.below_hips < 0.1)
    markers = np.zeros(reach.shape, np.int32)
    markers[(reach > 1.35) | (grow(trunk, -0.04 * figure.torso) & (reach > 1))] = other
    markers[(reach < 0.7) | outer] = arm
    markers[~figure.person] = np.where(reach < 1.6, arm, other)[~figure.person]
    markers[figure.person & ~possible] = other
    flooded = cv2.watershed(to_bytes(blur(figure.colours, 1.0)), markers) == arm
    # At the shoulder no edge parts sleeve from body, and a round cap turns best.
    shoulder = (figure.local(limb.chain[0], limb.chain[1]).real < 0.15) & ~_below_elbow(figure, limb)
    return blur(np.where(shoulder, (reach < 1) | outer, flooded), 0.025 * figure.torso) > 0.45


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
