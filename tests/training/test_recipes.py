import shutil
from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file
from support import shared
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from motion_core.errors import MotionError
from motion_core.media.pictures import write_picture
from motion_core.motionformer import config as motionformer
from motion_core.motionformer.network import load_motionformer
from motion_core.parsing.labels import index_image
from motion_core.parsing.network import ParserConfig
from motion_core.parsing.parser import load_parser
from motion_core.reenactment import config as reenactment
from train.actor.footage import cached_poses, camera_moves, first_share
from train.actor.recipe import ActorRecipe, TrainActor
from train.evaluate import Evaluate
from train.gallery import Gallery
from train.loop import LoopConfig
from train.measures import PublishedMeasures, flicker, psnr
from train.motionformer.prepare import Prepare
from train.motionformer.recipe import MotionFormerRecipe, TrainMotionFormer
from train.parser.recipe import TrainParser


@pytest.fixture(scope="module")
def vgg_folder(tmp_path_factory):
    """The real architecture with random weights, where the store looks first."""
    folder = tmp_path_factory.mktemp("models")
    (folder / "timm/vgg19.tv_in1k").mkdir(parents=True)
    torch.manual_seed(0)
    save_file(timm.create_model("vgg19").state_dict(), folder / "timm/vgg19.tv_in1k/model.safetensors")
    yield folder
    shutil.rmtree(folder)


def tensors(batch):
    return {key: torch.from_numpy(value) for key, value in batch.items()}


def test_the_parser_trains_on_any_atr_folder(source, tmp_path):
    for name in "ab":
        write_picture(source.subject.picture, tmp_path / f"data/photos/{name}.jpg")
        write_picture(index_image(source.subject.labels), tmp_path / f"data/labels/{name}.png")
    output = tmp_path / "parser.safetensors"
    loop = LoopConfig(steps=14, workers=0)
    scores = TrainParser(
        tmp_path / "data",
        output,
        held_out=0.5,
        batch_size=2,
        learning_rate=0.01,
        network=ParserConfig(0, 32),
        loop=loop,
    ).run()
    assert scores["person_iou"] > 0.4 and load_parser(output).config.width == 32


def test_prepare_lists_bad_files_and_small_fine_tunes(dance_video, photo, tmp_path):
    (tmp_path / "in").mkdir()
    for file in (dance_video, photo):
        shutil.copy(file, tmp_path / "in")
    (tmp_path / "in/broken.mp4").write_text("x")
    prepare = Prepare(tmp_path / "in", tmp_path / "pairs", frames=4, sources=1, pairs=3)
    report = prepare.run()
    assert report["pairs"] == 3 + 2 and "broken.mp4" in report["skipped"][0]
    stamps = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.npz")}
    assert prepare.run() == report and stamps == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.npz")}
    TrainMotionFormer(
        tmp_path / "pairs", tmp_path / "tuned.safetensors", start_from="small", loop=LoopConfig(steps=3, workers=0)
    ).run()
    before, after = (load_motionformer(name).fusion.head.weight for name in ("small", tmp_path / "tuned.safetensors"))
    assert 0 < (after - before).abs().max() < 0.01


def test_paper_takes_steps_with_all_seven_losses(dance_video, vgg_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("MOTIONFORMER_MODELS", str(vgg_folder))
    monkeypatch.setitem(motionformer.PRESETS, "paper", replace(motionformer.PRESETS["paper"], size=(64, 64)))
    Prepare(dance_video, tmp_path, "paper", frames=3, sources=1, pairs=2).run()
    recipe = MotionFormerRecipe(TrainMotionFormer(tmp_path, preset="paper"))
    optimizer, batch = recipe.optimizers()[0], tensors(recipe.batch(np.random.default_rng(0)))
    for _ in range(3):
        optimizer.zero_grad()
        losses = recipe.losses(recipe.model, batch)
        sum(losses.values()).backward()
        optimizer.step()
    assert set(losses) == {"mutual", "perceptual", "feature_matching", "style", "adversarial", "smoothness", "mask"}
    assert [name for name, parameter in recipe.model.named_parameters() if not parameter.grad.any()] == []
    assert [tuple(each.shape[1:3]) for each in recipe.features(batch["real"])] == [
        (64, 64),
        (128, 32),
        (256, 16),
        (512, 8),
        (512, 4),
    ]


def test_a_tiny_actors_loss_falls_and_short_footage_is_noted(actor_file):
    log = EventAccumulator(str(actor_file.with_suffix(".run"))).Reload()
    total = sum(
        np.array([event.value for event in log.Scalars(f"train/{stage}")])
        for stage in ("shape", "structure", "appearance", "refinement")
    )
    assert total[-8:].mean() < 0.95 * total[:8].mean()
    assert "footage is short" in actor_file.with_suffix(".log").read_text()


@pytest.mark.parametrize("stages", [("shape", "structure", "appearance", "refinement"), ("structure",)])
def test_the_paper_actor_takes_a_step_whole_or_by_stage(stages, dance_video, vgg_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("MOTIONFORMER_MODELS", str(vgg_folder))
    monkeypatch.setitem(reenactment.PRESETS, "paper", replace(reenactment.PRESETS["paper"], size=(64, 64), width=8))
    recipe = ActorRecipe(
        TrainActor(
            (dance_video,),
            tmp_path / "actor.safetensors",
            "paper",
            stages,
            sequences=1,
            cache=dance_video.parent / "cache",
        )
    )
    losses = recipe.losses(recipe.model, tensors(recipe.batch(np.random.default_rng(0))))
    sum(losses.values()).backward()
    assert set(losses) == set(stages)
    assert {
        name.split("_")[0] for name, parameter in recipe.model.networks.named_parameters() if parameter.grad is not None
    } == set(stages)


def test_too_little_footage_and_a_moving_camera_are_told(dance_video, tmp_path):
    with pytest.raises(MotionError, match="too short"):
        TrainActor((dance_video,), tmp_path / "actor.safetensors", share=0.5).run()
    for path, moves in ((dance_video, False), (shared("clips/train/dance_older_woman.mp4"), True)):
        clip = first_share(path, 0.4)
        assert camera_moves(clip, cached_poses(path, clip, tmp_path)) == moves


def test_measures_do_not_overflow():
    black, white = np.zeros((4, 4, 3), np.uint8), np.full((4, 4, 3), 255, np.uint8)
    assert psnr(black, white) == 0 and flicker([black, white], [white, white]) == 255


def test_evaluate_prefers_the_rig_to_the_unmoved_picture(tmp_path):
    (tmp_path / "cases.tsv").write_text(
        f"file\tsource\tstart\tframes\n{shared('clips/train/dance_rooftop.mp4')}\t0\t10\t20\n"
    )
    rig, still = (
        Evaluate(tmp_path / "cases.tsv", model, sheet=tmp_path / "sheet.png").run()["mean"]
        for model in ("none", "still")
    )
    assert rig["psnr"] > still["psnr"] + 1 and rig["dino"] < still["dino"] and rig["pose"] < 0.1 < still["pose"]
    assert (tmp_path / "sheet.png").exists()


def test_lpips_and_fid_run_on_their_real_architectures(source, tmp_path, monkeypatch):
    """With random weights in torch's cache, where the published ones would be."""
    from torch_fidelity import feature_extractor_inceptionv3 as inception
    from torchvision.models import AlexNet_Weights, alexnet

    torch.manual_seed(0)
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    (cache := tmp_path / "hub/checkpoints").mkdir(parents=True)
    torch.save(alexnet().state_dict(), cache / AlexNet_Weights.DEFAULT.url.split("/")[-1])
    with monkeypatch.context() as unloaded:
        unloaded.setattr(inception, "load_state_dict_from_url", lambda *_, **__: None)
        unloaded.setattr(torch.nn.Module, "load_state_dict", lambda *_: None)
        blank = inception.FeatureExtractorInceptionV3("inception", ["2048"]).state_dict()
    torch.save(blank, cache / inception.URL_INCEPTION_V3.split("/")[-1])
    measures, picture = PublishedMeasures(), source.subject.picture[::4, ::4]
    assert measures.lpips(picture, picture) == 0 < measures.lpips(source.plate[::4, ::4], picture)
    assert np.isfinite(measures.fid())


def test_the_gallery_draws_every_sheet(photo, tmp_path):
    (tmp_path / "stills").mkdir()
    shutil.copy(photo, tmp_path / "stills")
    scores = Gallery(tmp_path, tmp_path / "out", drivers=(str(shared("bvh/twirl.bvh")),), frames=2).run()
    sheets = {path.stem for path in (tmp_path / "out/sample").iterdir()}
    assert sheets == {"figures", "head", "armpits", "hands", "hips", "feet", "strip"} and scores["sample"]["psnr"] > 30
