"""Third-party backbones that stay frozen, and so are downloaded instead of shipped."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path

from dotcount.core.errors import DotcountError
from dotcount.core.files import read_bytes

log = logging.getLogger(__name__)

DINOV2_SMALL = "facebook/dinov2-small"


@dataclass(frozen=True)
class HubFile:
    """A file on Hugging Face, pinned by its hash."""

    repository: str
    filename: str
    sha256: str
    megabytes: int

    def read(self) -> bytes:
        """The file's checked content, from Hugging Face's cache or else from the network.

        That cache takes a lock and renames a finished download into place, so an interrupted
        or doubled first use is safe. A copy damaged later is downloaded again.
        """
        from huggingface_hub import try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, self.filename)
        if isinstance(cached, str) and self._matches(content := read_bytes(Path(cached))):
            return content
        content = read_bytes(self._download(replace=isinstance(cached, str)))
        if not self._matches(content):
            raise DotcountError(
                f"{self.repository}: the download is not the file that the model was trained "
                "with; try again, or use a folder written by 'dotcount models fetch'"
            )
        return content

    def _matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def _download(self, replace: bool) -> Path:
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.repository, self.filename, force_download=replace))
        except Exception as error:  # The hub raises its own, its HTTP client's and the system's.
            raise DotcountError(
                f"{self.repository}: this backbone ({self.megabytes} MB) cannot be downloaded "
                f"from Hugging Face ({type(error).__name__}); connect to the internet once, or "
                "give --model a folder written by 'dotcount models fetch' on another computer"
            ) from error


HUB_BACKBONES = {
    DINOV2_SMALL: HubFile(
        DINOV2_SMALL,
        "model.safetensors",
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        megabytes=88,
    ),
}
