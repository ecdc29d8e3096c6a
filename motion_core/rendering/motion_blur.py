"""Fast limbs blur as a camera blurs them, after McGuire et al. (2012)."""

import numpy as np

from ..common.arrays import Array
from ..common.kernels import kernel, pixel_kernel
from .raster import EMPTY, FACE_MASK, ZBuffer

_TILE = 4  # pixels
_MOST_TAPS = 6  # on each side of a pixel
_STILL = 0.5  # pixels: a shorter trail stays within its own
_LANES = 0x00FF00FF00FF00FF


def blur_motion(pixels: Array, buffer: ZBuffer, faces: Array, points: Array, trails: Array) -> None:
    """Blur premultiplied `pixels` [h, w, 4] in place.

    `trails` [V, 2] are how far the `points` [V, 3] move in half of the time for which the shutter is open.
    """
    of_faces = trails.take(faces[:, 0], 0)
    sizes = np.hypot(*of_faces.T)
    tiles = _longest_trails(points, faces, of_faces, sizes, *(-(-side // _TILE) for side in pixels.shape[:2]))
    if tiles.any():
        packed = pixels.view(np.uint32)[..., 0]
        _gather(packed.copy(), buffer.keys, of_faces, sizes, tiles, packed)


@kernel
def _longest_trails(points: Array, faces: Array, trails: Array, sizes: Array, rows: int, columns: int) -> Array:
    """[rows, columns, 3]: the x, y and length of the longest of the faces' `trails` [F, 2] that crosses each tile."""
    tiles = np.zeros((rows, columns, 3), np.float32)
    for face in np.flatnonzero(sizes > _STILL):
        (a, b, c), (across, down) = faces[face], trails[face]
        x, y = (points[a, 0], points[b, 0], points[c, 0]), (points[a, 1], points[b, 1], points[c, 1])
        left, right = int((min(x) - abs(across)) / _TILE), int((max(x) + abs(across) + 1) / _TILE)
        top, bottom = int((min(y) - abs(down)) / _TILE), int((max(y) + abs(down) + 1) / _TILE)
        for row in range(max(top, 0), min(bottom + 1, rows)):
            for column in range(max(left, 0), min(right + 1, columns)):
                if sizes[face] > tiles[row, column, 2]:
                    tiles[row, column, 0], tiles[row, column, 1], tiles[row, column, 2] = across, down, sizes[face]
    return tiles


@pixel_kernel
def _gather(sharp: Array, keys: Array, trails: Array, sizes: Array, tiles: Array, result: Array) -> None:
    """Each pixel is the mean along its tile's trail. A tap counts if the nearer of the two moves that far."""
    height, width = sharp.shape
    for y in range(height):
        for x in range(width):
            if tiles[y // _TILE, x // _TILE, 2] == 0:
                continue
            across, down, size = (
                tiles[y // _TILE, x // _TILE, 0],
                tiles[y // _TILE, x // _TILE, 1],
                tiles[y // _TILE, x // _TILE, 2],
            )
            key = keys[y, x, 0]
            if key != EMPTY and sizes[key & FACE_MASK] > size / 2:
                across, down, size = trails[key & FACE_MASK, 0], trails[key & FACE_MASK, 1], sizes[key & FACE_MASK]
            taps, total = min(int(size + 0.5), _MOST_TAPS), np.int64(0)
            for tap in range(-taps, taps + 1):
                share = np.float32(tap) / np.float32(taps + 0.5)
                row = min(max(int(y + share * down + 0.5), 0), height - 1)
                column = min(max(int(x + share * across + 0.5), 0), width - 1)
                nearer = min(key, keys[row, column, 0])
                reaches = nearer == EMPTY or sizes[nearer & FACE_MASK] >= abs(share) * size
                colour = np.int64(sharp[row, column] if reaches else sharp[y, x])
                total += (colour | colour << 24) & _LANES  # summed with 16 bits to a channel
            mean, each = 0, np.float32(1) / np.float32(2 * taps + 1)
            for lane, shift in enumerate((0, 16, 8, 24)):
                mean |= int((total >> 16 * lane & 0xFFFF) * each + 0.5) << shift
            result[y, x] = mean
