"""Run a model's ONNX graphs on the CPU."""

import os
from collections.abc import Iterable, Mapping

import joblib
import numpy as np
import onnxruntime

from dotcount.core.geometry import Array
from dotcount.inference.engines import graph_file

_ERRORS_ONLY = 3


class Session:
    """One graph, whose tensors are taken from the safetensors among `files`."""

    def __init__(
        self, graph: bytes, files: Mapping[str, bytes], threads: int | None = None
    ) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
        # With 0 it takes every physical core, even those that the process may not use.
        usable = joblib.cpu_count()
        options.intra_op_num_threads = threads or (0 if usable == os.cpu_count() else usable)
        # Each graph has its own threads, which would otherwise spin while another graph works.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._tensors = {
            name: np.frombuffer(content, np.uint8)
            for name, content in files.items()
            if name.endswith(".safetensors")
        }
        options.add_external_initializers_from_files_in_memory(
            list(self._tensors),
            list(self._tensors.values()),
            list(map(len, self._tensors.values())),
        )
        self._session = onnxruntime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"]
        )
        self._outputs = [spec.name for spec in self._session.get_outputs()]

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """Every output, by name."""
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))


class OnnxEngine:
    """See `Engine`. With `int8`, a graph that has such a twin among `files` gives way to it."""

    def __init__(
        self,
        graphs: Iterable[str],
        files: Mapping[str, bytes],
        int8: bool = False,
        threads: int | None = None,
    ) -> None:
        self._sessions = {
            graph: Session(
                files.get(graph_file(graph, int8), files[graph_file(graph)]), files, threads
            )
            for graph in graphs
        }

    def run(self, graph: str, **inputs: Array) -> dict[str, Array]:
        outputs = self._sessions[graph].run({name: array[None] for name, array in inputs.items()})
        return {name: array[0] for name, array in outputs.items()}
