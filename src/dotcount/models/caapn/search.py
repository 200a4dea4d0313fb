"""Looking again at a picture whose heads are doubtful, in the variant that the network knows.

It learned from upright, sharp heads of a few sizes. Any other gets doubtful points, or none.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from dotcount.core.geometry import Array, Size
from dotcount.models.caapn.variants import Variant

LEAST_SIDE = 160
"""No picture is reduced to less."""

_REDUCTIONS = (2, 4, 8, 16)
_LONGEST_PROBE = 2048
"""In pixels, so that asking which way is up costs little beside counting a mosaic."""
_MOST_TO_ENLARGE = 512 * 400
"""Pixels."""
_LEAST_CROWD = 8
"""Heads. A picture with fewer is not enlarged or sharpened, which is slow and breeds false ones."""
_SHARP_EDGE, _SOFT_EDGE = 2.2, 3.5
"""Widths in the network's pixels. A soft photo that is reduced to the first needs no more."""
_TRUSTED = 1.2
"""As a multiple of the sure score. A crowd on its side can pass that score, but not this."""
_GAIN, _MARGIN = 1.1, 0.1
"""Among many variants, one is a little surer by chance."""


def reductions(usual: float, size: Size) -> list[float]:
    """Other scales for a crowd whose heads may be too large."""
    return [usual / by for by in _REDUCTIONS if min(size) * usual / by >= LEAST_SIDE]


def mean_score(scores: Array) -> float:
    """Zero where there are no heads."""
    return float(scores.mean()) if len(scores) else 0.0


def sureness(scores: Array, sure_score: float) -> float:
    """It grows with the number of heads that are sure, and with how sure they are."""
    return float(np.maximum(scores - sure_score, 0).sum())


@dataclass(frozen=True)
class VariantSearch:
    """The search in one picture. It costs nothing more where the first look is trusted."""

    scores: Callable[[Variant], Array]
    """Those of the heads that count in a variant. It is asked more than once for each."""
    edge_width: Callable[[], float]
    """In the picture's pixels."""
    size: Size
    usual: float
    sure_score: float

    def best(self) -> Variant:
        """The variant to count in."""
        best = self._scaled(turns=0)
        for rivals in (self._turned, self._enlarged, self._sharpened):
            if self.trusts(best):
                break
            rival = self._surest([best, *rivals(best)])
            if self._sureness(rival) > _GAIN * self._sureness(best) + _MARGIN:
                best = rival
        return best

    def trusts(self, variant: Variant) -> bool:
        """Whether its heads are so sure that no other variant is tried."""
        return mean_score(self.scores(variant)) >= _TRUSTED * self.sure_score

    def _scaled(self, turns: int) -> Variant:
        first = Variant(self.usual, turns)
        if mean_score(self.scores(first)) >= self.sure_score:
            return first
        return self._surest([first, *(Variant(scale, turns) for scale in self._reductions)])

    def _turned(self, best: Variant) -> list[Variant]:
        """Small copies tell which way is up, and only a promising one is seen at full size."""
        longest = max(self.size)
        scales = [s for s in self._reductions or [self.usual] if s * longest <= _LONGEST_PROBE]
        if not scales:
            return []
        probe = self._surest(Variant(scale, turns) for turns in (1, 2, 3) for scale in scales)
        is_promising = self._sureness(probe) > self._sureness(best) / 2
        return [self._scaled(probe.turns)] if is_promising else []

    def _enlarged(self, best: Variant) -> list[Variant]:
        is_crowd = best.scale == self.usual and self._is_crowd(best)
        is_small = self.size[0] * self.size[1] * self.usual**2 <= _MOST_TO_ENLARGE
        if not (is_small and (is_crowd or min(self.size) < LEAST_SIDE)):
            return []
        return [Variant(2 * self.usual, best.turns, sharpened) for sharpened in (False, True)]

    def _sharpened(self, best: Variant) -> list[Variant]:
        if not self._is_crowd(best) or (edge := self.edge_width()) * self.usual < _SOFT_EDGE:
            return []
        scales = (s for s in (self.usual, *self._reductions) if edge * s > _SHARP_EDGE)
        return [Variant(scale, best.turns, is_sharpened=True) for scale in scales]

    def _is_crowd(self, variant: Variant) -> bool:
        return len(self.scores(variant)) >= _LEAST_CROWD

    @property
    def _reductions(self) -> list[float]:
        return reductions(self.usual, self.size)

    def _surest(self, variants: Iterable[Variant]) -> Variant:
        return max(variants, key=self._sureness)

    def _sureness(self, variant: Variant) -> float:
        return sureness(self.scores(variant), self.sure_score)
