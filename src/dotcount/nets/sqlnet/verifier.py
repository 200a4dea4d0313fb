"""The verifier, in which a query's candidates see each other. It is not in the paper.

The head judges each place against the examples alone. So it cannot know how much a kind varies,
that the picture holds a second kind, or that a neighbour has marked the same object.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from dotcount.nets.sqlnet.comparison import Comparison, Widths, compare

_ROUNDS = 2
_HEADS = 4
_LEFT_OUT = -1e4


class _Relation(nn.Module):
    """Attention whose keys and values are both the differences between two members."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        pair = width // 2
        self.differences = nn.Linear(features, pair)
        self.own, self.other = (nn.Linear(width, pair, bias=False) for _ in range(2))
        self.attention = nn.Linear(pair, _HEADS)
        self.out = nn.Linear(_HEADS * pair, width, bias=False)

    def forward(self, states: Tensor, pairs: Tensor, absent: Tensor, rows: Tensor | None) -> Tensor:
        hidden = self.differences(pairs) + self.own(states)[:, None]
        if rows is not None:
            hidden = hidden + embedding(rows, self.other(states))
        hidden = hidden.relu()
        logits = self.attention(hidden).transpose(1, 2) + _LEFT_OUT * absent[:, None]
        # One more logit lets a head attend to nothing.
        shares = nn.functional.pad(logits, (1, 0)).softmax(2)[..., 1:]
        return self.out((shares @ hidden).flatten(1))


class _Round(nn.Module):
    """Each candidate looks at the examples, its peers and its neighbours, and thinks again."""

    def __init__(self, widths: Widths, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.examples = _Relation(widths.differences + 1, width)
        self.peers = _Relation(widths.differences, width)
        self.neighbours = _Relation(widths.contacts, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, states: Tensor, seen: Comparison) -> Tensor:
        normed = self.norm(states)
        own = torch.arange(states.shape[0], device=states.device)[:, None]
        states = (
            states
            + self.examples(normed, seen.to_examples, seen.to_examples[..., -1] == 0, None)
            + self.peers(normed, seen.to_peers, seen.peers == own, seen.peers)
            + self.neighbours(normed, seen.to_neighbours, seen.neighbours == own, seen.neighbours)
        )
        return states + self.mlp(states)


class Judge(nn.Module):
    """Corrects the logits of candidates, perhaps of several lineups. Untrained, it changes none."""

    def __init__(self, widths: Widths, width: int) -> None:
        super().__init__()
        self.facts = nn.Sequential(
            nn.Linear(widths.facts, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.rounds = nn.ModuleList(_Round(widths, width) for _ in range(_ROUNDS))
        self.norm, self.correction = nn.LayerNorm(width), nn.Linear(width, 1)
        for parameter in self.correction.parameters():
            nn.init.zeros_(parameter)

    def forward(self, seen: Comparison) -> Tensor:
        states = self.facts(seen.facts)
        for step in self.rounds:
            states = step(states, seen)
        return seen.facts[:, 0] + self.correction(self.norm(states))[:, 0]


class Verifier(nn.Module):
    """The mean of two judges, which learn from different lessons and so err in different ways."""

    def __init__(self, channels: Sequence[int], width: int) -> None:
        super().__init__()
        self.channels, widths = channels, Widths.of(len(channels))
        self.strict, self.lenient = Judge(widths, width), Judge(widths, width)

    def forward(
        self,
        descriptors: Tensor,
        sizes: Tensor,
        signs: Tensor,
        candidates: Tensor,
        places: Tensor,
        scores: Tensor,
        peers: Tensor,
        neighbours: Tensor,
    ) -> tuple[Tensor]:
        """A batch of one `Lineup` -> the logits of its candidates."""
        lineup = descriptors, sizes, signs, candidates, places, scores, peers, neighbours
        seen = compare(self.channels, *(part[0] for part in lineup))
        return ((self.strict(seen) + self.lenient(seen))[None] / 2,)
