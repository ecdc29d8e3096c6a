"""Labels and a matte for a person, at the picture's resolution."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from ..common.arrays import Array
from ..common.devices import autocast
from ..common.imaging import (
    Box,
    blur,
    dense_flow,
    displaced,
    distance_to,
    grow,
    resize,
    scaled,
    shrink,
    size_of,
    touching,
)
from ..defaults import DEFAULT_PARSER
from ..weights.checkpoint import load_named
from .framing import network_size, person_box
from .hub import HubParser, is_transformers_model
from .labels import ARMS, LEGS, MIRRORED, SHOES, Label, one_skirt_or_dress, split_by_pose
from .matte import refine_matte, with_tips
from .network import KIND, ParserNetwork

_LABEL_SIDE, _MATTE_SIDE = 900, 2000


@dataclass(frozen=True)
class Parsing:
    labels: Array  # uint8 [H, W]
    matte: Array  # float32 [H, W]


@dataclass(frozen=True)
class Hint:
    """What is known of the person to parse."""

    silhouette: Array  # [H, W] bool, however coarse
    body: Array | None = None  # [25, 2+]
    others: Array | None = None  # [H, W] bool: pixels of other people
    matte: Array | None = None  # [H, W] that is to be kept as it is


def load_parser(name: str | Path = DEFAULT_PARSER) -> nn.Module:
    """Our checkpoint by name, file or repository, or a transformers segmentation model by repository or folder."""
    if is_transformers_model(str(name)):
        return HubParser(str(name))
    return load_named(name, KIND, ParserNetwork.from_checkpoint)


@torch.inference_mode()
def _chances(network: nn.Module, crop: Array, mirror_too: bool = False) -> Array:
    """[h, w, 18] for a crop, at the network's own resolution."""
    device = next(network.parameters()).device
    pixels = torch.from_numpy(resize(np.ascontiguousarray(crop), network_size(size_of(crop)))).to(device)
    batch = torch.stack([pixels, pixels.flip(1)]) if mirror_too else pixels[None]
    with autocast(device):
        chances = network(batch.permute(0, 3, 1, 2) / 255).permute(0, 2, 3, 1).float().softmax(3).cpu().numpy()
    return np.asarray(
        (chances[0] + chances[1, :, ::-1][..., MIRRORED[: len(Label)]]) / 2 if mirror_too else chances[0], order="C"
    )


def parse(network: nn.Module, picture: Array, hint: Hint | None = None, careful: bool = False) -> Parsing:
    """`picture` is RGB. Without a hint, the network's first look at the whole picture gives one.

    `careful` averages in a look at the mirror image, for a still that has no other frames to steady it,
    and follows thin parts to their tips.
    """
    return next(parse_frames(network, [(picture, hint)], careful))


def parse_frames(
    network: nn.Module, frames: Iterable[tuple[Array, Hint | None]], careful: bool = False
) -> Iterator[Parsing]:
    """Consecutive frames, steadied: where the picture has not changed, the last answer counts too."""
    last: tuple[Array, Array] | None = None
    for picture, hint in frames:
        size = size_of(picture)
        hint = hint or Hint(resize(_chances(network, picture)[..., 0], size) < 0.5)
        if not hint.silhouette.any():
            last = None
            yield Parsing(np.zeros(size[::-1], np.uint8), np.zeros(size[::-1], np.float32))
            continue
        box = person_box(hint.silhouette)
        chances = _chances(network, picture[box.slices], careful)
        small = resize(picture[box.slices], size_of(chances))
        if last:
            chances = _steadied(chances, small, *last)
        last = chances, small
        yield _at_full_size(picture, box, chances, hint, careful)


def _steadied(chances: Array, picture: Array, last_chances: Array, last_picture: Array) -> Array:
    """Blend in the last frame's chances, moved by optical flow, as far as the two pictures then agree."""
    size = size_of(picture)
    last_picture = cv2.resize(last_picture, size)
    greys = [cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (picture, last_picture)]
    flow = dense_flow(greys[0], greys[1])
    moved, carried = displaced(last_picture, flow), displaced(cv2.resize(last_chances, size), flow)
    agreement = np.exp(-((blur(cv2.absdiff(picture, moved).mean(2), 1.0) / 12) ** 2))[..., None]
    return np.asarray(chances + 0.65 * agreement * (carried - chances))


def _at_full_size(picture: Array, box: Box, chances: Array, hint: Hint, careful: bool) -> Parsing:
    if hint.matte is not None:
        matte = hint.matte[box.slices]
    else:
        crop = shrink(picture[box.slices], _MATTE_SIDE)
        person = _own_pixels(1 - chances[..., 0], box, hint)
        band = max(2, 0.008 * max(size_of(crop)))
        matte = refine_matte(crop, resize(person, size_of(crop)), band)
        matte = resize(with_tips(crop, matte, band) if careful else matte, box.size)
    if hint.body is not None:
        chances = one_skirt_or_dress(chances, (hint.body[:, :2] - box[:2]) * np.divide(size_of(chances), box.size))
    present = 1 + np.flatnonzero(chances[..., 1:].max((0, 1)) >= min(0.1, chances[..., 1:].max()))
    label_size = scaled(box.size, min(1, _LABEL_SIDE / max(box.size)))
    best = resize(np.ascontiguousarray(chances[..., present]), label_size).reshape(*label_size[::-1], -1).argmax(2)
    labels = present.astype(np.uint8)[best] * (resize(matte, label_size) > 0.1)
    if hint.body is not None:
        body = (hint.body[:, :2] - box[:2]) * np.divide(label_size, box.size)
        labels = split_by_pose(labels, body, (ARMS, LEGS, SHOES))
    whole = Parsing(np.zeros(picture.shape[:2], np.uint8), np.zeros(picture.shape[:2], np.float32))
    whole.labels[box.slices], whole.matte[box.slices] = resize(labels, box.size, nearest=True) * (matte > 0.5), matte
    return whole


def _own_pixels(person: Array, box: Box, hint: Hint) -> Array:
    """The chances [h, w] of any person, less other people and patches that do not touch this one."""
    silhouette = resize(hint.silhouette[box.slices].astype(np.uint8), size_of(person), nearest=True) > 0
    if hint.others is not None:
        others = resize(hint.others[box.slices].astype(np.uint8), size_of(person), nearest=True) > 0
        person = person * (distance_to(silhouette) <= distance_to(others))
    return np.asarray(person * grow(touching(person > 0.5, silhouette), 3), np.float32)
