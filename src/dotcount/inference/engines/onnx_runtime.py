"""Run a model's ONNX graphs on the CPU."""

from collections.abc import Iterable, Mapping

import numpy as np
import onnxruntime

from dotcount.core.geometry import Array

_ERRORS_ONLY = 3


class OnnxEngine:
    """See `Engine`. The graphs' tensors are taken from the safetensors among `files`."""

    def __init__(self, graphs: Iterable[str], files: Mapping[str, bytes]) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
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
        self._sessions = {
            graph: onnxruntime.InferenceSession(
                files[f"{graph}.onnx"], options, providers=["CPUExecutionProvider"]
            )
            for graph in graphs
        }

    def run(self, graph: str, **inputs: Array) -> dict[str, Array]:
        session = self._sessions[graph]
        outputs = session.run(None, {name: array[None] for name, array in inputs.items()})
        return {
            spec.name: array[0] for spec, array in zip(session.get_outputs(), outputs, strict=True)
        }
