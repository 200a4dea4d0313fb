"""`dotcount count`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dotcount.cli import query
from dotcount.cli.convert import FORMAT_NAMES, From
from dotcount.cli.report import report
from dotcount.core.errors import UsageError
from dotcount.core.reading import MAX_MEGAPIXELS, Reading

if TYPE_CHECKING:
    from dotcount.workflows.batch.request import Request

log = logging.getLogger(__name__)


def count(
    context: typer.Context,
    inputs: Annotated[
        list[Path], typer.Argument(help="Pictures, or folders of them.", readable=False)
    ],
    box: query.Box = None,
    not_box: query.NotBox = None,
    examples: query.ExamplesFile = None,
    examples_format: From = None,
    box_size: query.BoxSize = None,
    save_examples: Annotated[
        Path | None,
        typer.Option(help="Add the boxed examples to this file, to count other pictures by."),
    ] = None,
    model: query.Model = "objects",
    scale: query.Scale = None,
    sensitivity: query.Sensitivity = None,
    region: query.Region = None,
    not_region: query.NotRegion = None,
    page: query.Page = None,
    channels: query.Channels = None,
    max_megapixels: query.MaxMegapixels = MAX_MEGAPIXELS,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line a picture.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="A folder for counts.csv, the points and marked pictures.")
    ] = None,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", help=f"Also write the points as {FORMAT_NAMES} or geojson."),
    ] = None,
) -> None:
    """Count the objects in pictures."""
    from dotcount.inference.model_folder import ModelFolder
    from dotcount.io.example_plan import ExamplePlan
    from dotcount.workflows.batch.local import expand
    from dotcount.workflows.batch.request import Request

    if formats and not out:
        raise UsageError("--format writes files; name their folder with --out")
    images, boxes = expand(inputs), query.parse_boxes(box, not_box)
    reading = Reading(page, query.parse_channels(channels), max_megapixels)
    plan = ExamplePlan.read(examples, boxes, images, reading, examples_format, box_size)
    regions = query.parse_regions(region, not_region)
    request = Request(ModelFolder.find(model), plan, scale, sensitivity, regions, reading)
    if save_examples:
        _save_examples(save_examples, images, request)
    if len(boxes) and len(images) > 1:
        log.warning(
            "The boxes are taken at the same place in each of the %d pictures. "
            "To draw them once, use --save-examples on one and --examples on the rest.",
            len(images),
        )
    if _run(request, images, out, formats or [], as_json, context.params):
        raise typer.Exit(1)


def _save_examples(path: Path, images: list[Path], request: "Request") -> None:
    from dotcount.io.images import read_picture
    from dotcount.workflows.saving import keep_examples

    if len(images) > 1:
        raise UsageError("--save-examples takes one picture, the one that the boxes are in")
    picture = read_picture(images[0], request.reading)
    keep_examples(path, picture, request.examples.for_picture(images[0]), request.sensitivity)


def _run(
    request: "Request",
    images: list[Path],
    out: Path | None,
    formats: list[str],
    as_json: bool,
    options: dict[str, object],
) -> int:
    """Count, and return the number of failures."""
    from dotcount.core.progress import progress_bar
    from dotcount.workflows.batch.exports import export, export_named
    from dotcount.workflows.batch.local import Batch
    from dotcount.workflows.batch.results_folder import ResultsFolder

    formats = [export_named(name) for name in formats]
    folder = ResultsFolder(out, images) if out else None
    batch = Batch(request, folder)
    if folder:
        folder.record({**request.versions, "started_in": Path.cwd(), "options": options})
    try:
        # On a terminal the lines themselves show the progress, and a bar would garble them.
        with progress_bar(shown=not sys.stdout.isatty()) as bar:
            counted, failed = report(batch.run(bar.track(images, description="Counting")), as_json)
    finally:
        if folder:
            folder.write_table()
    if folder and counted:
        log.info("The table, the points and the marked pictures are in %s.", out)
        for format in formats:
            export(folder, format)
    return failed
