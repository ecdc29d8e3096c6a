"""A soft light from beside the camera, which gives made-up surface its form."""

import numpy as np

from ..common.arrays import Array

_TOWARDS_LIGHT = np.array([0, -0.45, -0.89], np.float32)
_AMBIENT, _LEAST_ASSUMED = 0.66, 0.92


def shading(normals: Array) -> Array:
    """[...]: a factor on colour, at most 1, for normals [..., 3]."""
    return np.asarray(_AMBIENT + (1 - _AMBIENT) * np.maximum(normals @ _TOWARDS_LIGHT, 0))


def photo_shading(normals: Array) -> Array:
    """The shading that a photo is taken to have. Its rims are as often lit as dark, so little is assumed."""
    return np.maximum(shading(normals), _LEAST_ASSUMED)
