"""Where and how a model runs, as against what it is asked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Runtime:
    """`dotcount.load` describes the fields."""

    device: str = "auto"
    precision: str = "auto"
    threads: int | None = None
