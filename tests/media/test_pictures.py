import numpy as np
import pytest
from PIL import Image
from support import frames_of

from motion_core.errors import MotionError
from motion_core.media.pictures import read_picture, write_picture


@pytest.mark.parametrize(
    ("image", "name", "colour"),
    [
        (Image.new("L", (4, 4), 90), "grey.png", [90, 90, 90]),
        (Image.new("I;16", (4, 4), 90 * 257), "deep.png", [90, 90, 90]),
        (Image.new("RGB", (4, 4), (200, 40, 10)).quantize(), "palette.png", [200, 40, 10]),
        (Image.new("CMYK", (4, 4), (0, 255, 255, 0)), "print.tif", [255, 0, 0]),
        (Image.new("RGBA", (4, 4), (1, 2, 3, 255)), "opaque.png", [1, 2, 3]),
        (Image.new("LA", (4, 4), (7, 100)), "ghost.png", [7, 7, 7, 100]),
    ],
)
def test_every_kind_has_the_right_colours(image, name, colour, tmp_path):
    image.save(tmp_path / name)
    assert read_picture(tmp_path / name)[0, 0].tolist() == colour


def test_exif_orientation_is_applied_once(tmp_path):
    upright = np.zeros((40, 20, 3), np.uint8)
    upright[:16] = 255
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "phone.jpg", exif=exif)
    assert abs(read_picture(tmp_path / "phone.jpg").astype(int) - upright).max() < 8


def test_frames_are_in_natural_order_among_strays(tmp_path):
    folder = tmp_path / "舞 кадры"
    for number in (1, 2, 10):
        write_picture(np.full((4, 4, 3), number, np.uint8), folder / f"frame {number}.png")
    (folder / "Thumbs.db").write_text("x")
    (folder / "._frame 1.png").write_text("x")
    assert [frame[0, 0, 0] for frame in frames_of(folder)] == [1, 2, 10]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_bad_pictures_are_named_with_the_cause(tmp_path):
    Image.new("1", (11_000, 10_000)).save(tmp_path / "huge.png")
    (tmp_path / "text.png").write_text("hello")
    Image.effect_noise((64, 64), 50).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:900])
    for name, cause in (
        ("huge", "100 megapixels"),
        ("text", "not a picture"),
        ("cut", "truncated"),
        ("absent", "No such file"),
    ):
        with pytest.raises(MotionError, match=rf"{name}\.png: .*{cause}"):
            read_picture(tmp_path / f"{name}.png")
