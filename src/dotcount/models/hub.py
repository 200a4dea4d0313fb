"""Third-party backbones that stay frozen, and so are downloaded instead of shipped."""

import errno
import hashlib
from dataclasses import dataclass
from pathlib import Path

from dotcount.core.errors import ModelError
from dotcount.io.files import read_bytes

DINOV2_SMALL = "facebook/dinov2-small"
_DISK_ERRORS = (errno.EACCES, errno.EDQUOT, errno.ENOSPC, errno.ENOTDIR, errno.EROFS)


class DownloadError(ModelError):
    """A backbone is not in the cache, and cannot be had from the hub."""


@dataclass(frozen=True)
class HubFile:
    """A file on Hugging Face, pinned by its commit and its hash."""

    repository: str
    revision: str
    filename: str
    sha256: str
    megabytes: int

    def read(self) -> bytes:
        """The file's checked content, from Hugging Face's cache or else from the network.

        That cache takes a lock and renames a finished download into place, so an interrupted
        or doubled first use is safe. A copy damaged later is downloaded again.
        """
        from huggingface_hub import try_to_load_from_cache

        # The same file may have been fetched from the main branch, at another commit.
        copies = [
            try_to_load_from_cache(self.repository, self.filename, revision=revision)
            for revision in (self.revision, "main")
        ]
        for copy in copies:
            if isinstance(copy, str) and self._matches(content := read_bytes(Path(copy))):
                return content
        content = read_bytes(self._download(replace=any(isinstance(c, str) for c in copies)))
        if not self._matches(content):
            raise DownloadError(
                f"{self.repository}: the download is not the file that the model was trained "
                "with; try again, or use a folder written by 'dotcount models fetch'"
            )
        return content

    def _matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def _download(self, replace: bool) -> Path:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        name, revision = (self.repository, self.filename), self.revision
        try:
            # The download would keep asking a hub that does not answer, for minutes.
            get_hf_file_metadata(hf_hub_url(*name, revision=revision))
            return Path(hf_hub_download(*name, revision=revision, force_download=replace))
        except Exception as error:  # The hub raises its own, its HTTP client's and the system's.
            cause, remedy = _explain(error)
            raise DownloadError(
                f"{self.repository}: this backbone ({self.megabytes} MB) cannot be downloaded "
                f"from Hugging Face ({cause}); {remedy}, or give --model a folder written by "
                "'dotcount models fetch' on another computer"
            ) from error


def _explain(error: BaseException) -> tuple[str, str]:
    """What first went wrong in a download, and what to do about it."""
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set", "unset it once"
    if isinstance(error, HfHubHTTPError):
        answer = f"{error.response.status_code} {error.response.reason_phrase}"
        return f"the server answers {answer}", "check any proxy or token and try again later"
    if isinstance(error, TimeoutError):
        return "the server stopped answering", "check the connection and try again"
    if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
        cause = f"its cache cannot be written: {error.strerror}"
        return cause, "set HF_HOME to a folder with space and write access"
    if earlier := error.__cause__ or error.__context__:
        return _explain(earlier)
    cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
    return cause or type(error).__name__, "check the connection and try again"


HUB_BACKBONES = {
    DINOV2_SMALL: HubFile(
        DINOV2_SMALL,
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        "model.safetensors",
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        megabytes=88,
    ),
}
