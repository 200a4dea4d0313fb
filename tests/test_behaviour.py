"""What users ask of a counter, put to the shipped models."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

import dotcount
from dotcount.core.geometry import boxes_around, centres
from dotcount.evaluation.metrics.localization import true_positives
from dotcount.evaluation.scoring import ask, score
from dotcount.io.datasets import read_dataset
from dotcount.io.datasets.splits import split_samples
from dotcount.io.images import read_image
from helpers import scenes


def beads(points, side, size):
    """Discs with a darker rim, so that overlapping ones can be told apart."""
    image, boxes = Image.new("RGB", size, "#e8e4d8"), boxes_around(points, np.full(2, side))
    for box in boxes:
        ImageDraw.Draw(image).ellipse(tuple(box), "goldenrod", "saddlebrown", max(1, side // 15))
    return image, boxes


def grid(columns, rows, pitch, start):
    return np.stack(np.meshgrid(range(columns), range(rows)), -1).reshape(-1, 2) * pitch + start


@pytest.mark.parametrize(
    "kinds",
    [
        (("disc", "black"), ("disc", "white")),
        (("disc", "white"), ("disc", "black")),
        (("disc", "firebrick"), ("disc", "darkorange")),
        (("triangle", "grey"), ("square", "grey")),
    ],
)
def test_a_kind_that_differs_in_one_trait_is_left_out(objects, kinds):
    image, boxes = scenes.scatter(dict.fromkeys(kinds, 12), size=(300, 260), ground="#c9a66b")
    result = objects.count(image, boxes[kinds[0]][:3])
    assert result.count == true_positives(result.points, centres(boxes[kinds[0]]), 8) == 12


def test_a_counter_example_separates_shapes_of_one_colour(objects):
    kinds = {("triangle", "grey"): 12, ("square", "grey"): 12}
    image, boxes = scenes.scatter(kinds, size=(300, 260), ground="#c9a66b")
    wanted, unwanted = boxes.values()
    result = objects.count(image, wanted[:2], not_boxes=unwanted[:1])
    assert result.count == true_positives(result.points, centres(wanted), 8) == 12


@pytest.mark.parametrize("name", ["go_stones", "screws"])
def test_the_two_kinds_of_an_unseen_photo_are_counted_apart(objects, shared, name):
    samples = split_samples(read_dataset(shared / "data/objects" / name), "val")
    mixed = next(sample for sample in samples if len(set(sample.objects.labels)) == 2)
    assert score(ask(objects, [mixed]), "examples").f1 > 85


def test_examples_of_two_colours_ask_for_both(objects):
    kinds = {("disc", "black"): 10, ("disc", "white"): 10}
    image, boxes = scenes.scatter(kinds, size=(300, 260), ground="#c9a66b")
    assert objects.count(image, [each[0] for each in boxes.values()]).count == 20


@pytest.mark.parametrize("pitch", [30, 24], ids=["touching", "overlapping"])
def test_objects_that_meet_are_each_counted_once(objects, pitch):
    image, boxes = beads(grid(6, 5, pitch, 40), 30, (230, 200))
    result = objects.count(image, boxes[[0, 14, 29]])
    assert result.count == true_positives(result.points, centres(boxes), 10) == 30


def test_objects_cut_by_the_edge_are_counted(objects):
    image, boxes = beads(grid(5, 4, 50, 5), 30, (210, 160))
    assert objects.count(image, boxes[[6, 7, 12]]).count == 20


@pytest.mark.parametrize("slip", [(-25, -20, 25, 20), (14, 12, 14, 12)], ids=["loose", "off"])
def test_one_careless_box_among_three_does_not_ruin_the_count(objects, slip):
    image, boxes = scenes.discs(20, size=(340, 260))
    assert abs(objects.count(image, [*boxes[:2], boxes[2] + slip]).count - 20) <= 1


def test_a_picture_that_lacks_the_kind_gives_zero(objects, tmp_path):
    image, boxes = scenes.discs(6, size=(200, 160))
    dotcount.save_examples(tmp_path / "discs.examples", image, boxes[:3])
    others, _ = scenes.scatter({("square", "blue"): 6, ("triangle", "green"): 6}, size=(250, 200))
    for picture in (others, Image.new("RGB", (250, 200), "#e8e4d8")):
        assert objects.count(picture, examples=tmp_path / "discs.examples").count == 0


def test_a_box_on_a_long_blank_strip_gives_zero(objects):
    result = objects.count(Image.new("RGB", (5000, 20), "grey"), [(2, 2, 18, 18)])
    assert (result.count, len(result.warnings)) == (0, 1)


def test_five_thousand_small_objects_are_counted_within_two_percent(objects):
    points = grid(100, 50, 14, 10) + np.random.default_rng(0).integers(0, 2, (5000, 2))
    image, boxes = beads(points, 12, (1408, 708))
    assert objects.count(image, boxes[[0, 2525, 4999]]).count == pytest.approx(5000, rel=0.02)


def test_eight_large_objects_are_counted_once_each(objects):
    image, boxes = beads(grid(4, 2, 400, 200), 390, (1600, 800))
    result = objects.count(image, boxes[:1])
    assert result.count == true_positives(result.points, centres(boxes), 100) == 8


@pytest.mark.parametrize(("photo", "radius"), [(2, 6), (3, 6), (0, 10)])
def test_a_blurred_crowd_is_doubted(crowd, shared, photo, radius):
    sample = split_samples(read_dataset(shared / "data/ShanghaiTech/part_A"), "val")[photo]
    image = read_image(sample.image)
    # The first is so dense that nearly a third of its heads are missed.
    assert crowd.count(image).warning_codes == (("indistinct", "large_error") if photo == 0 else ())
    (warning,) = crowd.count(image.filter(ImageFilter.GaussianBlur(radius))).warnings
    assert "blurred" in warning


@pytest.mark.parametrize("enlarged", [1, 3])
def test_the_heads_of_a_close_group_portrait_are_counted(crowd, shared, enlarged):
    image = read_image(shared / "data/objects/coco_boxes/images/000000247917.webp")
    image = image.resize((enlarged * image.width, enlarged * image.height))
    assert abs(crowd.count(image).count - 10) <= 2


@pytest.fixture(scope="module")
def false_heads(crowd, shared):
    """The count in each of 54 pictures. The six of shelves were among the training backgrounds."""
    splits = {"pears": "all", "books": "val", "forest_trees": "all"}
    sets = (split_samples(read_dataset(shared / "data/objects" / n), s) for n, s in splits.items())
    return np.array([crowd.count(sample.image).count for samples in sets for sample in samples])


def test_heads_are_seldom_found_in_fruit_shelves_or_trees(false_heads):
    assert np.mean(false_heads == 0) >= 0.95
    assert false_heads.mean() <= 0.3


@pytest.mark.parametrize(
    "most", [2, pytest.param(0, marks=pytest.mark.xfail(reason="see docs/models.md", strict=True))]
)
def test_no_picture_of_fruit_shelves_or_trees_has_more_false_heads(false_heads, most):
    assert false_heads.max() <= most
