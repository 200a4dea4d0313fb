"""The model that a run starts from, which stays unless the run beats it on labels left out."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from dotcount.core.examples import Examples
from dotcount.models.folder import ModelFolder, write_model
from dotcount.models.loading import near_loader
from dotcount.models.manifest import Manifest
from dotcount.models.registry import Config
from dotcount.nets.base import Network
from dotcount.training.presets import with_settings
from dotcount.training.validation import Validation

log = logging.getLogger(__name__)

_F1_SLACK = 1.0
"""In points. A larger loss means that a better count came of mistakes that cancel."""


@dataclass(frozen=True)
class Baseline:
    """A trained model, as it counts a run's labels with no further training."""

    folder: ModelFolder
    manifest: Manifest

    @classmethod
    def of(
        cls, parent: ModelFolder, examples: Examples | None, settings: Mapping[str, Any]
    ) -> Self:
        """It keeps its way of counting and, if it knows these labels, all that it has learned."""
        asked = {key: value for key, value in settings.items() if key.startswith("counting.")}
        own = parent.manifest
        if asked.get("counting.verify"):  # Its folder may have no such graph.
            del asked["counting.verify"]
        changes: dict[str, Any] = {"config": with_settings(own.config, asked), "description": ""}
        if examples and not (own.examples and {*own.examples.labels} == {*examples.labels}):
            changes |= {"examples": examples, "rescorer": None, "refined_error_model": None}
        return cls(parent, own.model_copy(update=changes))

    def scores(self, validation: Validation, config: Config, network: Network) -> dict[str, Any]:
        """On the run's own network, which has yet to take a step."""
        own = self.manifest
        config = config.model_copy(update={"counting": own.config.counting})
        validation = replace(validation, examples=validation.examples and own.examples)
        near = near_loader(self.folder)
        return validation.scores(config, network, own.examples, own.rescorer, near).to_dict()

    def write(self, out: Path, trained: Manifest) -> None:
        """Its own weights and graphs, with the record of the run that did not beat them."""
        record = {"training": trained.training, "measurements": trained.measurements}
        write_model(out, self.manifest.model_copy(update=record), self.folder.as_stored())


def beats(scores: Mapping[str, Any], baseline: Mapping[str, Any]) -> bool:
    """Whether they have the lower MAE at about the same F1, or the same MAE and a higher F1."""
    is_ahead = (scores["mae"], -scores["f1"]) < (baseline["mae"], -baseline["f1"])
    return is_ahead and scores["f1"] >= baseline["f1"] - _F1_SLACK


def report_gain(before: Mapping[str, Any], after: Mapping[str, Any], is_kept: bool) -> None:
    """Say what the run changed on the validation pictures, and which weights the model has."""
    log.info(
        "On %d validation picture(s), MAE went from %.2f to %.2f, and F1 from %.1f to %.1f.",
        *(after["images"], before["mae"], after["mae"], before["f1"], after["f1"]),
    )
    if not is_kept:
        log.warning(
            "That is no gain, so the model keeps the weights that it started with. "
            "Train for longer, label more pictures, or try learn."
        )
    elif beats(before, after):
        log.warning("The new weights are worse there, and schedule.keep = 'last' keeps them.")
