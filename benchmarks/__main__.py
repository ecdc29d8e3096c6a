"""Time every feature through the library, the command line and ComfyUI, against a yardstick from the same run."""

import tempfile
from pathlib import Path
from typing import Literal

import tyro

from . import commands, library, nodes
from .inputs import Inputs
from .timing import Table


def main(
    photo: Path,
    video: Path,
    /,
    group: Path | None = None,
    actor: Path | None = None,
    longest: int = 3000,
    through: tuple[Literal["library", "commands", "nodes"], ...] = ("library", "commands", "nodes"),
) -> None:
    """Print the timings as a Markdown table.

    Args:
        photo: A picture of one standing person.
        video: An upright video of one person.
        group: An upright video of several people.
        actor: A trained actor, to time reenactment.
        longest: Frames in the longest job, whose memory is compared with that of a tenth of it.
        through: The interfaces to time.
    """
    with tempfile.TemporaryDirectory() as scratch:
        table, inputs = Table(), Inputs(photo, video, Path(scratch))
        if "library" in through:
            library.run(table, inputs, group, actor)
        if "commands" in through:
            commands.run(table, inputs, actor, longest)
        if "nodes" in through:
            nodes.run(table, inputs, actor)


if __name__ == "__main__":
    tyro.cli(main)
