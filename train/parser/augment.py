"""Turning photos of people who stand still into dancers, back views, half bodies and drawings."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from motion_core.common.arrays import Array, Size, length, to_bytes
from motion_core.common.imaging import Box, blur, grow, size_of
from motion_core.parsing.labels import ARMS, CLOTHING, LEGS, MIRRORED, SHOES, SKIN, Label, select
from motion_core.pose import skeleton as sk

from . import scenery
from .data import SOME_PERSON, UNKNOWN, Example

_TOPS = (Label.UPPER_CLOTHES, Label.DRESS, SOME_PERSON)
_DYED = (*((label,) for label in CLOTHING), SHOES)
_MELANIN = np.array([0.8, 1.0, 1.1])  # the log brightness that the darkest skin lacks, in red, green and blue


def augment(example: Example, backdrop: Example, size: Size, random: Generator) -> tuple[Array, Array]:
    """A picture and its labels at `size`. `backdrop` may lend its surroundings."""
    fully_labelled = len(example.body) and UNKNOWN not in example.labels
    if fully_labelled and random.random() < 0.08:
        example = _from_behind(example)
    if fully_labelled and random.random() < 0.55:
        example = _restaged(example, backdrop, random)
    picture, labels = _framed(example, size, random)
    if fully_labelled and random.random() < 0.5:
        picture = _recoloured(picture, labels, random)
    if fully_labelled and random.random() < 0.35:
        picture = _redressed(picture, labels, random)
    if random.random() < 0.15:
        picture = _drawn(picture, labels, random)
    return _degraded(picture, random), labels


def _from_behind(example: Example) -> Example:
    """Cover the face with the person's own hair."""
    picture, labels = example.picture.copy(), example.labels.copy()
    hair = picture[labels == Label.HAIR]
    if len(hair) < 200:
        return example
    face = select(labels, (Label.FACE, Label.SUNGLASSES))
    face[max(0, int(example.body[[sk.NOSE, sk.NOSE, sk.NECK], 1].mean())) :] = False
    strands = hair[np.arange(picture.shape[1]) * 37 % len(hair)]
    picture[face] = (0.6 * np.median(hair, 0) + 0.4 * strands)[np.nonzero(face)[1]]
    labels[face] = Label.HAIR
    return Example(picture, MIRRORED[labels], example.body[sk.MIRROR])


def _restaged(example: Example, backdrop: Example, random: Generator) -> Example:
    """The person before another background, with arms and legs swung about their roots."""
    margin = len(example.labels) // 4
    picture = np.pad(example.picture, ((margin, 0), (margin, margin), (0, 0)))
    labels = np.pad(example.labels, ((margin, 0), (margin, margin)))
    body = example.body + np.array([margin, margin, 0])
    torso = float(length(body[sk.NECK, :2] - body[sk.MID_HIP, :2]))
    trunk = _stroke(labels, body[[sk.NECK, sk.MID_HIP]], 0.85 * length(body[sk.L_SHOULDER] - body[sk.R_SHOULDER]))
    limbs = []
    for side, arm, leg, shoe in zip(sk.SIDES, ARMS, LEGS, SHOES, strict=True):
        outward = np.sign(body[side.shoulder, 0] - body[sk.NECK, 0])
        if random.random() < 0.65:
            part = (_stroke(labels, body[side.arm], 0.25 * torso) & select(labels, _TOPS)) | (labels == arm)
            leaves = part & ~(trunk & (labels != arm)) & ~_stroke(labels, body[[side.shoulder] * 2], 0.25 * torso)
            limbs.append((part, leaves, body[side.shoulder], outward * random.uniform(25, 175)))
        if random.random() < 0.25 and not select(labels, (Label.SKIRT, Label.DRESS)).any():
            part = (_stroke(labels, body[side.leg], 0.4 * torso) & (labels == Label.TROUSERS)) | select(
                labels, (leg, shoe)
            )
            leaves = part & ~_stroke(labels, body[[side.hip] * 2], 0.5 * torso)
            limbs.append((part, leaves, body[side.hip], outward * random.uniform(10, 70)))
    staged_picture, staged_labels = picture.copy(), labels.copy()
    for _, leaves, _, _ in limbs:
        staged_labels[leaves] = Label.BACKGROUND
    for part, _, root, degrees in limbs:
        turn = cv2.getRotationMatrix2D((float(root[0]), float(root[1])), float(degrees), 1)
        moved = cv2.warpAffine(labels * part, turn, size_of(labels), flags=cv2.INTER_NEAREST)
        cv2.copyTo(cv2.warpAffine(picture, turn, size_of(labels)), moved, staged_picture)
        cv2.copyTo(moved, moved, staged_labels)
    blended = _in_new_place(staged_picture, staged_labels != Label.BACKGROUND, backdrop, random)
    return replace(example, picture=blended, labels=staged_labels, body=body)


def _in_new_place(picture: Array, person: Array, backdrop: Example, random: Generator) -> Array:
    size = size_of(picture)
    if random.random() < 0.5:
        behind = scenery.place(backdrop, size, random)
    else:
        worn = picture[::4, ::4][person[::4, ::4]]
        colour = scenery.studio_colour(worn[random.integers(len(worn))] if len(worn) else np.zeros(3), random)
        behind = scenery.studio(colour, size, random)
        if random.random() < 0.4:  # its light spills on to the person's rim
            spill = (1 - blur(person, random.uniform(0.002, 0.008) * size[1])) * np.float32(random.uniform(0.2, 0.7))
            picture = cv2.blendLinear(behind, picture, spill, 1 - spill)
    if random.random() < 0.5:
        behind = scenery.shadowed(behind, person, random)
    alpha = blur(person, random.uniform(0.5, 1.1))
    return cv2.blendLinear(picture, behind, alpha, 1 - alpha)


def _stroke(like: Array, joints: Array, thickness: float | Array) -> Array:
    line = joints[:, :2].astype(np.int32)
    return cv2.polylines(np.zeros(like.shape[:2], np.uint8), [line], False, 1, max(1, int(thickness))) > 0


def _framed(example: Example, size: Size, random: Generator) -> tuple[Array, Array]:
    person = Box.of_mask((example.labels != Label.BACKGROUND) & (example.labels != UNKNOWN))
    width, height = person.size
    shown = random.uniform(0.4, 0.75) if random.random() < 0.15 else 1
    centre = (person.left + width / 2, person.top + shown * height / 2)
    scale = min(size[1] / (shown * height + 1), 1.15 * size[0] / (width + 1)) * random.uniform(0.72, 1.0)
    degrees = random.uniform(-90, 90) if random.random() < 0.07 else random.normal(0, 7)
    matrix: Array = cv2.getRotationMatrix2D(centre, degrees, scale)
    matrix[:, 2] += np.multiply(size, 0.5 + random.normal(0, [0.05, 0.02])) - centre
    squeeze = np.exp(random.normal(0, 0.08))
    matrix[0] = squeeze * matrix[0] + [0, 0, (1 - squeeze) * size[0] / 2]
    smooth = cv2.GaussianBlur(example.picture, (0, 0), 0.35 / scale) if scale < 0.8 else example.picture
    picture = cv2.warpAffine(smooth, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    labels: Array = cv2.warpAffine(
        example.labels, matrix, size, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
    )
    return (picture[:, ::-1], MIRRORED[labels[:, ::-1]]) if random.random() < 0.5 else (picture, labels)


def _recoloured(picture: Array, labels: Array, random: Generator) -> Array:
    """Other dyes and a darker skin, so that a few hundred outfits are not learnt by their colours."""
    gains = np.ones((256, 3), np.float32)
    for group in _DYED:
        if random.random() < 0.5:
            gains[list(group)] = np.exp(random.normal(0, 0.35) + random.normal(0, 0.3, 3))
    if random.random() < 0.4:
        gains[list(SKIN)] = np.exp(-random.uniform(0, 1) * _MELANIN)
    return to_bytes(picture * blur(gains[labels], 1.0))


def _redressed(picture: Array, labels: Array, random: Generator) -> Array:
    """New cloth and hair colour under the old folds. A gain alone leaves black clothes black."""
    picture = picture.copy()
    suit = [(Label.UPPER_CLOTHES, Label.TROUSERS)] * (random.random() < 0.2)
    for group in [*(group for group in (*_DYED, (Label.HAIR,)) if random.random() < 0.35), *suit]:
        region = select(labels, group)
        if (box := Box.of_mask(region)).empty:
            continue
        old, region = picture[box.slices], region[box.slices]
        grey = cv2.cvtColor(old, cv2.COLOR_RGB2GRAY).astype(np.float32) + 40
        folds = (grey / grey[region].mean()) ** random.uniform(0.4, 1)
        patterned = Label.HAIR not in group and random.random() < 0.4
        cloth = scenery.pattern(box.size, random) if patterned else scenery.dye(random).astype(np.float32)
        alpha = blur(region, 0.6)
        old[:] = cv2.blendLinear(to_bytes(cloth * folds[..., None]), old, alpha, 1 - alpha)
    return picture


def _drawn(picture: Array, labels: Array, random: Generator) -> Array:
    """Flat colours with ink lines."""
    flat = cv2.medianBlur(np.ascontiguousarray(picture), 5).astype(np.float32)
    for label in set(np.unique(labels)) - {Label.BACKGROUND, SOME_PERSON, UNKNOWN}:
        region = labels == label
        mean = (pixels := flat[region]).mean(0)
        colour = random.uniform(0, 255, 3) if label == Label.HAIR else mean * random.uniform(0.9, 1.4)
        flat[region] = colour + (pixels - mean) * random.uniform(0.1, 0.9)
    if random.random() < 0.4:  # creases and features are inked too
        flat[cv2.Canny(np.ascontiguousarray(picture), 150, 350) > 0] *= random.uniform(0.3, 0.8)
    if UNKNOWN not in labels:
        ink = cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
        flat[grow(ink, int(random.integers(2)))] *= random.uniform(0.1, 0.8)
    return to_bytes(flat)


def _degraded(picture: Array, random: Generator) -> Array:
    """Other light, other cameras, motion blur and compression."""
    saturation = random.uniform(0.5, 1.4)
    picture = cv2.transform(np.ascontiguousarray(picture), saturation * np.eye(3) + (1 - saturation) / 3)
    curve = np.linspace(0, 1, 256)[:, None, None] ** np.exp(random.normal(0, 0.2))
    picture = cv2.LUT(picture, to_bytes(255 * curve * np.exp(random.normal(0, 0.12) + random.normal(0, 0.04, 3))))
    if random.random() < 0.25:
        picture = cv2.blur(picture, (int(random.choice([1, 3, 5])), int(random.choice([1, 3]))))
    if random.random() < 0.3:
        encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 80))])[1]
        picture = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return picture
