"""The training command line. Each command is a dataclass, whose fields are its options."""

import json
from typing import Any

import tyro

from motion_core.console import one_line_errors

from .actor.evaluate import EvaluateActor
from .actor.recipe import TrainActor
from .evaluate import Evaluate
from .following import EvaluateFollowing
from .motionformer.prepare import Prepare
from .motionformer.recipe import TrainMotionFormer
from .parser.evaluate import EvaluateParser
from .parser.recipe import TrainParser
from .publish import Publish

COMMANDS: dict[str, Any] = {
    "parser": TrainParser,
    "prepare": Prepare,
    "motionformer": TrainMotionFormer,
    "actor": TrainActor,
    "evaluate": Evaluate,
    "evaluate-actor": EvaluateActor,
    "evaluate-following": EvaluateFollowing,
    "evaluate-parser": EvaluateParser,
    "publish": Publish,
}


def main() -> None:
    with one_line_errors():
        command = tyro.extras.subcommand_cli_from_dict(
            COMMANDS,
            prog="motionformer-train",
            description="Make and measure checkpoints.",
            config=(tyro.conf.OmitArgPrefixes,),
        )
        if report := command.run():
            print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
