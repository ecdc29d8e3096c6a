from dataclasses import replace

import numpy as np

from motion_core.parsing.labels import Label
from motion_core.pipeline import Source, transfer
from motion_core.pose import skeleton as sk


def test_fine_stripes_turn_grey_and_do_not_shimmer_when_the_body_is_small(source):
    subject = source.subject
    stripes = np.where(np.arange(len(subject.matte)) % 2, 200, 40)[:, None, None]
    colours = np.where(subject.labels[..., None] == Label.UPPER_CLOTHES, stripes, subject.colours).astype(np.uint8)
    steps = np.linspace(0, 1, 5, dtype=np.float32)[:, None, None] * np.float32([0, 1, 0])
    poses = replace(subject.pose[[0] * 5], points=subject.pose.points * np.float32(0.3) + steps)
    x, y = poses.points[0, [sk.NECK, sk.MID_HIP], :2].mean(0).astype(int)
    pictures = np.stack(list(transfer(Source(replace(subject, colours=colours)), poses).pictures()))
    assert abs(pictures[:, y - 4 : y + 4, x - 4 : x + 4, :3].astype(int) - 120).max() < 15
