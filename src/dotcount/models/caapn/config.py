"""Settings of the crowd counter. Defaults are the paper's where it gives one."""

from typing import Any, ClassVar, Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from dotcount.models.settings import (
    Augmentation,
    Backbone,
    Range,
    Schedule,
    Settings,
    Share,
    Tiling,
    retired,
)

CELL = 16
"""The side, in pixels, of the grid on which every level predicts."""

BACKBONE_STRIDE = 32
"""Backbones end here. A coarser map comes from an extra convolution."""

Stride = Literal[8, 16, 32, 64]


class CaapnNetwork(Settings):
    """The feature pyramid, the counting branch and the anchor pyramid."""

    width: PositiveInt = 256
    depth: NonNegativeInt = 2
    residual_blocks: NonNegativeInt = 0
    """After each tower. They start by changing nothing, so a trained model can be given more."""
    anchors: tuple[PositiveInt, ...] = (1, 4, 8)
    """Anchors in a cell at each level."""
    strides: tuple[Stride, ...] = (8, 16, 32)
    """The pyramid map that each level reads."""
    count_stride: Stride = 16
    """The pyramid map that the counting branch reads."""
    count_detail: Literal[1, 2, 4, 8] = 1
    """The counting branch divides each side of a cell into this many parts. Not in the paper."""
    anchor_positions: Literal["kmeans", "even"] = "kmeans"
    reach: PositiveFloat = 16.0
    """How far, in pixels along each axis, a point can move from its anchor."""
    headroom: PositiveFloat = 1.0
    """A cell asks for this many anchors for each head predicted in it."""

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        if not self.anchors or list(self.anchors) != sorted(set(self.anchors)):
            raise ValueError("anchors must rise from level to level")
        if len(self.anchors) != len(self.strides):
            raise ValueError("anchors and strides need one entry each for every level")
        return self

    def can_start_from(self, parent: Settings) -> bool:
        """Whether a trained network's weights fit this one, which may have further parts."""
        changes = ({"residual_blocks": blocks} for blocks in range(self.residual_blocks + 1))
        return any(parent == self.model_copy(update=change) for change in changes)

    @property
    def deepest_stride(self) -> int:
        """That of the last map that is taken from the backbone."""
        return min(max(CELL, self.count_stride, *self.strides), BACKBONE_STRIDE)

    @property
    def coarsest_stride(self) -> int:
        return max(CELL, self.count_stride, *self.strides)


class CaapnCounting(Tiling):
    """From a picture to points."""

    tile_cells: PositiveInt = 128
    margin_cells: NonNegativeInt = 8
    longest_side: PositiveInt | None = None
    """Larger pictures are reduced to this."""
    pad_to: Literal[16, 32, 64] = 16
    """Pad each side to a multiple of this, or of the network's coarsest stride if that is more."""
    selection: Literal["paper", "global"] = "paper"
    """Keep each cell's rounded count of proposals, or the whole map's."""
    min_score: Share = 0.0
    merge_radius: NonNegativeFloat = 0.0
    """Proposals this close, as a share of the spacing of their cell's heads, are one head."""
    widest_spacing: PositiveFloat = 18.0
    """In pixels. Heads in a sparse cell can still stand side by side."""
    support: Share = 0.0
    """The say that the parts of the count map have in a proposal's score."""
    sure_score: Share = 0.0
    """Where the heads' mean score is under this, or there are none, smaller scales are tried.

    Until it is a fifth higher, the picture is also tried turned, enlarged and sharpened.
    """

    _migrate = retired("presence_score")

    def scale_for(self, size: tuple[int, int]) -> float:
        """The factor that keeps a picture of this size within `longest_side`."""
        return min(1.0, self.longest_side / max(size)) if self.longest_side else 1.0


class CaapnData(Augmentation):
    """Training crops."""

    crop: PositiveInt = 256
    scale: Range = (0.5, 1.5)
    rotation: NonNegativeFloat = 0.0
    """The largest turn, in degrees."""
    focus_share: Share = 0.0
    """The share of crops that are placed on a head, so that fewer show only sky."""
    background_share: Share = 0.0
    """The share of crops taken from pictures with nobody in them, where some are given."""
    head_sides: Range | None = None
    """In pixels. Where heads have boxes, a crop is scaled so that one has a side in this range."""
    mosaic_share: Share = 0.0
    """The share of the crops of heads with boxes that are made of four pictures."""
    camera_share: Share = 0.0
    """The share of crops that are spoiled as by a poor camera."""


class CaapnLoss(Settings):
    """The weight of each term, and the matching."""

    cascade: NonNegativeFloat = 1.0
    cascade_levels: PositiveInt = 5
    rounding: NonNegativeFloat = 1.0
    background: NonNegativeFloat = 0.0
    """A further weight on the heads found in backgrounds, which are few beside a crowd's."""
    balance: Share = 0.0
    """At 0 every head weighs the same, so dense crops decide the step. At 1, every crop does."""
    least_density: PositiveFloat = 0.04
    """In heads a cell. The balance weighs a crop that is sparser than this little more."""
    poisson: NonNegativeFloat = 0.0
    """A Poisson likelihood of the count in each part of a cell, which the paper does not have."""
    poisson_sigma: NonNegativeFloat = 0.0
    """How far, in pixels, that term expects a dot to stray from its head."""
    density: NonNegativeFloat = 0.0
    """Squared error against a Gaussian density map, the paper's ablation of the cascade."""
    density_sigma: PositiveFloat = 8.0
    classification: NonNegativeFloat = 1.0
    distance: NonNegativeFloat = 1.0
    """For a distance of one cell."""
    head_side: PositiveFloat | None = None
    """In pixels. A head whose box is twice this may be marked twice as far off, and so on."""
    match_distance: PositiveFloat = 1.0
    """The weight of distance in the matching, as a multiple of that in the loss."""
    match_cost: Literal["focal", "score"] = "focal"
    """The matching's other term: the focal loss, or the bare score as in P2PNet."""
    focal_alpha: Share = 0.25
    focal_gamma: NonNegativeFloat = 2.0
    rearrangement: bool = True
    proxy_reach: PositiveFloat | None = None
    """Rearrangement pulls no proposal to a point farther than this, in pixels."""


class CaapnConfig(Settings):
    """Everything that defines a crowd model and its training."""

    graphs: ClassVar[tuple[str, ...]] = ("network",)
    takes_examples: ClassVar[bool] = False
    marks_points: ClassVar[bool] = True

    architecture: Literal["caapn"] = "caapn"
    backbone: Backbone
    network: CaapnNetwork = CaapnNetwork()
    counting: CaapnCounting = CaapnCounting()
    data: CaapnData = CaapnData()
    loss: CaapnLoss = CaapnLoss()
    schedule: Schedule

    @property
    def size_multiple(self) -> int:
        """Pictures are padded to a multiple of this."""
        return max(self.counting.pad_to, self.network.coarsest_stride)

    def fine_tuning_settings(self) -> dict[str, Any]:
        """What changes for a user's own kinds, which have their own sizes and are new to it."""
        return {"data.head_sides": None, "data.mosaic_share": 0.0}

    @model_validator(mode="after")
    def _check_crop(self) -> Self:
        if self.data.crop % self.size_multiple:
            raise ValueError(f"data.crop must be a multiple of {self.size_multiple}")
        return self
