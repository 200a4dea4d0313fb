"""Engines run a model's graphs. Everything before and after that is the same for all."""

from typing import Protocol

from dotcount.core.geometry import Array


class Engine(Protocol):
    """Safe to call from several threads."""

    def run(self, graph: str, **inputs: Array) -> dict[str, Array]:
        """Run `graph` on one picture. Neither inputs nor outputs have a batch axis."""
