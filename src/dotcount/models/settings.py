"""Settings that both methods have."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("the lower end comes first")
    return pair


Share = Annotated[float, Field(ge=0, le=1)]
Range = Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_ordered)]


def retired(name: str) -> Any:
    """A validator that drops a setting which model folders of dotcount 0.1 hold."""

    def drop(stored: object) -> object:
        if not isinstance(stored, dict):
            return stored
        return {key: value for key, value in stored.items() if key != name}

    return model_validator(mode="before")(staticmethod(drop))


class Settings(BaseModel):
    """An immutable group of settings, in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Backbone(Settings):
    """The pretrained feature extractor."""

    name: str
    """A timm model, or `facebook/dinov2-small`."""
    pretrained: bool = True
    weights: str | None = None
    """A local file to start from, in place of the published weights."""
    frozen_stride: NonNegativeInt = 0
    """The stages up to this stride are not trained."""
    blocks: tuple[PositiveInt, ...] = ()
    """For a vision transformer, the blocks to read, counted from 1."""


class Schedule(Settings):
    """The optimizer and the length of a run."""

    steps: PositiveInt
    batch_size: PositiveInt
    optimizer: Literal["adam", "adamw", "soap"] = "adamw"
    """SOAP is that of the `pytorch-optimizer` package."""
    learning_rate: PositiveFloat
    backbone_rate: PositiveFloat = 1.0
    """The backbone's learning rate, as a multiple of the rest's."""
    fine_tuning_rate: PositiveFloat = 0.2
    """The learning rate when starting from a trained model, as a multiple of the usual one."""
    weight_decay: NonNegativeFloat = 0.0
    warmup: Share = 0.0
    least_warmup_steps: PositiveInt = 1
    """The warm-up is a share of the run, but however short the run, it takes this many steps."""
    decay: Literal["cosine", "none"] = "cosine"
    precision: Literal["fp32", "bf16", "auto"] = "fp32"
    """Of the forward pass. `auto` is bfloat16 where the processor has instructions for it."""
    gradient_clip: PositiveFloat | None = None
    averaging: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """The decay of the moving average of the weights that is validated and kept."""
    fixed_statistics: Share = 0.0
    """The closing share of the run in which batch normalization uses its stored statistics."""
    validations: PositiveInt = 5
    validation_images: PositiveInt | None = None
    """Validate on at most this many pictures."""
    keep: Literal["best", "last"] = "best"
    """Which weights become the model: those with the least validation MAE, or the final ones.

    With `best`, a trained model's own weights stay unless the run's beat them.
    """


class Augmentation(Settings):
    """How training pictures are drawn and varied."""

    set_weights: tuple[PositiveFloat, ...] = ()
    """How often each training set is drawn. By default, by the root of its size."""
    fraction: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the training pictures to use."""
    flip: bool = True
    turn_share: Share = 0.0
    """The share of crops from photos that are turned by one, two or three right angles."""
    colour_jitter: Share = 0.0
    recolour_share: Share = 0.0
    """The share of pictures whose colour channels are shuffled."""
    grey_share: Share = 0.0
    blur_share: Share = 0.0


class Tiling(Settings):
    """How a picture too large for one pass is cut up. Both figures are in grid cells."""

    tile_cells: PositiveInt
    margin_cells: NonNegativeInt
    """The least context around each cell that a tile owns."""
