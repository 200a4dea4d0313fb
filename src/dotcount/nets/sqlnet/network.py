"""SQLNet as a whole (Figure 2), with a graph for the picture and others for a query."""

from collections.abc import Sequence
from functools import partial

from torch import Tensor, nn

from dotcount.models.sqlnet.config import SqlnetConfig, SqlnetNetwork
from dotcount.models.sqlnet.pooling import WHOLE
from dotcount.nets.backbones.base import FeatureExtractor
from dotcount.nets.base import ExtraModule, Graph, Network
from dotcount.nets.sqlnet.correlation import Correlation, mean_over_examples
from dotcount.nets.sqlnet.detail import DetailBranch
from dotcount.nets.sqlnet.exemplar_encoder import ExemplarEncoder
from dotcount.nets.sqlnet.image_encoder import ImageEncoder
from dotcount.nets.sqlnet.localization import (
    DensityHead,
    DensityOutput,
    LocalizationHead,
    SqlnetOutput,
)
from dotcount.nets.sqlnet.similarity import SimilarityFusion
from dotcount.nets.sqlnet.verifier import Verifier


class SqlnetHead(nn.Module):
    """HECE, EUQC and SAML: everything that depends on the examples."""

    def __init__(self, encoder: ImageEncoder, config: SqlnetNetwork, extra: ExtraModule) -> None:
        super().__init__()
        self.channels, self.grid_channels = encoder.channels, encoder.grid_channels
        self.exemplars = ExemplarEncoder(encoder.channels[bool(config.detail_width) :], config)
        self.correlation = Correlation(config)
        self.fusion = None
        if config.similarity_width:
            self.fusion = SimilarityFusion(len(self.grid_channels), self.correlation.width, config)
        width = (self.fusion or self.correlation).width
        self.detail = DetailBranch(width, config) if config.detail_width else None
        self.extra = extra(width)
        self.output = (DensityHead if config.head == "density" else LocalizationHead)(width, config)

    def forward(
        self,
        queries: Tensor,
        features: Tensor,
        examples: Tensor,
        sizes: Tensor,
        signs: Tensor,
        details: Tensor | None = None,
    ) -> SqlnetOutput | DensityOutput:
        """Answer one query for each picture.

        Args:
            queries: [B, rows, columns, width], from the encoder.
            features: [B, rows, columns, C]: the encoder's levels on the grid of cells.
            examples: [B, n, REGIONS, channels of all levels], pooled by `pooling_weights`.
            sizes: [B, n, 2]: the examples' widths and heights, in the network's pixels.
            signs: [B, n]: 1 for an example, -1 for a counter-example and 0 for padding.
            details: [B, 2 rows, 2 columns, C]: the detail level, if the network has one.
        """
        levels, pooled = features.split(self.grid_channels, 3), examples.split(self.channels, 3)
        finer = () if details is None else (details,)
        return self.answer(queries, (*finer, *levels), pooled, sizes, signs)

    def answer(
        self,
        queries: Tensor,
        levels: Sequence[Tensor],
        pooled: Sequence[Tensor],
        sizes: Tensor,
        signs: Tensor,
    ) -> SqlnetOutput | DensityOutput:
        """As `forward`, with the levels apart, which spares training the frozen ones' gradients."""
        tokens = self.exemplars([level[:, :, WHOLE] for level in pooled], sizes, signs)
        grid = self.correlation(queries, *tokens)
        example_size = mean_over_examples(sizes, signs > 0)
        if self.fusion is None:
            return self.output(self.extra(grid), example_size)
        fuse = partial(self.fusion, grid, levels, pooled, sizes, signs)
        if self.detail is None:
            return self.output(self.extra(fuse(0.0)), example_size)
        compared = self.detail.compare(levels[0], pooled[0], signs)
        grid = self.extra(fuse(self.detail.down(compared)))
        return self.output(grid, example_size, self.detail.corrections(grid, compared))


class Sqlnet(Network):
    """SQLNet: an encoder for the picture, and for each query a head and any verifier."""

    growing_parts = ("encoder.detail.", "head.detail.", "head.fusion.context.", "verifier.")

    def __init__(
        self, config: SqlnetConfig, pretrained: bool, extra: ExtraModule = nn.Identity
    ) -> None:
        super().__init__()
        self.encoder = ImageEncoder(config, pretrained)
        self.head = SqlnetHead(self.encoder, config.network, extra)
        self.verifier = None
        if width := config.network.verifier_width:  # It learns after the rest, and apart from it.
            self.verifier = Verifier(self.encoder.channels, width).requires_grad_(False)

    @property
    def backbone(self) -> FeatureExtractor:  # type: ignore[override]
        return self.encoder.backbone

    def graphs(self) -> dict[str, Graph]:
        maps = (f"features_{stride}" for stride in self.encoder.map_strides)
        details = () if self.encoder.detail is None else ("details",)
        graphs = {
            "encoder": Graph(self.encoder, ("queries", *details, *maps)),
            "head": Graph(self.head, self.head.output.outputs),
        }
        return graphs | ({"verifier": Graph(self.verifier, ("logits",))} if self.verifier else {})
