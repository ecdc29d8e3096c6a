"""Running Google's TensorFlow Lite models on a turned square of a frame."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ...common.arrays import Array, to_complex
from ...common.imaging import Box, size_of
from ...errors import blame
from ...weights.store import blazepose_file

_STDERR_LOCK = threading.Lock()


@dataclass(frozen=True)
class Region:
    """A square in frame pixels, as x + iy. `up` runs from its bottom edge to its top edge."""

    centre: complex
    up: complex

    def shifted(self, step: complex) -> Region:
        return Region(self.centre + step, self.up)

    def locate(self, points: Array) -> Array:
        """Complex points in the unit square -> frame pixels."""
        return np.asarray(self.centre + (points - (0.5 + 0.5j)) * self.up * 1j)

    def locate_in_depth(self, points: Array) -> Array:
        """The same for real points [N, 3], whose depth is in the square's side too."""
        flat = self.locate(to_complex(points))
        return np.stack([flat.real, flat.imag, points[:, 2] * abs(self.up)], 1)

    def relative(self, points: Array) -> Array:
        """The inverse of `locate`."""
        return np.asarray((points - self.centre) / (self.up * 1j) + (0.5 + 0.5j))

    def to_frame(self, side: int) -> Array:
        """The affine matrix from a crop's pixels to the frame's."""
        step = self.up * 1j / side
        origin = self.locate(np.array((0.5 + 0.5j) / side)) - (0.5 + 0.5j)
        return np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])

    def crop(self, frame: Array, side: int) -> Array:
        matrix = self.to_frame(side)
        corners = self.locate(np.array([0, 1, 1j, 1 + 1j]))
        box = Box.around(np.stack([corners.real, corners.imag], -1), 4).inside(size_of(frame))
        if box.empty:
            return np.zeros((side, side, 3), np.uint8)
        frame = frame[box.slices]
        matrix[:, 2] -= box[:2]
        # Sampling a large frame sparsely would alias, and the joints would jitter.
        while np.hypot(*matrix[0, :2]) > 2 and min(size_of(frame)) > 1:
            frame = frame[: frame.shape[0] // 2 * 2, : frame.shape[1] // 2 * 2]
            frame = cv2.resize(frame, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            matrix = (matrix - [0, 0, 0.5]) / 2
        return cv2.warpAffine(frame, matrix, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


@contextmanager
def _without_banner() -> Iterator[None]:
    """LiteRT greets on the process's stderr from C++, and has no switch for it."""
    with _STDERR_LOCK, Path(os.devnull).open("w") as nowhere:
        stderr = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)


class LiteModel:
    def __init__(self, name: str) -> None:
        from ai_edge_litert.interpreter import Interpreter

        path = blazepose_file(name)
        with blame(path, ValueError):
            self._interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
        with _without_banner():
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        outputs = sorted(self._interpreter.get_output_details(), key=lambda output: output["name"])
        self._outputs = [output["index"] for output in outputs]

    def __call__(self, picture: Array) -> list[Array]:
        """float32 [H, W, 3] -> the model's outputs, without their batch axis."""
        self._interpreter.set_tensor(self._input, picture[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]
