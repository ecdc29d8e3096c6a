"""Everything that is found out about the person in a source picture."""

from dataclasses import dataclass
from fractions import Fraction

import cv2
import numpy as np
from torch import nn

from .common.arrays import Array
from .common.imaging import resize, shrink, size_of
from .errors import MotionError
from .media.pictures import flatten
from .parsing.matte import foreground
from .parsing.parser import Hint, Parsing, parse
from .pose import skeleton as sk
from .pose.cast import MOST_PROMINENT, Cast, portrait
from .pose.drawing import draw_pose
from .pose.estimators.blazepose import BlazePose, Sighting
from .pose.estimators.finding import find_people, stature, views
from .pose.mending import on_hands_and_shoes
from .pose.proportions import completed, head_centre, still
from .pose.sequence import PoseSequence

_WORKING_SIDE = 1600
_HEAD = 0.3  # its radius, in torso lengths


@dataclass(frozen=True)
class Subject:
    picture: Array  # uint8 [H, W, 3] as given
    colours: Array  # the same, with the background's share taken out of the person's edge
    pose: PoseSequence  # one frame
    labels: Array  # uint8 [H, W]
    matte: Array  # float32 [H, W]
    preview: Array  # everyone in the picture, numbered
    name: str = "the source picture"


@dataclass(frozen=True)
class Located:
    pose: PoseSequence
    hint: Hint
    preview: Array


def locate(
    model: BlazePose, picture: Array, name: str, number: int = MOST_PROMINENT, quick: bool = False
) -> Located | None:
    """Find one person in an RGB picture. `quick` settles for one look, and seeks small people only if it must."""
    size, small = size_of(picture), shrink(picture, _WORKING_SIDE)
    whole, *tiles = views(size_of(small))
    people = find_people(model, small, [whole])
    # Someone who fills the picture is alone in it, as far as a rig could use another.
    if not people or number != MOST_PROMINENT or not (quick or max(map(stature, people)) > 0.7 * len(small)):
        people += find_people(model, small, tiles, people)
    if not people:
        return None
    people = people if quick else [model.study(small, person) for person in people]
    poses = [_as_pose(person, small).on_canvas(size).with_centres() for person in people]
    cast = Cast.of(name, poses, [portrait(small, person.points) for person in people])
    person_pose = cast.person(number)
    chosen = next(index for index, pose in enumerate(poses) if pose is person_pose)
    masks = [resize(person.mask(size_of(small)), size) for person in people]
    own = masks.pop(chosen)
    others = (np.max(masks, 0) > np.maximum(own, 0.5)) if masks else None
    hint = Hint(own > 0.5, completed(person_pose)[0], others if others is not None and others.any() else None)
    return Located(person_pose, hint, cast.preview(number))


def _as_pose(person: Sighting, picture: Array) -> PoseSequence:
    pose = PoseSequence.empty(1, size_of(picture), Fraction(1))
    pose.points[0, sk.BODY], pose.scores[0, sk.BODY] = person.points, person.scores
    return pose


def parse_picture(
    parser: nn.Module, model: BlazePose, picture: Array, name: str, number: int = MOST_PROMINENT
) -> Parsing:
    return parse(parser, flatten(picture), hint_for(model, picture, name, number), careful=True)


def hint_for(model: BlazePose, picture: Array, name: str, number: int = MOST_PROMINENT) -> Hint | None:
    """For RGB, or RGBA whose alpha is the matte. None if there is nothing to go on."""
    found, matte = locate(model, flatten(picture), name, number, quick=True), _alpha_matte(picture)
    if matte is None:
        return found.hint if found else None
    return Hint(matte > 0.05, found.hint.body if found else None, matte=matte)


def _alpha_matte(picture: Array) -> Array | None:
    """A few clear pixels, such as rounded corners, do not make a picture a cut-out."""
    cut_out = picture.shape[2] == 4 and (picture[..., 3] < 128).mean() > 0.05
    return picture[..., 3] / np.float32(255) if cut_out else None


def in_known_pose(frame: Array, pose: PoseSequence, parsing: Parsing) -> Subject:
    """A frame of footage that is tracked and parsed already."""
    return Subject(frame, foreground(frame, parsing.matte), pose, parsing.labels, parsing.matte, frame)


def pose_hint(pose: PoseSequence) -> Hint:
    """The sticks end at the eyes, so a disc makes room for the hair or a hat."""
    body, sticks = completed(pose)[0], draw_pose(pose, 0).max(2)
    x, y = head_centre(body)[:2].round().astype(int).tolist()
    return Hint(cv2.circle(sticks, (x, y), round(_HEAD * pose.body_sizes()[0]), (1,), cv2.FILLED) > 0, body)


def study(
    picture: Array,
    parser: nn.Module,
    name: str = "the source picture",
    number: int = MOST_PROMINENT,
    pose: PoseSequence | None = None,
    matte: Array | None = None,
    labels: Array | None = None,
) -> Subject:
    """`picture` is RGB, or RGBA whose alpha is the matte. A given pose, matte or labels replace the automatic ones."""
    size, shown = size_of(picture), flatten(picture)
    alpha = _alpha_matte(picture)
    cut_out, matte = alpha is not None, alpha if matte is None else matte
    if matte is not None:
        matte = resize(matte.astype(np.float32), size).clip(0, 1)
        if not (matte > 0.5).any():
            raise MotionError(f"{name}: its mask is empty; the person must be white in it")
    is_found = pose is None
    if pose is None:
        # A mask also says who is meant.
        masked = shown if matte is None or cut_out else flatten(np.dstack([shown, (255 * matte).astype(np.uint8)]))
        found = locate(BlazePose(), masked, name, number)
        if found is None:
            raise MotionError(f"{name}: no person was found in the source picture; supply its pose and a mask instead")
        pose, hint, preview = still(found.pose), found.hint, found.preview
    else:
        pose, preview = still(pose.on_canvas(size)), shown
        hint = pose_hint(pose)
    if matte is not None:
        hint = Hint(matte > 0.05, hint.body, matte=matte)
    parsing = parse(parser, shown, hint, careful=True)
    if not parsing.labels.any():
        raise MotionError(f"{name}: the person's outline was not found; supply a mask instead")
    colours = np.ascontiguousarray(picture[..., :3]) if cut_out else foreground(shown, parsing.matte)
    chosen_labels = parsing.labels if labels is None else resize(labels, size, nearest=True)
    pose = on_hands_and_shoes(pose, chosen_labels) if is_found else pose
    return Subject(shown, colours, pose, chosen_labels, parsing.matte, preview, name)
