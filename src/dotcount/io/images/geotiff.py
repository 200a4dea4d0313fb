"""A GeoTIFF's place on the map (OGC 19-008r4)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dotcount.core.geometry import Array
from dotcount.core.georeference import Georeference

_PIXEL_IS_POINT = 2
_GEOGRAPHIC = 2
_USER_DEFINED = 32767


def read_georeference(keys: Mapping[str, Any]) -> Georeference | None:
    """From tifffile's `geotiff_tags`. None unless they give an affine transform."""
    matrix = _matrix(keys)
    if matrix is None or not np.isfinite(matrix).all():
        return None
    if keys.get("GTRasterTypeGeoKey") == _PIXEL_IS_POINT:
        # Raster (0, 0) is then the first pixel's centre, which is our (0.5, 0.5).
        matrix[:, 2] -= matrix[:, :2] @ (0.5, 0.5)
    # A projected file may also name the geographic system that its projection starts from.
    is_geographic = keys.get("GTModelTypeGeoKey") == _GEOGRAPHIC
    code = int(keys.get("GeographicTypeGeoKey" if is_geographic else "ProjectedCSTypeGeoKey", 0))
    return Georeference(matrix, code if 0 < code < _USER_DEFINED else None)


def _matrix(keys: Mapping[str, Any]) -> Array | None:
    if "ModelTransformation" in keys:
        return np.array(keys["ModelTransformation"], float)[:2, [0, 1, 3]]
    if "ModelTiepoint" not in keys or "ModelPixelScale" not in keys:
        return None
    column, row, _, x, y, _ = np.ravel(keys["ModelTiepoint"])[:6]
    across, down = keys["ModelPixelScale"][:2]
    return np.array([[across, 0, x - column * across], [0, -down, y + row * down]], float)
