import copy

import pytest
import torch

from dotcount.training.soap import Soap


def descend(kind, weight, loss, steps, **group):
    optimizer = kind([{"params": [weight], **group}], lr=0.05)
    decay = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in range(steps):
        optimizer.zero_grad()
        loss(weight).backward()
        optimizer.step()
        decay.step()
    return optimizer


@pytest.mark.parametrize("seed", range(3))
def test_it_beats_adam_where_channels_move_together(seed):
    torch.manual_seed(seed)
    mixing = torch.linalg.qr(torch.randn(12, 12)).Q * torch.logspace(0, -2, 12)
    true = torch.randn(4, 12, 3, 3)

    def loss(kernel):
        pictures = torch.einsum("ij,bjhw->bihw", mixing, torch.randn(16, 12, 6, 6))
        noise = 0.3 * torch.randn(16, 4, 4, 4)
        return (torch.conv2d(pictures, kernel - true) + noise).abs().mean()

    errors = {}
    for kind in (Soap, torch.optim.Adam):
        kernel = torch.zeros_like(true, memory_format=torch.channels_last, requires_grad=True)
        descend(kind, kernel, loss, 300)
        errors[kind] = (kernel - true).norm()
    assert errors[Soap] < errors[torch.optim.Adam] / 3


def test_a_vector_moves_as_in_adamw():
    def loss(vector):
        return (vector - torch.arange(3)).pow(4).sum()

    ours, theirs = (torch.full((3,), 5.0, requires_grad=True) for _ in range(2))
    descend(Soap, ours, loss, 30, weight_decay=0.1)
    descend(torch.optim.AdamW, theirs, loss, 30, weight_decay=0.1, betas=(0.95, 0.99))
    torch.testing.assert_close(ours, theirs)


def test_a_checkpoint_takes_the_same_next_step(tmp_path):
    torch.manual_seed(0)
    weight = torch.randn(3, 4, requires_grad=True)
    optimizer = descend(Soap, weight, lambda w: w.sin().sum(), 7)
    optimizer.param_groups[0]["lr"] = 0.1
    torch.save(optimizer.state_dict(), tmp_path / "state")
    twin = copy.deepcopy(weight)
    resumed = Soap([{"params": [twin]}])
    resumed.load_state_dict(torch.load(tmp_path / "state", weights_only=True))
    for each in (optimizer, resumed):
        each.step()
    assert torch.equal(weight, twin)
