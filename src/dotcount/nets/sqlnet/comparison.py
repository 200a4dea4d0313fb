"""How a lineup's members differ. Nothing here is learned, so it carries over to new kinds."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import normalize

from dotcount.models.sqlnet.descriptors import LAYOUT_PARTS, TONES

_LEAST_ANGLE, _LEAST_TONE, _LEAST_RATIO = 0.01, 0.02, 0.05
"""Added to differences before the logarithm. Smaller ones are noise."""
_FAR = 10.0
_CONTACTS = 9
_USUAL_DIFFERENCE, _USUAL_TONE, _USUAL_ANGLE = -1.5, -2.0, -1.0
"""Taken from those features, so that they lie near zero as the others do."""


class Comparison(NamedTuple):
    """What the verifier reads. Each has a row for each candidate."""

    facts: Tensor
    """The first is the logit of the candidate's score."""
    to_examples: Tensor
    """[candidates, examples, differences + 1]. The last value is the example's sign."""
    to_peers: Tensor
    """[candidates, peers, differences]."""
    to_neighbours: Tensor
    """[candidates, neighbours, contacts]."""
    peers: Tensor
    """[candidates, peers]: their rows. A candidate's own row stands for none."""
    neighbours: Tensor


class Widths(NamedTuple):
    """Of a `Comparison`'s features."""

    facts: int
    differences: int
    contacts: int = _CONTACTS

    @classmethod
    def of(cls, levels: int) -> Self:
        """For an encoder with so many levels."""
        angles, tones, shapes = 2 * levels + 5, 2 * TONES, 3
        differences, contrasts = angles + tones + shapes, levels + tones
        scores_and_showing = 3
        return cls(scores_and_showing + shapes + 2 * contrasts + 6 * differences, differences)


class _Looks(NamedTuple):
    """Descriptors, taken apart. Each list has a unit vector for each row and level."""

    bodies: list[Tensor]
    rings: list[Tensor]
    reliefs: list[Tensor]
    """What sets a body apart from its ring."""
    layout: Tensor
    tones: Tensor
    shape: Tensor
    """The logarithms of the mean side, the aspect and the short side."""

    @classmethod
    def of(cls, descriptors: Tensor, sizes: Tensor, channels: Sequence[int]) -> Self:
        levels = len(channels)
        *means, parts, tones = descriptors.split(
            [*channels, *channels, LAYOUT_PARTS * channels[0], 3 * TONES], dim=1
        )
        bodies, rings = means[:levels], means[levels:]
        parts = parts.unflatten(1, (LAYOUT_PARTS, -1))
        width, height = sizes.log().unbind(1)
        return cls(
            [normalize(body) for body in bodies],
            [normalize(ring) for ring in rings],
            [normalize(body - ring) for body, ring in zip(bodies, rings, strict=True)],
            normalize((parts - parts.mean(1, keepdim=True)).flatten(1)),
            tones.unflatten(1, (TONES, 3)),
            torch.stack([(width + height) / 2, (width - height).abs(), width.minimum(height)], 1),
        )

    def take(self, rows: Tensor) -> Self:
        bodies, rings, reliefs = ([level[rows] for level in each] for each in self[:3])
        return type(self)(
            bodies, rings, reliefs, self.layout[rows], self.tones[rows], self.shape[rows]
        )

    def differences(self, others: Self) -> Tensor:
        """[rows, others, differences], on a logarithmic scale."""
        second = min(1, len(self.bodies) - 1)
        pairs = [
            *zip(self.bodies + self.reliefs, others.bodies + others.reliefs, strict=True),
            (self.layout, others.layout),
            (self.rings[-1], others.rings[-1]),
            *((self.bodies[level], others.rings[level]) for level in (0, second, -1)),
        ]
        cosines = torch.stack([own @ other.T for own, other in pairs], dim=2)
        tones = _tone_distances(self.tones[:, None] - others.tones)
        shapes = ((self.shape[:, None] - others.shape).abs() + _LEAST_RATIO).log()
        return torch.cat([_angles(cosines), tones, shapes], dim=2)

    def contrasts(self) -> Tensor:
        """[rows, contrasts]: how far each stands out from the ground round it."""
        pairs = zip(self.bodies, self.rings, strict=True)
        cosines = torch.stack([(body * ring).sum(1) for body, ring in pairs], dim=1)
        earlier = torch.cat([self.tones[:, 2:3], self.tones[:, :-1]], dim=1)
        return torch.cat([_angles(cosines), _tone_distances(self.tones - earlier)], dim=1)


def compare(
    channels: Sequence[int],
    examples: Tensor,
    sizes: Tensor,
    signs: Tensor,
    candidates: Tensor,
    places: Tensor,
    scores: Tensor,
    peers: Tensor,
    neighbours: Tensor,
) -> Comparison:
    """Compare a `Lineup`'s candidates with its examples and with each other."""
    shown = _Looks.of(examples, sizes, channels)
    found = _Looks.of(candidates, places[:, 2:4], channels)
    wanted, rows = (signs > 0).float(), torch.arange(scores.shape[0], device=scores.device)
    to_examples, to_peers = found.differences(shown), found.differences(found.take(peers))

    sureness = scores[:, 0].square()
    peer_weights = (peers != rows[:, None]) * sureness[peers]
    nearest, nearest_counter = (
        (to_examples + _FAR * (1 - chosen[:, None])).amin(1) for chosen in (wanted, 1 - wanted)
    )
    from_examples, from_peers = _mean(to_examples, wanted), _mean(to_peers, peer_weights)
    usual, usual_nearest = _mean(from_peers, sureness), _mean(nearest, sureness)
    apart = wanted * wanted[:, None] * (1 - torch.diag_embed(torch.ones_like(wanted)))
    spread = _mean((shown.differences(shown) - usual).flatten(0, 1), apart.flatten())
    contrasts = found.contrasts()
    own = [
        scores.logit(eps=0.005),
        places[:, 4:],
        found.shape - _mean(shown.shape, wanted),
        contrasts - _mean(shown.contrasts(), wanted),
        contrasts - _mean(contrasts, sureness),
        nearest - usual_nearest,
        from_examples - usual,
        from_peers - usual,
        (nearest_counter - nearest).tanh() * (1 - wanted.amin(0)),
        (spread + torch.zeros_like(nearest)),
        (usual - _USUAL_DIFFERENCE + torch.zeros_like(nearest)),
    ]
    marks = signs[:, None] + torch.zeros_like(to_examples[..., :1])
    return Comparison(
        torch.cat(own, dim=1),
        torch.cat([to_examples - usual, marks], dim=2),
        to_peers - usual,
        _contacts(places, found, neighbours),
        peers + torch.zeros_like(rows[:, None]),
        neighbours,
    )


def _contacts(places: Tensor, found: _Looks, neighbours: Tensor) -> Tensor:
    """How a candidate's box lies to each of its neighbours', and whether they look the same."""
    own, other = places[:, None, 2:4], places[neighbours, 2:4]
    gap = (places[:, None, :2] - places[neighbours, :2]).abs()
    shared = ((own + other) / 2 - gap).clamp(min=0).minimum(own.minimum(other))
    areas = [each[..., :1] * each[..., 1:] for each in (shared, own, other)]
    tones = _tone_distances(found.tones[:, None, 1:2] - found.tones[:, 1:2][neighbours])
    looks = (found.bodies[0], found.reliefs[-1])
    cosines = torch.stack([(each[:, None] * each[neighbours]).sum(2) for each in looks], dim=2)
    contacts = [
        *(2 * areas[0] / area for area in areas[1:]),
        (areas[1] / areas[2]).log(),
        *(((gap / sides).square().sum(2, keepdim=True) + 0.01).log() for sides in (own, other)),
        tones - _USUAL_TONE,
        _angles(cosines) - _USUAL_ANGLE,
    ]
    return torch.cat(contacts, dim=2)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    """Over the last axis but one. With no weight at all, it is zero."""
    return (values * weights[..., None]).sum(-2) / (weights.sum(-1, keepdim=True) + 1e-6)


def _angles(cosines: Tensor) -> Tensor:
    return (1 + _LEAST_ANGLE - cosines).log()


def _tone_distances(steps: Tensor) -> Tensor:
    """[..., tones, opponents] -> [..., distances in hue and then in lightness]."""
    hue, lightness = steps[..., :2].square().sum(-1).sqrt(), steps[..., 2].abs()
    return (torch.cat([hue, lightness], dim=-1) + _LEAST_TONE).log()
