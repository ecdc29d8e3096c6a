"""From a motion's keypoints to a body's postures. Its joints land on the keypoints' pixels."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..body import bones
from ..body.armature import Armature
from ..body.markers import CARRIERS
from ..body.shoes import ANKLE_HEIGHT
from ..body.skinning import Posture
from ..body.sway import Sway
from ..body.template import bone_axes
from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.rotations import apply, dot, from_vector, inverse, swing, to_vector
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.facing import torso_yaw
from ..pose.proportions import bones as offsets_of
from ..pose.proportions import completed, from_bones, scale_against, true_length
from ..pose.sequence import PoseSequence
from ..pose.signals import soften
from .depth import at_length, balanced, forearms_at_length, fully_turned, upright
from .expressions import expressions_of
from .hands import GRIP, Gestures, Hand
from .likeness import Likeness, at_photo_depth, likenesses
from .looks import Looks, kept_bowed, looks_of
from .orientation import orient, resting_hand
from .passing import clear_of_head, clear_of_trunk, over_forearms
from .perspective import in_perspective
from .shrugging import SEEN_SHRUG, SHRUG, shrugs
from .stride import knees_apart, within_skirt
from .swaying import sway_of
from .trails import trails

_CHUNK = 32  # frames that are solved at a time, so that memory does not grow with the clip
# In the template's units.
_FOOT_LENGTH = 0.48
_SPREAD = 0.04  # how far outward a raised arm takes its shoulder, which would otherwise vanish beside the neck
_NECK_STIFFNESS = 0.6  # the share of a change in its length that is left out, as a nod looks like one
_SHOULDER_PLAY, _HEAD_PLAY = 0.08, 0.1  # how far each may leave its place on the chest

# The turn away from the photo, in radians, over which what the fit knew better than the keypoints fades.
_MEMORY = np.full(bones.COUNT, 0.35)
_MEMORY[[bones.HEAD, *(side.foot for side in bones.SIDES)]] = 0.5
_SAME_TURN, _SAME_LOOK = 0.22, 0.4  # radians
_SLIGHT_TURN, _DOUBT = 0.4, 0.6  # radians, and the share of a turn well below that which is left out
_MEMORY[[side.hand for side in bones.SIDES]] = 0.7
_TWIST_SHARES = (0.12, 0.5)  # of a wrist's twist, that the upper arm and the forearm take
# In doubt, these joints are before their parents. The hips are behind the neck.
_FORWARD = {joint: 1 for side in sk.SIDES for joint in (side.elbow, side.wrist, side.knee)} | {sk.MID_HIP: -1}
_AIMED = [bones.NECK] + [
    bone for side in bones.SIDES for bone in (side.clavicle, side.upper_arm, side.forearm, side.thigh, side.shin)
]
_HOLDS, _DOWN = [side.hold for side in bones.SIDES], np.array([0.0, 1, 0])
_CARRIED = [
    bone for side in bones.SIDES for bone in (side.toes, side.hold, *side.fingers)
]  # no keypoint says where they are


@dataclass(frozen=True)
class _Track:
    """What depends on neighbouring frames, worked out for the whole motion."""

    keypoints: Array  # [T, 25, 3], complete and with their depth mended
    scales: Array  # [T]: pixels to one of the template's units
    gestures: list[Gestures]  # of the left and the right hand
    sway: Sway
    looks: Looks

    @classmethod
    def of(cls, armature: Armature, poses: PoseSequence) -> _Track:
        rest, parts = completed(armature.pose)[0], shots(poses)
        keypoints = completed(poses, rest)
        scales = scale_against(poses, keypoints, true_length(offsets_of(rest))) * armature.posture.scale
        offsets, lengths = (
            offsets_of(fully_turned(upright(keypoints), scales, armature.markers)),
            length(offsets_of(armature.markers)),
        )
        forward = -np.cos(torso_yaw(keypoints))
        for joint in (sk.MID_HIP, *(joint for side in sk.SIDES for joint in side.arm[1:] + side.leg[1:])):
            offsets[:, joint] = at_length(offsets[:, joint], scales * lengths[joint], forward * _FORWARD.get(joint, 0))
        for side in sk.SIDES:
            foot = offsets[:, side.toe] - offsets[:, side.heel]
            offsets[:, side.toe] = offsets[:, side.heel] + at_length(foot, _FOOT_LENGTH * scales)
        offsets[..., 2] = soften(offsets[..., 2], 0.04, poses.rate, parts)
        keypoints = from_bones(offsets, keypoints[:, sk.NECK])
        keypoints[..., 2] -= keypoints[:, [sk.MID_HIP], 2]
        keypoints = within_skirt(knees_apart(balanced(keypoints, scales), scales, armature), scales, armature)
        keypoints[..., 2] += soften(clear_of_trunk(keypoints, scales, poses, armature), 0.06, poses.rate, parts)
        lengthening = forearms_at_length(keypoints, scales, armature.markers, float(poses.rate))
        keypoints[..., 2] += soften(lengthening, 0.02, poses.rate, parts)
        keypoints[..., 2] += soften(clear_of_head(keypoints, scales, poses), 0.06, poses.rate, parts)
        keypoints[..., 2] += over_forearms(keypoints, scales, poses, armature.cuff_radius)
        gestures = [
            Gestures.held(GRIP, len(poses), 1)
            if grips
            else Hand(armature.joints, side).follow(poses, resting_hand(keypoints, armature.joints, side))
            for side, grips in zip(bones.SIDES, armature.grips, strict=True)
        ]
        return cls(
            keypoints, scales, gestures, sway_of(keypoints, scales, poses.rate, parts), looks_of(poses, keypoints)
        )

    def towards(self, photo: _Track, steps: Array, likeness: Array) -> _Track:
        """With the `photo`'s depth and hands, as far as each part has its `likeness` [T, 5]."""
        keypoints = self.keypoints.copy()
        keypoints[..., 2] += self.scales[:, None] * at_photo_depth(steps, likeness)
        hands = zip(self.gestures, photo.gestures, likeness[:, -2:].T, strict=True)
        return replace(self, keypoints=keypoints, gestures=[own.towards(other, share) for own, other, share in hands])

    def __getitem__(self, frames: slice) -> _Track:
        gestures = [each[frames] for each in self.gestures]
        return _Track(self.keypoints[frames], self.scales[frames], gestures, self.sway[frames], self.looks.part(frames))


class Motion:
    """Frames are independent, so they may be asked for in any order and on several threads."""

    def __init__(self, armature: Armature, poses: PoseSequence) -> None:
        self.armature, self.present, self._rate = armature, poses.present, poses.rate
        track, photo = _Track.of(armature, poses), _Track.of(armature, armature.pose)
        steps = track.keypoints / track.scales[:, None, None] - photo.keypoints / photo.scales
        self._likenesses = likenesses(armature, poses, steps, track.scales)
        self._track = track.towards(photo, steps, self._likenesses)
        self._photo_rotations, self._photo_joints = self._from_keypoints(photo)
        self._photo_look = photo.looks.trust[0]
        self._chunk = lru_cache(maxsize=4)(self._solved)
        self.scales, self.sway = self._track.scales, self._track.sway

        self.expression = expressions_of(poses, 1 - self._likenesses.min(1))
        # The floor is where the lower foot has lately been, so that a jump leaves it.
        ankles = self._track.keypoints[:, [sk.L_ANKLE, sk.R_ANKLE], 1].max(1)
        floor = np.maximum(ankles, soften(ankles, 0.35, poses.rate, shots(poses))) + ANKLE_HEIGHT * self.scales
        self.floor = floor if armature.has_feet else np.full(len(poses), np.nan)

    def posture(self, frame: int) -> Posture:
        return self._chunk(frame // _CHUNK)[frame % _CHUNK]

    def trails(self, frame: int) -> Array:
        """[B, 2]: half of each bone's motion blur, in pixels."""
        before, after = (
            each if 0 <= each < len(self.present) and self.present[each] else frame for each in (frame - 1, frame + 1)
        )
        return trails(self.posture(before), self.posture(frame), self.posture(after), self._rate)

    def likeness(self, frame: int) -> Likeness:
        return Likeness._make(self._likenesses[frame].tolist())

    def nearness(self, posture: Posture) -> Array:
        """[B]: 1 for a bone that is turned as in the photo, fading to 0."""
        nearness = _nearness(posture.rotations, self.armature.posture.rotations, _SAME_TURN)
        for side in bones.SIDES:  # one finger may be so by chance, and a bag nearly always is
            carried = [*side.fingers, side.hold]
            nearness[carried] = np.minimum(nearness[carried], nearness[side.hand])
        return nearness

    def look_and_hands(self, posture: Posture) -> tuple[float, Array]:
        """The same, but more lenient: for the head against the chest, and for the two hands."""
        now, then, hands = posture.rotations, self.armature.posture.rotations, [side.hand for side in bones.SIDES]
        head = _nearness(now[bones.CHEST].T @ now[bones.HEAD], then[bones.CHEST].T @ then[bones.HEAD], _SAME_LOOK)
        return float(head), _nearness(now[hands], then[hands], _SAME_LOOK).astype(np.float32)

    def _solved(self, chunk: int) -> Posture:
        frames = slice(chunk * _CHUNK, (chunk + 1) * _CHUNK)
        track, fitted = self._track[frames], self.armature.posture
        rotations, joints = self._from_keypoints(track)
        # A head that the face's points have turned needs no help, unless the photo's was turned so too.
        doubts = np.ones(rotations.shape[:2])
        doubts[:, bones.HEAD] -= track.looks.trust * (1 - self._photo_look)
        rotations = _steadied(rotations, self._photo_rotations, doubts)
        # Near the photo's pose, each bone takes on what the fit found there.
        turned = length(to_vector(inverse(self._photo_rotations) @ rotations))
        memory = doubts * np.exp(-((turned / _MEMORY) ** 2))
        for side, gestures in zip(bones.SIDES, track.gestures, strict=True):
            memory[:, side.hand] *= 1 - gestures.trust
        memory[:, _CARRIED] = memory[:, [_carrier(bone) for bone in _CARRIED]]
        errors = to_vector(inverse(self._photo_rotations) @ fitted.rotations)
        memory[:, _HOLDS] = 1
        rotations = rotations @ from_vector(memory[..., None] * errors)
        rotations[:, bones.HEAD] = kept_bowed(rotations, fitted.rotations)
        rotations[:, _HOLDS] = swing(_DOWN, _DOWN + track.sway.bags) @ rotations[:, _HOLDS]
        misses = (fitted.joints - self._photo_joints[0]) / fitted.scale
        shifts = np.zeros_like(joints)
        shifts[:, 0] = memory[:, :1] * misses[0]
        for bone, parent in enumerate(bones.PARENTS[1:], 1):
            shares = np.repeat(memory[:, [parent]], 3, 1)
            shares[:, 2] *= memory[:, bone]  # an elbow's depth depends on where its forearm goes
            shifts[:, bone] = shifts[:, parent] + shares * (misses[bone] - misses[parent])
        return self._joined(rotations, joints + shifts * track.scales[:, None, None], track.scales)

    def _from_keypoints(self, track: _Track) -> tuple[Array, Array]:
        """Rotations [T, B, 3, 3] and joints [T, B, 3]."""
        bind, markers = self.armature.joints, self.armature.markers
        keypoints, scales = track.keypoints, track.scales[:, None]
        rotations, joints = orient(keypoints, bind, track.looks.turns), np.zeros((len(keypoints), bones.COUNT, 3))

        def beside(marker: int | list[int], bone: int, carrier: int) -> Array:
            """Where a joint is if the bone `carrier` holds it to a keypoint, or to the mean of several."""
            chosen = np.atleast_1d(marker)
            offset = apply(rotations[:, carrier], bind[bone] - markers[chosen].mean(0))
            return np.asarray(keypoints[:, chosen].mean(1) + scales * offset)

        def within(place: Array, wanted: Array, play: float) -> Array:
            step = (wanted - place) * (1, 1, 0.3)
            return np.asarray(place + unit(step) * play * scales * np.tanh(length(step)[:, None] / (play * scales)))

        down = rotations[:, bones.CHEST, :, 1]
        rises = shrugs(keypoints, down)[..., None]
        lifts = SHRUG * scales * down * rises

        def on_chest(bone: int) -> Array:
            return np.asarray(beside(sk.NECK, bone, bones.CHEST) + SEEN_SHRUG * lifts.mean(0))

        for bone, share in zip(bones.TRUNK_BONES, (0, 0.3, 0.65, 1), strict=True):
            joints[:, bone] = lerp(beside(sk.MID_HIP, bone, bones.HIPS), on_chest(bone), share)
        joints[:, bones.NECK] = on_chest(bones.NECK)
        on_neck = joints[:, bones.NECK] + scales * apply(rotations[:, bones.NECK], bind[bones.HEAD] - bind[bones.NECK])
        head = within(on_neck, beside(sk.HEAD, bones.HEAD, bones.HEAD), _HEAD_PLAY)
        head += _NECK_STIFFNESS * dot(on_neck - head, down)[:, None] * down
        # From the side and from behind, shoulders are found too high, which would crush the neck.
        sunk, turned = dot(head - on_neck, down).clip(0), ramp(rotations[:, bones.CHEST, 2, 2], 0.9, 0.4)
        joints[:, bones.HEAD] = lerp(head, on_neck, 0.5 * turned[:, None]) - (0.4 * turned * sunk)[:, None] * down
        for side, raised, shrug, gestures in zip(bones.SIDES, rises, lifts, track.gestures, strict=True):
            points = side.joints
            joints[:, side.clavicle] = on_chest(side.clavicle) - 0.35 * shrug
            shoulder = beside(points.shoulder, side.upper_arm, bones.CHEST) - (1 - SEEN_SHRUG) * shrug
            # The keypoints close in as the arms rise, but the joints under them do not.
            outward = side.sign * rotations[:, bones.CHEST, :, 0]
            shoulder += raised * dot(on_chest(side.upper_arm) - shoulder, outward).clip(0)[:, None] * outward
            joints[:, side.upper_arm] = within(on_chest(side.upper_arm) - shrug, shoulder, _SHOULDER_PLAY)
            joints[:, side.upper_arm] += _SPREAD * scales * raised * outward
            joints[:, side.thigh] = beside(sk.MID_HIP, side.thigh, bones.HIPS)
            limbs = side.forearm, side.hand, side.shin, side.foot
            for bone, marker in zip(limbs, points.arm[1:] + points.leg[1:], strict=True):
                joints[:, bone] = beside(marker, bone, CARRIERS[marker])
            _gesture(rotations, bind, side, gestures)
        return rotations, joints

    def _joined(self, rotations: Array, joints: Array, scales: Array) -> Posture:
        """Aim and stretch each bone from its joint to the next."""
        bind = self.armature.joints
        strains = np.tile(np.eye(3), (len(joints), bones.COUNT, 1, 1)) * scales[:, None, None, None]
        stretched = bones.TRUNK_BONES + _AIMED
        children = bones.CHILDREN[stretched]
        rest, spans = bind[children] - bind[stretched], joints[:, children] - joints[:, stretched]
        aimed = slice(len(bones.TRUNK_BONES), None)
        rotations[:, _AIMED] = swing(apply(rotations[:, _AIMED], rest[aimed]), spans[:, aimed]) @ rotations[:, _AIMED]
        along = unit(rest)[:, :, None] * unit(rest)[:, None]
        strains[:, stretched] += (length(spans) / length(rest) - scales[:, None])[..., None, None] * along
        strains = in_perspective(strains, joints, self.armature)
        for bone, parent in zip(_CARRIED, bones.PARENTS[_CARRIED], strict=True):
            joints[:, bone] = joints[:, parent] + apply(
                rotations[:, parent] @ strains[:, parent], bind[bone] - bind[parent]
            )
        return Posture(rotations, joints, strains)


def _nearness(first: Array, second: Array, angle: float) -> Array:
    cosines = (np.einsum("...ij,...ij->...", first, second) - 1) / 2
    return np.asarray(np.exp(-((np.arccos(cosines.clip(-1, 1)) / angle) ** 2)))


def _gesture(rotations: Array, bind: Array, side: bones.Side, gestures: Gestures) -> None:
    """Turn a resting hand and its fingers, and twist the arm with them."""
    hand, axes = Hand(bind, side), bone_axes(bind)
    for bone, share in zip((side.upper_arm, side.forearm), _TWIST_SHARES, strict=True):
        rotations[:, bone] = rotations[:, bone] @ from_vector(share * gestures.wrist[:, :1] * axes[bone])
    rotations[:, side.hand] = rotations[:, side.hand] @ hand.wrist_rotation(gestures.wrist)
    digits = [hand.digit_rotations(digit, gestures.digits[:, digit]) for digit in range(5)]
    rotations[:, side.fingers] = rotations[:, [side.hand]] @ np.concatenate(digits, 1)


def _steadied(rotations: Array, photo: Array, doubts: Array) -> Array:
    """A slight turn out of the picture's plane, against the photo, is noise, as far as `doubts` [T, B] say."""
    sight = np.array([0.0, 0, 1])
    turn = to_vector(swing(sight, apply(rotations @ inverse(photo), sight)))
    doubt = _DOUBT * doubts * np.exp(-((length(turn) / _SLIGHT_TURN) ** 2))
    return np.asarray(from_vector(-doubt[..., None] * turn) @ rotations)


def _carrier(bone: int) -> int:
    while bone in _CARRIED:
        bone = bones.PARENTS[bone]
    return bone
