from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import torch
from support import ROOT, difference, stream_of

from motion_core.compositing.blending import composite, over
from motion_core.compositing.plate import load_lama, picture_plate, uncovered_median, video_plate
from motion_core.errors import MotionError
from motion_core.media.frames import Frame
from motion_core.media.reading import picture_clip

Y, X = np.indices((240, 200))
PERSON = ((abs(X - 100) < 22) & (abs(Y - 130) < 90)).astype(np.float32)


def test_the_plate_continues_a_texture():
    tiles = np.dstack([90 + 90 * ((X // 8 + Y // 8) % 2)] * 3).astype(np.uint8)
    plate = picture_plate(np.where(PERSON[..., None] > 0, np.uint8([255, 0, 0]), tiles), PERSON)
    assert plate[PERSON > 0].std() > 0.8 * tiles.std() and np.ptp(plate, axis=2).max() < 3
    assert np.array_equal(plate[:, :60], tiles[:, :60])


def test_a_large_plate_keeps_the_grain_of_its_picture():
    picture = np.random.default_rng(0).integers(100, 140, (1920, 1600, 1), np.uint8).repeat(3, 2)
    person = np.kron(PERSON, np.ones((8, 8), np.float32))
    grain = abs(np.diff(picture_plate(picture, person)[..., 0].astype(int), axis=1))
    assert grain[600:1400, 700:900].mean() == pytest.approx(grain[:, :400].mean(), rel=0.2)


def test_a_shadow_on_a_plain_wall_goes_with_the_person():
    wall = np.dstack([235 - Y / 12] * 3)
    shadow = 50 * np.exp(-(((X - 70) / 14) ** 2) - ((Y - 130) / 60) ** 4)
    picture = np.where(PERSON[..., None] > 0, 20, wall - shadow[..., None]).astype(np.uint8)
    assert abs(picture_plate(picture, PERSON) - wall).max() < 6


def test_a_smooth_wall_is_filled_without_the_steps_of_its_compression():
    picture = np.full((300, 300, 3), 220, np.uint8)
    picture[:, ::37] += 2
    matte = np.zeros((300, 300), np.float32)
    matte[60:260, 100:200] = 1
    assert np.ptp(picture_plate(picture, matte)[100:220, 120:180]) <= 1


def test_the_median_counts_only_uncovered_frames():
    frames = np.uint8([10, 12, 200, 200, 200, 14]).reshape(6, 1, 1, 1) * np.ones((1, 1, 2, 3), np.uint8)
    covered = (frames[..., 0] == 200) | [False, True]
    plate, never_seen = uncovered_median(frames, covered)
    assert plate[0, 0, 0] == 12 and never_seen.tolist() == [[False, True]]


def test_a_video_shows_what_the_person_hid(source, parser):
    subject, scene = source.subject, np.ascontiguousarray(source.plate[:, ::-1])
    person = np.dstack([subject.colours, (255 * subject.matte).astype(np.uint8)])
    clip = picture_clip("walk", lambda index: over(Frame.of_picture(np.roll(person, 85 * (index - 1), 1)), scene), 3)
    assert difference(video_plate(clip, parser), scene) < 0.2


def test_edges_blend_and_a_lifted_body_loses_its_shadow():
    person = np.dstack([np.full((240, 200, 3), 200), 128 * PERSON]).astype(np.uint8)
    frame, plate = Frame.of_picture(person), np.full((240, 200, 3), 100, np.uint8)
    assert over(frame, plate)[130, 100].tolist() == [150] * 3 and over(frame, plate)[222, 100, 0] == 100
    assert over(frame, plate, 0.6)[221, 100, 0] < over(replace(frame, floor=236), plate, 0.6)[237, 100, 0] - 5


def test_a_background_video_keeps_its_speed_and_loops():
    clip = picture_clip("scene", lambda index: np.full((9, 30, 3), index, np.uint8), 3, Fraction(15))
    stream = composite(stream_of([np.zeros((8, 8, 4), np.uint8)] * 9), clip)
    assert [picture[0, 0, 0] for picture in stream.pictures()] == [0, 0, 1, 1, 2, 2, 0, 0, 1]


def test_lama_loads_and_paints_only_the_hole(tmp_path):
    from safetensors.torch import save_file
    from spandrel.architectures.LaMa import LaMa

    torch.manual_seed(0)
    save_file(LaMa(in_nc=4).state_dict(), tmp_path / "lama.safetensors")
    picture = np.random.default_rng(0).integers(0, 255, (240, 200, 3), np.uint8)
    plate = picture_plate(picture, PERSON, load_lama(tmp_path / "lama.safetensors"))
    assert np.array_equal(plate[:, :60], picture[:, :60]) and difference(plate[PERSON > 0], picture[PERSON > 0]) > 30
    with pytest.raises(MotionError, match=r"parser\.safetensors"):
        load_lama(ROOT / "motion_core/weights/parser.safetensors")
