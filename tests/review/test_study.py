"""Choosing examples, and drawing lessons, with a stand-in that marks every bright spot."""

from pathlib import Path

import numpy as np
import pytest

import dotcount
from dotcount.core.datasets import Sample
from dotcount.core.geometry import boxes_around, sides
from dotcount.core.objects import Objects
from dotcount.counting.counter import Counter
from dotcount.review.examples import default_examples
from dotcount.review.study import Study
from dotcount.training.presets import load_preset, with_settings
from helpers.engines import SpotEngine, spots

CONFIG = load_preset("objects")
TOP, BOTTOM = ([(30 + 60 * step, y) for step in range(6)] for y in (40, 160))


class Wary(SpotEngine):
    """Shown a counter-example, it marks nothing below a height."""

    def __init__(self, height):
        super().__init__(CONFIG)
        self.height = height

    def run(self, graph, **inputs):
        maps = super().run(graph, **inputs)
        if graph == "head" and (inputs["signs"] < 0).any():
            maps["logits"][self.height // self.stride :] = -20
        return maps


@pytest.fixture
def sample(tmp_path):
    def labelled(points, label="a", side=36):
        spots(TOP + BOTTOM, (360, 200), 18).save(path := tmp_path / "spots.png")
        boxes = boxes_around(np.array(points, float), np.reshape(side, (-1, 1)))
        return Sample(path, Objects.from_boxes(boxes, label), (label,))

    return labelled


@pytest.mark.parametrize(("height", "kept"), [(100, 4), (999, 0)])
def test_false_dots_become_counter_examples_only_if_that_helps(sample, height, kept):
    examples = Study(Counter(CONFIG, Wary(height))).examples([sample(TOP)])
    assert [crop.label for crop in examples.crops] == ["a"] * 6 + [""] * kept
    assert all(crop.box[1] > 100 for crop in examples.crops[6:])


def test_counter_examples_that_silence_the_model_are_dropped_even_if_most_dots_were_false(sample):
    assert len(Study(Counter(CONFIG, Wary(0))).examples([sample(TOP[:3])]).crops) == 3


def test_a_picture_that_is_counted_again_is_encoded_once(sample):
    study, one = Study(Counter(CONFIG, engine := Wary(100))), sample(TOP)
    examples = study.examples([one])
    before, fewer = engine.encodings, examples.model_copy(update={"crops": examples.crops[1:]})
    assert (len(study.lesson(one, fewer).candidates), engine.encodings) == (6, before)


def test_examples_are_spread_over_the_sizes(sample):
    sizes = np.random.default_rng(0).permutation(np.arange(10, 46))
    crops = default_examples([sample([(90, 90)] * 36, side=sizes)]).crops
    assert [sides(np.array(crop.box)) for crop in crops] == list(range(11, 46, 3))


def test_a_box_outside_its_picture_is_no_example(sample):
    assert len(default_examples([sample([*TOP, (900, 900)])]).crops) == 6


@pytest.mark.parametrize(("points", "side"), [(TOP, 1), (TOP, -4), (np.add(TOP, 900), 36)])
def test_labels_with_no_usable_box_are_refused(sample, points, side):
    with pytest.raises(dotcount.DotcountError, match="2 pixels across and inside its picture"):
        Study(Counter(CONFIG, Wary(0))).examples([sample(points, side=side)])


def test_a_picture_of_one_label_teaches_that_the_other_is_wrong_on_its_objects(sample):
    study, first, second = Study(Counter(CONFIG, Wary(999))), sample(TOP), sample(BOTTOM, "b")
    lesson = study.lesson(second, study.examples([first, second]))
    assert (lesson.candidates.labels.tolist(), lesson.targets().tolist()) == (["a"] * 6, ["b"] * 6)


def test_a_strip_keeps_the_views_of_its_own_candidates(sample, monkeypatch):
    study, one = Study(Counter(CONFIG, Wary(999))), sample(TOP)
    examples = study.examples([one])
    middle = study.lesson(one, examples).between(120, 240)
    monkeypatch.setattr("dotcount.review.study.MOST_CANDIDATES", 4)
    strip = Study(Counter(CONFIG, Wary(999))).lesson(one, examples)
    assert sorted(strip.true.points[:, 0]) == [150, 210]
    for view, expected in zip(strip.views, middle.views, strict=True):
        np.testing.assert_allclose(view, expected, atol=1e-6)


def test_heads_that_fit_the_picture_only_by_chance_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "dotcount.review.learning.load_engine", lambda base, _: SpotEngine(base.manifest.config)
    )
    spots(TOP + BOTTOM, (360, 200), 4).save(tmp_path / "a.png")
    heads = [*TOP[::3], *BOTTOM[1::3], *((20 + 40 * step, 100) for step in range(8))]
    (tmp_path / "a.csv").write_text("x,y\n" + "\n".join(f"{x},{y}" for x, y in heads))
    crowd = Path(__file__).parents[1] / "fixtures/v1/crowd"
    with pytest.raises(dotcount.DotcountError, match="belong to these pictures"):
        dotcount.learn(tmp_path / "a.csv", out=tmp_path / "mine", model=crowd)


class Listening(SpotEngine):
    def run(self, graph, **inputs):
        self.shown = len(inputs["signs"]) if graph == "head" else 0
        return super().run(graph, **inputs)


@pytest.mark.parametrize(("elsewhere", "shown"), [(4, 4), (2, 8)])
def test_a_picture_is_counted_by_the_others_examples_if_there_are_three(tmp_path, elsewhere, shown):
    samples = []
    for name, points in ("a.png", TOP), ("b.png", BOTTOM[:elsewhere]):
        spots(points, (360, 200), 18).save(tmp_path / name)
        objects = Objects.from_boxes(boxes_around(np.array(points, float), np.full(2, 36)), "a")
        samples.append(Sample(tmp_path / name, objects, ("a",)))
    config = with_settings(CONFIG, {"counting.found_examples": 0})
    study = Study(Counter(config, engine := Listening(config)))
    examples = study.examples(samples)
    study.lesson.cache_clear()
    study.lesson(samples[0], examples)
    assert (len(examples.crops), engine.shown) == (6 + elsewhere, shown)
