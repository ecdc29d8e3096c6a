"""Fast limbs blur, and nothing else does."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from posing import drawn, still, wide_step
from support import patch

from motion_core.motion.solving import Motion
from motion_core.pose import skeleton as sk


def waving(source, steps):
    """The left wrist is higher by `steps` torso lengths."""
    poses = replace(wide_step(source)[[0] * len(steps)], rate=Fraction(30))
    poses.points[:, sk.L_WRIST, 1] -= np.multiply(steps, poses.body_sizes())
    return poses


def test_a_fast_hand_blurs_and_the_face_stays_as_it_was():
    source = still("photo_man_red_jacket.png")
    poses = waving(source, [-0.3, 0, 0.3])
    fast, slow = (drawn(source, replace(poses, rate=Fraction(rate)))[1].astype(int) for rate in (30, 1))
    assert fast[..., 3].sum() == pytest.approx(slow[..., 3].sum(), rel=0.01)
    assert ((fast[..., 3] % 255) > 0).sum() > ((slow[..., 3] % 255) > 0).sum() + 300
    nose = poses.points[1, sk.NOSE]
    assert abs(patch(fast, nose, 8) - patch(slow, nose, 8)).mean() < 2


@pytest.mark.parametrize("steps", [[0, 0.3, 0], [0, 0, 0.6], [0, 0.004, 0.008]], ids=["jitter", "cut", "slow"])
def test_only_a_continued_fast_move_leaves_a_trail(steps):
    source = still("photo_man_red_jacket.png")
    assert abs(Motion(source.body.armature, waving(source, steps)).trails(1)).max() < 0.5
