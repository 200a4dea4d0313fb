"""`dotcount models`."""

from pathlib import Path
from typing import Annotated

import typer

from dotcount.cli.output import announce_model, emit

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def models(context: typer.Context) -> None:
    """List the shipped models, or fetch one for use offline."""
    if context.invoked_subcommand:
        return
    from dotcount.models.folder import SHIPPED, ModelFolder

    for name in SHIPPED:
        folder = ModelFolder.find(name)
        manifest, runs = folder.manifest, [r for each in folder.manifests() for r in each.training]
        emit(f"{name}: {manifest.description}")
        minutes = sum(run.minutes for run in runs)
        sets = dict.fromkeys(data for run in runs for data in run.data)
        emit(f"    Apache-2.0. Trained for {minutes:.0f} minutes on {', '.join(sets)}.")
        for measured in manifest.measurements:
            figures = "MAE {mae:.1f}, F1 {f1:.1f}".format_map(measured.scores)
            emit(f"    {measured.data} ({measured.split}): {figures}. {measured.note}".rstrip())
    emit("docs/models.md has the recipes, the data's credits and licences, and where each fails.")


@app.command()
def fetch(
    model: Annotated[str, typer.Argument(help="objects, crowd or a model folder.")],
    to: Annotated[Path, typer.Option(help="A new folder.")],
) -> None:
    """Write a whole model folder, which needs no network, cache or write access."""
    from dotcount.models.folder import ModelFolder, write_new_model

    source = ModelFolder.find(model)
    write_new_model(to, source.manifest, source.whole())
    announce_model(to)
