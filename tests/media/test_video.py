import errno
import struct
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from support import difference, frames_of, stream_of

from motion_core.errors import MotionError
from motion_core.media.audio import wave_file
from motion_core.media.reading import MediaFile, open_clip, video_clip
from motion_core.media.writing import write_stream

COLOUR = np.array([200, 60, 30], np.uint8)


def ramp(count, size=(64, 48)):
    return [np.full((*size[::-1], 3), 8 * index, np.uint8) for index in range(count)]


def encode(path, pictures, times=None, pixel_format="yuv420p", matrix=1, levels=1):
    """Without our own writer. `times` are in milliseconds."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 30, {"crf": "4"})
        codec = stream.codec_context
        codec.height, codec.width, codec.pix_fmt = *pictures[0].shape[:2], pixel_format
        codec.colorspace, codec.color_range, codec.time_base = matrix, levels, Fraction(1, 1000)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture).reformat(
                format=pixel_format, dst_colorspace=matrix, dst_color_range=levels
            )
            frame.pts, frame.time_base = times[index] if times else 40 * index, codec.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def click_at(seconds):
    samples = np.zeros((1, 3 * 44_100))
    samples[0, round(seconds * 44_100) :][:900] = 0.8 * np.sin(np.arange(900) / 4)
    return wave_file(samples, 44_100)


def sound_of(path):
    """When the click sounds, and when the track ends."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
    times = np.concatenate([frame.time + np.arange(frame.samples) / frame.sample_rate for frame in frames])
    return times[np.argmax(abs(np.concatenate([frame.to_ndarray()[0] for frame in frames])) > 0.3)], times[-1]


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".webm"])
@pytest.mark.parametrize("rate", [Fraction(30000, 1001), Fraction(60), Fraction(5)])
def test_rate_count_sound_colour_and_provenance(suffix, rate, tmp_path):
    count, path = round(rate), tmp_path / f"ф: out{suffix}"
    write_stream(stream_of([np.tile(COLOUR, (48, 64, 1))] * count, rate, click_at(0.5)), path)
    clip = open_clip(path)
    assert (clip.frame_count, clip.size) == (count, (64, 48)) and abs(clip.rate - rate) < 0.01
    assert abs(frames_of(path)[-1].astype(int) - COLOUR).max() <= 4
    assert sound_of(path) == pytest.approx((0.5, 1.0), abs=0.03)
    with av.open(str(path)) as container:
        assert container.streams.video[0].codec_context.colorspace == 1
        assert {key.lower(): value for key, value in container.metadata.items()}["comment"].endswith(
            "MotionFormer; motion sha256:abc"
        )


@pytest.mark.parametrize(
    ("first", "second"), [(".mp4", ".mp4"), (".mp4", ".webm"), (".webm", ".mp4"), (".webm", ".webm")]
)
def test_sound_is_copied_or_transcoded_in_step(first, second, tmp_path):
    write_stream(stream_of(ramp(30), 30, click_at(0.5)), tmp_path / f"a{first}")
    write_stream(stream_of(ramp(30), 30, open_clip(tmp_path / f"a{first}").audio), tmp_path / f"b{second}")
    assert sound_of(tmp_path / f"b{second}")[0] == pytest.approx(0.5, abs=0.015)


def test_a_trim_moves_picture_and_sound_together(tmp_path):
    write_stream(stream_of(ramp(30), 10, click_at(1.5)), tmp_path / "a.mp4")
    clip = video_clip(MediaFile((tmp_path / "a.mp4").read_bytes(), 1.0, 1.2))
    assert np.allclose([frame.mean() for frame in clip.frames()], 8 * np.arange(10, 22), atol=3)
    write_stream(stream_of(list(clip.frames()), 10, clip.audio), tmp_path / "b.mp4")
    assert sound_of(tmp_path / "b.mp4")[0] == pytest.approx(0.5, abs=0.015)


def test_a_phones_trim_is_not_taken_for_truncation(tmp_path):
    """It shortens the edit list and leaves the frames in the file."""
    write_stream(
        stream_of(list(np.random.default_rng(0).integers(0, 255, (600, 16, 16, 3), np.uint8))), tmp_path / "a.mp4"
    )
    data = bytearray((tmp_path / "a.mp4").read_bytes())
    at = data.index(b"elst") + 12
    struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] // 20)
    (tmp_path / "a.mp4").write_bytes(data)
    assert len(frames_of(tmp_path / "a.mp4")) == 30


def test_tags_in_an_old_encoding_do_not_stop_a_video(tmp_path):
    path = tmp_path / "a.mp4"
    write_stream(stream_of(ramp(5), 30), path)
    assert b"Synthetic" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Synthetic", "Synthétic".encode("latin-1")))
    assert len(list(open_clip(path).frames())) == 5


def test_a_silent_clip_stays_silent(tmp_path):
    write_stream(stream_of(ramp(3)), tmp_path / "a.mp4")
    assert open_clip(tmp_path / "a.mp4").audio is None


def test_variable_rate_keeps_duration_and_timing(tmp_path):
    times = [*range(0, 400, 20), *range(400, 1400, 100)]
    encode(tmp_path / "a.mp4", ramp(30), times)
    clip = open_clip(tmp_path / "a.mp4")
    assert clip.frame_count == 30 and float(29 / clip.rate) == pytest.approx(1.3, abs=0.01)
    shown = [times[round(frame.mean() / 8)] / 1000 for frame in clip.frames()]
    assert np.allclose(shown, np.arange(30) / float(clip.rate), atol=0.09)


@pytest.mark.parametrize(
    ("pixel_format", "matrix", "levels"), [("yuv420p10le", 1, 1), ("yuv420p", 1, 2), ("yuv420p", 5, 1)]
)
def test_deep_full_range_and_old_colour(pixel_format, matrix, levels, tmp_path):
    encode(tmp_path / "a.mp4", [np.tile(COLOUR, (48, 64, 1))] * 2, None, pixel_format, matrix, levels)
    assert abs(frames_of(tmp_path / "a.mp4")[0].astype(int) - COLOUR).max() <= 4


def test_a_rotation_tag_is_applied_once(tmp_path):
    upright = np.zeros((64, 48, 3), np.uint8)
    upright[:16] = 255
    encode(tmp_path / "a.mp4", [np.ascontiguousarray(np.rot90(upright))] * 2)
    data, one, last = (tmp_path / "a.mp4").read_bytes(), 1 << 16, 1 << 30
    at = data.index(struct.pack(">9i", one, 0, 0, 0, one, 0, 0, 0, last), data.index(b"tkhd"))
    (tmp_path / "a.mp4").write_bytes(
        data[:at] + struct.pack(">9i", 0, one, 0, -one, 0, 0, 0, 0, last) + data[at + 36 :]
    )
    assert open_clip(tmp_path / "a.mp4").size == (48, 64) and difference(frames_of(tmp_path / "a.mp4")[0], upright) < 2


@pytest.mark.parametrize(
    ("name", "size"), [("a.mp4", (66, 48)), ("a.webm", (65, 47)), ("a.gif", (65, 47)), ("a/", (65, 47))]
)
def test_odd_sizes(name, size, tmp_path):
    write_stream(stream_of(ramp(4, (65, 47))), f"{tmp_path}/{name}")
    assert (open_clip(tmp_path / name).size, len(frames_of(tmp_path / name))) == (size, 4)


@pytest.mark.parametrize("name", ["a.webm", "a.mov", "a/", "a.gif"])
def test_transparency_has_no_fringe(name, tmp_path):
    picture = np.zeros((48, 64, 4), np.uint8)
    picture[11:37, 11:53] = [*COLOUR, 160]
    picture[13:35, 13:51, 3] = 255
    write_stream(stream_of([picture] * 2), f"{tmp_path}/{name}")
    if name in ("a/", "a.gif"):
        with Image.open(tmp_path / name.replace("/", "/000000.png")) as image:
            read = np.array(image.convert("RGBA"))
        assert b"Synthetic media" in (tmp_path / name.replace("/", "/000000.png")).read_bytes()
    else:
        with av.open(str(tmp_path / name)) as container:
            packet = next(container.demux(video=0))  # FFmpeg's own VP9 decoder drops alpha
            decoder = av.CodecContext.create("libvpx-vp9", "r") if name == "a.webm" else packet.stream.codec_context
            read = decoder.decode(packet)[0].to_ndarray(
                format="rgba", src_colorspace="ITU709", dst_colorspace="DEFAULT"
            )
    assert read[0, 0, 3] == 0 and read[24, 32, 3] == 255
    assert abs(read[read[..., 3] > 100][:, :3].astype(int) - COLOUR).max() < 14


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_a_truncated_video_is_refused(suffix, tmp_path):
    noise = list(np.random.default_rng(0).integers(0, 255, (60, 48, 64, 3), np.uint8))
    write_stream(stream_of(noise), path := tmp_path / f"cut{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(MotionError, match=r"cut\..*truncated"):
        open_clip(path)


@pytest.mark.parametrize("name", ["a.mp4", "a.gif", "a/"])
@pytest.mark.parametrize(
    ("trouble", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left on device"), MotionError)],
)
def test_a_failure_leaves_the_earlier_result_whole(name, trouble, seen, tmp_path):
    def progress(stage, done, total):
        if done == 6:
            raise trouble

    write_stream(stream_of(ramp(3)), f"{tmp_path}/{name}")
    with pytest.raises(seen):
        write_stream(stream_of(ramp(9)), f"{tmp_path}/{name}", progress)
    assert len(frames_of(tmp_path / name)) == 3 and len(list(tmp_path.iterdir())) == 1


def test_a_folder_is_replaced_only_if_it_is_an_earlier_result(tmp_path):
    for count in (5, 2):
        write_stream(stream_of(ramp(count)), f"{tmp_path}/ours/")
    assert len(frames_of(tmp_path / "ours")) == 2
    (tmp_path / "theirs").mkdir()
    Image.new("RGB", (4, 4)).save(tmp_path / "theirs/000000.png")
    with pytest.raises(MotionError, match="other files"):
        write_stream(stream_of(ramp(2)), f"{tmp_path}/theirs/")


def test_mp4_refuses_transparency(tmp_path):
    with pytest.raises(MotionError, match="cannot hold transparency"):
        write_stream(replace(stream_of(ramp(1)), transparent=True), tmp_path / "a.mp4")
