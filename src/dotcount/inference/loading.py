"""From a model folder to a counter."""

from typing import TypeGuard

from dotcount.core.config import Config, SqlnetConfig
from dotcount.core.errors import UsageError
from dotcount.core.runtime import Runtime
from dotcount.inference.counter import Counter
from dotcount.inference.density import DensityCounter
from dotcount.inference.engines import Engine
from dotcount.inference.engines.onnx_runtime import OnnxEngine
from dotcount.inference.model_folder import ModelFolder


def load_engine(folder: ModelFolder, runtime: Runtime | None = None) -> Engine:
    """The folder's graphs, in ONNX Runtime."""
    return OnnxEngine(folder.manifest.config.graphs, folder.read_files())


def load_counter(folder: ModelFolder, runtime: Runtime | None = None) -> Counter:
    """A counter that marks points."""
    require_points(folder)
    return Counter(folder.manifest.config, load_engine(folder, runtime), folder.manifest.examples)


def require_points(folder: ModelFolder) -> None:
    """Refuse a model that can only be evaluated."""
    if _has_density_head(folder.manifest.config):
        raise UsageError(
            f"{folder.path}: has a density head, which marks no points; "
            "score it with evaluate, or count with another model"
        )


def counter_to_score(config: Config, engine: Engine) -> Counter | DensityCounter:
    """Whichever kind of counter the model makes."""
    return DensityCounter(config, engine) if _has_density_head(config) else Counter(config, engine)


def _has_density_head(config: Config) -> TypeGuard[SqlnetConfig]:
    return isinstance(config, SqlnetConfig) and config.network.head == "density"
