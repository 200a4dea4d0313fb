"""`dotcount explain`."""

from pathlib import Path
from typing import Annotated

import typer

from dotcount.cli import query
from dotcount.cli.output import emit


def explain(
    image: Annotated[Path, typer.Argument(help="A picture.", readable=False)],
    box: query.Box = None,
    not_box: query.NotBox = None,
    examples: query.ExamplesFile = None,
    model: query.Model = "objects",
    scale: query.Scale = None,
    sensitivity: query.Sensitivity = None,
    out: Annotated[
        Path | None, typer.Option(help="The picture to write. By default, NAME.explained.jpg here.")
    ] = None,
) -> None:
    """Draw why a model counted as it did."""
    from dotcount.explain.sheet import write_explanation

    target = out or Path(f"{image.stem}.explained.jpg")
    request = query.parse_request(model, box, not_box, examples, scale, sensitivity)
    write_explanation(image, request, target)
    emit(f"The explanation is in {target}")
