"""Groups of inputs that several nodes turn into the same thing."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from . import host
from .convert import to_clip, to_driver, to_matte, to_picture
from .core import core

_latest: dict[str, tuple[object, Any]] = {}


def _reused[Made](slot: str, key: object, make: Callable[[], Made]) -> Made:
    """ComfyUI reruns a whole node when one input changes; this keeps the half of the work that did not."""
    if slot not in _latest or _latest[slot][0] != key:
        _latest.pop(slot, None)
        _latest[slot] = key, make()
    made: Made = _latest[slot][1]
    return made


def source(
    image: Tensor,
    person: int,
    mask: Tensor | None = None,
    source_pose: Any = None,
    back: Tensor | None = None,
    labels: Tensor | None = None,
    parser: host.Managed[nn.Module] | None = None,
) -> core.Source:
    picture, matte, behind = to_picture(image), to_matte(mask), None if back is None else to_picture(back)
    given_labels = None if labels is None else labels[0].cpu().numpy()
    size = core.size_of(picture)
    pose = (
        None if source_pose is None else core.from_keypoints(source_pose, "the source pose", canvas=size).person(person)
    )

    def study() -> core.Source:
        network = host.parser(parser)
        subject = core.study(picture, network, "the source image", person, pose, matte, given_labels)
        return core.Source(subject, None if behind is None else core.study(behind, network, "the back image"))

    hashes = [
        None if each is None else (each.shape, hashlib.sha1(each.tobytes()).digest())
        for each in (picture, matte, behind, given_labels)
    ]
    return _reused("source", (hashes, person, pose and (pose.canvas, pose.fingerprint()), parser), study)


def driver(
    video: Any, poses: Any, person: int, motion: str, progress: core.Progress, every_frame: bool = False
) -> core.Driver:
    """From the poses if they are wired, else from the video, else the built-in motion."""
    options, clip = (
        core.DriverOptions(person, every_frame=every_frame),
        None if video is None else to_clip(video),
    )
    if poses is not None:
        found = replace(to_driver(poses, person, float(clip.rate) if clip else 30), audio=clip.audio if clip else None)
    elif clip is None:
        found = core.builtin_driver(motion, core.DriverOptions())
    else:
        file = clip.file
        key = (file, host.modified(file.source)) if file and isinstance(file.source, Path) else object()
        found = core.Driver.of(
            _reused("cast", (key, every_frame), lambda: core.clip_cast(clip, options, progress)),
            options,
            clip.audio,
        )
    host.report_notes(found)
    return found


def background(images: Tensor | None, video: Any, fps: float) -> core.Clip | None:
    return None if images is None and video is None else to_clip(video, images, fps)
