"""What became of one input."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Outcome:
    """A picture's result, or the reason that it has none."""

    image: Path
    result: dict[str, Any] | None = None
    """As `Result.to_dict` gives it."""
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """A `count --json` line."""
        return {"image": str(self.image), **(self.result or {"error": self.error})}
