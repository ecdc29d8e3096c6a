"""Nodes for labels and structure maps."""

from typing import Any

import torch
from comfy_api.latest import io
from torch import Tensor, nn

from . import host, sockets
from .convert import check_memory, to_images, to_picture
from .core import core
from .folders import model_names


def _label_choices() -> list[str]:
    return [label.name.lower() for label in core.Label]


class LoadParser(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "LoadParser",
            "Load Parser",
            "parsing",
            "Loads another parser: one that you trained, or a transformers ATR model.",
            [
                io.Combo.Input(
                    "parser",
                    options=[core.DEFAULT_PARSER, *model_names("parser")],
                    tooltip="The shipped parser, or a file in models/motionformer.",
                ),
                sockets.repository(),
            ],
            [sockets.Parser.Output("parser_out", "parser", tooltip="For Parse Person, Rig Photo or Background Plate.")],
        )

    @classmethod
    def fingerprint_inputs(cls, parser: str, repository: str) -> int:
        return host.modified(host.checkpoint_name(parser, repository))

    @classmethod
    def execute(cls, parser: str, repository: str) -> Any:
        return io.NodeOutput(host.managed(core.load_parser, host.checkpoint_name(parser, repository)))


class ParsePerson(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "ParsePerson",
            "Parse Person",
            "parsing",
            "Labels a person's hair, skin and garments, and gives their matte. Steady across the frames of a video.",
            [
                io.Image.Input("images", tooltip="A picture, or frames."),
                sockets.person("person", "Whom to parse"),
                sockets.parser(),
            ],
            [
                sockets.Labels.Output("labels", "labels", tooltip="The 18 ATR labels."),
                io.Mask.Output("matte", "matte", tooltip="The person's soft matte."),
                io.Image.Output("preview", "preview", tooltip="The labels in colour over the picture."),
            ],
        )

    @classmethod
    def execute(cls, images: Tensor, person: int, parser: host.Managed[nn.Module] | None = None) -> Any:
        count, height, width, _ = images.shape
        check_memory(count, (width, height), 17)
        labels, mattes = torch.zeros(count, height, width, dtype=torch.uint8), torch.zeros(count, height, width)
        model, pictures = core.BlazePose(), (to_picture(images, index) for index in range(count))
        hinted = ((core.flatten(each), core.hint_for(model, each, "the images", person)) for each in pictures)
        for index, parsing in enumerate(
            core.reported(
                core.parse_frames(host.parser(parser), hinted, careful=count == 1),
                "parsing",
                count,
                host.progress(),
            )
        ):
            labels[index], mattes[index] = torch.from_numpy(parsing.labels), torch.from_numpy(parsing.matte)
        previews = to_images(
            (core.tinted(to_picture(images, index), labels[index].numpy()) for index in range(count)),
            count,
            (width, height),
        )
        return io.NodeOutput(labels, mattes, previews, ui=host.preview(to_picture(previews)))


class SelectLabels(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        switches = [
            io.Boolean.Input(
                name, default=name == "upper_clothes", tooltip=f"Include the label: {name.replace('_', ' ')}."
            )
            for name in _label_choices()
        ]
        return sockets.schema(
            "SelectLabels",
            "Select Labels",
            "parsing",
            "Turns chosen labels into a mask.",
            [sockets.Labels.Input("labels", tooltip="From Parse Person or an actor."), *switches],
            [io.Mask.Output("mask", "mask", tooltip="White on the chosen labels.")],
        )

    @classmethod
    def execute(cls, labels: Tensor, **switches: bool) -> Any:
        check_memory(len(labels), (labels.shape[2], labels.shape[1]), 5)
        chosen = core.select(labels.numpy(), (index for index, name in enumerate(_label_choices()) if switches[name]))
        return io.NodeOutput(torch.from_numpy(chosen).float(), ui=host.preview(255 * chosen[0].astype("uint8")))


class PaintLabels(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "PaintLabels",
            "Paint Labels",
            "parsing",
            "Sets one label wherever a mask is white.",
            [
                sockets.Labels.Input("labels", tooltip="The labels to edit."),
                io.Mask.Input("mask", tooltip="Where to paint: one mask for all frames, or one for each."),
                io.Combo.Input("label", options=_label_choices(), default="skirt", tooltip="The label to paint."),
            ],
            [sockets.Labels.Output("labels_out", "labels", tooltip="The edited labels.")],
        )

    @classmethod
    def execute(cls, labels: Tensor, mask: Tensor, label: str) -> Any:
        masks, painted = mask.reshape(-1, *mask.shape[-2:]), labels.clone()
        for index, frame in enumerate(painted.numpy()):
            where = core.resize(masks[index % len(masks)].float().cpu().numpy(), core.size_of(frame)) > 0.5
            frame[where] = _label_choices().index(label)
        return io.NodeOutput(painted, ui=host.preview(core.PALETTE[painted[0].numpy()]))


class StructureMap(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "StructureMap",
            "Structure Map",
            "parsing",
            "Which way the folds of cloth run, and how clearly.",
            [
                io.Image.Input("images", tooltip="A picture, or frames."),
                io.Float.Input(
                    "sigma",
                    default=1,
                    min=0.3,
                    max=8,
                    step=0.1,
                    tooltip="The width of the filters in pixels. Raise it for coarser folds.",
                ),
                io.Float.Input("wavelength", default=40, min=2, max=100, tooltip="The filters' wavelength in pixels."),
                io.Float.Input(
                    "aspect",
                    default=0.3,
                    min=0.05,
                    max=2,
                    step=0.05,
                    tooltip="The filters' width over their length. Lower follows longer folds.",
                ),
                io.Float.Input(
                    "smoothing", default=0.5, min=0, max=3, step=0.1, tooltip="The blur on the directions, in pixels."
                ),
                io.Float.Input(
                    "full_confidence",
                    default=0.4,
                    min=0.01,
                    max=2,
                    step=0.01,
                    tooltip="The contrast that counts as certain. Lower it to bring out faint folds.",
                ),
                sockets.Labels.Input("labels", optional=True, tooltip="With labels, only the clothes are mapped."),
            ],
            [
                sockets.Structure.Output("structure", "structure", tooltip="Orientation and confidence."),
                io.Image.Output("preview", "preview", tooltip="Orientation as hue, confidence as saturation."),
            ],
        )

    @classmethod
    def execute(cls, images: Tensor, labels: Tensor | None = None, **filters: float) -> Any:
        count, height, width, _ = images.shape
        check_memory(count, (width, height), 16)
        config, maps = core.GaborConfig(**filters), torch.zeros(count, 2, height, width, dtype=torch.float16)
        for index in core.reported(range(count), "structure", count, host.progress()):
            maps[index] = core.structure_map(images[[index], ..., :3].to(host.device()).permute(0, 3, 1, 2), config)[
                0
            ].cpu()
            if labels is not None:
                own = core.resize(labels[index % len(labels)].numpy(), (width, height), nearest=True)
                maps[index] *= torch.from_numpy(core.select(own, core.CLOTHING))
        previews = to_images(map(core.structure_preview, maps.numpy()), count, (width, height))
        return io.NodeOutput(maps, previews, ui=host.preview(to_picture(previews)))


NODES = [ParsePerson, SelectLabels, PaintLabels, StructureMap, LoadParser]
