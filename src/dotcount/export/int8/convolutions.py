"""A convolutional network in int8: bytes flow from layer to layer for as long as they can."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from onnx import NodeProto

from dotcount.core.geometry import Array
from dotcount.export.int8 import stem
from dotcount.export.int8.editor import ONNX_RUNTIME, Editor, attributes
from dotcount.export.int8.rounding import Grid, observe, round_weights, weight_scales

_DEFAULT_EPSILON = 1e-5
_LARGEST_BIAS = 2**30
"""In steps. It leaves room in 32 bits for the sum that it joins."""


class _Step(NamedTuple):
    """A node, with the normalization that it takes in. A range from zero does a ReLU's work."""

    node: NodeProto
    norm: NodeProto | None
    output: str


class _Bytes(NamedTuple):
    name: str
    scale: np.float32
    zero: np.uint8


def is_dense(editor: Editor) -> bool:
    """Whether ordinary convolutions do the work, as in a ResNet or a VGG. Others gain little."""
    return not any(
        node.op_type == "Softmax" or attributes(node).get("group", 1) > 1 for node in editor.nodes
    )


def quantize_convolutions(editor: Editor, tiles: Sequence[Array]) -> None:
    """Rewrite the normalized convolutions, and the sums and poolings between them.

    One with no normalization is an output layer, for whose values bytes would be too coarse.
    """
    steps = list(_steps(editor))
    names = (name for step in steps for name in (step.node.input[0], step.output))
    seen = observe(editor, names, tiles, (0, 2, 3))
    grids = {name: each.grid for name, each in seen.items()}
    nodes = (node for step in steps if step.norm for node in (step.node, step.norm))
    stored = editor.constants((name for node in nodes for name in node.input[1:]), tiles[0])
    made: dict[str, _Bytes] = {}
    for node, norm, output in steps:
        first, grid = node.input[0], grids[output]
        if first not in made:
            made[first] = _Bytes(editor.add("QuantizeLinear", first, *grids[first]), *grids[first])
        source = made[first]
        if norm:
            name = _convolution(editor, node, norm, stored, source, seen[first].mean, grid)
        elif node.op_type == "Add":
            other = made[node.input[1]]
            name = editor.add("QLinearAdd", *source, *other, *grid, domain=ONNX_RUNTIME)
        else:
            name = editor.add(node.op_type, source.name, *node.input[1:], **attributes(node))
            grid = Grid(source.scale, source.zero)
        made[output] = _Bytes(name, *grid)
        editor.replace(output, editor.add("DequantizeLinear", *made[output]))


def _steps(editor: Editor) -> Iterator[_Step]:
    made: set[str] = set()
    for node in editor.nodes:
        kind, output = node.op_type, node.output[0]
        norm = editor.sole_reader(output, "BatchNormalization") if kind == "Conv" else None
        if norm or (kind == "Add" and made.issuperset(node.input)):
            output = (norm or node).output[0]
            if relu := editor.sole_reader(output, "Relu"):
                output = relu.output[0]
        elif not (_only_selects(node) and node.input[0] in made):
            continue
        made.add(output)
        yield _Step(node, norm, output)


def _only_selects(node: NodeProto) -> bool:
    is_nearest = node.op_type == "Resize" and attributes(node).get("mode") == b"nearest"
    return is_nearest or node.op_type == "MaxPool"


def _convolution(
    editor: Editor,
    node: NodeProto,
    norm: NodeProto,
    stored: dict[str, Array],
    source: _Bytes,
    mean_input: Array,
    grid: Grid,
) -> str:
    weights, *own_bias = (stored[name] for name in node.input[1:])
    gain, shift, mean, variance = (stored[name] for name in norm.input[1:])
    gain = gain / np.sqrt(variance + attributes(norm).get("epsilon", _DEFAULT_EPSILON))
    bias = (shift + gain * (sum(own_bias) - mean)) / source.scale
    # A dead channel has a bias and next to no weights, whose steps the bias would overflow.
    scales = weight_scales(weights * gain.reshape(-1, 1, 1, 1))
    scales = np.maximum(scales, np.abs(bias) / _LARGEST_BIAS, dtype=np.float32)
    factors = (gain / scales).astype(np.float32).reshape(-1, 1, 1, 1)
    kernels = round_weights(editor, node.input[1], factors)
    # Rounding shifts each channel's mean, and so a count. The bias takes that back.
    lost = weights * factors - np.rint(weights * factors)
    bias = bias / scales + lost.sum(axis=(2, 3)) @ mean_input / source.scale

    def convolve(values: str, kernels: str, copies: int, **settings: object) -> str:
        steps = np.tile(scales, copies), np.int8(0)
        offsets = np.tile(np.rint(bias).astype(np.int32), copies)
        inputs = values, source.scale, source.zero, kernels, *steps, *grid, offsets
        return editor.add("QLinearConv", *inputs, **settings)

    if stem.is_stem(weights, attributes(node)):
        return stem.convolve_in_pairs(editor, source.name, kernels, convolve)
    return convolve(source.name, kernels, 1, **attributes(node))
