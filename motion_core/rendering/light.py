"""A soft light from the camera's side of the scene, which gives made-up surface its form."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, unit

_TOWARDS_LIGHT = np.array([0, -0.3, -0.95], np.float32)
_AMBIENT, _LEAST_ASSUMED = 0.7, 0.92
_BELIEF = 0.75  # a highlight that is burnt out turns grey if all of its light is taken away
_SKY, _FLOOR = 0.1, -0.3  # the log brightness that a surface gains by facing up, and by facing down
_SKIN_GLOW = np.float32(0.75)  # the share of that which skin scatters away; with all of it a face looks like clay
_KEY, _USUAL_KEY, _KEY_SIDE = np.float32(0.2), np.float32(0.6), 1.5  # the photo's colours hold the usual share
_LEAST_KEY = np.float32(0.35)  # what the floor gives back, or a raised palm would be muddy
_SHEEN, _USUAL_SHEEN, _GLOSS = np.float32(20), np.float32(0.2), 16
_MOST_SIDE, _SKIN_WARMTH = 0.4, np.float32(0.2)


@dataclass(frozen=True)
class Light:
    """Its methods give factors [...] on colour, for normals [..., 3]."""

    side: float  # the log brightness that a surface gains by facing the picture's right
    strength: float = 1  # of all other shading

    @classmethod
    def of(cls, normals: Array, brightness: Array, groups: Array) -> Light:
        """From samples [N] of a photo's log brightness. Those of one group are of the same stuff."""
        slopes = [
            np.repeat(np.polyfit(normals[own, 0], brightness[own], 1)[0], round(np.sqrt(own.sum())))
            for own in (groups == group for group in np.unique(groups))
            if own.sum() > 30 and normals[own, 0].std() > 0.2
        ]
        return cls(
            float(np.clip(_BELIEF * np.median(np.concatenate(slopes)), -_MOST_SIDE, _MOST_SIDE)) if slopes else 0.0
        )

    @property
    def towards_key(self) -> Array:
        """[3]"""
        return unit(np.array([_KEY_SIDE * self.side, -0.55, -0.8], np.float32))

    def from_side(self, normals: Array, skin: Array) -> tuple[Array, Array]:
        """For red, and for green and blue. Where `skin` [...] is 1, shade is redder than light."""
        down = normals[..., 1]
        from_above = np.where(down > 0, _FLOOR * down, -_SKY * down) * (1 - _SKIN_GLOW * skin)
        change = np.float32(self.side) * normals[..., 0] + np.float32(self.strength) * from_above
        return np.exp(change * (1 - _SKIN_WARMTH * skin)), np.exp(change)

    def from_key(self, normals: Array) -> tuple[Array, Array]:
        """The light that shows the form of made-up surface: a factor, and a sheen in 8-bit levels."""
        halfway = unit(self.towards_key - np.array([0, 0, 1], np.float32))
        form = 1 + _KEY * (np.maximum(normals @ self.towards_key, _LEAST_KEY) - _USUAL_KEY)
        return form, _SHEEN * (np.maximum(normals @ halfway, 0) ** _GLOSS - _USUAL_SHEEN)

    def from_front(self, normals: Array) -> Array:
        return np.asarray(1 - self.strength * (1 - _AMBIENT) * (1 - np.maximum(normals @ _TOWARDS_LIGHT, 0)))

    def assumed_from_front(self, normals: Array) -> Array:
        """What a photo is taken to have of that. Its rims are as often lit as dark, so little is assumed."""
        return np.maximum(self.from_front(normals), _LEAST_ASSUMED)
