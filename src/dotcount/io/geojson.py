"""Points in map coordinates, for QGIS and other programs that read through GDAL."""

import json
from pathlib import Path
from typing import Any

from dotcount.core.files import write_bytes
from dotcount.core.georeference import Georeference
from dotcount.core.result import Result

_WGS_84 = 4326


def write_geojson(path: Path, result: Result, place: Georeference) -> None:
    """Write a feature a point, in the picture's own coordinate system.

    RFC 7946 knows only WGS 84. Any other system is named in the `crs` member of the 2008
    specification, which GDAL reads.
    """
    document: dict[str, Any] = {"type": "FeatureCollection"}
    if place.epsg not in (None, _WGS_84):
        name = f"urn:ogc:def:crs:EPSG::{place.epsg}"
        document["crs"] = {"type": "name", "properties": {"name": name}}
    document["features"] = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": position},
            "properties": {"label": label, "score": round(score, 4)},
        }
        for position, label, score in zip(
            place.to_map(result.points).round(9).tolist(),
            result.labels.tolist(),
            result.scores.tolist(),
            strict=True,
        )
    ]
    write_bytes(path, f"{json.dumps(document)}\n".encode())
