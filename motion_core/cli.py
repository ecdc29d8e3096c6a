"""The `motionformer` command line. Heavy modules are imported by the command that needs them."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from .console import one_line_errors
from .defaults import DEFAULT_MODEL, DEFAULT_PARSER, DEFAULT_SHADOW, RIG_ALONE
from .errors import MotionError
from .files import files_in, refuse_overwrite
from .streams import Progress

if TYPE_CHECKING:
    from .drivers import Driver
    from .pipeline import Staging


def _bounded(text: str, low: float, high: float) -> Fraction:
    if not low <= (value := Fraction(text)) <= high:
        raise argparse.ArgumentTypeError(f"{text} is not between {low} and {high}")
    return value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="motionformer", description="Human motion transfer.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    animate, pose, parse, structure, reenact = (
        commands.add_parser(run.__name__.lstrip("_"), help=run.__doc__, description=run.__doc__)
        for run in (_animate, _pose, _parse, _structure, _reenact)
    )
    for command, run in (
        (animate, _animate),
        (pose, _pose),
        (parse, _parse),
        (structure, _structure),
        (reenact, _reenact),
    ):
        command.set_defaults(run=run)

    animate.add_argument("source", type=Path, help="a picture of the person; if it has alpha, that is the matte")
    reenact.add_argument("actor", help="an actor's file, name or owner/repository")
    for command in (animate, pose, reenact):
        command.add_argument(
            "driver", help="a video, a folder of frames, a pose file or folder, a BVH file, or wave, walk or dance"
        )
        command.add_argument(
            "--person",
            type=int,
            default=0,
            metavar="N",
            help="who drives, from 1 at the left (default: the most prominent)",
        )
        command.add_argument(
            "--people", type=Path, metavar="PICTURE", help="save a numbered preview of the driver's people"
        )
        command.add_argument("--hands", action="store_true", help="also find 21 points on each hand")
        command.add_argument("--estimator", choices=["blazepose", "openpose"], default="blazepose")
        command.add_argument(
            "--camera-angle", type=float, default=0, metavar="DEGREES", help="round a BVH or built-in motion"
        )
        command.add_argument(
            "--fps",
            type=lambda text: _bounded(text, 0.1, 240),
            help="the rate of a driver that states none (default: 30); others are resampled",
        )
    for command in (animate, reenact):
        command.add_argument(
            "-o", "--output", required=True, help=".mp4, .webm, .mov, .gif, or a path ending in / for PNGs"
        )
        command.add_argument("--no-retarget", action="store_true", help="use the driver's pixel positions as they are")
        backgrounds = command.add_mutually_exclusive_group()
        backgrounds.add_argument("--background", type=Path, help="a picture or video to stand before")
        backgrounds.add_argument("--transparent", action="store_true", help="no background; not for .mp4")
        command.add_argument(
            "--shadow",
            type=lambda text: _bounded(text, 0, 1),
            default=DEFAULT_SHADOW,
            help="contact shadow, 0 to 1 (default: %(default)s)",
        )
    animate.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help="a MotionFormer's name, file or owner/repository, or none for the rig alone (default: %(default)s)",
    )
    animate.add_argument("--back", type=Path, metavar="PICTURE", help="the same person from behind")
    animate.add_argument("--source-person", type=int, default=0, metavar="N", help="who in the source picture moves")
    animate.add_argument(
        "--source-pose", type=Path, metavar="JSON", help="the source's pose, in place of the detected one"
    )
    animate.add_argument("--mask", type=Path, metavar="PICTURE", help="the source's matte, white on the person")
    animate.add_argument("--widen", action="store_true", help="grow the canvas until the whole motion fits")
    animate.add_argument("--lama", type=Path, metavar="FILE", help="LaMa weights with which to fill in the background")
    reenact.add_argument(
        "--wrinkles",
        type=lambda text: _bounded(text, 0, 10),
        default=1,
        metavar="K",
        help="scale the folds of the cloth",
    )
    pose.add_argument(
        "-o", "--output", required=True, help="a POSE_KEYPOINT .json, or a path ending in / for OpenPose's file a frame"
    )
    parse.add_argument("source", type=Path, help="a picture, or a folder of them")
    parse.add_argument("-o", "--output", required=True, help="a .png, or a folder")
    parse.add_argument(
        "--person", type=int, default=0, metavar="N", help="from 1 at the left (default: the most prominent)"
    )
    structure.add_argument("source", type=Path, help="a picture")
    structure.add_argument("-o", "--output", type=Path, required=True, help="the preview picture")
    structure.add_argument("--everywhere", action="store_true", help="map the whole picture, not only the clothes")
    for command in (animate, parse, structure):
        command.add_argument("--parser", default=DEFAULT_PARSER, help="a parser's name, file or owner/repository")
    return parser


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    with tqdm(unit="frame", leave=False, disable=None) as bar:

        def report(stage: str, done: int, total: int) -> None:
            if done == 1:
                bar.set_description_str(stage, refresh=False)
                bar.reset(total)
            bar.update(done - bar.n)

        yield report


def _driver(options: argparse.Namespace, progress: Progress) -> "Driver":
    from .drivers import DriverOptions, open_driver
    from .media.pictures import write_picture

    settings = DriverOptions(options.person, options.hands, options.estimator, options.camera_angle, options.fps)
    driver = open_driver(options.driver, settings, progress)
    for note in driver.notes():
        tqdm.write(f"note: {note}", sys.stderr)
    if options.people:
        write_picture(driver.cast.preview(options.person), options.people)
    return driver


def _staging(options: argparse.Namespace) -> "Staging":
    from .media.reading import open_clip
    from .pipeline import Staging

    background = open_clip(options.background) if options.background else None
    return Staging(
        not options.no_retarget,
        vars(options).get("widen", False),
        background,
        options.transparent,
        float(options.shadow),
    )


def _animate(options: argparse.Namespace) -> None:
    """Make the person in a picture do a motion."""
    from .compositing.plate import load_lama
    from .devices import default_device
    from .imaging import size_of
    from .media.pictures import read_mask, read_picture
    from .media.writing import check_output, write_stream
    from .motionformer.network import load_motionformer
    from .parsing.parser import load_parser
    from .pipeline import Source, animate
    from .pose.formats import read_pose_file
    from .subject import study

    check_output(options.output, options.transparent)
    picture, staging = read_picture(options.source), _staging(options)
    pose = options.source_pose and read_pose_file(options.source_pose, canvas=size_of(picture)).person(
        options.source_person
    )
    network = None if options.model == RIG_ALONE else load_motionformer(options.model)
    parser, lama = load_parser(options.parser).to(default_device()), options.lama and load_lama(options.lama)
    subject = study(
        picture, parser, str(options.source), options.source_person, pose, options.mask and read_mask(options.mask)
    )
    back = options.back and study(read_picture(options.back), parser, str(options.back))
    del parser
    source = Source(subject, back, lama)
    with _progress_bar() as progress:
        with source.prepared_meanwhile(plate=not (options.transparent or options.background)):
            driver = _driver(options, progress)
        write_stream(animate(source, driver.poses, staging, network, driver.audio), options.output, progress)


def _reenact(options: argparse.Namespace) -> None:
    """Drive a trained actor with a motion."""
    from .media.writing import check_output, write_stream
    from .pipeline import reenact
    from .reenactment.actor import load_actor
    from .reenactment.performance import Direction

    check_output(options.output, options.transparent)
    actor, staging = load_actor(options.actor), _staging(options)
    with _progress_bar() as progress:
        driver = _driver(options, progress)
        write_stream(
            reenact(actor, driver.poses, Direction(float(options.wrinkles)), staging, driver.audio),
            options.output,
            progress,
        )


def _pose(options: argparse.Namespace) -> None:
    """Save a driver's poses."""
    from .media.writing import is_folder
    from .pose.formats import write_openpose_folder, write_pose_file

    if not is_folder(options.output) and Path(options.output).suffix.lower() != ".json":
        raise MotionError(f"{options.output}: the output must end in .json, or / for a file a frame")
    with _progress_bar() as progress:
        poses = _driver(options, progress).poses
    (write_openpose_folder if is_folder(options.output) else write_pose_file)(poses, Path(options.output))


def _parse(options: argparse.Namespace) -> None:
    """Save ATR labels as index PNGs."""
    from .devices import default_device
    from .media.pictures import PICTURE_SUFFIXES, read_picture, write_picture
    from .media.writing import is_folder
    from .parsing.labels import index_image
    from .parsing.parser import load_parser
    from .pose.blazepose import BlazePose
    from .subject import parse_picture

    sources = files_in(options.source, PICTURE_SUFFIXES) if options.source.is_dir() else [options.source]
    to_folder = options.source.is_dir() or is_folder(options.output)
    jobs = {
        Path(options.output, f"{source.stem}.png") if to_folder else Path(options.output): source for source in sources
    }
    if not sources or len(jobs) < len(sources):
        raise MotionError(
            f"{options.source}: the folder holds "
            + ("pictures that differ only in their ending" if sources else "no pictures")
        )
    for output, source in jobs.items():
        refuse_overwrite(output, [source])
        if output.suffix.lower() != ".png":
            raise MotionError(f"{output}: labels are saved as .png")
    parser, model = load_parser(options.parser).to(default_device()), BlazePose()
    for output, source in tqdm(jobs.items(), unit="picture", leave=False, disable=None):
        write_picture(
            index_image(parse_picture(parser, model, read_picture(source), str(source), options.person).labels), output
        )


def _structure(options: argparse.Namespace) -> None:
    """Draw which way the folds of the clothes run, as hue, and how clearly, as saturation."""
    import torch

    from .devices import default_device
    from .media.pictures import flatten, read_picture, write_picture
    from .parsing.labels import CLOTHING, select
    from .parsing.parser import load_parser, parse
    from .pose.blazepose import BlazePose
    from .structure import structure_map, structure_preview
    from .subject import hint_for

    picture, device = read_picture(options.source), default_device()
    structure = (
        structure_map(torch.from_numpy(flatten(picture)).to(device).permute(2, 0, 1)[None] / 255)[0].cpu().numpy()
    )
    # A picture with nobody in it, such as a swatch of cloth, is mapped whole.
    if not options.everywhere and (hint := hint_for(BlazePose(), picture, str(options.source))):
        structure *= select(parse(load_parser(options.parser).to(device), flatten(picture), hint).labels, CLOTHING)
    write_picture(structure_preview(structure), options.output)


def main() -> None:
    options = _parser().parse_args()
    outputs = {name: vars(options)[name] for name in ("output", "people") if vars(options).get(name)}
    with one_line_errors():
        for output in outputs.values():
            refuse_overwrite(
                Path(output),
                (
                    value
                    for name, value in vars(options).items()
                    if name not in outputs and isinstance(value, str | Path)
                ),
            )
        options.run(options)


if __name__ == "__main__":
    main()
