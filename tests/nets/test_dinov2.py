import pytest
import torch
import torch.nn.functional as F

from dotcount.nets.backbones.dinov2 import PATCH, WIDTH, _Embeddings


@pytest.mark.parametrize("grid", [(1, 1), (5, 48), (37, 37), (72, 20)])
def test_position_embeddings_are_resized_bicubically(grid):
    embeddings = _Embeddings().requires_grad_(False)
    trained = embeddings.position_embeddings.normal_(generator=torch.Generator().manual_seed(0))
    embeddings.patch_embeddings["projection"].bias.zero_()
    tokens = embeddings(torch.zeros(1, 3, PATCH * grid[0], PATCH * grid[1]))
    resized = F.interpolate(trained[:, 1:].mT.reshape(1, WIDTH, 37, 37), grid, mode="bicubic")
    torch.testing.assert_close(tokens[:, 1:], resized.flatten(2).mT)
