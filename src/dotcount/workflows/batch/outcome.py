"""What became of one input."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Outcome:
    """A picture's result, or the reason that it has none."""

    image: Path
    page: int | None = None
    """Of a stack."""
    result: dict[str, Any] | None = None
    """As `Result.to_dict` gives it, with the photo's time and position."""
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """A `count --json` line."""
        page = {} if self.page is None else {"page": self.page}
        return {"image": str(self.image), **page, **(self.result or {"error": self.error})}
