"""The `motionformer` command line."""

import gc
from pathlib import Path

from ..common.files import refuse_overwrite
from .arguments import argument_parser
from .console import one_line_errors


def main() -> None:
    options = argument_parser().parse_args()
    given = {
        name: value for name, value in vars(options).items() if isinstance(value, str | Path) and name != "command"
    }
    outputs = [given.pop(name) for name in ("output", "people") if name in given]
    with one_line_errors():
        from .commands import COMMANDS  # here, so that --help is instant

        for output in outputs:
            refuse_overwrite(Path(output), given.values())
        COMMANDS[options.command](options)
    gc.freeze()  # collecting torch's objects on the way out would take most of a second
