"""DINOv2 in int8: its linear layers, with attention as one fused operator in floats.

The range of each layer's input is taken from the tile itself, so no picture is ever clipped.
Calibration only evens out the channels, of which a few are far larger than the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dotcount.core.geometry import Array
from dotcount.export.int8.editor import ONNX_RUNTIME, Editor, attributes
from dotcount.export.int8.rounding import Seen, observe, round_weights, weight_scales
from dotcount.nets.backbones.dinov2 import HEADS

_LEAST = 1e-5


@dataclass(frozen=True)
class _Linear:
    """The names of a layer's tensors. `output` comes after any layer scale."""

    weight: str
    bias: str
    layer_scale: str | None
    input: str
    output: str


def quantize_transformer(editor: Editor, depth: int, tiles: Sequence[Array]) -> None:
    """Rewrite the first `depth` blocks."""
    groups: list[list[_Linear]] = []  # Those of a group read the same tensor.
    for number in range(depth):
        block = f"backbone.encoder.layer.{number}"
        projections = [
            _find(editor, f"{block}.attention.attention.{name}")
            for name in ("query", "key", "value")
        ]
        dense = _find(editor, f"{block}.attention.output.dense", f"{block}.layer_scale1.lambda1")
        inputs = (linear.output for linear in projections)
        mixed = editor.add("MultiHeadAttention", *inputs, num_heads=HEADS, domain=ONNX_RUNTIME)
        editor.replace(dense.input, mixed)
        groups += [projections, [dense]]
        if number:  # Rounding the first MLP would do as much harm as all the rest.
            widen = _find(editor, f"{block}.mlp.fc1")
            narrow = _find(editor, f"{block}.mlp.fc2", f"{block}.layer_scale2.lambda1")
            groups += [[widen], [narrow]]
    seen = observe(editor, (group[0].input for group in groups), tiles, axes=(0, 1))
    names = (n for group in groups for x in group for n in (x.weight, x.bias, x.layer_scale) if n)
    stored = editor.constants(names, tiles[0])
    for group in groups:
        _quantize(editor, group, seen[group[0].input], stored)


def _find(editor: Editor, module: str, layer_scale: str | None = None) -> _Linear:
    weight, bias = f"{module}.weight", f"{module}.bias"
    (addition,), (last,) = editor.readers(bias), editor.readers(layer_scale or bias)
    product = editor.maker(addition.input[0])
    return _Linear(weight, bias, layer_scale, product.input[0], last.output[0])


def _quantize(editor: Editor, group: list[_Linear], seen: Seen, stored: dict[str, Array]) -> None:
    weights = np.concatenate([stored[linear.weight] for linear in group])
    evened, centre, gains = _even_out(editor, group[0].input, seen, weights)
    values, scale, zero = editor.add_several("DynamicQuantizeLinear", 3, evened)
    for linear in group:
        scales = weight_scales(stored[linear.weight] * gains)
        rounded = round_weights(editor, linear.weight, gains, 1 / scales[:, None])
        bias = stored[linear.bias] + stored[linear.weight] @ centre
        if linear.layer_scale:
            scales, bias = (stored[linear.layer_scale] * each for each in (scales, bias))
        inputs = values, editor.add("Transpose", rounded), scale, scales, zero, "", bias
        product = editor.add("MatMulIntegerToFloat", *inputs, domain=ONNX_RUNTIME)
        editor.replace(linear.output, product)


def _even_out(editor: Editor, name: str, seen: Seen, weights: Array) -> tuple[str, Array, Array]:
    """`(name - centre) / gains`, and those two, for the weights to undo.

    The gains move half of the channels' unevenness into the weights, as in SmoothQuant (Xiao et
    al. 2023). A normalization takes both into its own parameters, where they cost no time.
    """
    maker, nothing = editor.maker(name), np.zeros_like(seen.mean)
    if maker.op_type not in ("LayerNormalization", "Gelu"):  # Attention's are even enough.
        return name, nothing, nothing + 1
    centre = nothing if maker.op_type == "Gelu" else seen.mean
    reach = np.maximum(seen.high - centre, centre - seen.low)
    gains = np.sqrt(np.maximum(reach, _LEAST) / np.maximum(np.linalg.norm(weights, axis=0), _LEAST))
    if maker.op_type == "Gelu":
        return editor.add("Mul", name, 1 / gains), centre, gains
    tokens, scale, shift = maker.input
    scale = editor.add("Div", scale, gains)
    shift = editor.add("Div", editor.add("Sub", shift, centre), gains)
    return editor.add(maker.op_type, tokens, scale, shift, **attributes(maker)), centre, gains
