"""How well a picture follows another person's motion, judged by finding the pose again in the output."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motion_core.common.arrays import Array, to_complex, wrap_angle
from motion_core.common.devices import default_device
from motion_core.common.files import files_in
from motion_core.compositing.blending import over
from motion_core.defaults import DEFAULT_PARSER
from motion_core.drivers import DriverOptions, open_driver
from motion_core.errors import MotionError
from motion_core.media.pictures import PICTURE_SUFFIXES, read_picture, write_picture
from motion_core.motion.retargeting import retarget
from motion_core.parsing.parser import load_parser
from motion_core.pipeline import Source
from motion_core.pose import skeleton as sk
from motion_core.pose.facing import torso_yaw
from motion_core.pose.proportions import bones
from motion_core.pose.sequence import PoseSequence
from motion_core.rendering.maps import to_frames
from motion_core.rendering.renderer import Renderer
from motion_core.subject import study

from .evaluate import rounded
from .measures import Measures
from .options import Input
from .sheets import contact_sheet

_LIMBS = [joint for side in sk.SIDES for joint in side.arm[1:] + side.leg[1:]]
_VIEWS = ("front", "side", "back")


def limb_angle_errors(found: PoseSequence, wanted: PoseSequence) -> Array:
    """Degrees, for the limb bones that both frames show and that are long enough on screen to have a direction."""
    ours, theirs = (to_complex(bones(each.points[0, sk.BODY]))[_LIMBS] for each in (found, wanted))
    counted = (found.seen & wanted.seen)[0, _LIMBS] & (abs(theirs) > 0.15 * wanted.body_sizes()[0])
    return np.asarray(np.degrees(abs(np.angle(ours[counted] / theirs[counted]))))


@dataclass(frozen=True)
class EvaluateFollowing:
    """Drive pictures with the body; report limb angle errors, and how often they face within 45° of the driver."""

    pictures: Input
    """A picture, or a folder of them."""
    drivers: tuple[str, ...]
    samples: int = 8
    """Frames from each driver in which it is seen from the front, and as many from the side and the back."""
    sheet: Path = Path("out/following.png")

    def run(self) -> dict[str, dict[str, float]]:
        parser, measures, device = load_parser(DEFAULT_PARSER), Measures(), default_device()
        motions = [open_driver(name, DriverOptions()).poses for name in self.drivers]
        scores, rows = {}, []
        for path in files_in(self.pictures, PICTURE_SUFFIXES) if self.pictures.is_dir() else [self.pictures]:
            try:
                source = Source(study(read_picture(path), parser.to(device), path.name))
            except MotionError:
                continue
            results: dict[str, list[float]] = {name: [] for name in ("limb_degrees", "found", *_VIEWS)}
            row = []
            for motion in motions:
                poses = retarget(motion, source.subject.pose, scale=1)
                renderer, yaws = Renderer(source.body, poses), torso_yaw(motion.points)
                views = np.digitize(abs(yaws), [np.pi / 4, 3 * np.pi / 4])
                for view, name in enumerate(_VIEWS):
                    frames = np.flatnonzero((views == view) & motion.present)
                    for index, frame in enumerate(
                        frames[len(frames) // (2 * self.samples) :: max(1, len(frames) // self.samples)][: self.samples]
                    ):
                        picture = over(to_frames([renderer(frame)], np.zeros(1))[0], source.plate)
                        found = measures.detected(picture)
                        results["found"].append(found is not None)
                        turn = float(wrap_angle(torso_yaw(found.points[0]) - yaws[frame])) if found else np.pi
                        results[name].append(abs(turn) < np.pi / 4)
                        results["limb_degrees"].extend(
                            limb_angle_errors(found, motion[[frame]]) if found and not view else []
                        )
                        row += [picture] * (index in (1, self.samples // 2 + 1))
            scores[path.stem] = {name: float(np.mean(values)) for name, values in results.items() if values}
            rows.append(row)
        if not scores:
            raise MotionError(f"{self.pictures}: no person was found in any picture")
        write_picture(contact_sheet(rows), self.sheet)
        return rounded(scores)
