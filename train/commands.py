"""The training commands. Each is a dataclass whose fields are its options, with a `run` that returns a report."""

from typing import Any

import tyro

from .actor.evaluate import EvaluateActor
from .actor.recipe import TrainActor
from .body.recipe import BakeBody
from .evaluate import Evaluate
from .following import EvaluateFollowing
from .gallery import Gallery
from .motionformer.prepare import Prepare
from .motionformer.recipe import TrainMotionFormer
from .parser.evaluate import EvaluateParser
from .parser.recipe import TrainParser
from .publish import Publish

COMMANDS: dict[str, Any] = {
    "body": BakeBody,
    "parser": TrainParser,
    "prepare": Prepare,
    "motionformer": TrainMotionFormer,
    "actor": TrainActor,
    "evaluate": Evaluate,
    "evaluate-actor": EvaluateActor,
    "evaluate-following": EvaluateFollowing,
    "evaluate-parser": EvaluateParser,
    "gallery": Gallery,
    "publish": Publish,
}


def chosen_command() -> Any:
    description = "Make and measure checkpoints."
    return tyro.extras.subcommand_cli_from_dict(
        COMMANDS, prog="motionformer-train", description=description, config=(tyro.conf.OmitArgPrefixes,)
    )
