"""Which of a folder's examples the model is shown. Each one slows it, so the latest serve."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from dotcount.app.state import Example, Sheet

_MOST_HERE = 12
_MOST_ELSEWHERE = 4
"""Of each label's drawn examples, and as many again of its taught ones."""


def own_examples(sheet: Sheet) -> list[Example]:
    """All that were drawn on a picture, and the latest that its corrections taught."""
    drawn = [example for example in sheet.examples if not example.taught]
    return drawn + _latest((e for e in sheet.examples if e.taught), _MOST_HERE)


def borrowed_examples(sheets: Mapping[str, Sheet], name: str | None) -> list[Example]:
    """Those that a picture gets from the others."""
    others = (sheet for other, sheet in sheets.items() if other != name)
    return _latest((e for sheet in others for e in sheet.examples), _MOST_ELSEWHERE)


def _latest(examples: Iterable[Example], most: int) -> list[Example]:
    kinds = defaultdict(list)
    for example in sorted(examples, key=lambda example: example.crop):
        kinds[example.label, example.taught].append(example)
    return [example for kind in kinds.values() for example in kind[-most:]]
