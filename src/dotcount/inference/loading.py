"""From a model folder to a counter."""

from typing import TypeGuard

from dotcount.core.config import Config, SqlnetConfig
from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.runtime import Runtime
from dotcount.inference.counter import Counter
from dotcount.inference.density import DensityCounter
from dotcount.inference.engines import Engine
from dotcount.inference.engines.devices import choose_device
from dotcount.inference.engines.onnx_runtime import OnnxEngine
from dotcount.inference.model_folder import ModelFolder


def load_engine(folder: ModelFolder, runtime: Runtime | None = None) -> Engine:
    """The folder's graphs in ONNX Runtime, or on a GPU, its network in PyTorch."""
    runtime, config = runtime or Runtime(), folder.manifest.config
    device, reduced = choose_device(runtime.device), runtime.precision != "fp32"
    files = folder.read_files()
    if device == "cuda":
        from dotcount.inference.engines.pytorch import saved_engine

        try:
            return saved_engine(config, files, device, mixed=reduced)
        except DotcountError:  # A user's own module lives only in the graphs.
            if runtime.device == "cuda":
                raise UsageError(
                    f"{folder.path}: PyTorch cannot rebuild its network, which may have an "
                    "extra module; use --device cpu"
                ) from None
    return OnnxEngine(config.graphs, files, int8=reduced, threads=runtime.threads)


def load_counter(folder: ModelFolder, runtime: Runtime | None = None) -> Counter:
    """A counter that marks points."""
    require_points(folder)
    return Counter(folder.manifest.config, load_engine(folder, runtime), folder.manifest.examples)


def require_points(folder: ModelFolder) -> None:
    """Refuse a model that can only be evaluated."""
    if has_density_head(folder.manifest.config):
        raise UsageError(
            f"{folder.path}: has a density head, which marks no points; "
            "score it with evaluate, or count with another model"
        )


def counter_to_score(config: Config, engine: Engine) -> Counter | DensityCounter:
    """Whichever kind of counter the model makes."""
    return DensityCounter(config, engine) if has_density_head(config) else Counter(config, engine)


def has_density_head(config: Config) -> TypeGuard[SqlnetConfig]:
    """Whether the model says how many, and not where."""
    return isinstance(config, SqlnetConfig) and config.network.head == "density"
