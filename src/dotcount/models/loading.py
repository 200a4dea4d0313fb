"""From a model folder to a method that is ready to run."""

import logging
import threading
from dataclasses import dataclass
from functools import cache
from typing import cast

from dotcount.core.error_model import ErrorModel
from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.examples import Examples
from dotcount.core.prompt import Prompt
from dotcount.core.runtime import Runtime
from dotcount.models.caapn.cascade import NearLoader
from dotcount.models.caapn.config import CaapnConfig
from dotcount.models.caapn.method import CaapnMethod
from dotcount.models.engines import Engine
from dotcount.models.engines.devices import choose_device
from dotcount.models.engines.onnx_runtime import OnnxEngine
from dotcount.models.folder import ModelFolder
from dotcount.models.hub import DownloadError
from dotcount.models.method import Method
from dotcount.models.registry import Config
from dotcount.models.rescorer import Rescorer

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    """A method on its engine, with the examples that a fine-tuned one falls back on."""

    config: Config
    method: Method
    defaults: Examples | None = None
    rescorer: Rescorer | None = None
    error_model: ErrorModel | None = None
    refined_error_model: ErrorModel | None = None

    def complete(self, prompt: Prompt) -> Prompt:
        """The prompt, with the defaults if it names nothing. Refuse one that has no answer."""
        prompt = prompt.or_else(self.defaults)
        check_prompt(self.config, prompt)
        return prompt

    def rescorer_for(self, prompt: Prompt) -> Rescorer | None:
        return self.rescorer if self._is_own(prompt) else None

    def error_model_for(self, prompt: Prompt) -> ErrorModel | None:
        refined = self.refined_error_model
        return refined if refined and self._is_own(prompt) else self.error_model

    def _is_own(self, prompt: Prompt) -> bool:
        """What was learned holds for the examples that it was learned with, and no other kind."""
        own = self.defaults or Examples()
        return set(own.crops) <= set(prompt.saved.crops) and {*prompt.sought} == {*own.labels}


def load_engine(folder: ModelFolder, runtime: Runtime | None = None) -> Engine:
    """The folder's graphs in ONNX Runtime, or on a GPU, its network in PyTorch."""
    runtime, config = runtime or Runtime(), folder.manifest.config
    device, reduced = choose_device(runtime.device), runtime.precision != "fp32"
    files = folder.read_files()
    if device == "cuda":
        from dotcount.nets.engine import saved_engine

        try:
            return saved_engine(config, files, device, mixed=reduced)
        except DotcountError:  # A user's own module lives only in the graphs.
            if runtime.device == "cuda":
                raise UsageError(
                    f"{folder.path}: PyTorch cannot rebuild its network, which may have an "
                    "extra module; use --device cpu"
                ) from None
    return OnnxEngine(config.graphs, files, int8=reduced, threads=runtime.threads)


def near_loader(folder: ModelFolder, runtime: Runtime | None = None) -> NearLoader | None:
    """For a folder with a near model. A dense crowd never needs it, so it loads on first use."""
    if not (near := folder.near()):
        return None
    near.own_files()  # Damage is told at once.
    config = cast(CaapnConfig, near.manifest.config)
    loading = threading.Lock()

    @cache
    def load() -> CaapnMethod | None:
        try:
            return CaapnMethod(config, load_engine(near, runtime))
        except DownloadError as error:
            log.warning("%s", error)
            return None

    def load_once() -> CaapnMethod | None:
        with loading:
            return load()

    return load_once


def require_points(folder: ModelFolder) -> None:
    """Refuse a model that can only be evaluated."""
    if not folder.manifest.config.marks_points:
        raise UsageError(
            f"{folder.path}: has a density head, which marks no points; "
            "score it with evaluate, or count with another model"
        )


def check_prompt(config: Config, prompt: Prompt) -> None:
    """Refuse a prompt that a model cannot answer for any picture."""
    if len(prompt) and not config.takes_examples:
        raise UsageError(
            "a crowd model finds heads and takes no examples; "
            "leave them out, or use --model objects"
        )
    if config.takes_examples and not prompt.sought:
        raise UsageError(
            "this model needs an example of what to count; give a box round one with "
            "--box x1,y1,x2,y2 (boxes= in Python), or count people with --model crowd"
        )
