"""BlazePose (Bazarevsky et al., 2020): a detector that finds people and a landmark model that follows one."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.special import expit

from ...common.arrays import Array, to_complex
from ...common.imaging import size_of
from .. import skeleton as sk
from .lite import LiteModel, Region

_FROM_BLAZEPOSE = [0, 0, 12, 14, 16, 11, 13, 15, 0, 24, 26, 28, 23, 25, 27, 5, 2, 8, 7, 31, 31, 29, 32, 32, 30]
_HAND_MARKS = ([15, 17, 19], [16, 18, 20])  # wrist, little finger and index finger; left, then right
_ANCHORS = np.concatenate(
    [
        np.repeat(np.stack(np.meshgrid(*[(np.arange(cells) + 0.5) * 224 / cells] * 2), -1).reshape(-1, 2), count, 0)
        for cells, count in ((28, 2), (14, 2), (7, 6))
    ]
)
_WINDOW = np.arange(-3, 4)


@dataclass(frozen=True)
class Sighting:
    """One person in one frame."""

    points: Array  # [25, 3] in frame pixels
    scores: Array  # [25]
    presence: float
    region: Region  # where the model looked
    next_region: Region  # where it should look in the next frame
    hand_marks: Array  # [2, 3] complex, see _HAND_MARKS
    mask_logits: Array  # [256, 256] over `region`

    def mask(self, size: tuple[int, int]) -> Array:
        """[H, W] in 0–1: a coarse silhouette."""
        return cv2.warpAffine(expit(self.mask_logits), self.region.to_frame(256), size)


def _body_region(hip: complex, top: complex) -> Region:
    return Region(hip, 2.5 * (top - hip))


class BlazePose:
    """Not thread-safe: make one for each thread."""

    @cached_property
    def _detector(self) -> LiteModel:
        return LiteModel("pose_detection.tflite")

    @cached_property
    def _landmarks(self) -> LiteModel:
        return LiteModel("pose_landmark_full.tflite")

    def detect(self, frame: Array, view: Region, threshold: float = 0.5) -> list[tuple[complex, Region]]:
        """The face and body of each person within `view`, surest first."""
        offsets, logits = self._detector(view.crop(frame, 224) * np.float32(2 / 255) - 1)
        scores = expit(logits[:, 0])
        found = np.flatnonzero(scores > threshold)
        found = found[np.argsort(-scores[found])]
        marks = to_complex(offsets[found].reshape(-1, 6, 2)[:, [0, 2, 3]] + _ANCHORS[found, None])  # face, hip, top
        face_sizes, scores = offsets[found, 2], scores[found]
        regions, free = [], np.ones(len(found), bool)
        while free.any():
            best = np.argmax(free)
            same = free & (abs(marks[:, 0] - marks[best, 0]) <= 0.6 * abs(face_sizes[best]))
            face, hip, top = view.locate(np.average(marks[same], 0, scores[same]) / 224)
            regions.append((face, _body_region(hip, top)))
            free &= ~same
        return regions

    def look(self, frame: Array, region: Region) -> Sighting:
        raw, presence, mask, heat, world = self._landmarks(region.crop(frame, 256) * np.float32(1 / 255))
        raw, world = raw.reshape(39, 5), world.reshape(39, 3)[:33]
        in_crop = _sharpen(raw[:, :2], heat)
        marks = region.locate(to_complex(in_crop) / 256)

        # The metric landmarks give steadier depth than the image ones; fit their scale to the picture.
        flat, metric = in_crop[11:33] - in_crop[11:33].mean(0), world[11:, :2] - world[11:, :2].mean(0)
        pixels_per_metre = np.sqrt((flat**2).sum() / (metric**2).sum()) * abs(region.up) / 256
        points = np.stack([marks.real[:33], marks.imag[:33], world[:, 2] * pixels_per_metre], -1)[_FROM_BLAZEPOSE]

        # A joint that is hidden but in the frame is still a fair guess; one outside the frame is invented.
        reach = 0.02 * abs(region.up)
        on_frame = ((points[:, :2] > -reach) & (points[:, :2] < np.add(size_of(frame), reach))).all(1)
        scores = (expit(raw[:, 4]) * (0.5 + 0.5 * expit(raw[:, 3])))[_FROM_BLAZEPOSE] * on_frame
        for middle, pair in ((sk.NECK, [sk.L_SHOULDER, sk.R_SHOULDER]), (sk.MID_HIP, [sk.L_HIP, sk.R_HIP])):
            points[middle], scores[middle] = points[pair].mean(0), scores[pair].min()
        next_region = _body_region(marks[33], marks[34])
        return Sighting(
            points, scores, float(presence[0]), region, next_region, marks[list(_HAND_MARKS),], mask[..., 0]
        )

    def settle(self, frame: Array, region: Region) -> Sighting:
        """Look twice: the landmarks frame a person better than the detector does."""
        first = self.look(frame, region)
        return self.look(frame, first.next_region) if first.presence > 0.1 else first

    def study(self, frame: Array, sighting: Sighting) -> Sighting:
        """For a still, whose errors no neighbouring frame averages out: the median over slightly different looks."""
        region, mirror, width = sighting.next_region, np.ascontiguousarray(frame[:, ::-1]), frame.shape[1]
        estimates = [sighting.points]
        for change in (1.08 * np.exp(0.06j), 0.94 * np.exp(-0.06j), 1):
            estimates.append(self.look(frame, Region(region.centre, region.up * change)).points)
            mirrored = self.look(
                mirror, Region(width - region.centre.conjugate(), -region.up.conjugate() * change)
            ).points
            estimates.append((mirrored * [-1, 1, 1] + [width, 0, 0])[sk.MIRROR])
        # A look that took the front for the back is not averaged in.
        across = [np.sign(each[sk.L_SHOULDER, 0] - each[sk.R_SHOULDER, 0]) for each in estimates]
        agreeing = [
            each
            for each, sign in zip(estimates, across, strict=True)
            if sign == np.sign(np.sum(across) + 0.5 * across[0])
        ]
        return replace(sighting, points=np.median(agreeing, 0))


def _sharpen(points: Array, heat_logits: Array) -> Array:
    """Move points [39, 2] to the centre of their heat map [64, 64, 39] nearby, where it is confident."""
    cells = np.floor(points / 4).astype(int)[:, :, None] + _WINDOW  # [39, 2, 7]
    valid, cells = (cells >= 0) & (cells < 64), cells.clip(0, 63)
    heat = expit(heat_logits[cells[:, 1, :, None], cells[:, 0, None, :], np.arange(39)[:, None, None]])
    heat *= valid[:, 1, :, None] & valid[:, 0, None, :]
    marginals = np.stack([heat.sum(1), heat.sum(2)], 1)
    centres = 4 * (marginals * cells).sum(2) / np.maximum(marginals.sum(2), 1e-9)
    # Fading between the two estimates keeps a joint from jumping as its heat map wavers.
    trust = np.clip((heat.max((1, 2)) - 0.3) / 0.3, 0, 1)[:, None]
    return np.asarray(points + trust * (centres - points))
