"""The options that say what to count, which `count` and `explain` share."""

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
Model = Annotated[str, typer.Option(help="objects, crowd or a model folder.")]
Scale = Annotated[
    float | None, typer.Option(help="Resize by this factor instead of the model's choice.")
]


def parse_request(model: Model, box: Box, not_box: NotBox, scale: Scale) -> "Request":
    """Check the options, before any picture is opened."""
    from dotcount.core.annotations import DEFAULT_LABEL
    from dotcount.core.examples import Examples
    from dotcount.inference.model_folder import ModelFolder
    from dotcount.workflows.batch.local import Request

    boxes: dict[str, list[list[float]]] = {}
    for text in box or []:
        label, _, corners = text.rpartition(":")
        boxes.setdefault(label.strip() or DEFAULT_LABEL, []).append(_corners(corners))
    examples = Examples.of(boxes, [_corners(text) for text in not_box or []])
    return Request(ModelFolder.find(model), examples, scale)


def _corners(text: str) -> list[float]:
    try:
        x1, y1, x2, y2 = map(float, text.strip("()[] ").split(","))
    except ValueError:
        raise UsageError(
            f"the box '{text}' is not four numbers; write x1,y1,x2,y2, such as 10,20,48,60"
        ) from None
    return [x1, y1, x2, y2]
