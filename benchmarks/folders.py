"""Score a few-shot model on whole folders of unseen kinds, as docs/benchmark.md describes."""

import argparse
import json
import tempfile
import time
import zlib
from collections.abc import Iterator
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

import dotcount
from dotcount.core.datasets import Sample
from dotcount.core.geometry import centres
from dotcount.evaluation.metrics.localization import true_positives
from dotcount.io.datasets import read_dataset
from dotcount.io.files import write_bytes

EXAMPLES = 3
STRANGERS = 3
"""The pictures of other sets in which each set's examples should find nothing."""
_CLEAR_OF_EDGE = 2
_LEAST_EXAMPLE_SIDE = 4
_DRAWN_SIDE = 1000


@dataclass(frozen=True)
class Trial:
    """One picture, counted in one way: `boxed`, `saved` or `absent`."""

    way: str
    image: str
    boxes: list[list[float]]
    """Of the objects that are there."""
    points: list[list[float]]
    """What the model found."""
    seconds: float
    signals: list[float] = field(default_factory=list)
    """Those that give the expected error."""
    warning_codes: list[str] = field(default_factory=list)

    @property
    def excess(self) -> int:
        return len(self.points) - len(self.boxes)

    @property
    def matched(self) -> int:
        """The objects that have a point of their own within half their diagonal."""
        low, high = np.split(np.reshape(self.boxes, (-1, 4)), 2, axis=1)
        radii = np.hypot(*(high - low).T) / 2
        return true_positives(np.reshape(self.points, (-1, 2)), (low + high) / 2, radii)


@dataclass(frozen=True)
class FolderScores:
    """One set, counted in one way. All but the time are in per cent."""

    error: float
    signed_error: float
    f1: float
    seconds: float


def score(trials: list[Trial]) -> FolderScores:
    """Errors are summed over the pictures, as a share of all their objects."""
    true, found = sum(len(t.boxes) for t in trials), sum(len(t.points) for t in trials)
    return FolderScores(
        error=100 * sum(abs(trial.excess) for trial in trials) / true,
        signed_error=100 * (found - true) / true,
        f1=200 * sum(trial.matched for trial in trials) / (true + found),
        seconds=sum(trial.seconds for trial in trials) / len(trials),
    )


def example_boxes(sample: Sample, huddled: bool = False) -> np.ndarray:
    """A seeded pick that, like a person, takes whole objects before those that the edge cuts.

    `huddled` ones are the nearest to the first.
    """
    seed = zlib.crc32(sample.image.name.encode())
    boxes = np.random.default_rng(seed).permutation(sample.objects.boxes)
    boxes = boxes[(boxes[:, 2:] - boxes[:, :2] >= _LEAST_EXAMPLE_SIDE).all(axis=1)]
    with Image.open(sample.image) as image:
        margins = np.hstack([boxes[:, :2], image.size - boxes[:, 2:]]).min(axis=1)
    is_cut = margins < _CLEAR_OF_EDGE
    gaps = np.hypot(*(centres(boxes) - centres(boxes[is_cut.argmin()])).T)
    return boxes[np.lexsort((huddled * gaps, is_cut))[:EXAMPLES]]


def count_folder(
    counter: dotcount.Counter,
    samples: list[Sample],
    strangers: list[Sample],
    out: Path,
    huddled: bool = False,
) -> Iterator[Trial]:
    """Count a set in every way. Each trial is kept in `out`, and is not made again."""
    first = samples[0]
    plan = [(way, sample) for way in ("boxed", "saved") for sample in samples]
    plan += [("absent", stranger) for stranger in strangers]
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "first.examples")
        dotcount.save_examples(saved, first.image, example_boxes(first, huddled))
        for number, (way, sample) in enumerate(plan):
            file = out / f"{number:02}-{way}.json"
            if not file.exists():
                own = way == "boxed"
                shown = {"boxes": example_boxes(sample, huddled)} if own else {"examples": saved}
                image = _fitted(sample.image, first.image) if way == "absent" else sample.image
                start = time.process_time()
                found = counter.count(image, **shown)
                seconds = time.process_time() - start
                boxes = [] if way == "absent" else sample.objects.boxes.tolist()
                doubts = list(found.signals or ()), list(found.warning_codes)
                trial = Trial(
                    way, str(sample.image), boxes, found.points.tolist(), seconds, *doubts
                )
                write_bytes(file, json.dumps(asdict(trial)).encode())
            yield Trial(**json.loads(file.read_bytes()))


def _fitted(path: Path, like: Path) -> Image.Image:
    """A stranger, at the size of the folder's own pictures."""
    with Image.open(path) as image, Image.open(like) as model:
        return ImageOps.contain(image.convert("RGB"), model.size)


def table(sets: dict[str, list[Trial]]) -> str:
    """Markdown, with a row a set. In the mean, each set weighs the same."""
    figures = {
        f"`{name}`": [
            *astuple(score([trial for trial in trials if trial.way == "boxed"])),
            *astuple(score([trial for trial in trials if trial.way == "saved"])),
            sum(bool(trial.points) for trial in trials if trial.way == "absent"),
        ]
        for name, trials in sets.items()
    }
    figures["**Mean**"] = np.mean(list(figures.values()), axis=0).tolist()
    way = "{:.1f} | {:+.1f} | {:.1f} | {:.1f}"
    return "\n".join(
        [
            "| Set | Boxed: error | Signed | F1 | Seconds "
            "| Saved: error | Signed | F1 | Seconds | False alarms |",
            "|---" * 10 + "|",
            *(f"| {name} | {way} | {way} | {{:.2g}} |".format(*f) for name, f in figures.items()),
        ]
    )


def draw_worst(trials: list[Trial], count: int, out: Path) -> None:
    """The pictures with the lowest F1 in each way, with true boxes in green and points in red."""
    for way in ("boxed", "saved"):
        ranked = sorted((t for t in trials if t.way == way), key=lambda t: score([t]).f1)
        for rank, trial in enumerate(ranked[:count], start=1):
            with Image.open(trial.image) as image:
                drawn = ImageOps.contain(image.convert("RGB"), (_DRAWN_SIDE, _DRAWN_SIDE))
                pen, scale = ImageDraw.Draw(drawn), drawn.width / image.width
            for box in trial.boxes:
                pen.rectangle([scale * value for value in box], outline="lime", width=2)
            for x, y in scale * np.reshape(trial.points, (-1, 2)):
                pen.ellipse((x - 5, y - 5, x + 5, y + 5), fill="red", outline="white")
            caption = f"{Path(trial.image).name}: {len(trial.points)} for {len(trial.boxes)}"
            pen.text((5, 5), caption, "yellow", font_size=28, stroke_width=2, stroke_fill="black")
            drawn.save(out / f"worst-{way}-{rank}.png")


def read_group(folder: Path) -> dict[str, list[Sample]]:
    """Each set's pictures, in the order of their names."""
    files = sorted(folder.glob("*/annotations.json"))
    sets = {file.parent.name: read_dataset(file.parent).splits["all"] for file in files}
    return {name: sorted(samples, key=lambda s: s.image.name) for name, samples in sets.items()}


def open_counts(out: Path, model: str, parser: argparse.ArgumentParser) -> dotcount.Counter:
    """Load a model, and claim the folder that keeps its counts."""
    owner = out / "model.txt"
    if owner.exists() and owner.read_text("utf-8") != model:
        parser.error(f"{out} holds the counts of {owner.read_text('utf-8')}; give another")
    counter = dotcount.load(model, device="cpu", threads=1)
    write_bytes(owner, model.encode())
    return counter


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", type=Path, help="a group that recipes/gather.py --benchmark made")
    parser.add_argument("out", type=Path, help="keeps the counts; a new one for each model or code")
    parser.add_argument("--model", default="objects")
    parser.add_argument("--sets", nargs="+", help="only these")
    parser.add_argument("--huddled", action="store_true", help="box neighbours; needs its own OUT")
    parser.add_argument("--worst", type=int, default=0, help="draw so many of each set in OUT")
    options = parser.parse_args()
    group = read_group(options.group)
    if not group or not set(options.sets or ()) <= set(group):
        parser.error(f"the sets in {options.group} are: {', '.join(group) or 'none'}")
    counter = open_counts(options.out, options.model, parser)

    firsts, trials = [samples[0] for samples in group.values()], {}
    for place, (name, samples) in enumerate(group.items()):
        if name in (options.sets or group):
            strangers = (firsts[place + 1 :] + firsts[:place])[:STRANGERS]
            out = options.out / name
            trials[name] = list(count_folder(counter, samples, strangers, out, options.huddled))
            draw_worst(trials[name], options.worst, out)
    print(table(trials))


if __name__ == "__main__":
    main()
