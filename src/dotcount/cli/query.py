"""The options that say what to count, which `count` and `explain` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dotcount.core.errors import UsageError

if TYPE_CHECKING:
    from dotcount.workflows.batch.local import Request

Box = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[LABEL:]X1,Y1,X2,Y2",
        help="A box round one example, in pixels from the top-left corner. Repeat for more.",
    ),
]
NotBox = Annotated[
    list[str] | None,
    typer.Option(metavar="X1,Y1,X2,Y2", help="A box round something not to count."),
]
ExamplesFile = Annotated[
    Path | None, typer.Option("--examples", help="A file from --save-examples.", readable=False)
]
Sensitivity = Annotated[
    float | None,
    typer.Option(help="Between 0 and 1. Above 0.5, fewer are missed and more dots are false."),
]
Model = Annotated[str, typer.Option(help="objects, crowd or a model folder.")]
Scale = Annotated[
    float | None, typer.Option(help="Resize by this factor instead of the model's choice.")
]


def parse_request(
    model: Model,
    box: Box,
    not_box: NotBox,
    examples_file: ExamplesFile,
    scale: Scale,
    sensitivity: Sensitivity,
) -> "Request":
    """Check the options, before any picture is opened."""
    from dotcount.core.annotations import DEFAULT_LABEL
    from dotcount.core.examples import Examples
    from dotcount.inference.model_folder import ModelFolder
    from dotcount.io.examples_file import read_examples
    from dotcount.workflows.batch.local import Request

    boxes: dict[str, list[list[float]]] = {}
    for text in box or []:
        label, _, corners = text.rpartition(":")
        boxes.setdefault(label.strip() or DEFAULT_LABEL, []).append(_corners(corners))
    saved = read_examples(examples_file) if examples_file else None
    examples = Examples.of(boxes, [_corners(text) for text in not_box or []], saved)
    return Request(ModelFolder.find(model), examples, scale, sensitivity)


def _corners(text: str) -> list[float]:
    try:
        x1, y1, x2, y2 = map(float, text.strip("()[] ").split(","))
    except ValueError:
        raise UsageError(
            f"the box '{text}' is not four numbers; write x1,y1,x2,y2, such as 10,20,48,60"
        ) from None
    return [x1, y1, x2, y2]
