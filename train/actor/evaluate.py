"""Scoring a model of one person on the end of their clip, which it has not seen."""

import itertools
from dataclasses import dataclass
from pathlib import Path

from scipy.spatial.distance import cdist

from motion_core.errors import MotionError
from motion_core.media.pictures import write_picture
from motion_core.media.reading import Clip
from motion_core.pipeline import Staging, reenact
from motion_core.pose import skeleton as sk
from motion_core.pose.sequence import PoseSequence
from motion_core.reenactment.actor import load_actor
from motion_core.reenactment.performance import Direction

from ..evaluate import rounded, score
from ..measures import Measures
from ..options import Input
from ..sheets import contact_sheet
from .footage import cached_poses, first_share


@dataclass(frozen=True)
class EvaluateActor:
    """Score actors on the part of a video that they were not trained on, beside the nearest training frame."""

    video: Input
    actors: tuple[Path, ...]
    share: float = 0.85
    loop_frames: int = 0
    """Also play that part forth and back for this many frames, and score the second and the last pass."""
    cache: Path = Path("runs/footage")
    sheet: Path = Path("out/actor.png")

    def run(self) -> dict[str, dict[str, float]]:
        clip = first_share(self.video, 1)
        split, poses = int(self.share * clip.frame_count), cached_poses(self.video, clip, self.cache)
        if not 0 < split < clip.frame_count:
            raise MotionError(f"{self.video}: a share of {self.share} leaves nothing to train on or to score")
        rest, measures = clip.part(range(split, clip.frame_count)), Measures()
        joints = poses.points[:, sk.BODY, :2].reshape(len(poses), -1)
        nearest = cdist(joints[split:], joints[:split]).argmin(1)
        kept = {index: frame for index, frame in enumerate(clip.part(range(split)).frames()) if index in nearest}
        outputs = {"nearest_frame": iter([kept[index] for index in nearest])}
        outputs |= {
            path.stem: reenact(load_actor(path), poses[split:], Direction(), Staging(retarget=False)).pictures()
            for path in self.actors
        }
        scores, rows = {}, []
        for name, pictures in outputs.items():
            scores[name], (truths, shown) = score(pictures, rest.frames(), poses[split:], measures)
            rows.append(shown)
        for path in self.actors if self.loop_frames else ():
            scores |= self._looped(path, poses[split:], rest, measures)
        write_picture(contact_sheet([truths, *rows]), self.sheet)
        return rounded(scores)

    def _looped(self, path: Path, poses: PoseSequence, truth: Clip, measures: Measures) -> dict[str, dict[str, float]]:
        order = [*range(len(poses)), *range(len(poses) - 2, 0, -1)]
        loops = max(3, -(-self.loop_frames // len(order)))
        pictures = reenact(load_actor(path), poses[order * loops], Direction(), Staging(retarget=False)).pictures()
        scores, drawn = {}, 0
        for loop in (1, loops - 1):
            start = loop * len(order) - drawn
            shown = itertools.islice(pictures, start, start + len(poses))
            scores[f"{path.stem}, loop {loop + 1}"] = score(shown, truth.frames(), poses, measures)[0]
            drawn += start + len(poses)
        return scores
