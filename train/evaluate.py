"""Self-reenactment: one frame of a clip is moved by the clip's own poses and compared with the truth."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motion_core.common.arrays import Array
from motion_core.common.imaging import Box, resize, scaled
from motion_core.drivers import DriverOptions, clip_driver
from motion_core.errors import MotionError, blame
from motion_core.media.pictures import write_picture
from motion_core.media.reading import Clip, open_clip
from motion_core.motionformer.network import load_motionformer
from motion_core.parsing.parser import load_parser
from motion_core.pipeline import Source, Staging, animate
from motion_core.pose import skeleton as sk
from motion_core.pose.sequence import PoseSequence
from motion_core.subject import study

from .measures import SCORED_HEIGHT, Measures, flicker, psnr, ssim
from .options import Input
from .sheets import contact_sheet

TALLEST, _EVERY = 720, 6


@dataclass(frozen=True)
class Case:
    """A window of a clip, at most 720 high."""

    clip: Clip
    source: int
    start: int
    frames: int

    def window(self) -> Clip:
        return self.clip.part(range(self.start, self.start + self.frames))

    def picture(self) -> Array:
        return next(self.clip.part(range(self.source, self.source + 1)).frames())


def read_cases(table: Path) -> list[Case]:
    with blame(table, KeyError, ValueError, TypeError), table.open(encoding="utf-8-sig") as file:
        rows = [
            (row["file"], int(row["source"]), int(row["start"]), int(row["frames"]))
            for row in csv.DictReader(file, delimiter="\t")
        ]
    cases = [Case(open_clip(table.parent / row[0]).at_most(TALLEST), *row[1:]) for row in rows]
    for case in cases:
        if max(case.source + 1, case.start + case.frames) > case.clip.frame_count:
            raise MotionError(f"{table}: {case.clip.name} has only {case.clip.frame_count} frames")
    return cases


def person_box(poses: PoseSequence) -> Box:
    """The box of all joints over the whole motion, with room for the head, hands and clothes."""
    joints = poses.points[:, sk.BODY][poses.seen[:, sk.BODY]]
    return Box.around(joints, 0.08 * np.ptp(joints[:, 1])).inside(poses.canvas)


def score(
    outputs: Iterable[Array], truths: Iterable[Array], poses: PoseSequence, measures: Measures, source: int = -1
) -> tuple[dict[str, float], list[list[Array]]]:
    """The scores of one clip, and two rows for a contact sheet: truth and output.

    The frame `source` is left out, since it is the picture itself.
    """
    box = person_box(poses)
    size = scaled(box.size, SCORED_HEIGHT / box.size[1])
    crops, distances = [], []
    for index, pair in enumerate(zip(outputs, truths, strict=True)):
        crops.append([resize(picture[box.slices], size) for picture in pair])
        if index % _EVERY == 0 and poses[[index]].present[0]:
            distances.append(measures.pose(pair[0], poses[[index]]))
    scored = [crops[index] for index in range(0, len(crops), _EVERY) if index != source]
    extra = [("lpips", measures.published.lpips)] if measures.published else []
    scores = {
        name: float(np.mean([measure(output, truth) for output, truth in scored]))
        for name, measure in (("psnr", psnr), ("ssim", ssim), ("dino", measures.dino), *extra)
    }
    scores |= {"pose": float(np.mean(distances)), "flicker": flicker(*zip(*crops, strict=True))}
    shown = scored[:: -(-len(scored) // 7)]
    return scores, [[truth for _, truth in shown], [output for output, _ in shown]]


def rounded(scores: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    return {row: {name: round(value, 4) for name, value in each.items()} for row, each in scores.items()}


@dataclass(frozen=True)
class Evaluate:
    """Score self-reenactment, and draw a contact sheet."""

    table: Input
    """Tab-separated, with the columns file, source, start and frames."""
    model: str = "none"
    """A MotionFormer checkpoint, none for the body alone, or still for the unmoved source picture."""
    parser: str = "parser"
    sheet: Path = Path("out/evaluation.png")
    lpips_fid: bool = False
    """Add LPIPS and FID, whose weights are downloaded."""

    def run(self) -> dict[str, dict[str, float]]:
        measures, parser, scores, rows = Measures(self.lpips_fid), load_parser(self.parser), {}, []
        network = None if self.model in ("none", "still") else load_motionformer(self.model)
        for case in read_cases(self.table):
            window, picture = case.window(), case.picture()
            poses = clip_driver(window, DriverOptions()).poses
            outputs: Iterable[Array] = [picture] * case.frames
            if self.model != "still":
                outputs = animate(
                    Source(study(picture, parser, case.clip.name)), poses, Staging(retarget=False), network
                ).pictures()
            scores[Path(case.clip.name).stem], shown = score(
                outputs, window.frames(), poses, measures, case.source - case.start
            )
            rows += shown
        write_picture(contact_sheet(rows), self.sheet)
        mean = {name: float(np.mean([clip[name] for clip in scores.values()])) for name in next(iter(scores.values()))}
        return rounded(scores | {"mean": mean | ({"fid": measures.published.fid()} if measures.published else {})})
