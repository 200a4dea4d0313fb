"""The options that say where and how a model runs. `Runtime` checks their values."""

from typing import Annotated

import typer

Device = Annotated[
    str, typer.Option(metavar="auto|cpu|cuda", help="auto takes an NVIDIA GPU if it can.")
]
Precision = Annotated[
    str,
    typer.Option(
        metavar="auto|fp32",
        help="auto is the quickest. fp32 is for counts that must agree between processors.",
    ),
]
Threads = Annotated[
    int | None, typer.Option(metavar="N", help="By default, one for each usable core.")
]
