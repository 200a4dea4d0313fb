"""The record of one picture: the JSON line, from which every file and table row is written."""

from collections.abc import Collection
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from dotcount.core.edges import Edges
from dotcount.core.geometry import Array
from dotcount.core.objects import DEFAULT_LABEL, Objects
from dotcount.core.regions import Regions
from dotcount.core.result import Result

MAX_NUMBER = 1_000_000_000

_Number = Annotated[float, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)]
_Whole = Annotated[int, Field(ge=0, le=MAX_NUMBER)]
_Point = Annotated[list[_Number], Field(min_length=2, max_length=2)]
_Box = Annotated[list[_Number], Field(min_length=4, max_length=4)]
_Row = Annotated[list[float], Field(min_length=3, max_length=3)]
_Size = Annotated[float, Field(ge=0)]
_Outline = Annotated[list[_Number], Field(min_length=6)]


class Origin(BaseModel):
    """What a stored result was made from. While this is the same, so is the result."""

    path: str
    sha256: str
    request: dict[str, Any]


class RegionCount(BaseModel):
    """What was counted in one region."""

    count: int
    counts: dict[str, int]
    outlines: list[list[float]]
    area: float | None = None
    density: float | None = None


class Record(BaseModel):
    """What became of one picture, page or frame. A field that was not set is not in the line."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    image: str
    page: _Whole | None = None
    frame: _Whole | None = None
    time: float | None = None
    width: _Whole | None = None
    height: _Whole | None = None
    count: _Whole | None = None
    expected_error: Annotated[float, Field(ge=0, le=MAX_NUMBER)] | None = None
    """In objects."""
    points: list[_Point] | None = None
    scores: list[_Number | None] | None = None
    """None for a point that a person placed."""
    boxes: list[_Box | None] | None = None
    labels: list[str] | None = None
    outlines: list[_Outline] | None = None
    """Each as x, y, x, y and so on, in pixels."""
    lengths: list[_Size] | None = None
    widths: list[_Size] | None = None
    areas: list[_Size] | None = None
    counts: dict[str, int] = {}
    regions: dict[str, RegionCount] = {}
    edges: Edges = "include"
    unit: str | None = None
    """Of lengths. Areas are in its square."""
    pixel_size: list[float] | None = None
    """A pixel's width and height."""
    area: float | None = None
    """That was counted in."""
    density: float | None = None
    """The count in one `density_unit`."""
    density_unit: str | None = None
    map_points: list[list[float]] | None = None
    map_transform: list[_Row] | None = None
    """Takes (x, y, 1) to the map, for the outlines."""
    epsg: int | None = None
    wkt: str | None = None
    """The definition of a coordinate system that has no EPSG code."""
    warnings: list[str] = []
    warning_codes: list[str] = []
    taken: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    error: str | None = None
    origin: Origin | None = Field(default=None, exclude=True)
    """Only in a points file, and never in the line."""

    @model_validator(mode="after")
    def _has_one_of_each(self) -> Self:
        sizes = (self.outlines, self.lengths, self.widths, self.areas)
        lists = (
            each for each in (self.scores, self.boxes, self.labels, *sizes) if each is not None
        )
        if {self.count, *map(len, lists)} - {None, len(self.points or ())}:
            raise ValueError(f"the count or the lists of {self.image} disagree with its points")
        numbers = {len(each) for each in self.outlines or ()}
        if len(numbers) > 1 or sum(numbers) % 2:
            raise ValueError(
                f"the outlines of {self.image} are not pairs of x and y, as many in each"
            )
        return self

    @classmethod
    def of(cls, result: Result, **more: Any) -> Self:
        """A result, rounded as it is stored, with `more` fields such as the photo's time."""
        outlines, _ = result.regions.as_arguments()
        optional: dict[str, Any] = {
            "page": result.page,
            "frame": result.frame,
            "time": result.time,
            "expected_error": result.expected_error,
            "regions": {
                name: RegionCount(
                    count=part.count, counts=part.counts, outlines=outlines[name], **_density(part)
                )
                for name, part in result.by_region().items()
            },
            "edges": None if result.edges == "include" else result.edges,
            "unit": result.unit,
            "pixel_size": result.pixel_size and list(map(_significant, result.pixel_size.sides)),
            "density_unit": result.density_unit,
            **_density(result),
            "warnings": list(result.warnings),
            "warning_codes": list(result.warning_codes),
            "wkt": result.georeference and result.georeference.wkt,
        }
        fields = {name: value for name, value in optional.items() if value or value == 0}
        if place := result.georeference:
            fields |= {"map_points": _rounded(place.to_map(result.points), 9), "epsg": place.epsg}
        return cls(
            **({"image": str(result.image)} | fields | _sizes(result) | more),
            width=result.width,
            height=result.height,
            count=result.count,
            points=_rounded(result.points, 2),
            scores=_rounded(result.scores, 4),
            boxes=None if result.boxes is None else _rounded(result.boxes, 2),
            labels=result.labels.tolist(),
            counts=result.counts,
        )

    @property
    def objects(self) -> Objects:
        """The points as a table, with whatever else the record has of them."""
        boxes = np.array([box or (np.nan,) * 4 for box in self.boxes]) if self.boxes else None
        labels = np.array(self.labels) if self.labels else DEFAULT_LABEL
        scores = np.array(self.scores, dtype=float) if self.scores else np.nan
        objects = Objects.of(np.array(self.points or []), boxes, labels, scores)
        if not self.outlines:
            return objects
        return objects.with_data(outlines=np.reshape(self.outlines, (len(objects), -1, 2)))

    def to_result(self) -> Result:
        """As much of the result as drawing it needs."""
        outlines = [(name, each) for name, part in self.regions.items() for each in part.outlines]
        size, sought = (self.width or 0, self.height or 0), tuple(self.counts)
        regions = Regions.of(outlines)
        return Result(
            self.objects, *size, sought, regions=regions, frame=self.frame, edges=self.edges
        )

    @property
    def lacked_backbone(self) -> bool:
        """Such a count is made again, since the download may work by then."""
        return "no_backbone" in self.warning_codes

    def line(self) -> dict[str, Any]:
        """The fields of a `count --json` line, for `json.dumps`."""
        return self.model_dump(exclude_unset=True)


def only(line: Any, fields: Collection[str]) -> Any:
    """Some fields of a parsed line. Another program may put anything in those that are not read."""
    return {name: line[name] for name in fields if name in line} if isinstance(line, dict) else line


def _density(result: Result) -> dict[str, float]:
    known = {"area": result.area, "density": result.density}
    return {name: _significant(value) for name, value in known.items() if value is not None}


def _sizes(result: Result) -> dict[str, Any]:
    if result.outlines is None:
        return {}
    fields = {"outlines": [each.ravel().tolist() for each in result.outlines.round(2)]}
    for name in ("lengths", "widths", "areas"):
        if (values := getattr(result, name)) is not None:
            fields[name] = [_significant(value, 5) for value in values.tolist()]
    if result.georeference:
        fields["map_transform"] = result.georeference.matrix.tolist()
    return fields


def _significant(value: float, digits: int = 8) -> float:
    """A size may be 0.000002 or 2,000,000, by its unit."""
    return float(f"{value:.{digits}g}")


def _rounded(values: Array, decimals: int) -> list[Any]:
    """None for each row that is not known."""
    unknown = np.isnan(values.sum(axis=tuple(range(1, values.ndim)))).tolist()
    rows = values.astype(float).round(decimals).tolist()
    return [None if is_unknown else row for row, is_unknown in zip(rows, unknown, strict=True)]
