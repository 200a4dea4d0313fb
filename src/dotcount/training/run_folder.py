"""A run's folder: its record and checkpoint, and once it is done, a model folder too."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from dotcount.core.config import Config
from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.files import write_bytes
from dotcount.core.manifest import MANIFEST_FILE
from dotcount.core.version import __version__
from dotcount.io.documents import read_json


class RunRecord(BaseModel):
    """`run.json`: what decides a run's course. A run resumes only if this is unchanged."""

    format_version: int = 1
    dotcount_version: str = __version__
    config: Config
    seed: int
    object_size: float | None = None
    devices: int = 1
    started_from: str | None
    """The hash of the weights that are being fine-tuned."""
    extras: list[str] = []
    """The names of a user's own module and loss."""
    training_images: dict[str, list[str]]
    validation_images: dict[str, list[str]]

    def differences(self, other: "RunRecord") -> list[str]:
        """The fields that differ, leaving aside the length of the run, which may grow."""
        free = {"dotcount_version": True, "config": {"schedule": {"steps"}}}
        ours, theirs = (record.model_dump(exclude=free) for record in (self, other))  # type: ignore[arg-type]
        return [field for field in ours if ours[field] != theirs[field]]


@dataclass(frozen=True)
class RunFolder:
    """The places of a run's files."""

    path: Path

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.ckpt"

    @property
    def plot(self) -> Path:
        return self.path / "training.png"

    @property
    def table(self) -> Path:
        return self.path / "training.csv"

    @property
    def features(self) -> Path:
        return self.path / "features"

    def checkpoint_to_resume(self) -> Path | None:
        """The checkpoint, if there is one."""
        if not self.checkpoint.exists():
            return None
        if not zipfile.is_zipfile(self.checkpoint):
            raise DotcountError(f"{self.checkpoint}: damaged; delete it to start the run again")
        return self.checkpoint

    def claim(self, record: RunRecord) -> None:
        """Start a run here, or go on with the same one. Anything else is left untouched."""
        file = self.path / "run.json"
        if not file.exists():
            if self.path.exists() and (self.path.is_file() or any(self.path.iterdir())):
                raise UsageError(
                    f"{self.path}: already holds other files; name a new or empty folder"
                )
        elif self.checkpoint.exists():
            changed = record.differences(read_json(file, RunRecord, "a run's record"))
            if changed:
                raise UsageError(
                    f"{self.path}: holds a run with another {' and '.join(changed)}; "
                    "repeat its command to resume it, or name a new folder"
                )
        elif (self.path / MANIFEST_FILE).exists():
            raise UsageError(f"{self.path}: holds a finished model; name a new folder")
        write_bytes(file, f"{record.model_dump_json(indent=2)}\n".encode())
