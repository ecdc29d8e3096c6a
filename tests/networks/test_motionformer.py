from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F
from support import difference

from motion_core.motion.builtin import builtin_motion
from motion_core.motion.retargeting import retarget
from motion_core.motionformer.attention import StripeAttention
from motion_core.motionformer.config import PRESETS
from motion_core.motionformer.network import MotionFormer, Target, load_motionformer
from motion_core.motionformer.transfer import Transfer
from motion_core.pipeline import transfer
from motion_core.rendering.correction import Correction
from motion_core.rendering.renderer import Renderer
from train.motionformer.losses import mutual_loss


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("stripe", [1, 2, None])
def test_stripe_attention_is_masked_attention(stripe):
    attention, features, context = StripeAttention(16, 4, stripe), torch.randn(2, 6, 4, 16), torch.randn(2, 6, 4, 16)
    for parameter in attention.positions.parameters():
        torch.nn.init.zeros_(parameter)
    query, key, value = (
        each.reshape(2, 24, 4, 4).transpose(1, 2)
        for each in (attention.query(features), *attention.key_value(context).chunk(2, -1))
    )
    bands = torch.stack(torch.meshgrid(torch.arange(6), torch.arange(4), indexing="ij")).flatten(1) // (stripe or 99)
    mask = (bands[:, :, None] == bands[:, None]).repeat_interleave(2, 0)
    plain = torch.softmax((query @ key.mT / 2).masked_fill(~mask, -torch.inf), -1) @ value
    assert torch.allclose(
        attention(features, context), attention.out(plain.transpose(1, 2).reshape(2, 6, 4, 16)), atol=1e-5
    )


def test_the_mutual_loss_grows_with_a_shift():
    features = torch.randn(2, 16, 16, 32)
    losses = [mutual_loss(features, features.roll(shift, 2)).item() for shift in (0, 1, 3)]
    assert losses[0] < 1e-3 < losses[1] < losses[2]


@pytest.mark.parametrize(
    "switch", [{}, {"cross_attention": False}, {"warping": False}, {"generation": False}, {"half_decoder": True}]
)
def test_every_parameter_of_each_ablation_learns(switch):
    network = MotionFormer(replace(PRESETS["small"], size=(48, 64), **switch))
    optimizer = torch.optim.Adam(network.parameters(), 1e-3)
    target = Target(torch.rand(2, 26, 64, 48), torch.rand(2, 5, 64, 48), torch.rand(2, 2, 64, 48))
    for _ in range(3):
        optimizer.zero_grad()
        F.mse_loss(network(torch.rand(2, 3, 64, 48), target).rgba, torch.zeros(2, 4, 64, 48)).backward()
        optimizer.step()
    assert [name for name, parameter in network.named_parameters() if not parameter.grad.any()] == []


def test_untrained_it_reproduces_the_rig(source):
    poses = retarget(builtin_motion("dance")[70:73], source.subject.pose)
    alone, corrected = (
        list(transfer(source, poses, network).render())[1] for network in (None, MotionFormer(PRESETS["small"]))
    )
    inner = corrected.pixels[alone.box.shifted(-corrected.box.left, -corrected.box.top).slices]
    assert abs(inner.astype(int) - alone.pixels).max() <= 1


def test_the_shipped_network_corrects_gently_in_any_batch(source):
    poses = retarget(builtin_motion("dance")[70:73], source.subject.pose)
    network = load_motionformer("small")
    alone, corrected = (list(transfer(source, poses, each).pictures())[1][..., 3] for each in (None, network))
    assert 0 < difference(alone, corrected) < 0.25 * alone.mean()
    draw = Transfer(network, source.subject, Renderer(source.body, poses), poses, torch.device("cpu"))
    assert (draw([0, 1, 2])[1].pixels.float() - draw([1])[0].pixels).abs().mean() < 0.25


def test_the_paper_preset_draws_without_the_rig(source):
    network = MotionFormer(PRESETS["paper"])
    blocks = [
        [sum(type(layer).__name__ == "FeedForward" for layer in stage.modules()) for stage in part.stages]
        for part in (network.source_encoder, network.decoder)
    ]
    assert blocks == [[1, 2, 21], [2, 4, 12]] and network.fusion.rig_detail is None
    picture = next(transfer(source, source.subject.pose, network).pictures())
    assert picture.shape == (480, 360, 4) and picture[240, 180, 3] > 0


def test_what_the_photo_showed_is_never_painted_over():
    rig = torch.zeros(1, 5, 192, 160)
    rig[..., 40:150, 50:110] = 1
    painting = torch.zeros(1, 8, 192, 160).index_fill(1, torch.tensor([2]), 100)
    blend = Correction.of_head(painting, rig).blend[0, 0]
    assert blend[44:146, 54:106].min() == 1 and blend[40].max() < 0.01
