"""The edges of the picture that the body's rim should meet, and matching the two."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from ..common.arrays import Array, unit
from ..common.imaging import at, blur, gradient_at, grow, signed_distance
from ..parsing import labels as lb
from ..parsing.labels import Label
from .bones import ARMS, FEET, HANDS, LEGS, Part
from .figure import TORSO, Figure
from .garments import Garments

_RIM = 0.3  # the most that a rim's normal points along the line of sight
_ABOVE_CHIN = 0.03  # torso lengths, from which the neck shows
_ARMPITS = -0.75  # torso lengths below the hips
_NORMAL_WEIGHT = 0.12 * TORSO  # pixels of distance that count as much as a radian between two normals

_UPPER = (Part.TRUNK, Part.NECK, *ARMS)
_WEARERS = {
    (Label.HAIR, Label.HAT, Label.SUNGLASSES): (Part.HEAD,),
    (Label.FACE,): (Part.HEAD, Part.NECK, Part.TRUNK),
    (Label.UPPER_CLOTHES, Label.DRESS, Label.SCARF): (*_UPPER, *LEGS),
    (Label.TROUSERS, Label.SKIRT, Label.BELT): (Part.TRUNK, *LEGS, *FEET),
    (*lb.LEGS, *lb.SHOES): (*LEGS, *FEET),
    lb.ARMS: (*ARMS, *HANDS, Part.TRUNK),
}


def _bits(parts: tuple[Part, ...]) -> int:
    return sum(1 << part for part in parts)


@dataclass(frozen=True)
class Outline:
    points: Array  # [N, 2]
    normals: Array  # [N, 2], outward
    wearers: Array  # [N]: a bit for each part that may meet the point
    labels: Array  # [N]
    outside: Array  # [H, W]: the signed distance from the person

    @classmethod
    def of(cls, figure: Figure, garments: Garments) -> Outline:
        table = np.zeros(256, np.int32)
        for labels, parts in _WEARERS.items():
            table[list(labels)] = _bits(parts)
        wearers = table[garments.labels]
        wearers[garments.skirt & (figure.below_hips > -0.05)] &= _bits(ARMS)
        wearers[garments.long_hair | garments.hat | grow(garments.ornaments, 2)] = 0
        wearers[lb.select(garments.labels, lb.ARMS) & (figure.below_hips > _ARMPITS)] &= ~_bits((Part.TRUNK,))
        wearers[~grow(figure.in_picture, -1)] = 0
        points, normals = _edge_of(figure.matte)
        allowed = at(wearers, points - 2 * normals)
        # A bare arm has an edge against the clothes too, and a neck against the hair behind it.
        clothes = figure.person & ~lb.select(garments.labels, lb.SKIN)
        chin = at(figure.below_hips, figure.face).max() if figure.face is not None else np.inf
        by_neck = garments.long_hair & (figure.below_hips > chin - _ABOVE_CHIN)
        for skin, beside, parts in ((lb.ARMS, clothes, (*ARMS, *HANDS)), ((Label.FACE,), by_neck, (Part.NECK,))):
            edge, outward = _edge_of(blur(lb.select(garments.labels, skin) & figure.person, 1.0))
            inner = at(beside, edge + 3 * outward)
            points, normals = np.vstack([points, edge[inner]]), np.vstack([normals, outward[inner]])
            allowed = np.concatenate([allowed, np.full(inner.sum(), _bits(parts))])
        outside = signed_distance(figure.person | ~figure.in_picture & ~lb.select(garments.labels, lb.SHOES))
        return cls(points, normals, allowed, at(garments.labels, points - 2 * normals), outside)

    def subset(self, chosen: Array | slice) -> Outline:
        return Outline(
            self.points[chosen], self.normals[chosen], self.wearers[chosen], self.labels[chosen], self.outside
        )

    def matches(self, vertices: Array, normals: Array, parts: Array) -> tuple[Array, Outline]:
        """For each point that a part may meet, the nearest rim vertex that faces the same way; and those points."""
        rim = np.flatnonzero(abs(normals[:, 2]) < _RIM)
        keys = np.hstack([vertices[rim, :2], _NORMAL_WEIGHT * unit(normals[rim, :2])])
        queries = np.hstack([self.points, _NORMAL_WEIGHT * self.normals])
        found = np.full(len(queries), -1)
        for wearers in np.unique(self.wearers):
            allowed, asking = (wearers >> parts[rim]) & 1 > 0, self.wearers == wearers
            if allowed.any():
                found[asking] = rim[allowed][KDTree(keys[allowed]).query(queries[asking])[1]]
        agree = (found >= 0) & ((unit(normals[found, :2]) * self.normals).sum(1) > 0.5)
        return found[agree], self.subset(agree)

    def excess(self, points: Array) -> tuple[Array, Array]:
        """How far points [N, 2+] lie outside the person, and the direction [N, 2] in which that grows."""
        flat, steps = points[:, :2], 2 * np.eye(2)
        slope = unit(np.stack([at(self.outside, flat + step) - at(self.outside, flat - step) for step in steps], 1))
        return at(self.outside, flat) + (slope * (flat - np.rint(flat))).sum(1), slope

    def pushed_in(self, points: Array, reach: float) -> Array:
        """Points [N, 3] that lie outside the person by less than `reach`, moved onto the edge."""
        excess, slopes = self.excess(points)
        return np.asarray(
            points - np.pad(slopes * (excess * ((excess > 0) & (excess < reach)))[:, None], ((0, 0), (0, 1)))
        )


def _edge_of(matte: Array) -> tuple[Array, Array]:
    """Points [N, 2] at which `matte` is a half, and their outward normals."""
    contours = cv2.findContours((matte > 0.5).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    points = np.vstack([np.zeros((0, 2)), *(each[:, 0] for each in contours if len(each) > 0.15 * TORSO)])
    normals = -unit(gradient_at(blur(matte, 2.0), points))
    return points + normals * (at(matte, points)[:, None] - 0.5), normals
