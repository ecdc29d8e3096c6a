from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from support import SAMPLE, difference, patch, shared, turned

from motion_core.common import devices, resampling
from motion_core.common.arrays import to_complex
from motion_core.common.imaging import size_of
from motion_core.common.resampling import as_texture, fetch
from motion_core.media.pictures import read_picture
from motion_core.media.reading import open_clip
from motion_core.motion.builtin import builtin_motion
from motion_core.motion.retargeting import retarget
from motion_core.motionformer.config import PRESETS
from motion_core.motionformer.network import MotionFormer, load_motionformer
from motion_core.motionformer.transfer import Transfer
from motion_core.parsing.labels import ARMS, Label, select
from motion_core.pipeline import Source, Staging, animate, transfer
from motion_core.pose import skeleton as sk
from motion_core.reenactment.cutout.layers import FRONT
from motion_core.reenactment.cutout.rendering import Renderer
from motion_core.subject import study

CPU = torch.device("cpu")
JACKET = np.array([226, 96, 52])


def drawn(source, poses):
    return list(transfer(source, poses).pictures())


def labels_of(source, poses, frame):
    renderer = Renderer(source.rig, poses, CPU)
    maps, labels = renderer.maps(renderer.pose(frame)), np.zeros(poses.canvas[::-1], np.uint8)
    labels[maps.box.slices] = maps.labels[0]
    return labels


def wide_step(source):
    """Legs apart and arms out, on a canvas with room for them."""
    poses = builtin_motion("wave")[[0]]
    for side, sign in zip(sk.SIDES, (1, -1), strict=True):
        for root, joints, degrees in ((side.hip, side.leg[1:] + side.foot, 22), (side.shoulder, side.arm[1:], 100)):
            flat = to_complex(poses.points[0, joints] - poses.points[0, root]) * np.exp(
                -1j * sign * np.radians(degrees)
            )
            poses.points[0, joints, :2] = poses.points[0, root, :2] + np.stack([flat.real, flat.imag], -1)
    width, height = source.subject.pose.canvas
    return retarget(poses, source.subject.pose).shifted(height // 2, 40, (width + height, height + 80))


def test_the_rest_pose_gives_the_picture_back(source):
    picture = next(animate(source, source.subject.pose, Staging(retarget=False)).pictures())
    inside = cv2.erode(source.subject.matte, np.ones((3, 3))) > 0.99
    assert difference(picture[inside], source.subject.picture[inside]) < 1.5
    assert difference(picture, source.subject.picture) < 0.6


def test_the_flow_points_at_what_is_drawn(source):
    renderer = Renderer(source.rig, retarget(builtin_motion("dance"), source.subject.pose), CPU)
    rendering, maps = renderer(75), renderer.maps(renderer.pose(75))
    solid, shown = rendering.pixels[..., 3] > 252, maps.visibility[0] > 0.99
    for picture, places, where in (
        (source.rig.atlas[..., FRONT], maps.flow, solid),
        (source.subject.colours, maps.origin - 0.5, shown),
    ):
        fetched = fetch(as_texture(picture, CPU), places).float()
        assert (fetched - rendering.pixels[..., :3])[where].abs().mean() < 2.5
    assert 0.6 < maps.visibility[0, solid].mean() < 1


def test_the_gpus_resampling_agrees_with_the_cpus(source, monkeypatch):
    poses, network = turned(source.subject.pose, np.array([0, 70, 150])), load_motionformer("small")
    with_opencv = list(transfer(source, poses, network).render())
    monkeypatch.setattr(resampling, "_on_cpu", lambda _: False)
    for own, other in zip(transfer(source, poses, network).render(), with_opencv, strict=True):
        assert own.box == other.box and difference(own.pixels, other.pixels) < 0.5


def test_tiles_draw_a_turned_and_enlarged_picture_as_one_warp_would(source):
    """The whole body moves rigidly, so no seam between tiles or layers may show."""
    random, rest = np.random.default_rng(0), source.subject.pose
    upright = cv2.cvtColor(drawn(source, rest)[0], cv2.COLOR_RGBA2mRGBA)
    for scale, degrees in zip(random.uniform(0.9, 2.5, 4), random.uniform(-25, 25, 4), strict=True):
        matrix, points = cv2.getRotationMatrix2D((180, 240), degrees, scale), rest.points * np.float32(scale)
        points[..., :2] = (rest.points[..., :2] - 0.5) @ matrix[:, :2].T + matrix[:, 2] + 0.5
        picture = cv2.cvtColor(drawn(source, replace(rest, points=points))[0], cv2.COLOR_RGBA2mRGBA)
        assert difference(picture, cv2.warpAffine(upright, matrix, rest.canvas)) < 1


def test_the_gpus_path_runs_without_reading_a_tensor(source):
    """The meta device has no data, so any synchronisation with it would raise."""
    poses, device = turned(source.subject.pose, np.array([0, 70])), torch.device("meta")
    draw = Transfer(
        MotionFormer(PRESETS["small"]).to(device), source.subject, Renderer(source.rig, poses, device), poses
    )
    assert all(each.pixels.is_meta and each.pixels.shape[1::-1] == each.box.size for each in draw([0, 1]))


def test_a_dance_stays_in_one_piece_with_every_joint_covered(source):
    poses = retarget(builtin_motion("dance")[::10], source.subject.pose)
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
    renderer = Renderer(source.rig, poses, CPU)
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
        alpha = next(animate(source, builtin_motion("dance")[200:], Staging(widen=widen, transparent=True)).pictures())[
            ..., 3
        ]
        assert (alpha[0].any() or alpha[:, [0, -1]].any()) != widen


def test_a_half_body_gets_no_legs(parser):
    source = Source(study(read_picture(SAMPLE)[120:560], parser))
    assert not [layer.bone for layer in source.rig.layers if layer.bone.endswith(("shin", "foot"))]
    alpha = next(animate(source, builtin_motion("dance")[75:], Staging(transparent=True)).pictures())[..., 3]
    assert size_of(alpha) == (720, 440) and alpha[-1].sum() > 80 * 255


@pytest.mark.parametrize("name", ["street_purple_long_skirt.jpg", "street_floral_gown.jpg", "street_white_dress.jpg"])
def test_a_skirt_is_one_sheet_that_follows_both_legs(name, parser):
    source = Source(study(read_picture(shared(f"stills/{name}")), parser))
    poses = wide_step(source)
    left, right = (poses.points[0, side.leg[:2]].T @ [0.4, 0.6] for side in sk.SIDES)
    x, y, _ = np.linspace(left, right, 30).round().astype(int).T
    assert select(labels_of(source, poses, 0)[y, x], (Label.SKIRT, Label.DRESS)).all()


@pytest.mark.parametrize(
    "name", ["ai_woman_blue_tracksuit.jpg", "street_man_green_workwear.jpg", "photo_man_red_jacket.png"]
)
def test_hands_come_out_of_pockets_and_take_no_cloth(name, parser):
    source = Source(study(read_picture(shared(f"stills/{name}")), parser))
    poses = wide_step(source)
    labels, torso = labels_of(source, poses, 0), source.rig.torso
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


def test_a_bag_goes_with_its_hand_in_one_piece(parser):
    source = Source(study(read_picture(shared("stills/photo_woman_hat_bag.png")), parser))
    bag, original = labels_of(source, wide_step(source), 0) == Label.BAG, source.subject.labels == Label.BAG
    assert source.rig.bag_joint == sk.R_WRIST and bag.sum() == pytest.approx(original.sum(), rel=0.15)


def test_a_hand_that_the_picture_cuts_is_rebuilt_and_not_drawn_out(parser):
    rig = Source(study(read_picture(SAMPLE)[120:550], parser)).rig
    reaches = [layer.profile.rows[-1] / rig.torso for layer in rig.layers if layer.bone.endswith("hand")]
    assert len(reaches) == 2 and max(reaches) < 0.4
