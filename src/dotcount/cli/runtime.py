"""The options that say where and how a model runs."""

from typing import Annotated

import typer

Device = Annotated[str, typer.Option(help="auto, cpu or cuda.")]
Precision = Annotated[
    str, typer.Option(help="auto, or fp32 for counts that must agree between processors.")
]
Threads = Annotated[
    int | None, typer.Option(help="By default, one for each usable core.")
]
