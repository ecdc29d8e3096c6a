"""What is known of one chart's texels, and the materials that they may be of."""

from dataclasses import dataclass, replace

import numpy as np

from ..common.arrays import Array, lerp
from ..parsing import labels as lb
from ..parsing.labels import Label
from .bones import Part

SKIN, SHOE, SOLE = Label.FACE, Label.LEFT_SHOE, Label.RIGHT_SHOE
MATERIALS = np.arange(256, dtype=np.uint8)
"""Each label's material: all skin is one, and so are both shoes. No label is a sole."""
MATERIALS[[*lb.SKIN, Label.SUNGLASSES]], MATERIALS[list(lb.SHOES)] = SKIN, SHOE

CLOTH = (Label.UPPER_CLOTHES, Label.DRESS, Label.SKIRT, Label.TROUSERS)
TOPS = (Label.UPPER_CLOTHES, Label.DRESS, Label.SCARF)
"""What a sleeve or a collar may be labelled."""
LOOSE = (Label.HAIR, Label.BAG, Label.HAT, Label.SCARF)  # they lie on a garment and do not go round the body


@dataclass
class Swatch:
    """Each array is [h, w, ...]."""

    name: Part | str
    colours: Array  # float32 RGB, without the photo's light
    materials: Array  # uint8
    owned: Array  # float32: the photo shows this very surface here, at however flat an angle
    trust: Array  # float32: and shows it well
    facing: Array  # float32: the cosine of the angle to the camera
    scalp: Array  # float32: the distance inside the hairline, in torso lengths
    surface: Array  # float32 [h, w, 3]: the place on the mean template; a shell has none
    continued: Array  # float32: below a half body's picture, how far its last row goes on here
    default: Label  # the material if the photo shows none
    shaded: Array | float = 0  # in 0–1: the photo says what is there, but nothing of its colour
    painted: tuple[Array, Array] | None = None  # a mask, and the colour that it gets when all else is done
    tattoo: Array | None = None  # [h, w, 3] in log colour, on skin that is made up

    @property
    def faces_front(self) -> bool:
        """Its middle column is the body's front. That of other shells is what faces the camera."""
        return isinstance(self.name, Part) or self.name in ("collar", "hood")

    def keep(self, shares: Array) -> None:
        """Give up all but those `shares` [h, w] of what the photo shows."""
        self.owned, self.trust = (np.asarray(each * shares, np.float32) for each in (self.owned, self.trust))

    def mirrored(self) -> Swatch:
        colours, materials, trust = (each[:, ::-1] for each in (self.colours, self.materials, self.trust))
        return replace(self, colours=colours, materials=materials, trust=trust)

    def take(self, other: Swatch, wanted: Array | float = 1) -> None:
        """Take the other's colours where it shows what this does not."""
        added = wanted * other.trust * (1 - self.trust)
        share = added / np.maximum(self.trust + added, 1e-6)
        self.colours = lerp(self.colours, other.colours, share[..., None]).astype(np.float32)
        self.materials = np.where(share > 0.5, other.materials, self.materials)
        self.trust = (self.trust + added).astype(np.float32)
