"""From a network to the verified files of a model folder."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from torch.export import Dim

from dotcount.core.errors import DotcountError
from dotcount.export.graphs import export_graph
from dotcount.export.probes import Probe, probes
from dotcount.models.engines import Engine, graph_file
from dotcount.models.engines.onnx_runtime import OnnxEngine
from dotcount.models.folder import ModelFolder, write_new_model
from dotcount.models.registry import Config
from dotcount.nets.base import ExtraModule
from dotcount.nets.build import saved_network
from dotcount.nets.engine import TorchEngine

TOLERANCE = 2e-3
"""The most that an output may differ from PyTorch's, as a share of its largest value."""


def export_model(model: str | os.PathLike[str], out: Path) -> None:
    """Write a whole, freshly traced and verified copy of a model to a new folder."""
    source = ModelFolder.find(model)
    graphs = trace_graphs(source.manifest.config, source.read_files())
    write_new_model(out, source.manifest, source.whole() | graphs)


def trace_graphs(
    config: Config, files: Mapping[str, bytes], extra: ExtraModule | None = None
) -> dict[str, bytes]:
    """The ONNX files for the tensors in `files`, once they have proved to agree with PyTorch."""
    network = saved_network(config, files, extra)
    reference = TorchEngine(network)
    cases = list(probes(config, reference))
    graphs = {}
    for name in config.graphs:
        graph = network.graphs()[name]
        inputs = next(inputs for probed, inputs in cases if probed == name)
        graphs[graph_file(name)] = export_graph(network, graph, inputs, _free_axes(config), files)
    verify(OnnxEngine(config.graphs, {**files, **graphs}), reference, cases)
    return graphs


def verify(engine: Engine, reference: Engine, cases: Iterable[Probe]) -> None:
    """Refuse an engine that does not give the reference's outputs."""
    for graph, inputs in cases:
        outputs = engine.run(graph, **inputs)
        for name, expected in reference.run(graph, **inputs).items():
            allowed = TOLERANCE * max(1.0, np.abs(expected).max())
            actual = outputs[name]
            if actual.shape != expected.shape or not np.abs(actual - expected).max() <= allowed:
                raise DotcountError(
                    f"{graph}.onnx: its '{name}' differs from PyTorch's, so no model was written; "
                    "try another backbone, or upgrade torch and onnxscript"
                )


def _free_axes(config: Config) -> dict[str, dict[int, object]]:
    rows, columns, examples, found = map(Dim, ("rows", "columns", "examples", "candidates"))
    grid: dict[int, object] = {1: rows, 2: columns}
    return {
        "pixels": {1: config.size_multiple * rows, 2: config.size_multiple * columns},
        **dict.fromkeys(("queries", "features"), grid),
        "details": {1: 2 * rows, 2: 2 * columns},
        **{name: {1: examples} for name in ("examples", "descriptors", "sizes", "signs")},
        **{name: {1: found} for name in ("candidates", "places", "scores", "neighbours")},
        "peers": {1: Dim("peers")},
    }
