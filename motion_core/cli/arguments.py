"""The `motionformer` command line: its arguments."""

import argparse
from fractions import Fraction
from pathlib import Path

from ..defaults import DEFAULT_MODEL, DEFAULT_PARSER, DEFAULT_SHADOW

_COMMANDS = {
    "animate": "Make the person in a picture do a motion.",
    "pose": "Save a driver's poses.",
    "parse": "Save ATR labels as index PNGs.",
    "structure": "Draw which way the folds of the clothes run, as hue, and how clearly, as saturation.",
    "reenact": "Drive a trained actor with a motion.",
}


def _bounded(text: str, low: float, high: float) -> Fraction:
    if not low <= (value := Fraction(text)) <= high:
        raise argparse.ArgumentTypeError(f"{text} is not between {low} and {high}")
    return value


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="motionformer", description="Human motion transfer.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    animate, pose, parse, structure, reenact = (
        commands.add_parser(name, help=text, description=text) for name, text in _COMMANDS.items()
    )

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
        command.add_argument(
            "--hands",
            action=argparse.BooleanOptionalAction,
            help="find 21 points on each hand (default: with blazepose, except for reenact)",
        )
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
            help="the person's shadow, 0 to 1 (default: %(default)s)",
        )
    animate.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help="a MotionFormer's name, file or owner/repository, or none for the body alone (default: %(default)s)",
    )
    animate.add_argument("--back", type=Path, metavar="PICTURE", help="the same person from behind")
    animate.add_argument("--source-person", type=int, default=0, metavar="N", help="who in the source picture moves")
    animate.add_argument(
        "--source-pose", type=Path, metavar="JSON", help="the source's pose, in place of the detected one"
    )
    animate.add_argument("--mask", type=Path, metavar="PICTURE", help="the source's matte, white on the person")
    animate.add_argument(
        "--scale",
        type=lambda text: _bounded(text, 0.1, 4),
        metavar="K",
        help="the person's size against the picture's (default: the largest, up to 1, at which the whole motion fits)",
    )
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
