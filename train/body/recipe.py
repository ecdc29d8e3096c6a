"""The command that bakes the template."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from scipy.spatial import KDTree

from motion_core.body import bones
from motion_core.body.bones import Part
from motion_core.common.arrays import Array, length, ramp
from motion_core.common.files import staged
from motion_core.common.meshes import averaging, edges_of, smoothed, vertex_normals
from motion_core.pose.estimators import face

from ..options import Output
from .landmarks import face_landmarks
from .mannequin import anny_figures, dressed, openness, sealed, straightened, with_broad_wrists
from .remeshing import collapse_short_edges, flip_slivers, split_long_edges
from .shoes import shod
from .tone import back_of_hand, behind_jaw, skin_tone

_FINE = [bones.HEAD, *bones.HAND_BONES]
_FEET = [bone for side in bones.SIDES for bone in (side.foot, side.toes)]
# Edge lengths in torso lengths: in the face and hands, and elsewhere.
_SHORTEST, _LONGEST = (0.008, 0.02), (0.028, 0.052)
_CHEEK_SWEEP = 0.02
_THROAT_LIFT = np.array([0, -0.012, 0.016])
_JAW_HOLLOW = 0.1  # of the neck's width
# Heights and depths from before the ear: the forehead, the temple, the sideburn, round the ear, and the nape.
_HAIRLINE = [(-0.194, -0.09), (-0.125, -0.05), (-0.05, -0.02), (0, 0.005), (-0.045, 0.03), (-0.04, 0.09), (0.08, 0.12)]
_HAIRLINE += [(0.122, 0.16)]


@dataclass(frozen=True)
class BakeBody:
    """Bake the body template from anny."""

    output: Output = Path("runs/body.safetensors")

    def run(self) -> dict[str, int]:
        figures, joints, faces, weights = anny_figures()
        posed = [straightened(*figure, weights) for figure in zip(figures, joints, strict=True)]
        figures, joints = (np.stack(each) for each in zip(*posed, strict=True))
        sky = openness(figures[0], faces)
        in_face = (weights[:, bones.HEAD] > 0.5) & (abs(figures[0, :, 0]) < 0.11)
        cavities = in_face & (sky < 0.35)
        figures, faces, weights, sky = _remeshed(sealed(figures, faces, cavities), faces, weights, sky)

        covered = 1 - ramp(weights[:, _FINE].sum(1) + 0.5 * weights[:, bones.NECK], 0, 0.5)
        draped = np.maximum(
            ramp(weights[:, bones.TRUNK_BONES].sum(1), 0.5, 0.9), ramp(abs(figures[0, :, 1]), 0.2, 0.1) * covered
        )
        draped *= ramp(figures[0, :, 1], -1.05, -0.9) * ramp(abs(figures[0, :, 0]), 0.45, 0.4)
        parts = _parts(figures[0], joints[0], weights)
        face_parts = np.median(parts[faces], 1).astype(np.uint8)
        np.maximum.at(parts, faces, face_parts[:, None])  # a seam's vertices all belong to its outer part
        figures = np.stack(
            [
                shod(dressed(figure, faces, covered, draped), own, faces)
                for figure, own in zip(figures, joints, strict=True)
            ]
        )

        figures = np.stack([with_broad_wrists(*each, weights) for each in zip(figures, joints, strict=True)])
        figures = _with_smooth_palms(figures, joints[0], faces, weights)
        figures = _with_swept_cheeks(figures, weights)
        figures = _with_lean_throat(figures, faces, face_parts)
        weights = _loosened(weights, figures[0], faces, parts)
        figures, (weights,) = (_with_even_seams(each, faces, face_parts) for each in (figures, weights[None]))
        faces = flip_slivers(figures[0], faces, face_parts)  # straightening a border flattens the faces along it
        vertices = figures[0]
        marks = face_landmarks(vertices, faces, 0.15 + 0.85 * sky**2, parts == Part.HEAD)
        landmarks = marks + (figures - vertices)[:, KDTree(vertices).query(marks)[1]]
        ears = _ears(vertices, marks) * (parts == Part.HEAD)
        figures = _with_jawline(figures, marks, np.isin(parts, (Part.HEAD, Part.NECK)) * (1 - ears))
        arrays = {
            "vertices": _as_changes(figures),
            "joints": _as_changes(joints),
            "landmarks": _as_changes(landmarks),
            "faces": faces.astype(np.int32),
            "weights": (255 * weights.clip(0, 1)).round().astype(np.uint8),
            "parts": parts,
            "face_parts": face_parts,
            "tone": skin_tone(vertices, joints[0], faces, weights, ears, marks).astype(np.float16),
            "scalp": np.minimum(_scalp(vertices, marks), 0.2 * (0.5 - ears)).astype(np.float16),
            "ears": ears.astype(np.float16),
        }
        with staged(self.output) as draft:
            draft.write_bytes(save({name: np.ascontiguousarray(each) for name, each in arrays.items()}))
        return {"vertices": len(vertices), "faces": len(faces)}


def _as_changes(figures: Array) -> Array:
    return np.concatenate([figures[:1], figures[1:] - figures[0]]).astype(np.float32)


def _remeshed(figures: Array, faces: Array, weights: Array, sky: Array) -> tuple[Array, Array, Array, Array]:
    """Thinner where anny is fine for nothing, and fine enough everywhere to follow an outline."""
    first_weight = 3 * len(figures)

    def limit(values: Array, lengths: tuple[float, float]) -> Array:
        fine = values[:, first_weight:][:, _FINE].sum(1) + 0.8 * values[:, first_weight:][:, _FEET].sum(1)
        return np.asarray(lengths[1] + fine * (lengths[0] - lengths[1]))

    values = np.column_stack([*figures, weights, sky])
    values, faces = split_long_edges(values, faces, lambda values: limit(values, _LONGEST))
    values, faces = collapse_short_edges(values, faces, lambda values: limit(values, _SHORTEST))
    figures = np.stack(np.split(values[:, :first_weight], len(figures), 1))
    return figures, faces.astype(np.int32), values[:, first_weight:-1], values[:, -1]


def _with_smooth_palms(figures: Array, joints: Array, faces: Array, weights: Array) -> Array:
    """Figures [N, V, 3]. Shaded by vertex, the lumps of a palm look like dirt."""
    normals, share = vertex_normals(figures[0], faces), np.zeros(len(weights))
    for side in bones.SIDES:
        share += ramp(weights[:, side.hand], 0.15, 0.6) * ramp(normals @ back_of_hand(joints, side), 0, -0.5)
    return np.stack([smoothed(edges_of(faces), figure, 0.5 * share, 12) for figure in figures])


def _with_swept_cheeks(figures: Array, weights: Array) -> Array:
    """Figures [N, V, 3]. On a flat face the eyes vanish in profile, and the cheeks look swollen at three quarters."""
    x, _, z = figures[0].T
    nose = z[weights[:, bones.HEAD] > 0.9].min()
    share = weights[:, bones.HEAD] * ramp(abs(x), 0.02, 0.15) * ramp(z - nose, 0.25, 0.09)
    return np.asarray(figures + np.outer(share, (0, 0, _CHEEK_SWEEP)))


def _with_jawline(figures: Array, landmarks: Array, shares: Array) -> Array:
    """Figures [N, V, 3]. Anny's cheek runs into its neck, so a hollow is made behind the jaw by `shares` [V]."""
    behind, x = behind_jaw(figures[0], landmarks), figures[0, :, 0]
    hollow = shares * ramp(behind, -0.005, 0.025) * ramp(behind, 0.11, 0.03)
    return np.asarray(figures - np.outer(hollow * x, (_JAW_HOLLOW, 0, 0)))


def _with_lean_throat(figures: Array, faces: Array, face_parts: Array) -> Array:
    """Figures [N, V, 3] with no Adam's apple, and an angle under the chin that stays when the head bows."""
    seam = figures[0, np.intersect1d(*(faces[face_parts == part] for part in (Part.HEAD, Part.NECK)))]
    corner = seam[seam[:, 2].argmin()]
    apple = ramp(length(figures[0] - corner - (0, 0.04, 0.02)), 0.11, 0.04)
    figures = np.stack([smoothed(edges_of(faces), figure, 0.6 * apple, 14) for figure in figures])
    return np.asarray(figures + ramp(length((figures[0] - corner) * (0.7, 1, 1)), 0.11, 0)[:, None] * _THROAT_LIFT)


def _loosened(weights: Array, vertices: Array, faces: Array, parts: Array) -> Array:
    """Cloth bends over a longer stretch than skin does, and a raised sleeve draws on the armpit, not on the chest."""
    on_chest = ramp(abs(vertices[:, 0]), 0.47, 0.35) * ramp(abs(vertex_normals(vertices, faces)[:, 2]), 0.1, 0.6)
    weights = weights.copy()
    for side in bones.SIDES:
        moved = 0.85 * on_chest * weights[:, side.upper_arm]
        weights[:, side.upper_arm] -= moved
        weights[:, side.clavicle] += moved
    clothed = 1 - ramp(weights[:, _FINE].sum(1), 0.1, 0.7)
    return smoothed(edges_of(faces), weights, 0.5 * clothed * np.where(parts == Part.NECK, 1.8, 1), 6)


def _with_even_seams(values: Array, faces: Array, face_parts: Array) -> Array:
    """Values [N, V, C] with the zigzag taken out of the borders between parts, which may become cuffs and collars."""
    sides = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), 1)
    order = np.lexsort(sides.T)
    parts = np.repeat(face_parts, 3)[order].reshape(-1, 2)  # of the two faces at each edge
    border = sides[order][::2][(parts[:, 0] != parts[:, 1])]
    on_border, along = np.unique(border), averaging(border)
    edges, beside = edges_of(faces), np.zeros(values.shape[1])
    beside[edges[np.isin(edges, on_border).any(1)]] = 0.5
    beside[on_border] = 0
    values = values.copy()
    for each in values:
        before = each.copy()
        for step in (0.5, -0.3) * 8:
            each[on_border] += step * (along @ each[: along.shape[0]] - each[: along.shape[0]])[on_border]
        each[:] = smoothed(edges, each, beside, 10)  # or the faces along a border would fold
        if each.shape[1] == 3:  # positions slide within the surface
            normals = vertex_normals(before, faces)
            each -= normals * ((each - before) * normals).sum(1, keepdims=True)
    return values


def _parts(vertices: Array, joints: Array, weights: Array) -> Array:
    """Parts meet where clothes have seams."""
    x, y, z = vertices.T
    parts = np.full(len(vertices), Part.TRUNK, np.uint8)
    parts[y < joints[bones.NECK, 1] + 0.045 - 0.35 * (z - joints[bones.NECK, 2]) - 0.25 * abs(x)] = Part.NECK
    parts[abs(x) > 0.17] = Part.TRUNK
    parts[weights[:, bones.HEAD] > 0.6] = Part.HEAD
    for side in bones.SIDES:
        hand = weights[:, [side.hand, *side.fingers]].sum(1)
        parts[(y > 0.17) & (side.sign * x > 0)] = side.leg_part
        parts[(y > joints[side.foot, 1] - 0.05) & (side.sign * x > 0)] = side.foot_part
        parts[hand + weights[:, [side.upper_arm, side.forearm]].sum(1) > 0.55] = side.arm_part
        parts[hand > 0.5] = side.hand_part
    return parts


def _ears(vertices: Array, landmarks: Array) -> Array:
    x, y, z = (abs(vertices[:, 0]), *vertices[:, 1:].T) - landmarks[face.LEFT_EAR, :, None]
    return np.asarray(
        ramp(x + 0.25 * np.minimum(y, 0), -0.012, 0.004) * ramp(np.hypot(y - 0.01, 1.3 * (z - 0.065)), 0.09, 0.07)
    )


def _scalp(vertices: Array, landmarks: Array) -> Array:
    """The distance above the hairline."""
    heights, depths = (np.array(_HAIRLINE) + landmarks[face.LEFT_EAR, 1:]).T
    return np.asarray(np.interp(vertices[:, 2], depths, heights) - vertices[:, 1])
