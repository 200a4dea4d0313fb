"""Progress bars, on standard error."""

import sys

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_SECONDS_TO_AVERAGE = 3600
"""Rich gives no time left unless two steps end within this, and a large picture takes minutes."""


def progress_bar(shown: bool = True) -> Progress:
    """A bar that clears itself, and that stays out of logs and pipes."""
    console = Console(stderr=True, soft_wrap=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        speed_estimate_period=_SECONDS_TO_AVERAGE,
        redirect_stdout=sys.stdout.isatty(),  # There, lines must go above the bar.
        disable=not (shown and console.is_terminal),
    )
