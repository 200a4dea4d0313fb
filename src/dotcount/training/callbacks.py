"""What happens beside the steps of a run: checkpoints, reports and the progress bar."""

import logging
import time
from typing import Any

from lightning.pytorch import Callback, Trainer
from rich.progress import Progress

from dotcount.core.files import atomically
from dotcount.training.loop import Learner
from dotcount.training.report import write_plot, write_table
from dotcount.training.run_folder import RunFolder

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 60


class Checkpoints(Callback):
    """Saves after the first step, every minute and at the end, so a kill loses little."""

    def __init__(self, learner: Learner, folder: RunFolder) -> None:
        self._learner, self._folder = learner, folder
        self._due = 0.0

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        # The learner finishes a step after the callbacks do, so its state is whole only now.
        if self._learner.history.losses and time.monotonic() >= self._due:
            self._save(trainer)

    def on_train_end(self, trainer: Trainer, *_: Any) -> None:
        self._save(trainer)

    def _save(self, trainer: Trainer) -> None:
        with atomically(self._folder.checkpoint) as scratch:
            trainer.save_checkpoint(scratch, weights_only=False)
        write_plot(self._learner.history, self._folder.plot)
        write_table(self._learner.history, self._folder.table)
        self._due = time.monotonic() + CHECKPOINT_SECONDS


class Reporter(Callback):
    """Moves a bar by the share of the budget that is spent, and logs each validation."""

    def __init__(self, learner: Learner, bar: Progress) -> None:
        self._learner, self._bar = learner, bar
        self._task = bar.add_task("Training", total=1.0)
        self._reported = 0

    def on_train_start(self, *_: Any) -> None:
        history = self._learner.history
        self._reported = len(history.validations)
        if history.losses:
            log.info("Resuming after step %d.", len(history.losses))

    def on_train_batch_start(self, *_: Any) -> None:
        history = self._learner.history
        if recent := [row["loss"] for row in history.losses[-50:]]:
            text = f"Step {len(history.losses)}, loss {sum(recent) / len(recent):.3g}"
            self._bar.update(self._task, completed=self._learner.progress, description=text)
        for row in history.validations[self._reported :]:
            log.info("Step %(step)d: validation MAE %(mae).2f, F1 %(f1).2f", row)
        self._reported = len(history.validations)

    def on_train_end(self, *_: Any) -> None:
        self.on_train_batch_start()
