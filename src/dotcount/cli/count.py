"""`dotcount count`."""

import json
import logging
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from dotcount.cli.output import complain, emit
from dotcount.core.errors import UsageError

log = logging.getLogger(__name__)


def count(
    inputs: Annotated[
        list[Path], typer.Argument(help="Pictures, or folders of them.", readable=False)
    ],
    box: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[LABEL:]X1,Y1,X2,Y2",
            help="A box round one example, in pixels from the top-left corner. Repeat for more.",
        ),
    ] = None,
    not_box: Annotated[
        list[str] | None,
        typer.Option(metavar="X1,Y1,X2,Y2", help="A box round something not to count."),
    ] = None,
    model: Annotated[str, typer.Option(help="objects, crowd or a model folder.")] = "objects",
    scale: Annotated[
        float | None, typer.Option(help="Resize by this factor instead of the model's choice.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line a picture.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="A folder for counts.csv, the points and marked pictures.")
    ] = None,
) -> None:
    """Count the objects in pictures."""
    from dotcount.core.examples import Examples
    from dotcount.core.progress import progress_bar
    from dotcount.inference.model_folder import ModelFolder
    from dotcount.workflows.batch.local import Batch, Request, expand

    examples = Examples.of(_by_label(box or []), [_corners(text) for text in not_box or []])
    batch = Batch(Request(ModelFolder.find(model), examples, scale))
    images = expand(inputs)
    if len(examples) and len(images) > 1:
        log.warning(
            "The boxes are taken at the same place in each of the %d pictures.", len(images)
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
            if as_json:
                emit(json.dumps(outcome.to_dict()))
            elif outcome.result:
                emit(("" if counted else f"{'count':>7}  image\n") + _row(outcome.to_dict()))
                counted += 1
    if out and failed < len(images):
        log.info("The table, the points and the marked pictures are in %s.", out)
    raise typer.Exit(1 if failed else 0)


def _by_label(texts: list[str]) -> dict[str, list[list[float]]]:
    from dotcount.core.annotations import DEFAULT_LABEL

    boxes: dict[str, list[list[float]]] = {}
    for text in texts:
        label, _, corners = text.rpartition(":")
        boxes.setdefault(label.strip() or DEFAULT_LABEL, []).append(_corners(corners))
    return boxes


def _corners(text: str) -> list[float]:
    try:
        x1, y1, x2, y2 = map(float, text.strip("()[] ").split(","))
    except ValueError:
        raise UsageError(
            f"the box '{text}' is not four numbers; write x1,y1,x2,y2, such as 10,20,48,60"
        ) from None
    return [x1, y1, x2, y2]


def _row(line: dict[str, Any]) -> str:
    each = ", ".join(f"{label} {number}" for label, number in line["counts"].items())
    return f"{line['count']:>7}  {line['image']}" + (
        f"  ({each})" if len(line["counts"]) > 1 else ""
    )
