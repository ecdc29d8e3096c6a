"""The background without the person."""

import itertools
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ..common.arrays import Array, to_bytes
from ..common.imaging import Box, blur, grow, resize, scaled, size_of
from ..common.streams import Progress, reported, silent
from ..errors import MotionError, blame
from ..media.reading import Clip
from ..parsing.parser import parse
from ..pose.estimators.blazepose import BlazePose
from ..subject import locate
from .backdrop import plain_backdrop, relit, with_leftovers
from .synthesis import synthesise

_LEAST_SEEN = 0.1  # of the frames; a place that is uncovered more rarely is where the matte failed
_LAMA_SIDE = 1024


def _hole(matte: Array, margin: float = 0.006) -> Array:
    """The person, and the margin that their blur and stray hair reach. A wider one loses true background."""
    person = matte > 0.05
    return grow(person, 2 + margin * max(Box.of_mask(person).size)) if person.any() else person


def picture_plate(picture: Array, matte: Array, lama: nn.Module | None = None) -> Array:
    hole = _hole(matte)
    if (backdrop := plain_backdrop(picture, hole)) is not None:
        hole = with_leftovers(picture, hole, backdrop)
    filled = _lama_filled(lama, picture, hole) if lama and hole.any() else synthesise(picture, hole)
    if backdrop is not None and not lama:
        filled = relit(filled, hole, backdrop)
    weight = (blur(hole, 0.8) * 2 - 1).clip(0, 1)[..., None]
    return to_bytes(picture + weight * (filled - picture.astype(np.float32)))


def video_plate(
    clip: Clip, parser: nn.Module, lama: nn.Module | None = None, progress: Progress = silent, samples: int = 15
) -> Array:
    """For a fixed camera: each pixel's median over the frames that leave it uncovered. The rest is filled in."""
    model, step = BlazePose(), -(-clip.frame_count // samples)
    frames, holes = [], []
    for frame in itertools.islice(reported(clip.frames(), "plate", clip.frame_count, progress), 0, None, step):
        found = locate(model, frame, clip.name, quick=True)
        matte = parse(parser, frame, found.hint).matte if found else np.zeros(frame.shape[:2], np.float32)
        frames.append(frame)
        everyone = matte if found is None or found.hint.others is None else matte + found.hint.others
        holes.append(_hole(everyone, 0.001))  # the median takes care of the fringe
    plate, never_seen = uncovered_median(np.stack(frames), np.stack(holes))
    return _lama_filled(lama, plate, never_seen) if lama and never_seen.any() else synthesise(plate, never_seen)


def uncovered_median(frames: Array, covered: Array) -> tuple[Array, Array]:
    """uint8 [N, H, W, 3] and bool [N, H, W] -> the median picture, and where too few frames were uncovered."""
    counts = (~covered).sum(0)
    ordered = np.sort(frames | (covered[..., None] * np.uint8(255)), 0)  # covered samples sort last
    return np.take_along_axis(ordered, (np.maximum(counts - 1, 0) // 2)[None, ..., None], 0)[0], counts < max(
        1, int(_LEAST_SEEN * len(frames))
    )


def load_lama(path: Path) -> nn.Module:
    """An inpainting model from a file of the user's, through spandrel."""
    try:
        import spandrel
        from safetensors.torch import load_file
    except ImportError as error:
        raise MotionError("LaMa needs the spandrel package") from error
    with blame(path, Exception):  # spandrel and the unpickler raise all kinds
        weights = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
        model = spandrel.ModelLoader().load_from_state_dict(spandrel.canonicalize_state_dict(weights))
        if not isinstance(model, spandrel.MaskedImageModelDescriptor):
            raise MotionError("this is not an inpainting model")
    network: nn.Module = model.model
    return network.eval()


@torch.inference_mode()
def _lama_filled(lama: nn.Module, picture: Array, hole: Array) -> Array:
    width, height = scaled(size_of(picture), min(1, _LAMA_SIDE / max(hole.shape)))
    size, device = (max(32, width // 8 * 8), max(32, height // 8 * 8)), next(lama.parameters()).device
    pixels = torch.from_numpy(resize(picture, size)).to(device).permute(2, 0, 1)[None] / 255
    mask = torch.from_numpy(resize(hole.astype(np.float32), size) > 0).to(device)[None, None].float()
    filled = to_bytes(255 * lama(pixels, mask)[0].permute(1, 2, 0).cpu().numpy())
    return np.where(hole[..., None], resize(filled, size_of(picture)), picture)
