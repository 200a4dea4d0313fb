import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy.ndimage import center_of_mass

from dotcount.core.datasets import Sample
from dotcount.core.geometry import inside, sides, sizes
from dotcount.core.objects import Objects
from dotcount.io.datasets import read_dataset
from dotcount.models.sqlnet.config import SqlnetData
from dotcount.training.augment import AffineCrop
from dotcount.training.presets import load_preset, with_settings
from dotcount.training.scenes.compose import pasted_view, random_cast
from dotcount.training.scenes.kinds import look_alikes
from dotcount.training.scenes.layouts import random_layout, strewn
from dotcount.training.scenes.tissue import Tissue
from dotcount.training.sources import Sources
from dotcount.training.sqlnet.episodes import draw_episode
from dotcount.training.sqlnet.view_store import ViewStore
from dotcount.training.sqlnet.views import Framing, View, photo_view
from helpers.engines import spots


@given(st.floats(0.3, 2), st.floats(0, 360), st.booleans(), st.floats(0.6, 1.6))
def test_labels_move_with_the_pixels(scale, degrees, mirrored, stretch):
    crop = AffineCrop(np.array([300, 290]), (96, 80), scale, degrees, mirrored, stretch)
    brightness = np.asarray(crop.picture(spots([(308, 285)], (600, 600), 6)))[..., 0]
    (moved,) = crop.objects(Objects.of([308, 285])).points
    np.testing.assert_allclose(moved, np.add(center_of_mass(brightness)[::-1], 0.5), atol=0.35)


@pytest.fixture
def bar(tmp_path):
    photo, box = Image.new("L", (900, 900)), (440, 420, 460, 480)
    photo.paste(255, box)
    photo.save(tmp_path / "bar.png")
    return Sample(tmp_path / "bar.png", Objects.from_boxes(box, ["bar"]), ("bar",))


def framed(sample, framing):
    config, generators = load_preset("objects"), map(np.random.default_rng, range(8))
    return [photo_view(sample, "bar", framing, config, rng) for rng in generators]


@pytest.mark.parametrize(("degrees", "upright"), [(0, True), (90, False), (180, True)])
def test_a_turned_photo_keeps_its_boxes_tight(bar, degrees, upright):
    views = framed(bar, Framing(36, degrees, mirrored=True, stretch=1, anywhere=False))
    boxes = np.concatenate([each.objects.boxes for each in views])
    bars = [each.image.point(lambda value: 255 * (value > 160)).getbbox() for each in views]
    np.testing.assert_allclose(boxes, bars, atol=1)
    assert {width < height for width, height in sizes(boxes)} == {upright}


@pytest.mark.parametrize(("degrees", "stretch"), [(45, 1), (30, 0.4), (200, 3)])
def test_a_slanted_photo_keeps_an_ovals_box_tight_and_of_the_size_asked(tmp_path, degrees, stretch):
    photo = Image.new("L", (900, 900))
    ImageDraw.Draw(photo).ellipse((435, 420, 464, 479), fill=255)
    photo.save(tmp_path / "oval.png")
    objects = Objects.from_boxes((435, 420, 465, 480), ["bar"])
    framing = Framing(36, degrees, mirrored=False, stretch=stretch, anywhere=False)
    views = framed(Sample(tmp_path / "oval.png", objects, ("bar",)), framing)
    boxes = np.concatenate([each.objects.boxes for each in views])
    ovals = [each.image.point(lambda value: 255 * (value > 160)).getbbox() for each in views]
    np.testing.assert_allclose(boxes, ovals, atol=2)
    assert np.median(sides(boxes)) == pytest.approx(36)


def test_a_view_cut_anywhere_may_show_only_ground_and_then_has_no_objects(bar):
    views = framed(bar, Framing(36, 0, mirrored=False, stretch=1, anywhere=True))
    bare = [each for each in views if np.max(each.image) < 160]
    assert bare
    assert not any(len(each.objects) or each.countable for each in bare)


@pytest.fixture(scope="module")
def sources(disc_set, tmp_path_factory):
    cutout = tmp_path_factory.mktemp("cutouts") / "tile.png"
    Image.new("RGBA", (20, 30), "orange").save(cutout)
    return Sources({"discs": read_dataset(disc_set).splits["all"]}, cutouts=[cutout])


@given(seed=st.integers(0, 10_000), alike=st.booleans())
def test_pasted_scenes_are_repeatable_and_labelled_within_the_picture(sources, seed, alike):
    first, second = (
        pasted_view(random_cast(sources, 30, alike, rng), sources, 112, rng, rng)
        for rng in map(np.random.default_rng, (seed, seed))
    )
    assert first.image.tobytes() == second.image.tobytes()
    assert first.image.size == (112, 112)
    assert inside(first.objects.points, (112, 112)).all()
    assert set(first.countable) <= set(first.objects.labels)


def test_some_scenes_are_mostly_ground(sources):
    def things(rng):
        return len(
            pasted_view(random_cast(sources, 12, False, rng), sources, 140, rng, rng).objects
        )

    counts = np.array([things(np.random.default_rng(seed)) for seed in range(40)])
    assert np.median(counts) > 20
    assert 2 <= (counts <= 6).sum() <= 12


def test_look_alikes_have_one_size_and_some_differ_in_under_half_of_their_pixels(sources):
    shares = []
    for seed in range(30):
        first, second = look_alikes(sources, 30, np.random.default_rng(seed))
        assert (first.side, first.label == second.label) == (second.side, False)
        if first.pictures[0].size == second.pictures[0].size:
            one, other = (np.asarray(kind.pictures[0], int) for kind in (first, second))
            shares.append((np.abs(one - other).sum(axis=2) > 60)[one[..., 3] > 127].mean())
    assert sum(0.05 < share < 0.5 for share in shares) >= 6


@pytest.mark.parametrize(("share", "upright"), [(0, {True}), (1, {True, False})])
def test_photos_are_turned_only_if_the_run_asks_for_it(bar, tmp_path, share, upright):
    config = with_settings(load_preset("objects"), {"data.turn_share": share})
    views = ViewStore(config, Sources({"bars": [bar]}), None, 0, tmp_path)
    boxes = np.concatenate([views.draw(2 * pair).objects.boxes for pair in range(12)])
    assert {width < height for width, height in sizes(boxes)} == upright


@pytest.mark.parametrize(("side", "widest"), [(40, 3), (12, 1.6)])
def test_sizes_differ_widely_in_some_layouts_but_nothing_shrinks_to_a_speck(side, widest):
    area, extent = np.array([0, 0, 5, 5]) * side, np.full(2, side)
    layouts = [random_layout(area, extent, np.random.default_rng(seed)) for seed in range(60)]
    zooms = [np.array([place.zoom for place in places]) for places in layouts if places]
    assert max(each.max() / each.min() for each in zooms) > widest
    assert min(each.min() for each in zooms) * side > 6


@pytest.mark.parametrize("seed", range(6))
def test_a_tissue_is_repeatable_and_its_cells_have_about_the_size_asked_for(seed):
    first, second = (
        Tissue.random(rng).view(24, 112, rng) for rng in map(np.random.default_rng, (seed, seed))
    )
    assert first.image.tobytes() == second.image.tobytes()
    assert inside(first.objects.points, (112, 112)).all()
    assert 24 / 1.5 < np.median(np.sqrt(sizes(first.objects.boxes).prod(axis=1))) < 24 * 1.5


@pytest.mark.parametrize("seed", range(6))
def test_no_rod_hides_another(seed):
    extent = np.array([6.0, 90])
    places = strewn(np.array([0, 0, 200, 200]), extent, np.random.default_rng(seed))
    assert len(places) > 1
    above = Image.new("1", (600, 600))
    for place in places:
        turn, rod = np.radians(place.turn), Image.new("1", above.size)
        half = np.array([np.sin(turn), np.cos(turn)]) * extent[1] * place.zoom / 2
        ends = [tuple(200 + place.point + sign * half) for sign in (-1, 1)]
        ImageDraw.Draw(rod).line(ends, 1, round(extent[0] * place.zoom))
        assert np.asarray(above)[np.asarray(rod)].mean() < 0.35
        above.paste(1, mask=rod)


def view(**numbers):
    labels = np.repeat(list(numbers), list(numbers.values()))
    boxes = [(10 * i + 1, 1, 10 * i + 9, 9) for i in range(len(labels))]
    return View(Image.new("RGB", (200, 20)), Objects.from_boxes(boxes, labels), tuple(numbers))


@given(st.integers(0, 10_000))
def test_an_episodes_answer_is_every_object_of_its_examples_kind(seed):
    views = [view(a=4, b=2), view(b=3, a=1), view(c=5)]
    data = SqlnetData(twin_share=0.3, absent_share=0.4, counter_example_share=0.5)
    episode = draw_episode(views, 0, data, False, np.random.default_rng(seed))
    labels = views[episode.source].objects.labels[(episode.boxes[:, 0] // 10).astype(int)]
    (label,) = set(labels[episode.signs > 0])
    assert label not in labels[episode.signs < 0]
    assert len(episode.answer) == {"a": 4, "b": 2, "c": 0}[label]
    assert episode.answer.has_box.sum() == (episode.signs > 0).sum() * (episode.source == 0)


@given(st.integers(0, 10_000))
def test_examples_of_two_kinds_ask_for_both(seed):
    data = SqlnetData(lumped_share=1, counter_example_share=1)
    shown = view(a=4, b=2, c=8)
    episode = draw_episode([shown], 0, data, False, np.random.default_rng(seed))
    labels = shown.objects.labels[(episode.boxes[:, 0] // 10).astype(int)]
    wanted = set(labels[episode.signs > 0])
    assert len(wanted) == 2
    assert wanted.isdisjoint(labels[episode.signs < 0])
    assert len(episode.answer) == np.isin(shown.objects.labels, list(wanted)).sum()


@given(st.integers(0, 10_000))
def test_one_careless_box_leaves_the_answer_as_it_was(seed):
    shown = view(a=6)
    data = SqlnetData(careless_share=1)
    episode = draw_episode([shown], 0, data, False, np.random.default_rng(seed))
    exact = [box in shown.objects.boxes.tolist() for box in episode.boxes.tolist()]
    assert (exact, len(episode.answer)) == ([False, True, True], 6)
