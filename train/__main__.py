"""The training command line."""

import json

from motion_core.cli.console import one_line_errors
from motion_core.errors import MotionError


def main() -> None:
    with one_line_errors():
        try:
            from .commands import chosen_command
        except ModuleNotFoundError as error:
            raise MotionError(f'{error.name} is missing; in the pack\'s folder run: pip install ".[train]"') from error
        if report := chosen_command().run():
            print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
