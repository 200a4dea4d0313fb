"""A crowd that is turned, small or soft is looked at again, and doubted if that does not help."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

from dotcount import Counter
from dotcount.core.objects import Objects
from dotcount.evaluation.metrics.localization import true_positives
from dotcount.io.datasets import read_dataset
from dotcount.io.datasets.splits import split_samples
from dotcount.io.images import read_image
from dotcount.io.images.raster import WindowedImage
from dotcount.models.caapn.doubts import are_indistinct, usual_edge
from dotcount.models.caapn.method import CaapnMethod
from dotcount.models.caapn.search import VariantSearch
from dotcount.models.caapn.variants import Variant, VariedImage
from dotcount.models.folder import ModelFolder
from dotcount.models.loading import load_engine
from dotcount.training.presets import load_preset
from helpers.engines import SpotEngine, spots

SIZE = (400, 330)
POINTS = np.array([(x, y + x // 9) for x in range(50, 360, 70) for y in range(60, 260, 90)])


@pytest.mark.parametrize("turns", range(4))
def test_any_window_of_a_variant_is_that_of_the_turned_picture(turns):
    rng = np.random.default_rng(turns)
    image = Image.fromarray(rng.integers(0, 256, (30, 50, 3), np.uint8))
    turned = image.rotate(90 * turns, expand=True)
    varied = VariedImage(WindowedImage(image.size, image.crop), Variant(1, turns))
    assert varied.size == turned.size
    for x, y in rng.integers(0, 20, (10, 2)).tolist():
        box = (x, y, x + 7, y + 4)
        assert varied.resize((7, 4), box=box).tobytes() == turned.crop(box).tobytes()
        (place,) = varied.turn_back(np.array([[x + 0.5, y + 0.5]])).astype(int)
        assert image.getpixel(tuple(place)) == turned.getpixel((x, y))


class SkyWatcher(SpotEngine):
    """Sees spots only where the top left corner and the middle of the top edge are blue."""

    def run(self, graph, pixels):
        is_upright = (pixels[0, [0, pixels.shape[1] // 2], 2] > 200).all()
        return super().run(graph, pixels=pixels * is_upright)


@pytest.mark.parametrize("turns", range(4))
def test_a_turned_crowd_is_marked_and_explained_in_its_own_pixels(turns):
    upright, config = spots(POINTS, SIZE, 6), load_preset("crowd")
    upright.paste("blue", (0, 0, SIZE[0], 20))
    image, engine = upright.rotate(90 * turns, expand=True), SkyWatcher(config)
    result = Counter(config, engine).count(image)
    assert (engine.encodings == 1) == (turns == 0)
    assert (result.count, result.width, result.height) == (len(POINTS), *image.size)
    assert {image.getpixel(tuple(point)) for point in result.points.astype(int)} == {(255,) * 3}
    counts = CaapnMethod(config, engine).count_map(image, None, image.size)
    assert counts.shape == image.size[::-1]
    assert np.mean([counts[y, x] for x, y in result.points.astype(int)]) > 0.8


def chosen(answers, size=(400, 330), edge=2, sure_score=0.5):
    """`answers` has the number of heads and their score in some variants. The rest show none."""

    def scores(variant):
        return np.full(*answers.get(variant, (0, 0.0)))

    return VariantSearch(scores, lambda: edge, size, 1.0, sure_score).best()


USUAL, ENLARGED, SHARPENED = Variant(1), Variant(2), Variant(0.5, 0, True)


@pytest.mark.parametrize(
    ("answers", "conditions", "best"),
    [
        ({USUAL: (50, 0.55), Variant(0.5, 2): (80, 0.7), Variant(1, 2): (99, 0.7)}, {}, (1, 2)),
        ({USUAL: (50, 0.65), Variant(0.5, 2): (80, 0.7), Variant(1, 2): (99, 0.7)}, {}, USUAL),
        ({Variant(0.5, 1): (1, 0.55)}, {}, USUAL),
        ({USUAL: (50, 0.55), ENLARGED: (90, 0.6)}, {}, ENLARGED),
        ({USUAL: (50, 0.55), ENLARGED: (52, 0.55)}, {}, USUAL),
        ({USUAL: (50, 0.55), ENLARGED: (90, 0.6)}, {"size": (1024, 768)}, USUAL),
        ({ENLARGED: (90, 0.6)}, {}, USUAL),
        ({ENLARGED: (90, 0.6)}, {"size": (150, 100)}, ENLARGED),
        ({USUAL: (50, 0.45), SHARPENED: (90, 0.6)}, {"edge": 6}, SHARPENED),
        ({USUAL: (50, 0.45), SHARPENED: (90, 0.6)}, {"edge": 4}, USUAL),
        ({USUAL: (50, 0.45), SHARPENED: (90, 0.6)}, {}, USUAL),
        ({USUAL: (50, 0.1), Variant(0.5): (90, 0.9)}, {"sure_score": 0}, USUAL),
    ],
)
def test_another_variant_wins_only_where_it_could_help_and_is_clearly_surer(
    answers, conditions, best
):
    assert chosen(answers, **conditions) == Variant(*best)


@pytest.mark.parametrize(
    ("heads", "apart", "score", "size", "is_doubted"),
    [
        (9, 20, 0.7, SIZE, False),
        (9, 20, 0.4, SIZE, True),
        (9, 6, 0.7, SIZE, True),
        (0, 20, 0.7, SIZE, False),
        (0, 20, 0.7, (120, 90), True),
        (1, 20, 0.7, (120, 90), False),
    ],
)
def test_heads_are_indistinct_if_doubtful_or_close_or_lost_in_a_thumbnail(
    heads, apart, score, size, is_doubted
):
    found = Objects.of(np.arange(heads)[:, None] * [apart, 0], scores=score)
    assert are_indistinct(spots(POINTS, size, 20), found, 0.5) == is_doubted


def test_blur_widens_the_usual_edge_and_a_blank_picture_has_none():
    sharp = spots(POINTS, SIZE, 6)
    images = sharp, sharp.filter(ImageFilter.GaussianBlur(2)), Image.new("RGB", SIZE)
    widths = [usual_edge(image, POINTS, 1) for image in images]
    assert widths == pytest.approx([1.2, 5, 0], abs=0.8)


@pytest.mark.slow
@pytest.mark.parametrize(("has_near", "pixels"), [(False, 0.1), (True, 1)])
def test_the_shipped_model_counts_a_photo_on_its_side_as_it_does_upright(
    crowd, shared, has_near, pixels
):
    """The near network resizes the picture, which rounds a little differently when turned."""
    if not has_near:
        folder = ModelFolder.find("crowd")
        crowd = Counter(folder.manifest.config, load_engine(folder))
    sample = split_samples(read_dataset(shared / "data/ShanghaiTech/part_A"), "val")[2]
    image = read_image(sample.image).crop((0, 100, 480, 420))
    upright, turned = crowd.count(image), crowd.count(image.rotate(-90, expand=True))
    back = np.column_stack([turned.points[:, 1], image.height - turned.points[:, 0]])
    assert turned.count == upright.count == true_positives(back, upright.points, pixels) > 20
