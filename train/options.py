"""Option types that the commands share."""

from pathlib import Path
from typing import Annotated

import tyro

Input = tyro.conf.Positional[Path]
Output = Annotated[Path, tyro.conf.arg(aliases=["-o"])]
