"""How far to trust a picture's count, by its model and by the folder's checked pictures."""

from typing import NamedTuple

from dotcount.app.project.project import Project


class Trust(NamedTuple):
    """What is said beside a count."""

    expected_error: float | None
    """Of the dots that nobody has ruled on. None once it is checked, or if the model has none."""
    warnings: list[tuple[str, str]]
    """Each with its code first."""


def trust_in(project: Project, name: str) -> Trust:
    """It follows every correction and the slider, with no recount."""
    work, tally = project.store.works.get(name), project.tally(name)
    if not (work and work.count):
        return Trust(None, [])
    model, warnings = work.count.error_model, work.count.coded_warnings
    if (learned := project.learning.latest).fit and learned.mark == work.count.learned:
        model = learned.fit.refined(model)
    if not (model and tally and work.status == "open"):
        return Trust(None, warnings)
    expected = model.expected(tally.signals)
    return Trust(expected, [*warnings, *model.warnings(expected, tally.final)])
