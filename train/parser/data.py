"""Labelled pictures for the parser, from a folder of label maps or from plain footage."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from motion_core.common.arrays import Array
from motion_core.common.files import files_in
from motion_core.common.imaging import grow, resize, shrink, size_of
from motion_core.errors import MotionError, blame
from motion_core.media.pictures import PICTURE_SUFFIXES, flatten, read_picture
from motion_core.media.reading import open_clip
from motion_core.parsing.labels import SHOES, SKIN, Label, select, split_by_pose
from motion_core.pose import skeleton as sk
from motion_core.pose.estimators.blazepose import BlazePose, Sighting
from motion_core.pose.estimators.finding import find_people, prominence, stature, views

from ..cache import cached_records, load_record

SOME_PERSON, UNKNOWN = 254, 255  # partial labels: any class but background; anything at all

_NAMES = {
    Label.BACKGROUND: "null background",
    Label.HAT: "hat",
    Label.HAIR: "hair",
    Label.SUNGLASSES: "glasses sunglasses",
    Label.UPPER_CLOTHES: "blazer blouse cape cardigan coat hoodie jacket jumper shirt suit sweater sweatshirt "
    "t-shirt top vest",
    Label.SKIRT: "skirt",
    Label.TROUSERS: "jeans leggings pants shorts stockings tights",
    Label.DRESS: "dress romper",
    Label.BELT: "belt",
    Label.LEFT_SHOE: "boots clogs flats heels loafers pumps sandals shoes sneakers socks wedges",
    Label.FACE: "skin",
    Label.BAG: "bag purse",
    Label.SCARF: "scarf",
}


@dataclass(frozen=True)
class Example:
    picture: Array  # [H, W, 3]
    labels: Array  # [H, W] uint8
    body: Array  # [25, 3], or empty where nobody was found


class LabelledFolder:
    """`photos/` and `labels/` with matching stems.

    Label maps hold ATR ids, unless a `labels.txt` in the folder or its parent names the Clothing Co-Parsing classes.
    """

    def __init__(self, folder: Path) -> None:
        self.photos = files_in(folder / "photos", PICTURE_SUFFIXES)
        if not self.photos:
            raise MotionError(f"{folder / 'photos'}: the folder holds no pictures")
        listing = next((path for path in (folder / "labels.txt", folder.parent / "labels.txt") if path.exists()), None)
        self.is_atr = listing is None
        self.to_atr = np.where(np.arange(256) < len(Label), np.arange(256), UNKNOWN).astype(np.uint8)
        self.suit = -1
        if listing:
            known = {name: label for label, names in _NAMES.items() for name in names.split()}
            with blame(listing, ValueError):
                for index, name in (line.split() for line in listing.read_text("utf-8-sig").strip().splitlines()):
                    self.to_atr[int(index)] = known.get(name, SOME_PERSON)
                    self.suit = int(index) if name == "suit" else self.suit

    def read(self, photo: Path) -> tuple[Array, Array]:
        """The picture and its label map as stored."""
        path = photo.parent.parent / "labels" / f"{photo.stem}.png"
        picture = flatten(read_picture(photo))
        with blame(path), Image.open(path) as image:
            if image.mode not in ("P", "L") or image.size != size_of(picture):
                raise MotionError("a label map must be an index or grey PNG of its picture's size")
            return picture, np.array(image)

    def example(self, photo: Path, model: BlazePose) -> Example:
        picture, stored = self.read(photo)
        picture = shrink(picture, 900)
        stored = resize(stored, size_of(picture), nearest=True)
        labels = self.to_atr[stored]
        person = _main_person(model, picture)
        if not self.is_atr and person:
            labels = split_by_pose(labels, person.points, (SKIN, SHOES))
            # One class covers a suit's jacket and its trousers; only the pose says which is where.
            hip, knee = person.points[sk.MID_HIP, 1], person.points[[sk.L_KNEE, sk.R_KNEE], 1].mean()
            down_thigh = (np.arange(len(labels))[:, None] - hip) / max(knee - hip, 1)
            labels[(stored == self.suit) & (down_thigh > 0)] = SOME_PERSON
            labels[(stored == self.suit) & (down_thigh > 0.45)] = Label.TROUSERS
        elif not self.is_atr:
            labels[select(labels, SKIN + SHOES)] = SOME_PERSON
        return Example(picture, labels, person.points if person else np.empty(0))


def _main_person(model: BlazePose, picture: Array) -> Sighting | None:
    people = find_people(model, picture, views(size_of(picture))[:1])
    return max(people, key=lambda person: prominence(person, size_of(picture)), default=None)


def _footage_examples(video: Path, model: BlazePose, count: int = 16) -> Iterator[Example]:
    """Frames in which BlazePose's silhouette says person or background, except near its unsure edge."""
    clip = open_clip(video)
    for frame in itertools.islice(clip.frames(1000), 0, None, max(1, clip.frame_count // count)):
        if person := _main_person(model, frame):
            silhouette, height = person.mask(size_of(frame)), stature(person)
            labels = np.where(grow(silhouette > 0.1, 0.035 * height), UNKNOWN, Label.BACKGROUND).astype(np.uint8)
            labels[grow(silhouette > 0.9, -0.012 * height)] = SOME_PERSON
            if (labels == SOME_PERSON).any():
                yield Example(frame, labels, person.points)


def prepare_photos(folder: LabelledFolder, cache: Path) -> list[Path]:
    model = BlazePose()
    return cached_records(folder.photos, cache, lambda photo: [vars(folder.example(photo, model))])


def prepare_footage(videos: list[Path], cache: Path) -> list[Path]:
    model = BlazePose()
    return cached_records(videos, cache, lambda video: map(vars, _footage_examples(video, model)))


def load_example(path: Path) -> Example:
    return Example(**load_record(path))
