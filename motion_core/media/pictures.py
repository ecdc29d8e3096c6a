"""Reading and writing single pictures as uint8 RGB or RGBA."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from ..common.arrays import Array, Size, to_bytes
from ..common.files import staged
from ..errors import MotionError, blame

PICTURE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".avif"})
MAX_PIXELS = 100_000_000


def check_size(size: Size) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise MotionError(f"{size[0]}×{size[1]} is past the limit of {MAX_PIXELS // 10**6} megapixels")


def read_picture(path: Path) -> Array:
    """Upright sRGB [H, W, 3], or [H, W, 4] if any pixel is transparent."""
    with blame(path, ValueError, Image.DecompressionBombError, ImageCms.PyCMSError):
        try:
            opened = Image.open(path)
        except UnidentifiedImageError:
            raise MotionError("this is not a picture") from None
        with opened:
            check_size(opened.size)
            return _to_srgb(ImageOps.exif_transpose(opened))


def _to_srgb(image: Image.Image) -> Array:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255
        image = Image.fromarray(to_bytes(np.asarray(image) / 257))
    if (profile := image.info.get("icc_profile")) and image.mode in ("RGB", "RGBA", "CMYK"):
        mode = "RGBA" if image.mode == "RGBA" else "RGB"
        image = (
            ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode=mode)
            or image
        )
    if not image.has_transparency_data:
        return np.array(image.convert("RGB"))
    return drop_unused_alpha(np.array(image.convert("RGBA")))


def read_mask(path: Path) -> Array:
    """[H, W] in 0–1: the picture's alpha if it has one, else its brightness."""
    picture = read_picture(path)
    return np.asarray((picture[..., 3] if picture.shape[2] == 4 else picture.mean(2)) / 255, np.float32)


def drop_unused_alpha(picture: Array) -> Array:
    opaque = picture.shape[2] == 4 and picture[..., 3].min() == 255
    return np.ascontiguousarray(picture[..., :3]) if opaque else picture


def flatten(picture: Array) -> Array:
    """RGB as a viewer would show it: what is transparent becomes light grey, whatever colour it hides."""
    if picture.shape[2] == 3:
        return picture
    return to_bytes(200 + (picture[..., :3] - np.float32(200)) * (picture[..., 3:] / np.float32(255)))


def write_picture(picture: Array | Image.Image, path: Path) -> None:
    with blame(path, ValueError), staged(path) as draft:
        (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(draft)
