"""How close rendered frames are to true ones."""

import os
from collections.abc import Sequence
from functools import cached_property
from unittest.mock import patch

import numpy as np
import torch
from skimage.metrics import structural_similarity

from motion_core.common.arrays import Array, length
from motion_core.common.devices import default_device
from motion_core.common.imaging import resize, scaled, size_of
from motion_core.errors import blame
from motion_core.parsing.dino import PATCH, TAPS, Dino, normalised, pretrained_dino
from motion_core.pose import skeleton as sk
from motion_core.pose.estimators.blazepose import BlazePose
from motion_core.pose.sequence import PoseSequence
from motion_core.subject import locate

SCORED_HEIGHT = 256


def psnr(output: Array, truth: Array) -> float:
    return float(10 * np.log10(255**2 / max(float(np.mean((output.astype(np.float64) - truth) ** 2)), 1e-10)))


def ssim(output: Array, truth: Array) -> float:
    return float(
        structural_similarity(output, truth, channel_axis=2, gaussian_weights=True, use_sample_covariance=False)
    )


def flicker(outputs: Sequence[Array], truths: Sequence[Array]) -> float:
    """The mean difference, in 8-bit levels, between the output's change from frame to frame and the truth's."""
    errors = np.stack(outputs).astype(np.int16) - np.stack(truths)
    return float(abs(np.diff(errors, axis=0)).mean()) if len(errors) > 1 else 0.0


def as_batch(pictures: Sequence[Array]) -> torch.Tensor:
    return torch.from_numpy(np.stack(pictures)).to(default_device()).permute(0, 3, 1, 2) / 255


class Measures:
    """The measures that need a model."""

    def __init__(self, published: bool = False) -> None:
        self.published = PublishedMeasures() if published else None

    @cached_property
    def _dino(self) -> Dino:
        return pretrained_dino().to(default_device()).eval()

    @cached_property
    def _pose_model(self) -> BlazePose:
        return BlazePose()

    @torch.inference_mode()
    def dino(self, output: Array, truth: Array) -> float:
        """One minus the mean cosine between matching patch tokens, at 224 high."""
        size = max(1, round(scaled(size_of(truth), 224 / len(truth))[0] / PATCH)) * PATCH, 224
        (tokens,) = self._dino(normalised(as_batch([resize(each, size) for each in (output, truth)])), TAPS[-1:])
        return 1 - float(torch.cosine_similarity(tokens[0], tokens[1], dim=0).mean())

    def detected(self, picture: Array) -> PoseSequence | None:
        found = locate(self._pose_model, picture, "the output", quick=True)
        return found.pose if found else None

    def pose(self, output: Array, wanted: PoseSequence) -> float:
        """The mean distance of the limb joints, found again in the output, in torso lengths; 1 if nobody is found."""
        found = self.detected(output)
        joints = [joint for joint in sk.LIMB_JOINTS if found and found.seen[0, joint] and wanted.seen[0, joint]]
        if found is None or not joints:
            return 1.0
        torso = length(wanted.points[0, sk.NECK, :2] - wanted.points[0, sk.MID_HIP, :2])
        return float(length(found.points[0, joints, :2] - wanted.points[0, joints, :2]).mean() / torso)


class PublishedMeasures:
    """LPIPS (AlexNet) and FID, as papers report them. torchmetrics fetches their weights into torch's hub cache."""

    def __init__(self) -> None:
        from torchmetrics.image.fid import FrechetInceptionDistance
        from torchmetrics.image.lpip import LearnedPerceptualImagePatchSimilarity

        with blame("the weights for LPIPS and FID could not be had"):
            # torchmetrics installs its own layers in a format so old that torch opens it only on trust.
            with patch.dict(os.environ, TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD="1"):
                self._lpips = LearnedPerceptualImagePatchSimilarity("alex", normalize=True).to(default_device())
            self._fid = FrechetInceptionDistance(normalize=True).to(default_device())

    @torch.no_grad()
    def lpips(self, output: Array, truth: Array) -> float:
        """Also adds the pair to the sets that `fid` compares."""
        for picture, real in ((output, False), (truth, True)):
            self._fid.update(as_batch([picture]), real)
        return float(self._lpips(as_batch([output]), as_batch([truth])))

    def fid(self) -> float:
        return float(self._fid.compute())
