"""Errors that a user can cause. Each message is one line: what, why, and the fix."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class DotcountError(Exception):
    """An input, a model or an output could not be used."""


class UsageError(DotcountError):
    """The request is wrong whatever the files hold. The command line exits with status 2."""


def require_train_extra(purpose: str) -> None:
    """Refuse `purpose` unless the packages of the `train` extra are installed."""
    packages = ("torch", "timm", "lightning", "onnx", "onnxscript", "matplotlib", "safetensors")
    if not all(find_spec(package) for package in packages):
        raise UsageError(
            f"{purpose} needs the 'train' extra, which is not installed; "
            'run pip install ".[train]" in your copy of dotcount'
        )


def first_problem(error: "ValidationError") -> str:
    """The first fault that pydantic found, as `field: reason`."""
    problem = error.errors()[0]
    field = ".".join(str(part) for part in problem["loc"])
    return f"{field}: {problem['msg']}" if field else problem["msg"]
