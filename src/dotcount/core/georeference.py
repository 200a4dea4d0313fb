"""Where a picture lies on a map."""

from dataclasses import dataclass

from dotcount.core.geometry import Array


@dataclass(frozen=True, eq=False)
class Georeference:
    """An affine map from a picture's pixels to a coordinate system."""

    matrix: Array
    """[2, 3]: takes (x, y, 1) to easting and northing, or to longitude and latitude."""
    epsg: int | None
    """The system's code. None if the file defines a system of its own."""

    def to_map(self, points: Array) -> Array:
        """[n, 2] pixels -> [n, 2] map coordinates."""
        return points.astype(float) @ self.matrix[:, :2].T + self.matrix[:, 2]
