"""The shipped weights, on pictures whose answers are known."""

from concurrent.futures import ThreadPoolExecutor
from itertools import chain, combinations
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import dotcount
from dotcount.core.geometry import centres, sizes
from dotcount.counting import demo
from dotcount.evaluation.metrics.localization import true_positives
from dotcount.evaluation.scoring import ask, score
from dotcount.io.datasets import read_dataset
from dotcount.io.datasets.splits import split_samples
from dotcount.models.folder import ModelFolder
from dotcount.models.loading import load_engine
from dotcount.training.presets import with_settings
from helpers import scenes

MIXED = {("disc", "red"): 14, ("square", "blue"): 11, ("triangle", "green"): 9}


@pytest.mark.parametrize("side", [14, 30, 110])
@pytest.mark.parametrize("examples", [1, 3])
def test_objects_counts_discs_of_any_size_to_within_one(objects, side, examples):
    image, boxes = scenes.discs(30, size=(15 * side, 10 * side), side=side)
    result = objects.count(image, boxes[:examples])
    assert abs(result.count - 30) <= 1
    assert true_positives(result.points, centres(boxes), side / 6) >= 29
    assert np.median(sizes(result.boxes)) == pytest.approx(side, rel=0.2)


def test_objects_counts_the_24_coins_of_a_real_photo_to_within_one(objects):
    assert abs(objects.count(demo.PHOTO, demo.BOXES).count - 24) <= 1


def test_any_one_or_two_coins_find_all_the_others_however_alike_they_are(objects):
    scene, picks = objects.encode(demo.PHOTO), [combinations(demo.BOXES, n) for n in (1, 2)]
    assert [scene.count(boxes).count for boxes in chain(*picks)] == [24] * 6


@pytest.mark.xfail(reason="see docs/models.md", raises=AssertionError, strict=True)
def test_examples_from_one_part_of_a_picture_find_their_kind_in_all_of_it(objects, shared):
    boxes = [(337, 265, 378, 293), (136, 332, 155, 364), (92, 269, 109, 299)]
    found = objects.count(shared / "data/objects/bolts/images/0008.webp", boxes)
    assert found.count == pytest.approx(20, abs=3)


def test_objects_counts_only_the_kind_shown_and_several_labels_at_once(objects):
    image, boxes = scenes.scatter(MIXED)
    scene = objects.encode(image)
    assert abs(scene.count(boxes["disc", "red"][:3]).count - 14) <= 1
    counts = scene.count({shape: found[:2] for (shape, _), found in boxes.items()}).counts
    assert counts == pytest.approx({"disc": 14, "square": 11, "triangle": 9}, abs=1)


@pytest.mark.parametrize("colours", [("red", "blue"), ("firebrick", "darkorange")])
def test_a_counter_example_keeps_its_kind_out(objects, colours):
    image, boxes = scenes.scatter({("disc", colour): 12 for colour in colours})
    wanted, unwanted = boxes.values()
    result = objects.count(image, wanted[:2], not_boxes=unwanted[:1])
    assert true_positives(result.points, centres(wanted), 8) >= 11
    assert true_positives(result.points, centres(unwanted), 8) == 0


@pytest.mark.parametrize("side", [15, 30, 60])
def test_saved_examples_count_another_picture_from_half_to_twice_the_size(objects, tmp_path, side):
    first, boxes = scenes.scatter(MIXED)
    dotcount.save_examples(tmp_path / "discs.examples", first, boxes["disc", "red"][:2])
    kinds = {("disc", "red"): 8, ("square", "blue"): 6}
    second, boxes = scenes.scatter(kinds, size=(8 * side, 7 * side), side=side, seed=1)
    result = objects.count(second, examples=tmp_path / "discs.examples")
    assert result.count == 8
    assert true_positives(result.points, centres(boxes["disc", "red"]), side / 4) == 8


def test_large_saved_examples_find_objects_of_a_fifth_of_their_size(objects, tmp_path):
    first, boxes = scenes.discs(6, size=(900, 700), side=150)
    dotcount.save_examples(tmp_path / "discs.examples", first, boxes[:3])
    second, _ = scenes.discs(60, size=(600, 400), side=30)
    assert abs(objects.count(second, examples=tmp_path / "discs.examples").count - 60) <= 1


@pytest.mark.xfail(reason="see docs/speed.md", raises=AssertionError, strict=True)
def test_objects_counts_a_real_photo_the_same_whole_and_in_tiles(shared):
    samples = split_samples(read_dataset(shared / "data/fsc147-sample"), "all")
    (sample,) = (each for each in samples if each.image.stem == "6261")
    folder = ModelFolder.find("objects")
    config, engine = folder.manifest.config, load_engine(folder)
    shapes = []

    def run(graph, **inputs):
        shapes.extend(each.shape for name, each in inputs.items() if name == "pixels")
        return engine.run(graph, **inputs)

    def count(tile_cells):
        shapes.clear()
        tiled = with_settings(config, {"counting.tile_cells": tile_cells})
        counter = dotcount.Counter(tiled, SimpleNamespace(run=run))
        return counter.count(sample.image, sample.examples).count

    whole = count(10**6)
    cells = max(shapes[0][:2]) // config.size_multiple
    in_tiles = count(min(config.counting.tile_cells, 2 * cells // 3))
    if len(shapes) < 2:
        pytest.fail("the photo was not cut")
    assert in_tiles == pytest.approx(whole, rel=0.03)


def test_crowd_counts_ten_unseen_photos_to_within_a_fifth(crowd, shared):
    samples = split_samples(read_dataset(shared / "data/ShanghaiTech/part_A"), "val")[:10]
    scores = score(ask(crowd, samples), radius=8)
    assert scores.mae < 0.2 * np.mean([len(sample.objects) for sample in samples])
    assert scores.f1 > 65


@pytest.mark.parametrize("colour", ["white", "grey", "black"])
def test_a_blank_picture_gives_zero_and_empty_arrays(objects, crowd, colour):
    blank = Image.new("RGB", (500, 400), colour)
    heads, things = crowd.count(blank), objects.count(blank, [(100, 100, 140, 140)])
    assert (heads.points.shape, heads.scores.shape, heads.boxes) == ((0, 2), (0,), None)
    assert (things.points.shape, things.boxes.shape, things.counts) == (
        (0, 2),
        (0, 4),
        {"object": 0},
    )


@pytest.mark.parametrize("size", [(1, 1), (20, 5000)])
def test_crowd_takes_any_shape(crowd, size):
    assert crowd.count(Image.new("RGB", size, "white")).count == 0


def test_threads_can_share_a_counter(objects):
    jobs = [scenes.discs(5 + seed, size=(240, 200), seed=seed) for seed in range(4)]

    def count(job):
        return objects.count(job[0], job[1][:1]).to_dict()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, jobs)) == list(map(count, jobs))
