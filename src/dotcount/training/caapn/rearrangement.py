"""Consistency-aware target rearrangement, CTR (Eq. 13, 14 and Procedure 1)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from dotcount.core.geometry import Array


@dataclass(frozen=True)
class Assignment:
    """Indices that pair proposals with true points."""

    matched: Array
    """S1: the positives."""
    matched_targets: Array
    proxies: Array
    """S': proposals that counting would select though matching did not. They stay negatives."""
    proxy_targets: Array
    """G': the true points whose own partners score lowest."""

    @property
    def agreement(self) -> float:
        """The IoU of the proposals that training matches and those that counting selects."""
        matched, proxies = len(self.matched), len(self.proxies)
        return (matched - proxies) / (matched + proxies) if matched else 1.0


def assign(scores: Array, class_costs: Array, distance_costs: Array) -> Assignment:
    """Match proposals to true points, then give the sure but unmatched ones a point to aim for.

    `class_costs` [proposals] is what each one's loss gains if it is made a positive, and
    `distance_costs` is [true points, proposals].
    """
    targets, matched = linear_sum_assignment(distance_costs + class_costs)
    selected = np.argsort(-scores, kind="stable")[: len(matched)]  # S2
    proxies = np.setdiff1d(selected, matched)
    neglected = targets[np.argsort(scores[matched], kind="stable")[: len(proxies)]]
    rows, columns = linear_sum_assignment(distance_costs[np.ix_(neglected, proxies)])
    return Assignment(matched, targets, proxies[columns], neglected[rows])
