"""Stand-ins for the networks, which see bright spots perfectly.

With them a test checks resizing, tiling and decoding apart from any training.
"""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.special import logit


def spots(points, size, radius):
    image = Image.new("RGB", size)
    for x, y in points:
        ImageDraw.Draw(image).rectangle(
            (x - radius, y - radius, x + radius - 1, y + radius - 1), "white"
        )
    return image


def _spot_cells(pixels, stride):
    """[rows, columns, 3]: whether a spot's centre is in the cell, and where in it."""
    brightness = pixels[..., 0] * (pixels[..., 0] > 140).astype(float)
    labels, number = ndimage.label(brightness)
    cells = np.zeros((pixels.shape[0] // stride, pixels.shape[1] // stride, 3), np.float32)
    for centre in ndimage.center_of_mass(brightness, labels, range(1, number + 1)):
        (row, column), (y, x) = np.divmod(np.add(centre, 0.5), stride)
        cells[int(row), int(column)] = 1, x, y
    return cells


def _proposals(cells, anchors):
    logits = np.full((*cells.shape[:2], anchors), -20, np.float32)
    logits[cells[..., 0] > 0, :2] = 20, -20
    return {"logits": logits, "offsets": np.repeat(cells[:, :, None, 1:], anchors, axis=2)}


def _parts(cells, stride, detail=4):
    column, row = (cells[..., 1:] * detail // stride).transpose(2, 0, 1)
    return cells[..., :1] * ((row * detail + column)[..., None] == np.arange(detail**2))


class SpotEngine:
    def __init__(self, config):
        self.stride, self.encodings = config.size_multiple, 0

    def run(self, graph, **inputs):
        if graph == "head":
            maps = _proposals(inputs["queries"], 4)
            return maps | {"extents": np.broadcast_to(inputs["sizes"][0], maps["offsets"].shape)}
        if graph == "verifier":
            return {"logits": logit(inputs["scores"][:, 0])}
        self.encodings += 1
        cells = _spot_cells(inputs["pixels"], self.stride)
        if graph == "encoder":
            details = cells.repeat(2, axis=0).repeat(2, axis=1)
            return {"queries": cells, "details": details, f"features_{self.stride}": cells}
        maps = _proposals(cells, 13)
        maps["logits"][..., 1] = maps["logits"][..., 0]  # Whichever of two levels is chosen.
        return maps | {"counts": cells[..., 0], "parts": _parts(cells, self.stride)}
