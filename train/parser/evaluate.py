"""Scoring a parser on a labelled folder, as `motionformer parse` runs it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from motion_core.common.arrays import Array
from motion_core.common.devices import default_device
from motion_core.media.pictures import write_picture
from motion_core.parsing.labels import tinted
from motion_core.parsing.parser import load_parser
from motion_core.pose.estimators.blazepose import BlazePose
from motion_core.subject import parse_picture

from ..options import Input
from ..sheets import contact_sheet
from .data import LabelledFolder
from .scores import parsing_scores


@dataclass(frozen=True)
class EvaluateParser:
    """Score a parser by intersection over union, and draw a contact sheet."""

    data: Input
    """A folder that holds photos/ and labels/."""
    parser: str = "parser"
    sheet: Path = Path("out/parsing.png")

    def run(self) -> dict[str, float]:
        folder, network, model = LabelledFolder(self.data), load_parser(self.parser).to(default_device()), BlazePose()
        cells: list[Array] = []

        def pairs() -> Iterator[tuple[Array, Array]]:
            for photo in tqdm(folder.photos, leave=False):
                picture, stored = folder.read(photo)
                labels = parse_picture(network, model, picture, str(photo)).labels
                cells.extend([tinted(picture, labels)] * (len(cells) < 40))
                yield labels, folder.to_atr[stored]

        scores = parsing_scores(pairs())
        write_picture(contact_sheet([cells[start : start + 10] for start in range(0, len(cells), 10)]), self.sheet)
        return {name: round(value, 4) for name, value in scores.items()}
