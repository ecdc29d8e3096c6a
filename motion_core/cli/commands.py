"""What each command does. Modules that need torch take seconds to import, so they are imported where used."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from ..common.files import files_in, refuse_overwrite
from ..common.imaging import size_of
from ..common.streams import Progress, meanwhile
from ..defaults import BODY_ALONE
from ..drivers import Driver, DriverOptions, open_driver
from ..errors import MotionError
from ..media.frames import FrameStream
from ..media.pictures import PICTURE_SUFFIXES, flatten, read_mask, read_picture, write_picture
from ..media.reading import open_clip
from ..media.writing import check_output, is_folder, write_stream
from ..pose.estimators.blazepose import BlazePose
from ..pose.formats.keypoints import read_pose_file, write_openpose_folder, write_pose_file

if TYPE_CHECKING:
    from ..pipeline import Source, Staging

_Performer = Callable[[Driver], FrameStream]


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    with tqdm(unit="frame", leave=False, disable=None) as bar:

        def report(stage: str, done: int, total: int) -> None:
            if done == 1:
                bar.set_description_str(stage, refresh=False)
                bar.reset(total)
            bar.update(done - bar.n)

        yield report


def _driver(options: argparse.Namespace, progress: Progress) -> Driver:
    settings = DriverOptions(
        options.person,
        options.hands,
        options.estimator,
        options.camera_angle,
        options.fps,
        every_frame=options.command == "reenact",
    )
    driver = open_driver(options.driver, settings, progress)
    for note in driver.notes():
        tqdm.write(f"note: {note}", sys.stderr)
    if options.people:
        write_picture(driver.cast.preview(options.person), options.people)
    return driver


def _staging(options: argparse.Namespace) -> Staging:
    from ..pipeline import Staging

    background = open_clip(options.background) if options.background else None
    return Staging(
        not options.no_retarget,
        vars(options).get("widen", False),
        background,
        options.transparent,
        float(options.shadow),
        float(options.scale) if vars(options).get("scale") else None,
    )


def _source(options: argparse.Namespace) -> Source:
    from ..common.devices import default_device
    from ..compositing.plate import load_lama
    from ..parsing.parser import load_parser
    from ..pipeline import Source
    from ..subject import study

    picture, person = read_picture(options.source), options.source_person
    pose = options.source_pose and read_pose_file(options.source_pose, canvas=size_of(picture)).person(person)
    parser, mask = load_parser(options.parser).to(default_device()), options.mask and read_mask(options.mask)
    subject = study(picture, parser, str(options.source), person, pose, mask)
    back = options.back and study(read_picture(options.back), parser, str(options.back))
    source = Source(subject, back, options.lama and load_lama(options.lama))
    source.prepare(plate=not (options.transparent or options.background))
    return source


def _photo(options: argparse.Namespace) -> _Performer:
    from ..motionformer.network import load_motionformer
    from ..pipeline import animate

    network = None if options.model == BODY_ALONE else load_motionformer(options.model)
    staging, source = _staging(options), _source(options)
    return lambda driver: animate(source, driver.poses, staging, network, driver.audio)


def _actor(options: argparse.Namespace) -> _Performer:
    from ..pipeline import reenact
    from ..reenactment.actor import load_actor
    from ..reenactment.performance import Direction

    actor, staging = load_actor(options.actor), _staging(options)
    return lambda driver: reenact(actor, driver.poses, Direction(float(options.wrinkles)), staging, driver.audio)


def _drive(load: Callable[[argparse.Namespace], _Performer], options: argparse.Namespace) -> None:
    check_output(options.output, options.transparent)
    sys.setswitchinterval(2e-4)  # or imports, which never wait, would keep the interpreter from the tracker
    import_module("torch")  # before any thread starts: SciPy looks into it, and would find it half imported
    with _progress_bar() as progress:
        # Following a driver keeps one core busy; on the other, the models load and the source is rigged.
        with meanwhile(partial(_driver, options), progress) as following:
            performer, driver = load(options), following.result()
        write_stream(performer(driver), options.output, progress)


def _pose(options: argparse.Namespace) -> None:
    if not is_folder(options.output) and Path(options.output).suffix.lower() != ".json":
        raise MotionError(f"{options.output}: the output must end in .json, or / for a file a frame")
    with _progress_bar() as progress:
        poses = _driver(options, progress).poses
    (write_openpose_folder if is_folder(options.output) else write_pose_file)(poses, Path(options.output))


def _parse(options: argparse.Namespace) -> None:
    from ..common.devices import default_device
    from ..parsing.labels import index_image
    from ..parsing.parser import load_parser
    from ..subject import parse_picture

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
    import torch

    from ..common.devices import default_device
    from ..parsing.labels import CLOTHING, select
    from ..parsing.parser import load_parser, parse
    from ..parsing.structure import structure_map, structure_preview
    from ..subject import hint_for

    picture, device = read_picture(options.source), default_device()
    structure = (
        structure_map(torch.from_numpy(flatten(picture)).to(device).permute(2, 0, 1)[None] / 255)[0].cpu().numpy()
    )
    # A picture with nobody in it, such as a swatch of cloth, is mapped whole.
    if not options.everywhere and (hint := hint_for(BlazePose(), picture, str(options.source))):
        structure *= select(
            parse(load_parser(options.parser).to(device), flatten(picture), hint, careful=True).labels, CLOTHING
        )
    write_picture(structure_preview(structure), options.output)


COMMANDS: dict[str, Callable[[argparse.Namespace], None]] = {
    "animate": partial(_drive, _photo),
    "reenact": partial(_drive, _actor),
    "pose": _pose,
    "parse": _parse,
    "structure": _structure,
}
