"""Undoing a camera's automatic exposure, which would be learnt as a patch of light that follows the actor."""

import numpy as np
import torch

from motion_core.common.arrays import Array, to_bytes

_USABLE = (16, 240)  # levels outside these are noise or clipped


def evenly_exposed(sequence: dict[str, Array]) -> dict[str, Array]:
    """The sequence's filmed pictures, uint8 [T, 3+, H, W], as bright as its plate. A shadow is too small to count."""
    scene, plate = sequence["scene"][..., ::2, ::2], sequence["plate"][..., ::2, ::2]
    usable = (sequence["labels"][:, None, ::2, ::2] == 0) & (plate > _USABLE[0]) & (plate < _USABLE[1])
    ratios = torch.from_numpy(np.where(usable, plate / np.maximum(scene, 1, dtype=np.float32), np.nan))
    gains = ratios.flatten(2).nanmedian(2).values.nan_to_num(1)[..., None, None].numpy()
    return {
        name: np.concatenate([to_bytes(gains * sequence[name][:, :3]), sequence[name][:, 3:]], 1)
        for name in sequence.keys() & {"scene", "fine_scene", "truth"}
    }
