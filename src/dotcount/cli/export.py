"""`dotcount export`."""

from pathlib import Path
from typing import Annotated

import typer

from dotcount.cli.output import emit
from dotcount.core.errors import require_extra


def export(
    model: Annotated[str, typer.Argument(help="objects, crowd or a model folder.")],
    out: Annotated[Path, typer.Argument(help="A new folder.")],
) -> None:
    """Write ONNX graphs, checked against PyTorch, for other programs."""
    require_extra("train", "exporting")
    from dotcount.export.model import export_model

    export_model(model, out)
    emit(f"The graphs and their weights are in {out}")
