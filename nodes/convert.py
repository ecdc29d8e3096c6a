"""Between ComfyUI's stock types and the core's."""

import io as bytes_io
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import torch
from comfy_api.latest import InputImpl, io, ui
from numpy.typing import NDArray
from torch import Tensor

from . import host
from .core import core
from .folders import temporary_file

Array = NDArray[Any]


def to_picture(images: Tensor, index: int = 0) -> Array:
    """One of IMAGE [B, H, W, C] as uint8 RGB, or RGBA if it is transparent anywhere."""
    with core.blame("the image"):
        core.check_size((images.shape[2], images.shape[1]))
    pixels = images[index].float().mul(255).round().clamp(0, 255).byte().cpu()
    return core.drop_unused_alpha((pixels.expand(-1, -1, 3) if pixels.shape[2] == 1 else pixels).contiguous().numpy())


def to_matte(masks: Tensor | None, index: int = 0) -> Array | None:
    """One of MASK with the person white. LoadImage gives inverted alpha, so an opaque picture's mask is blank."""
    if masks is None:
        return None
    masks = masks.reshape(-1, *masks.shape[-2:])
    matte = masks[index % len(masks)].float().cpu().numpy()
    white = matte > 0.5
    only_corners = white[0, 0] and white[0, -1] and white.mean() < 0.05
    if (len(masks) == 1 or matte.shape == (64, 64)) and (only_corners or not white.any()):
        return None
    rim = np.concatenate([matte[0], matte[:, 0], matte[:, -1]])  # a half body may fill the bottom edge
    return 1 - matte if rim.mean() > 0.6 else matte


def check_memory(count: int, size: tuple[int, int], bytes_a_pixel: int) -> None:
    needed, free = count * size[0] * size[1] * bytes_a_pixel, psutil.virtual_memory().available
    if needed > 0.7 * free:
        raise core.MotionError(
            f"{count} frames of {size[0]}×{size[1]} need {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free: "
            "use the VIDEO output (Frames to Video), or take fewer frames"
        )


def to_images(pictures: Iterable[Array], count: int, size: tuple[int, int], channels: int = 3) -> Tensor:
    """IMAGE from uint8 pictures, refused before the first is made if it would not fit in memory."""
    check_memory(count, size, 4 * channels)
    images = torch.ones(count, *size[::-1], channels)
    for index, picture in enumerate(core.reported(pictures, "images", count, host.progress())):
        images[index, ..., : picture.shape[2]] = torch.from_numpy(picture) / 255
    return images


def to_image(picture: Array) -> Tensor:
    return torch.tensor(picture)[None] / 255


def rate_of(fps: float) -> Fraction:
    """29.97 means 30000/1001."""
    broadcast = Fraction(round(fps * 1.001) * 1000, 1001)
    return broadcast if abs(broadcast - fps) < 0.006 < abs(round(fps) - fps) else Fraction(fps).limit_denominator(1001)


def to_clip(video: Any, images: Tensor | None = None, fps: float = 30) -> core.Clip:
    if video is None and images is None:
        raise core.MotionError("wire in a video or images")
    if images is not None and video is None:
        batch = images
        return core.picture_clip("the images", lambda index: to_picture(batch, index), len(batch), rate_of(fps))
    if isinstance(video, InputImpl.VideoFromComponents):  # already in memory; its stream source would encode it first
        parts = video.get_components()
        return replace(to_clip(None, parts.images, float(parts.frame_rate)), audio=to_sound(parts.audio))
    source = video.get_stream_source()
    start, duration = video.get_active_trim_window() if hasattr(video, "get_active_trim_window") else (0, 0)
    clip = core.video_clip(
        core.MediaFile(Path(source) if isinstance(source, str) else source.getvalue(), start, duration)
    )
    if np.prod(video.get_dimensions()) >= clip.stored_pixels:
        return clip
    buffer = bytes_io.BytesIO()  # a crop exists only in what the host writes
    video.save_to(buffer, format="mp4")
    return core.video_clip(core.MediaFile(buffer.getvalue()))


def to_sound(audio: Mapping[str, Any] | None) -> core.MediaFile | None:
    try:
        waveform = None if audio is None else audio["waveform"]
    except Exception:  # VideoHelperSuite's lazy AUDIO raises a bare Exception for a silent clip
        return None
    if audio is None or waveform is None or not waveform.numel():
        return None
    return core.wave_file(waveform[0].float().cpu().numpy(), int(audio["sample_rate"]))


def to_driver(keypoints: Any, person: int = 0, fps: float = 30, canvas: tuple[int, int] | None = None) -> core.Driver:
    """POSE_KEYPOINT, cleaned unless it is already."""
    cast = core.from_keypoints(keypoints, "the poses", rate_of(fps), canvas)
    return core.Driver.of(cast, core.DriverOptions(person))


def to_video(stream: core.FrameStream) -> tuple[Any, Any]:
    """VIDEO, whose file lasts as long as ComfyUI keeps it, and its preview. Transparency shows as grey."""
    path = temporary_file(".mp4")
    opaque = core.composite(stream, np.full((1, 1, 3), 128, np.uint8), 0)
    core.write_stream(opaque, path, host.progress())
    video = InputImpl.VideoFromFile(str(path))
    weakref.finalize(video, path.unlink, missing_ok=True)
    return video, ui.PreviewVideo([ui.SavedResult(path.name, "", io.FolderType.temp)])
