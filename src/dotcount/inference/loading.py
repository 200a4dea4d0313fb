"""From a model folder to a counter."""

from dotcount.inference.counter import Counter
from dotcount.inference.engines.onnx_runtime import OnnxEngine
from dotcount.inference.model_folder import ModelFolder


def load_counter(folder: ModelFolder) -> Counter:
    """A counter that runs the folder's graphs in ONNX Runtime."""
    config = folder.manifest.config
    return Counter(config, OnnxEngine(config.graphs, folder.read_files()))
