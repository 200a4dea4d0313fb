"""`dotcount count`."""

import json
import logging
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from dotcount.cli import query
from dotcount.cli.output import complain, emit
from dotcount.core.errors import UsageError

log = logging.getLogger(__name__)


def count(
    inputs: Annotated[
        list[Path], typer.Argument(help="Pictures, or folders of them.", readable=False)
    ],
    box: query.Box = None,
    not_box: query.NotBox = None,
    examples: query.ExamplesFile = None,
    save_examples: Annotated[
        Path | None,
        typer.Option(help="Add the boxed examples to this file, to count other pictures by."),
    ] = None,
    model: query.Model = "objects",
    scale: query.Scale = None,
    sensitivity: query.Sensitivity = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line a picture.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="A folder for counts.csv, the points and marked pictures.")
    ] = None,
) -> None:
    """Count the objects in pictures."""
    from dotcount.core.progress import progress_bar
    from dotcount.workflows.batch.local import Batch, expand
    from dotcount.workflows.saving import keep_examples

    request = query.parse_request(model, box, not_box, examples, scale, sensitivity)
    batch = Batch(request)
    images = expand(inputs)
    if save_examples:
        if len(images) > 1:
            raise UsageError("--save-examples takes one picture, the one that the boxes are in")
        keep_examples(save_examples, images[0], request.examples, sensitivity)
    if len(request.examples.boxes) and len(images) > 1:
        log.warning(
            "The boxes are taken at the same place in each of the %d pictures. "
            "To draw them once, use --save-examples on one and --examples on the rest.",
            len(images),
        )
    failed = counted = 0
    # On a terminal the lines themselves show the progress, and a bar would garble them.
    with (
        progress_bar(shown=not sys.stdout.isatty()) as bar,
        closing(batch.run(images, out)) as outcomes,
    ):
        for outcome in bar.track(outcomes, total=len(images), description="Counting"):
            if outcome.error:
                failed += 1
                complain(outcome.error)
            for warning in (outcome.result or {}).get("warnings", ()):
                log.warning("%s: %s.", outcome.image, warning)
            if as_json:
                emit(json.dumps(outcome.to_dict()))
            elif outcome.result:
                emit(("" if counted else f"{'count':>7}  image\n") + _row(outcome.to_dict()))
                counted += 1
    if out and failed < len(images):
        log.info("The table, the points and the marked pictures are in %s.", out)
    raise typer.Exit(1 if failed else 0)


def _row(line: dict[str, Any]) -> str:
    each = ", ".join(f"{label} {number}" for label, number in line["counts"].items())
    return f"{line['count']:>7}  {line['image']}" + (
        f"  ({each})" if len(line["counts"]) > 1 else ""
    )
