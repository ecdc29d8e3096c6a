"""The network's sizes, its two presets and the paper's ablations."""

from dataclasses import dataclass

from ..errors import MotionError

Stages = tuple[int, int, int]  # at strides 4, 8 and 16


@dataclass(frozen=True)
class MotionFormerConfig:
    size: tuple[int, int] = (256, 256)
    """Width and height of the person crop, multiples of 16."""
    width: int = 64
    """Channels at stride 4; they double at each stage."""
    heads: Stages = (2, 4, 8)
    stripes: Stages = (1, 2, 8)
    encoder_depths: Stages = (1, 2, 21)
    decoder_depths: Stages = (2, 4, 12)
    mlp_ratio: int = 4
    on_rig: bool = False
    """Start from the posed rig and correct it."""
    cross_attention: bool = True
    """Ablation: without it, source features are concatenated and convolved."""
    warping: bool = True
    """Ablation: the warping branch."""
    generation: bool = True
    """Ablation: the generation branch."""
    half_decoder: bool = False
    """Ablation: half the decoder's blocks."""

    def __post_init__(self) -> None:
        sound = (
            all(32 <= side <= 1024 and side % 16 == 0 for side in self.size)
            and 8 <= self.width <= 128
            and 1 <= self.mlp_ratio <= 4
            and all(1 <= depth <= 32 for depth in (*self.encoder_depths, *self.decoder_depths, *self.stripes))
            and all(
                heads > 0 and heads % 2 == 0 and (self.width << stage) % heads == 0
                for stage, heads in enumerate(self.heads)
            )
            and (self.warping or self.generation)
        )
        if not sound:
            raise MotionError(f"{self} asks for sizes that no MotionFormer can have")


PRESETS = {
    "paper": MotionFormerConfig(),
    "small": MotionFormerConfig(
        size=(160, 192),
        width=32,
        heads=(2, 2, 4),
        stripes=(1, 2, 4),
        encoder_depths=(1, 1, 2),
        decoder_depths=(1, 1, 2),
        mlp_ratio=2,
        on_rig=True,
    ),
}
