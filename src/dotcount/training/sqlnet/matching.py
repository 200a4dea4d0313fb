"""One-to-one matching of true points to proposals (Eq. 17 and 18)."""

from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from dotcount.core.geometry import Array


def match(true: Array, points: Array, scores: Array, eta: float) -> tuple[Array, Array]:
    """The indices of the true points, and of their proposals, at the least total cost."""
    return linear_sum_assignment(eta * cdist(true, points) - scores)
