import numpy as np
import pytest
import torch
from support import SAMPLE, difference, shared

from motion_core.errors import MotionError
from motion_core.media.pictures import read_picture
from motion_core.parsing.dino import DINO_REPOSITORY, pretrained_dino
from motion_core.parsing.labels import ARMS, Label
from motion_core.parsing.matte import foreground, refine_matte, with_tips
from motion_core.parsing.parser import load_parser, parse, parse_frames
from motion_core.pose.estimators.blazepose import BlazePose
from motion_core.subject import hint_for, parse_picture
from train.parser.data import LabelledFolder
from train.parser.scores import parsing_scores


def test_the_sample_is_labelled_as_it_was_drawn(parser):
    labels = parse_picture(parser, BlazePose(), read_picture(SAMPLE), "sample").labels
    places = {Label.FACE: (345, 265), Label.UPPER_CLOTHES: (400, 420), Label.TROUSERS: (410, 700)}
    places |= {Label.LEFT_ARM: (505, 560), Label.RIGHT_SHOE: (305, 880), Label.BACKGROUND: (100, 500)}
    assert {label: labels[y, x] for label, (x, y) in places.items()} == {label: label for label in places}


def test_the_shipped_parser_scores_on_unseen_photos(parser):
    folder, model = LabelledFolder(shared("parsing/validation")), BlazePose()
    pairs = [
        (parse_picture(parser, model, picture, "").labels, folder.to_atr[stored])
        for picture, stored in map(folder.read, folder.photos[:16])
    ]
    scores = parsing_scores(pairs)
    assert (
        scores["person_iou"] > 0.95 and min(scores[name] for name in ("hair", "skin", "upper_clothes", "shoes")) > 0.65
    )


def test_frames_are_steadier_together_than_apart(source, parser):
    random, picture = np.random.default_rng(0), source.subject.picture
    hint = hint_for(BlazePose(), picture, "")
    frames = [((picture + random.normal(0, 7, picture.shape)).clip(0, 255).astype(np.uint8), hint) for _ in range(5)]
    together, apart = (
        np.stack([each.labels for each in run])
        for run in (parse_frames(parser, frames), (parse(parser, *frame) for frame in frames))
    )
    inside = (together > 0).all(0) & (apart > 0).all(0)
    assert (together[1:] != together[:-1])[:, inside].mean() < 0.85 * (apart[1:] != apart[:-1])[:, inside].mean()


def test_the_matte_finds_the_true_edge_and_its_colour():
    y, x = np.indices((120, 120))
    alpha = np.clip(40 - np.hypot(x - 60, y - 60), 0, 1).astype(np.float32)
    picture = (alpha[..., None] * [200, 30, 30] + (1 - alpha[..., None]) * [20, 220, 60]).astype(np.uint8)
    rough = 1 / (1 + np.exp((np.hypot(x - 62, y - 60) - 40) / 2, dtype=np.float32))
    assert difference(refine_matte(picture, rough, 5), alpha) < 0.25 * difference(rough, alpha)
    assert abs(foreground(picture, alpha)[alpha > 0.1].astype(int) - [200, 30, 30]).max() < 8


def test_our_dino_is_transformers_dino():
    from transformers import Dinov2Model

    pictures = torch.randn(1, 3, 518, 518, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        theirs = Dinov2Model.from_pretrained(DINO_REPOSITORY)(pictures).last_hidden_state
        assert torch.allclose(pretrained_dino()(pictures)[-1].flatten(2).mT, theirs[:, 1:], atol=2e-3)


def segformer(folder, names):
    from transformers import SegformerConfig, SegformerForSemanticSegmentation

    model = SegformerForSemanticSegmentation(SegformerConfig(id2label=dict(enumerate(names))))
    with torch.no_grad():
        model.decode_head.classifier.bias[0] = 50
    model.save_pretrained(folder)
    return str(folder)


def test_a_transformers_model_is_matched_by_class_names(tmp_path):
    names = [label.name.capitalize().replace("_", "-").replace("Trousers", "Pants") for label in Label]
    network = load_parser(segformer(tmp_path, names[14:] + names[:14]))
    assert (parse(network, np.zeros((80, 60, 3), np.uint8)).labels == ARMS[0]).all()


def test_a_model_with_other_classes_or_absurd_sizes_is_refused(tmp_path):
    with pytest.raises(MotionError, match="not an ATR parser"):
        load_parser(segformer(tmp_path, ["road", "sky"]))
    (tmp_path / "config.json").write_text('{"model_type": "segformer", "decoder_hidden_size": 900000}')
    with pytest.raises(MotionError, match="billion"):
        load_parser(str(tmp_path))


@pytest.mark.parametrize(("top", "is_followed"), [(45, True), (0, False)], ids=["feather", "pole"])
def test_a_thin_part_is_followed_only_if_it_ends(top, is_followed):
    picture, matte = np.full((300, 200, 3), 235, np.uint8), np.zeros((300, 200), np.float32)
    picture[60:280, 70:130], matte[60:280, 70:130] = 60, 1
    picture[top:60, 99:102] = 40
    followed = with_tips(picture, matte, 4)
    assert (followed[50, 100] > 0.9) == is_followed
    assert not followed[:, :68].any() and not followed[:40].any()
