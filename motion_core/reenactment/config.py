"""The sizes of an actor's four networks, the two presets and the ablations."""

from dataclasses import dataclass

from ..errors import MotionError


@dataclass(frozen=True)
class ActorConfig:
    size: tuple[int, int] = (512, 512)
    """Width and height at which the networks work: of the whole frame, or on the rig of a person crop."""
    width: int = 64
    levels: int = 4
    blocks: int = 9
    refinement_blocks: int = 4
    outer_kernel: int = 7
    on_rig: bool = False
    """Start from the rig, posed from the actor's nearest keyframes."""
    recurrence: bool = True
    dynamics: bool = True
    structure: bool = True

    def __post_init__(self) -> None:
        sound = (
            1 <= self.levels <= 5
            and self.width >= 4
            and self.width << self.levels <= 1024
            and all(2 << self.levels <= side <= 1024 and side % (1 << self.levels) == 0 for side in self.size)
            and all(0 <= count <= 12 for count in (self.blocks, self.refinement_blocks))
            and self.outer_kernel in (1, 3, 5, 7)
        )
        if not sound:
            raise MotionError(f"{self} asks for sizes that no actor can have")


PRESETS = {
    "paper": ActorConfig(),
    "fast": ActorConfig(
        size=(128, 160), width=16, levels=3, blocks=2, refinement_blocks=1, outer_kernel=3, on_rig=True
    ),
}
