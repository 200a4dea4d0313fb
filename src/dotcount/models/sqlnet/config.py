"""Settings of the few-shot counter. Defaults are the paper's where it gives one."""

from itertools import product
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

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


class SqlnetNetwork(Settings):
    """The exemplar encoder, the correlation and the heads."""

    stride: PositiveInt = 16
    """The side of a grid cell: the backbone's patch size, or the stride of its last stage."""
    width: PositiveInt = 1024
    attention_heads: PositiveInt = 8
    dropout: Share = 0.1

    hierarchical: bool = True
    """Pool examples from every level of the backbone, not the last alone."""
    exemplar_layers: NonNegativeInt = 1
    exemplar_mlp: PositiveInt = 1280
    size_prompt: Literal["equifrequent", "uniform", "none"] = "equifrequent"
    size_bins: PositiveInt = 20

    query_levels: Literal["last", "all"] = "last"
    position_width: NonNegativeInt = 256
    correlation_layers: NonNegativeInt = 2
    correlation_mlp: PositiveInt = 1024
    channel_correlation: bool = True

    head: Literal["localization", "density"] = "localization"
    """A density head is the paper's ablation. It marks no points, so it can only be evaluated."""
    head_width: PositiveInt = 256
    anchors: PositiveInt = 4
    offset_scale: PositiveFloat = 100.0
    size_scale: PositiveFloat = 100.0
    size_reference: Literal["scale", "examples"] = "scale"
    """Sizes are multiples of `size_scale`, or powers of e times the examples' mean size."""

    stem_width: NonNegativeInt = 0
    """The width of a small trained network on the pixels, an extra level. Not in the paper."""
    similarity_width: NonNegativeInt = 0
    """The width of the branch on plain cosine similarities. Not in the paper."""
    similarity_depth: NonNegativeInt = 3
    context_depth: NonNegativeInt = 0
    """Dilated blocks that end that branch, and let it take in large and long objects."""
    detail_width: NonNegativeInt = 0
    """The width of a further level at half the stride. Not in the paper."""
    verifier_width: NonNegativeInt = 0
    """The width of a network in which the candidates see each other. Not in the paper."""
    appearance_dropout: Share = 0.0
    """How often training hides the correlation, leaving the heads the similarities alone."""

    @model_validator(mode="after")
    def _check_widths(self) -> Self:
        if self.width % (2 * self.attention_heads) or self.position_width % (
            4 * self.attention_heads
        ):
            raise ValueError(
                "width must be a multiple of 2, and position_width of 4, times attention_heads"
            )
        if (self.stem_width or self.detail_width) and self.stride % 2:
            raise ValueError("the stem and the detail level need an even stride")
        if self.detail_width and not (self.similarity_width and self.anchors == 4):
            raise ValueError("the detail level needs the similarity branch, and four anchors")
        return self

    def can_start_from(self, parent: Settings) -> bool:
        """Whether a trained network's weights fit this one, which may have further branches."""
        # A verifier reads every level, so it fits no network with one more.
        bare = {"verifier_width": 0}
        widths: list[dict[str, int]] = [{}, bare, bare | {"detail_width": 0}]
        smaller = product(widths, range(self.context_depth + 1))
        changes = (width | {"context_depth": depth} for width, depth in smaller)
        return any(parent == self.model_copy(update=change) for change in changes)


class SqlnetCounting(Tiling):
    """From a picture and its examples to points."""

    tile_cells: PositiveInt = 96
    margin_cells: NonNegativeInt = 6
    height: PositiveInt | None = None
    """Resize every picture to this height, as the paper does, instead of by its examples."""
    example_side: PositiveFloat = 36.0
    """Resize so that the examples are about this many pixels across."""
    enlarged_side: PositiveFloat | None = None
    """Smaller examples are enlarged no further, since that adds time and no detail."""
    threshold: Share = 0.5
    merge_radius: NonNegativeFloat = 0.0
    """Proposals this close, as a share of their size, are one object and add their scores."""
    found_examples: NonNegativeInt = 0
    """With under two boxes in the picture, ask again with this many detections as examples."""
    verify: bool = False
    """Let the verifier correct the head's scores. It fits only the head that it learned from."""

    _migrate = retired("kind_channels")


class SqlnetData(Augmentation):
    """Training views, and the queries put to them."""

    crop: PositiveInt | None = None
    """The side of a view. With None, it is the whole picture at `counting.height`."""
    object_side: Range = (24.0, 56.0)
    """A crop is scaled so that its objects are this many pixels across."""
    zoom: Annotated[float, Field(ge=1)] = 1.0
    """In twins of different pictures, objects differ in size by up to this factor."""
    ground_share: Share = 0.0
    """The share of photos' second twins that are cut anywhere, and so may show only ground."""
    slant_share: Share = 0.0
    """The share of photos that are stretched, and turned by any angle, to give long things."""
    tint_share: Share = 0.0
    """The share of photos in which a part of one kind gets another colour, and is another kind."""
    views: PositiveInt | None = None
    """Draw at most this many views, and keep the frozen backbone's features of each on disk."""
    pasted_share: Share = 0.0
    """The share of views that are pasted scenes, where cut-outs are given."""
    look_alike_share: Share = 0.1
    """The share of pasted scenes with two kinds that differ in only one trait."""
    examples: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (3,)
    """A query's number of examples is drawn from these."""
    box_jitter: NonNegativeFloat = 0.0
    counter_example_share: Share = 0.0
    twin_share: Share = 0.0
    """The share of queries whose examples come from another view of the same things."""
    absent_share: Share = 0.0
    """The share of queries for something that is not in the view."""
    lumped_share: Share = 0.0
    """The share of queries that show two kinds as one, and so ask for both."""
    careless_share: Share = 0.0
    """The share of queries with three or more examples in which one box is badly drawn."""


class SqlnetLoss(Settings):
    """Equations 17 and 19 to 22."""

    match_distance: NonNegativeFloat = 5e-2
    """Eta: the cost of a pixel, against the score."""
    negative: NonNegativeFloat = 0.5
    """Gamma."""
    location: NonNegativeFloat = 2e-4
    """Lambda 1."""
    size: NonNegativeFloat = 5e-5
    """Lambda 2."""
    votes: NonNegativeFloat = 0.0
    """The weight of teaching every anchor on an object its centre and size. Not in the paper."""
    size_targets: Literal["examples", "all"] = "examples"
    """Supervise the sizes of the examples, or of every object that has a box."""
    density_sigma: PositiveFloat = 4.0
    """The spread of each point, in pixels, in a density head's target."""


class SqlnetConfig(Settings):
    """Everything that defines a few-shot model and its training."""

    takes_examples: ClassVar[bool] = True

    architecture: Literal["sqlnet"] = "sqlnet"
    backbone: Backbone
    network: SqlnetNetwork = SqlnetNetwork()
    counting: SqlnetCounting = SqlnetCounting()
    data: SqlnetData = SqlnetData()
    loss: SqlnetLoss = SqlnetLoss()
    schedule: Schedule

    @property
    def graphs(self) -> tuple[str, ...]:
        """Those that it takes to count."""
        return ("encoder", "head", "verifier") if self.counting.verify else ("encoder", "head")

    @property
    def marks_points(self) -> bool:
        """False for the density head of the paper's ablation, which says only how many."""
        return self.network.head != "density"

    @property
    def size_multiple(self) -> int:
        """Pictures are padded to a multiple of this."""
        return self.network.stride

    def fine_tuning_settings(self) -> dict[str, Any]:
        """What changes for a user's own kinds, whose labels say what one kind is."""
        if not self.data.views:
            return {"counting.verify": False}
        # The kinds may differ only in colour or direction, and are to be counted apart.
        blurring = ("lumped", "recolour", "grey", "turn", "slant", "tint")
        return {f"data.{name}_share": 0.0 for name in blurring} | {
            "counting.verify": False,
            "data.views": min(self.data.views, 2000),  # Their features take 2.4 GB of disk.
            "data.twin_share": 0.7,  # Default examples come from other pictures.
        }

    @model_validator(mode="after")
    def _check_views(self) -> Self:
        data, stride = self.data, self.network.stride
        if data.crop is None and (self.counting.height is None or self.schedule.batch_size > 1):
            raise ValueError("without data.crop, set counting.height and a batch size of 1")
        if self.counting.verify and not self.network.verifier_width:
            raise ValueError("counting.verify needs a network with a verifier_width")
        if data.crop and data.crop % stride:
            raise ValueError(f"data.crop must be a multiple of {stride}")
        if data.views and not (data.crop and self.backbone.frozen_stride >= stride):
            raise ValueError("data.views needs data.crop and a wholly frozen backbone")
        return self
