"""Losses of the counting branch. Maps are [B, rows, columns], in heads a cell."""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.ndimage import gaussian_filter
from torch import Tensor

from dotcount.core.geometry import Array
from dotcount.models.caapn.config import CELL
from dotcount.training.point_maps import point_map

_USUAL_DENSITY = 0.25
"""In heads a cell: where a crop weighs 1."""


def part_map(points: Array, rows: int, columns: int, detail: int, sigma: Array | float) -> Array:
    """[rows, columns, detail ** 2]: the heads in each part of a cell, blurred by `sigma` pixels.

    That is one value for all heads, or one for each.
    """
    pixels = np.zeros((rows * CELL, columns * CELL), np.float32)
    sigmas = np.broadcast_to(sigma, len(points))
    for each in np.unique(sigmas):
        pixels += gaussian_filter(point_map(points[sigmas == each], *pixels.shape, side=1), each)
    side = CELL // detail
    parts = pixels.reshape(rows, detail, side, columns, detail, side).sum(axis=(2, 5))
    return parts.transpose(0, 2, 1, 3).reshape(rows, columns, -1)


def cascade_loss(predicted: Tensor, true: Tensor, levels: int) -> Tensor:
    """CCRL (Eq. 6 and 7): count errors over regions of 1, 2, 4... cells a side.

    Each region is weighted by a softmax, over the picture, of the error of the next larger
    region that holds it. Where that error is small, the heads are counted and merely sit in the
    cell next door, which matters less.
    """
    difference = (predicted - true)[:, None]
    cells = difference[0].numel()
    errors = [
        F.avg_pool2d(difference, 2**level, ceil_mode=True, divisor_override=1).abs()
        for level in range(levels)
    ]
    loss = predicted.new_zeros(())
    for level, error in enumerate(errors):
        if level + 1 < levels:
            parents = errors[level + 1].detach()
            weights = parents.flatten(1).softmax(dim=1).view_as(parents)
            weights = F.interpolate(weights, scale_factor=2.0)
            error = error * weights[..., : error.shape[2], : error.shape[3]]
        loss = loss + 2 ** (level + 1) / cells * error.sum() / len(error)
    return loss


def rounding_loss(predicted: Tensor) -> Tensor:
    """Eq. 8, as a mean over cells: the distance of each count from a whole number."""
    return (predicted - predicted.detach().round()).abs().mean()


def poisson_loss(predicted: Tensor, true: Tensor, weights: Tensor | float = 1.0) -> Tensor:
    """Half the Poisson deviance of a cell's parts. Unlike L1, it is least at the mean count."""
    deviance = predicted - true + torch.xlogy(true, true) - true * (predicted + 1e-6).log()
    return (weights * deviance.sum(dim=-1).movedim(0, -1)).mean()


def crop_weights(predicted: Tensor, balance: float, least: float) -> Tensor:
    """[B]: more for a sparse crop. Weighing by the true count would teach an undercount."""
    density = predicted.detach().mean(dim=(1, 2))
    return ((_USUAL_DENSITY + least) / (density + least)) ** balance
