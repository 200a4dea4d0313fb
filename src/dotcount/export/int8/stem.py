"""A ResNet's first convolution, rearranged to give the same bytes in half the time.

ONNX Runtime's quick kernels need a multiple of four channels, and a picture has three. Four
pixels side by side make twelve, and at a stride of two they give two outputs side by side. With
the channels last, as they are in memory, neither view moves a byte.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from dotcount.core.geometry import Array
from dotcount.export.int8.editor import Editor

_OUTPUTS = 64
_GROUP = 4
_SETTINGS = {"strides": [2, 2], "pads": [3, 3, 3, 3], "dilations": [1, 1]}
_MARGINS = ((1, 4), (3, 2))
"""The columns to the left and right of each output's 7, among the 12 of three groups."""


def is_stem(weights: Array, settings: Mapping[str, Any]) -> bool:
    """Whether `convolve_in_pairs` can stand in for this convolution."""
    has_settings = all(settings.get(name) == value for name, value in _SETTINGS.items())
    return has_settings and weights.shape == (_OUTPUTS, 3, 7, 7)


def convolve_in_pairs(
    editor: Editor, values: str, kernels: str, convolve: Callable[..., str]
) -> str:
    """`convolve` takes values, kernels, how many copies of the outputs they have, and settings."""
    shifted = (editor.add("Pad", kernels, np.array(m), "", np.array([3])) for m in _MARGINS)
    kernels = editor.add("Concat", *shifted, axis=0)  # [128, 3, 7, 12]
    kernels = editor.add("Reshape", kernels, np.array([0, 3, 7, 3, _GROUP]))
    kernels = editor.add("Transpose", kernels, perm=[0, 4, 1, 2, 3])
    kernels = editor.add("Reshape", kernels, np.array([0, 3 * _GROUP, 7, 3]))
    groups = _regroup(editor, values, 3 * _GROUP)
    pairs = convolve(groups, kernels, len(_MARGINS), strides=[2, 1], pads=[3, 1, 3, 1])
    return _regroup(editor, pairs, _OUTPUTS)


def _regroup(editor: Editor, name: str, channels: int) -> str:
    """[1, C, H, W] -> [1, channels, H, W * C / channels]."""
    name = editor.add("Transpose", name, perm=[0, 2, 3, 1])
    name = editor.add("Reshape", name, np.array([0, 0, -1, channels]))
    return editor.add("Transpose", name, perm=[0, 3, 1, 2])
