"""Time counting against its yardsticks, and print the tables of docs/speed.md.

Both sides of a ratio are timed in turns, so that a busy spell slows them alike.
"""

import collections
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import timm
import torch
import typer
from folders import example_boxes, read_group
from operations import multiply_adds

from dotcount.core.datasets import Sample
from dotcount.core.geometry import Array
from dotcount.core.runtime import Runtime
from dotcount.counting.counter import Counter, load_counter
from dotcount.io.datasets import read_dataset
from dotcount.io.datasets.splits import split_samples, subset
from dotcount.io.images import read_image
from dotcount.models.engines import Engine
from dotcount.models.folder import ModelFolder
from dotcount.models.loading import load_engine
from dotcount.nets.build import new_network, saved_network
from dotcount.nets.engine import TorchEngine
from dotcount.training.presets import load_preset, with_settings

CROWD_SIZE = (1024, 768)
CROWD_PHOTOS = 5
GROUP_PHOTO, GROUP_SIZE = "objects/coco_boxes/images/000000247917.webp", (640, 480)
LAUNCHES = 15
MATRIX_SIDE = 1536
RELEASE = "be8a369"
FOLDER_PICTURES = 2
"""Of each set."""

_TIMER = """
import json, sys, time, dotcount
counter = dotcount.load("objects", threads=int(sys.argv[1]))
for line in sys.stdin:
    start = time.perf_counter()
    counter.count(*json.loads(line))
    print(time.perf_counter() - start, flush=True)
"""


def seconds(work: Callable[[], object]) -> float:
    """By the wall clock."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Watched:
    """An engine that notes the time and the input shapes of each call."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self.seconds = engine, 0.0
        self.calls: collections.Counter[tuple] = collections.Counter()

    def run(self, graph: str, **inputs: Array) -> dict[str, Array]:
        start = time.perf_counter()
        outputs = self._engine.run(graph, **inputs)
        self.seconds += time.perf_counter() - start
        self.calls[graph, tuple((name, array.shape) for name, array in inputs.items())] += 1
        return outputs


class Model:
    """A model, with an account of the work that it has been timed on."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        self.name, self._folder, self.seconds = name, ModelFolder.find(name), 0.0
        self.engine = Watched(load_engine(self._folder, runtime))
        self.counter = Counter(self._folder.manifest.config, self.engine)
        self.whole = partial(load_counter, self._folder, runtime)
        """Loads it with any near network, which the account leaves out."""

    def time(self, work: Callable[[], object]) -> float:
        self.seconds += (taken := seconds(work))
        return taken

    def forget(self) -> None:
        self.seconds = self.engine.seconds = 0.0
        self.engine.calls.clear()

    def row(self, matrix_rate: float) -> str:
        network = saved_network(self._folder.manifest.config, self._folder.read_files())
        operations = sum(
            2 * times * multiply_adds(network, graph, dict(shapes))["Global"]
            for (graph, shapes), times in self.engine.calls.items()
        )
        outside, rate = 1 - self.engine.seconds / self.seconds, operations / self.engine.seconds
        return f"| `{self.name}` | {outside:.0%} | {rate / 1e9:.0f} | {matrix_rate / 1e9:.0f} |"


@dataclass(frozen=True)
class Race:
    """The seconds that two things took, in pairs."""

    work: str
    against: str
    times: Sequence[tuple[float, float]]
    average: Callable[..., Array] = np.median

    def row(self) -> str:
        ours, theirs = self.average(self.times, axis=0)
        ratio = f"{theirs / ours:.1f} times as fast"
        return (
            f"| {self.work} | {1000 * ours:,.0f} ms | {self.against} | {1000 * theirs:,.0f} ms "
            f"| {ratio if ours < theirs else f'{ours / theirs:.1f} times as long'} |"
        )


@torch.no_grad()
def race_crowd(crowd: Model, samples: list[Sample], group: Path) -> list[Race]:
    """The trunk is VGG-16's thirteen convolutions, without the last pooling."""
    trunk, whole = timm.create_model("vgg16_bn").features[:-1].eval(), crowd.whole()

    def race(image: Path, size: tuple[int, int]) -> tuple[float, float]:
        pixels = np.asarray(read_image(image).resize(size))
        floats = torch.from_numpy(pixels / np.float32(255)).permute(2, 0, 1)[None].contiguous()
        ours = np.median([seconds(partial(whole.count, pixels)) for _ in range(3)])
        return float(ours), seconds(partial(trunk, floats))

    few = [race(group, GROUP_SIZE) for _ in range(4)][1:]
    dense = [race(sample.image, CROWD_SIZE) for sample in samples]
    for number, sample in enumerate(samples[:1] + samples):
        crowd.time(partial(crowd.counter.count, read_image(sample.image).resize(CROWD_SIZE)))
        if not number:
            crowd.forget()
    return [
        Race("`crowd`, a dense crowd at 1024x768", "The VGG-16 trunk", dense),
        Race("`crowd`, ten people at 640x480", "The VGG-16 trunk", few),
    ]


def paper_timer() -> Callable[[Array, Array], float]:
    """`sqlnet-paper` has random weights, so only its network is timed and not its decoding."""
    config = with_settings(load_preset("sqlnet-paper"), {"backbone.pretrained": False})
    engine = Watched(TorchEngine(new_network(config)))

    def timer(pixels: Array, boxes: Array) -> float:
        engine.seconds = 0.0
        Counter(config, engine).count(pixels, boxes)
        return engine.seconds

    return timer


@contextmanager
def release_timer(threads: int) -> Iterator[Callable[[Path, Array], float]]:
    """The last release's `objects`, from this repository's history, in a process of its own."""
    with TemporaryDirectory() as folder:
        archive = Path(folder, "release.zip")
        git = ["git", "archive", "--output", archive, RELEASE, "src"]
        subprocess.run(git, check=True, cwd=Path(__file__).parents[1])
        shutil.unpack_archive(archive, folder)
        command = [sys.executable, "-c", _TIMER, str(threads)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        environment = os.environ | {"PYTHONPATH": f"{folder}/src"}
        with subprocess.Popen(command, env=environment, **pipes) as child:

            def timer(image: Path, boxes: Array) -> float:
                print(json.dumps([str(image), boxes.tolist()]), file=child.stdin, flush=True)
                return float(child.stdout.readline())

            yield timer


def race_folders(counter: Counter, folders: Path, threads: int) -> list[Race]:
    """From the file to the points, with three boxes in each picture."""
    samples = [s for each in read_group(folders).values() for s in subset(each, FOLDER_PICTURES)]
    paper, times = paper_timer(), []
    with release_timer(threads) as release:
        for sample in samples[:1] + samples:
            image, boxes = sample.image, example_boxes(sample)
            ours = seconds(partial(counter.count, image, boxes))
            times.append((ours, release(image, boxes), paper(np.asarray(read_image(image)), boxes)))
    work = "`objects`, the folder benchmark's mean"
    return [
        Race(work, against, np.array(times)[1:, [0, column]], np.mean)
        for column, against in enumerate((f"Release `{RELEASE}`", "`sqlnet-paper`"), start=1)
    ]


def race_objects(objects: Model, samples: list[Sample]) -> list[Race]:
    """From an array to the points."""
    paper, times = paper_timer(), []
    for sample in samples[:1] + samples:
        pixels, boxes = np.asarray(read_image(sample.image)), sample.examples[:3]
        ours = objects.time(partial(objects.counter.count, pixels, boxes))
        times.append((ours, paper(pixels, boxes)))
        if len(times) == 1:
            objects.forget()
    return [
        Race("`objects`, the median photo", "`sqlnet-paper`", times[1:]),
        Race("`objects`, the mean photo", "`sqlnet-paper`", times[1:], np.mean),
    ]


def race_new_box(counter: Counter, samples: list[Sample]) -> list[Race]:
    """A scene is encoded by its first query, so encoding is that query's time less its repeat's."""
    times = []
    for sample in samples:
        pixels, box = np.asarray(read_image(sample.image)), sample.examples[:1]
        start = time.perf_counter()
        scene = counter.encode(pixels)
        scene.count(box)
        first = time.perf_counter() - start
        beside = box - np.tile(np.minimum(box[0, :2], 1), 2)  # Of one size, so of one scale.
        again = seconds(partial(scene.count, np.vstack([box, beside])))
        times.append((again, first - seconds(partial(scene.count, box))))
    return [Race("A new box", "Encoding the scene", times)]


def race_help() -> list[Race]:
    """Whole processes."""
    program = shutil.which("dotcount", path=Path(sys.executable).parent)
    commands = ([program, "--help"], [sys.executable, "-c", "import numpy"])
    launch = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    times = [tuple(seconds(partial(launch, c)) for c in commands) for _ in range(LAUNCHES)]
    return [Race("`dotcount --help`", '`python -c "import numpy"`', times)]


def matrix_product_rate() -> float:
    """Operations a second in float32, at best."""
    matrix = torch.rand(MATRIX_SIDE, MATRIX_SIDE)
    return 2 * MATRIX_SIDE**3 / min(seconds(lambda: matrix @ matrix) for _ in range(20))


def main(
    data: Path,
    folders: Path | None = None,
    threads: int = 2,
    precision: str = "auto",
    photos: int = 40,
) -> None:
    """DATA holds ShanghaiTech/part_A and fsc147-sample, of which PHOTOS are drawn by a seed.

    FOLDERS is a group of the folder benchmark.
    """
    torch.set_num_threads(threads)
    crowd, objects = (Model(n, Runtime("cpu", precision, threads)) for n in ("crowd", "objects"))
    heads = split_samples(read_dataset(data / "ShanghaiTech" / "part_A"), "val")
    things = split_samples(read_dataset(data / "fsc147-sample"), "val")
    races = race_crowd(crowd, subset(heads, CROWD_PHOTOS), data / GROUP_PHOTO)
    races += race_objects(objects, subset(things, photos))
    matrix_rate = matrix_product_rate()
    accounts = [model.row(matrix_rate) for model in (crowd, objects)]
    races += race_folders(objects.counter, folders, threads) if folders else []
    races += race_new_box(objects.counter, subset(things, photos // 2)) + race_help()
    print("| Work | Time | Against | Time | Ratio |\n|---|---|---|---|---|")
    print(*(race.row() for race in races), sep="\n")
    print("\n| Model | Time outside the network | The network, GOP/s | A matrix product, GOP/s |")
    print("|---|---|---|---|", *accounts, sep="\n")


if __name__ == "__main__":
    typer.run(main)
