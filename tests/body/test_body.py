from dataclasses import replace
from fractions import Fraction

import cv2
import numpy as np
import pytest
import torch
from posing import CPU, drawn, labels_of, still, wide_step
from support import SAMPLE, difference, patch, shared, turned
from threadpoolctl import threadpool_limits

from motion_core.body import bones
from motion_core.common import devices, resampling
from motion_core.common.arrays import to_complex
from motion_core.common.imaging import size_of
from motion_core.common.resampling import as_texture, fetch
from motion_core.errors import MotionError
from motion_core.media.pictures import read_picture
from motion_core.media.reading import open_clip
from motion_core.motion.builtin import builtin_motion
from motion_core.motion.retargeting import retarget
from motion_core.motionformer.config import PRESETS
from motion_core.motionformer.network import MotionFormer, load_motionformer
from motion_core.motionformer.transfer import Transfer
from motion_core.parsing.labels import ARMS, SKIN, Label, select
from motion_core.pipeline import Source, Staging, animate, transfer
from motion_core.pose import skeleton as sk
from motion_core.rendering.renderer import Renderer
from motion_core.subject import study
from train.gallery import own_pose_scores

JACKET = np.array([226, 96, 52])


def test_the_rest_pose_gives_the_picture_back(source):
    picture = next(animate(source, source.subject.pose, Staging(retarget=False, shadow=0)).pictures())
    inside = cv2.erode(source.subject.matte, np.ones((3, 3))) > 0.99
    assert difference(picture[inside], source.subject.picture[inside]) < 1.5
    assert difference(picture, source.subject.picture) < 0.6


def test_the_origin_points_at_what_is_drawn(source):
    maps = Renderer(source.body, retarget(builtin_motion("dance"), source.subject.pose)).maps(75, CPU)
    solid, shown = maps.pixels[..., 3] == 255, maps.visibility[0] > 0.99
    fetched = fetch(as_texture(source.subject.colours, CPU), maps.origin - 0.5).float()
    assert (fetched - maps.pixels[..., :3])[shown & solid].abs().median() < 4  # light has changed too
    assert 0.6 < maps.visibility[0, solid].mean() < 1


def test_the_gpus_resampling_agrees_with_the_cpus(source, monkeypatch):
    poses, network = turned(source.subject.pose, np.array([0, 70, 150])), load_motionformer("small")
    with_opencv = list(transfer(source, poses, network).render())
    monkeypatch.setattr(resampling, "_on_cpu", lambda _: False)
    for own, other in zip(transfer(source, poses, network).render(), with_opencv, strict=True):
        assert own.box == other.box and difference(own.pixels, other.pixels) < 0.5


def test_the_gpus_path_runs_without_reading_a_tensor(source):
    """The meta device has no data, so any synchronisation with it would raise."""
    poses, device = turned(source.subject.pose, np.array([0, 70])), torch.device("meta")
    draw = Transfer(
        MotionFormer(PRESETS["small"]).to(device), source.subject, Renderer(source.body, poses), poses, device
    )
    assert all(each.pixels.is_meta and each.pixels.shape[1::-1] == each.box.size for each in draw([0, 1]))


def test_a_dance_stays_in_one_piece_with_every_joint_covered(source):
    poses = retarget(builtin_motion("dance").at_rate(Fraction(3)), source.subject.pose)
    for picture, points in zip(drawn(source, poses), poses.points, strict=True):
        assert cv2.connectedComponents((picture[..., 3] > 100).astype(np.uint8))[0] == 2
        assert min(patch(picture, points[joint], 1)[3] for joint in sk.LIMB_JOINTS) > 240


def test_a_turn_has_thickness_no_pop_and_a_back(source):
    poses = turned(source.subject.pose, np.arange(0, 362, 2))
    pictures = drawn(source, poses)
    premultiplied = [picture[..., :3] * (picture[..., 3:] / 255) for picture in pictures]
    steps = np.array([difference(*premultiplied[index : index + 2]) for index in range(180)])
    assert steps.max() < 2.2 * np.median(steps)
    chest = round(poses.points[0, [sk.NECK, sk.MID_HIP], 1].mean())
    assert (pictures[45][chest, :, 3] > 128).sum() > 0.3 * (pictures[0][chest, :, 3] > 128).sum()
    assert (
        abs(patch(pictures[90], (poses.points[0, sk.NECK, 0], chest))[:3] - JACKET).max() < 60
    )  # not the striped shirt
    eyes = poses.points[90, [sk.L_EYE, sk.R_EYE]].mean(0)
    assert patch(pictures[90], eyes)[0] < 110 < patch(pictures[0], eyes)[0]


def test_a_true_back_is_used(source):
    subject = source.subject
    back = replace(subject, colours=np.ascontiguousarray(subject.colours[..., [2, 0, 1]]))
    poses = turned(subject.pose, np.array([0, 180]))
    thigh = poses.points[0, [sk.L_HIP, sk.L_KNEE]].mean(0)
    front, behind = (patch(picture, thigh)[:3] for picture in drawn(Source(subject, back), poses))
    assert front.argmax() == 2 and behind.argmax() == 0


def test_batch_size_changes_nothing(source, monkeypatch):
    poses = retarget(builtin_motion("dance")[:11], source.subject.pose)
    renderer = Renderer(source.body, poses)
    with threadpool_limits(1, "blas"):  # as in a batch, since more threads round differently
        backwards = [renderer(frame).pixels for frame in reversed(range(11))][::-1]
    sizes = []

    def work(frames):
        sizes.append(len(frames))
        if len(frames) > 2:
            raise torch.OutOfMemoryError
        return [renderer(frame).pixels for frame in frames]

    batched = list(devices.in_batches(work, 11, torch.device("cuda")))  # the device only sets the batch size
    assert max(sizes) == 8 and all(torch.equal(*pair) for pair in zip(batched, backwards, strict=True))


def test_absent_frames_show_the_background(source):
    poses = builtin_motion("wave")[:6]
    poses.scores[2:4] = 0
    pictures = list(animate(source, poses, Staging()).pictures())
    assert [np.array_equal(picture, source.plate) for picture in pictures] == [False, False, True, True, False, False]


def test_widening_holds_raised_arms(parser):
    source = Source(study(read_picture(SAMPLE)[160:920, 190:530], parser))
    for widen in (False, True):
        alpha = next(
            animate(source, builtin_motion("dance")[200:], Staging(widen=widen, transparent=True, scale=1)).pictures()
        )[..., 3]
        assert (alpha[0].any() or alpha[:, [0, -1]].any()) != widen


def test_by_default_nothing_is_cut_off(parser):
    source = Source(study(read_picture(SAMPLE)[140:940, 170:550], parser))
    pictures = animate(source, builtin_motion("dance")[::12], Staging(transparent=True)).pictures()
    covered = np.any([picture[..., 3] for picture in pictures], 0)
    assert covered.shape == (800, 380)
    assert not covered[[0, -1]].any() and not covered[:, [0, -1]].any()
    assert covered.any(0).mean() > 0.8


def test_a_half_body_gets_no_legs(parser):
    source = Source(study(read_picture(SAMPLE)[120:560], parser))
    drawn_bones = source.body.skin.bones[source.body.faces, 0]
    assert not np.isin(drawn_bones, [side.foot for side in bones.SIDES]).any()
    alpha = next(animate(source, builtin_motion("dance")[75:], Staging(transparent=True)).pictures())[..., 3]
    assert size_of(alpha) == (720, 440) and alpha[-1].sum() > 80 * 255


@pytest.mark.parametrize("name", ["street_purple_long_skirt.jpg", "street_floral_gown.jpg", "street_white_dress.jpg"])
def test_a_skirt_is_one_sheet_that_follows_both_legs(name):
    source = still(name)
    poses = wide_step(source)
    left, right = (poses.points[0, side.leg[:2]].T @ [0.4, 0.6] for side in sk.SIDES)
    x, y, _ = np.linspace(left, right, 30).round().astype(int).T
    assert select(labels_of(source, poses, 0)[y, x], (Label.SKIRT, Label.DRESS)).all()


@pytest.mark.parametrize(
    "name", ["ai_woman_blue_tracksuit.jpg", "street_man_green_workwear.jpg", "photo_man_red_jacket.png"]
)
def test_hands_come_out_of_pockets_and_take_no_cloth(name):
    source = still(name)
    poses = wide_step(source)
    labels, torso = labels_of(source, poses, 0), source.subject.pose.body_sizes()[0]
    rows, columns = np.indices(labels.shape)
    assert select(labels[rows > poses.points[0, sk.MID_HIP, 1] - 0.3 * torso], ARMS).sum() < 0.003 * torso**2
    for side in sk.SIDES:
        near = labels[abs(columns + 1j * rows - to_complex(poses.points[0, side.wrist])) < 0.4 * torso]
        assert select(near, ARMS).sum() > 0.012 * torso**2 and (near == Label.TROUSERS).sum() < 0.002 * torso**2


def test_raised_sleeves_stay_on_the_arms(parser):
    frame = next(open_clip(shared("clips/train/qigong_bamboo_blue.mp4")).part(range(920, 921)).frames())
    source = Source(study(frame, parser))
    picture = next(animate(source, source.subject.pose, Staging(retarget=False)).pictures())
    for side in sk.SIDES:
        elbow = source.subject.pose.points[0, side.elbow]
        assert abs(patch(picture, elbow, 3) - patch(frame, elbow, 3)).max() < 15


def test_a_bag_hangs_from_its_hand_in_one_piece():
    source = still("photo_woman_hat_bag.png")
    poses = wide_step(source)
    bag, original = labels_of(source, poses, 0) == Label.BAG, source.subject.labels == Label.BAG
    (y, x), wrist = np.argwhere(bag).mean(0), poses.points[0, sk.R_WRIST]
    assert bag.sum() == pytest.approx(original.sum(), rel=0.2) and y - wrist[1] > 1.5 * abs(x - wrist[0])


@pytest.mark.parametrize(
    "name",
    [
        "photo_man_red_jacket.png",
        "street_camel_coat.jpg",
        "ai_half_woman_polo.jpg",
        "char_cat_in_suit.png",
        "char_armoured_knight.png",
    ],
)
def test_a_still_comes_back_in_its_own_pose(name):
    scores, is_human = own_pose_scores(still(name)), not name.startswith("char_")
    assert scores["psnr"] > 30 and scores["overlap"] > (0.97 if is_human else 0.93)


@pytest.mark.parametrize("name", ["photo_man_red_jacket.png", "street_white_dress.jpg", "street_camel_coat.jpg"])
def test_clothed_stays_clothed_from_behind(name):
    source = still(name)
    poses = turned(source.subject.pose, np.array([180]))
    neck, hips = poses.points[0, [sk.NECK, sk.MID_HIP], :2]
    x, y = np.linspace(neck, hips, 30)[4:].round().astype(int).T
    labels = labels_of(source, poses, 0)[y, x]
    assert labels.all() and not select(labels, SKIN).any()


def test_a_jackets_back_has_none_of_the_shirt_within_it():
    source = still("photo_man_red_jacket.png")
    poses = turned(source.subject.pose, np.array([180]))
    x, y = (poses.points[0, [sk.NECK, sk.MID_HIP], :2].mean(0)).astype(int)
    red, green, _, _ = drawn(source, poses)[0][y - 60 : y + 60, x - 30 : x + 30].reshape(-1, 4).T.astype(int)
    assert (red > green + 60).all()


def test_long_hair_falls_down_the_back():
    source = still("street_floral_gown.jpg")
    poses = turned(source.subject.pose, np.array([180]))
    x, y = poses.points[0, sk.NECK, :2].astype(int)
    assert labels_of(source, poses, 0)[y + 10, x] == Label.HAIR


def test_trousers_that_are_labelled_a_bag_stay_on_the_legs(source):
    labels = np.where(source.subject.labels == Label.TROUSERS, np.uint8(Label.BAG), source.subject.labels)
    mislabelled = Source(replace(source.subject, labels=labels))
    poses = wide_step(source)
    assert difference(drawn(mislabelled, poses)[0], drawn(source, poses)[0]) < 0.3


@pytest.mark.parametrize("seed", range(6))
def test_any_labels_give_a_whole_body(source, seed):
    """Labels may be wired in, so the wildest must still work."""
    random, subject = np.random.default_rng(seed), source.subject
    table = random.integers(1, len(Label), 256).astype(np.uint8) if seed else np.zeros(256, np.uint8)
    scrambled = Source(replace(subject, labels=table[subject.labels] * (subject.labels > 0)))
    poses = wide_step(source)
    picture = drawn(scrambled, poses)[0]
    assert min(patch(picture, poses.points[0, joint], 1)[3] for joint in sk.LIMB_JOINTS) > 240


def test_a_mask_that_misses_the_pose_is_refused_by_name(source):
    matte = np.zeros_like(source.subject.matte)
    matte[5:60, 5:40] = 1
    subject = replace(source.subject, matte=matte, labels=np.uint8(4 * matte), name="corner.png")
    with pytest.raises(MotionError, match=r"corner\.png: no body fits"):
        Source(subject).prepare(plate=False)


def test_a_wide_cape_is_kept_behind_the_body(source):
    subject, (neck, hips) = source.subject, source.subject.pose.points[0, [sk.NECK, sk.MID_HIP], 1].astype(int)
    cape = np.zeros(subject.matte.shape, bool)
    cape[neck + 20 : hips + 90, 10:-10] = True
    cape &= subject.matte < 0.5
    colours = np.where(cape[..., None], np.uint8([20, 160, 60]), subject.colours)
    labels = np.where(cape, np.uint8(Label.SCARF), subject.labels)
    caped = Source(replace(subject, colours=colours, labels=labels, matte=np.maximum(subject.matte, cape)))
    poses = turned(subject.pose, np.array([0, 180]))
    thigh = poses.points[0, [sk.L_HIP, sk.L_KNEE]].mean(0)
    front, behind = (patch(picture, thigh)[:3].argmax() for picture in drawn(caped, poses))
    assert (front, behind) == (2, 1)


@pytest.mark.parametrize("name", ["ai_half_man_denim.jpg", "ai_half_woman_polo.jpg"])
def test_a_half_body_that_rises_is_still_clothed(name):
    source = still(name)
    width, height = source.subject.pose.canvas
    labels = labels_of(source, source.subject.pose.shifted(0, -0.25 * height, (width, height)), 0)
    assert labels[-1].any() and not select(labels[-100:], SKIN).any()


def test_a_bust_in_a_jacket_raises_sleeves(parser):
    source = Source(study(read_picture(shared("stills/photo_man_red_jacket.png"))[:330], parser))
    poses = wide_step(source)
    x, y = poses.points[0, [sk.L_SHOULDER, sk.L_ELBOW, sk.L_ELBOW], :2].mean(0).astype(int)
    assert labels_of(source, poses, 0)[y, x] == Label.UPPER_CLOTHES
