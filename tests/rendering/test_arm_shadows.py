import numpy as np
import pytest

from motion_core.body.bones import COUNT, SIDES
from motion_core.body.skinning import Posture
from motion_core.body.template import load_template
from motion_core.rendering.arm_shadows import arm_shadows
from motion_core.rendering.light import Light

SCALE = 150


@pytest.mark.parametrize("side", [-0.3, 0, 0.3])
def test_an_arm_shades_what_lies_behind_it_from_the_light_and_nothing_else(side):
    joints, rest = SCALE * load_template().joints[0], np.tile(np.eye(3), (COUNT, 1, 1))
    towards_key, forearm = Light(side).towards_key, joints[[SIDES[0].forearm, SIDES[0].hand]].mean(0)
    along_ray = forearm + SCALE * np.outer([-0.35, -2, -0.1, 0.35], towards_key)
    points = np.vstack([along_ray, along_ray[0] + SCALE * np.array([-0.4, 0.4, 0])]).astype(np.float32)
    near, far, own, before, beside = arm_shadows(points, Posture(rest, joints, SCALE * rest), towards_key)
    assert near < 0.75 < far < 1
    assert own == before == beside == 1
