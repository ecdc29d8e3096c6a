"""The working copy of a subject that the rig is cut from. Points are complex: x + iy."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from ...common.arrays import Array, lerp, to_complex
from ...common.imaging import Box, resize, scaled
from ...pose import skeleton as sk
from ...subject import Subject

_TORSO_PIXELS = 170
_MARGIN = 0.7  # torso lengths of room for rebuilt hands, and below a body that the picture cuts off


@dataclass(frozen=True)
class Figure:
    colours: Array  # float32 [H, W, 3], 0–255
    matte: Array  # [H, W]
    labels: Array  # [H, W]; outside the person, the nearest label
    body: Array  # [25, 3]
    scores: Array  # [25]
    torso: float  # length in pixels, the unit of every measure here
    box: Box  # in the source picture
    full_colours: Array  # the box at the source's resolution
    full_matte: Array
    cut_off: float  # the row below which a half body is only continued; else infinity

    @classmethod
    def of(cls, subject: Subject, body: Array) -> Figure:
        torso = float(subject.pose.body_sizes()[0])
        box = Box.of_mask(subject.matte > 0.02).grown(round(_MARGIN * torso))
        size = scaled(box.size, min(1.0, _TORSO_PIXELS / torso))
        factor = size[1] / box.size[1]
        half_body = not subject.pose.seen[0, [sk.L_ANKLE, sk.R_ANKLE]].any()
        full_colours, full_matte, labels = (
            _cropped(each, box, half_body) for each in (subject.colours, subject.matte, subject.labels)
        )
        labels = resize(labels, size, nearest=True)
        local = (body - [box.left, box.top, 0]) * [size[0] / box.size[0], factor, factor] - [0.5, 0.5, 0]
        colours, matte = resize(full_colours, size).astype(np.float32), resize(full_matte, size)
        scores = subject.pose.scores[0, sk.BODY]
        cut_off = (len(subject.matte) - box.top) * factor if half_body else np.inf
        return cls(
            colours,
            matte,
            labels[nearest(labels > 0)],
            local,
            scores,
            torso * factor,
            box,
            full_colours,
            full_matte,
            cut_off,
        )

    @cached_property
    def joints(self) -> Array:
        return to_complex(self.body)

    @cached_property
    def person(self) -> Array:
        return np.asarray(self.matte > 0.5)

    @cached_property
    def grid(self) -> Array:
        rows, columns = np.indices(self.matte.shape, np.float32)
        return np.asarray(columns + np.complex64(1j) * rows)

    def local(self, start: complex, end: complex) -> Array:
        """Each pixel as (along the bone from `start`) + i·(across it), in torso lengths."""
        return np.asarray(
            (self.grid - np.complex64(start)) * np.complex64(np.exp(-1j * np.angle(end - start)) / self.torso)
        )

    @cached_property
    def trunk(self) -> Array:
        """`local` for the spine, from the neck down."""
        return self.local(self.joints[sk.NECK], self.joints[sk.MID_HIP])

    @cached_property
    def hip_line(self) -> float:
        return float(abs(self.joints[sk.MID_HIP] - self.joints[sk.NECK])) / self.torso

    @cached_property
    def below_hips(self) -> Array:
        return np.asarray(self.trunk.real - self.hip_line)

    def reach(self, chain: Array | list[complex], radii: Array | list[float]) -> Array:
        """Each pixel's distance from a chain of bones, over the radius (in torso lengths) that it has there."""
        distances = []
        for (start, end), (first, last) in zip(pairwise(chain), pairwise(radii), strict=True):
            local, span = self.local(start, end), max(float(abs(end - start)) / self.torso, 1e-6)
            along = local.real.clip(0, span)
            distances.append(abs(local - along) / lerp(float(first), float(last), along / span))
        return np.asarray(np.minimum.reduce(distances))

    def polygon(self, corners: Array | list[complex]) -> Array:
        """The convex hull of some points, as a mask."""
        points = np.stack([np.real(corners), np.imag(corners)], -1).round().astype(np.int32)
        return cv2.fillConvexPoly(np.zeros(self.matte.shape, np.uint8), cv2.convexHull(points), (1,)) > 0

    def at(self, plane: Array, points: Array) -> Array:
        x, y = points.real.round().astype(int), points.imag.round().astype(int)
        return np.asarray(plane[y.clip(0, plane.shape[0] - 1), x.clip(0, plane.shape[1] - 1)])

    def area(self, mask: Array) -> float:
        """In square torso lengths."""
        return float(np.count_nonzero(mask) / self.torso**2)


def _cropped(plane: Array, box: Box, half_body: bool) -> Array:
    """A crop that may overhang. A half body's last row continues, so that it can rise without showing its cut."""
    inner = box.inside((plane.shape[1], plane.shape[0]))
    below = cv2.BORDER_REPLICATE if half_body else cv2.BORDER_CONSTANT
    continued = cv2.copyMakeBorder(plane[inner.slices], 0, box.bottom - inner.bottom, 0, 0, below)
    return cv2.copyMakeBorder(
        continued, inner.top - box.top, 0, inner.left - box.left, box.right - inner.right, cv2.BORDER_CONSTANT
    )


def nearest(mask: Array) -> tuple[Array, Array]:
    """For each pixel, the row and column of the nearest True."""
    rows, columns = distance_transform_edt(~mask, return_distances=False, return_indices=True)
    return rows, columns


def sample(plane: Array, points: Array) -> Array:
    """Bilinear values of [H, W, ...] at complex points [h, w]."""
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    return cv2.remap(plane, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
