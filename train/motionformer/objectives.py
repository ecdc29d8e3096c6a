"""What each kind of MotionFormer run minimises, and how."""

from dataclasses import dataclass, replace

from ..perceptual import DINO


@dataclass(frozen=True)
class Objective:
    """The paper's seven losses with its weights, then those that teach a correction of the rig."""

    mutual: float = 1
    perceptual: float = 10
    feature_matching: float = 10
    style: float = 10
    adversarial: float = 1
    smoothness: float = 0.5
    mask: float = 1
    flow: float = 0  # against the optical flow from the truth to the rig
    area: float = 0  # the flow's shrinking of the person, by which it would hide a limb that it cannot place
    aligned_pixels: float = 0  # colours, against the truth warped onto the rig, where fading gains nothing
    aligned_perceptual: float = 0
    pixels: float = 0  # the result, against the truth as it lies
    squares: float = 0  # the same by its largest errors
    hedging: float = 1  # how far losses against the truth as it lies teach colour and alpha, besides the flow
    features: str = "vgg19.tv_in1k"
    discriminator_width: int = 64
    batch_size: int = 4
    feature_samples: int = 4  # of a batch, how many the costly perceptual network sees
    learning_rate: float = 1e-4
    weight_decay: float = 0
    betas: tuple[float, float] = (0.0, 0.99)
    vary: bool = False
    least_overlap: float = 0  # of the rig's and the true silhouette; below it a pair teaches guessing


_SMALL = Objective(
    mutual=0.002,
    perceptual=1,
    feature_matching=0,
    style=0.01,
    adversarial=0,
    smoothness=2,
    mask=0,
    flow=6,
    area=1,
    aligned_pixels=8,
    aligned_perceptual=1,
    pixels=2,
    squares=7,
    hedging=0.2,
    features=DINO,
    feature_samples=1,
    learning_rate=8e-4,
    weight_decay=0.1,
    betas=(0.9, 0.99),
    vary=True,
    least_overlap=0.72,
)
OBJECTIVES = {
    "paper": Objective(),
    "small": _SMALL,
    "tune": replace(
        _SMALL,
        perceptual=0.7,
        mask=3,
        flow=8,
        area=0,
        aligned_pixels=2,
        aligned_perceptual=0,
        pixels=4,
        hedging=1,
        learning_rate=1.2e-3,
        weight_decay=0,
        vary=False,
        least_overlap=0,
    ),
}
