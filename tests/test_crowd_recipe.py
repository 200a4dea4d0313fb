"""The recipe of `crowd`, and the sets of heads and of backgrounds that it makes."""

from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import typer
from PIL import Image, ImageOps

from dotcount.io.datasets import read_dataset
from dotcount.io.datasets.splits import split_samples
from dotcount.models.folder import ModelFolder
from dotcount.models.loading import load_engine
from dotcount.nets.build import new_network
from dotcount.training.caapn.task import CaapnTask
from dotcount.training.presets import load_preset, with_settings
from dotcount.training.sources import Sources


def recipe(name):
    @pytest.fixture(name=name)
    def module(monkeypatch):
        monkeypatch.syspath_prepend(Path(__file__).parents[1] / "recipes")
        return import_module(name)

    return module


_people, _heads, _decoys = recipe("people"), recipe("heads"), recipe("decoys")
_heaps, _backgrounds = recipe("heaps"), recipe("backgrounds")


def pose(**places):
    keypoints = np.full((17, 2), np.nan)
    for name, place in places.items():
        keypoints[{"nose": 0, "ear": 3, "other_ear": 4, "shoulder": 5, "knee": 13}[name]] = place
    return keypoints


@pytest.mark.parametrize(
    ("places", "box"),
    [
        ({"nose": (58, 50), "ear": (40, 50), "other_ear": (60, 50)}, [35, 35, 65, 65]),
        ({"nose": (60, 50), "ear": (40, 50)}, [35, 35, 65, 65]),
        ({"ear": (50, 50), "shoulder": (50, 90)}, [33, 33, 67, 67]),
    ],
    ids=["front", "profile", "behind"],
)
def test_a_head_lies_between_the_ears_or_between_ear_and_face(people, places, box):
    assert people.head_box(pose(**places)).tolist() == pytest.approx(box)


@pytest.mark.parametrize("places", [{"shoulder": (5, 5), "knee": (5, 90)}, {"nose": (5, 5)}])
def test_a_head_of_unknown_place_or_size_has_no_box(people, places):
    assert people.head_box(pose(**places)) is None


@pytest.fixture
def coco(people, tmp_path):
    """White photos with a head at (150, 100). The second has a further person without a pose."""
    for name in ("images/val", "labels/val", "poses"):
        (tmp_path / name).mkdir(parents=True)
    keypoints = pose(ear=(140, 100), other_ear=(160, 100)) / (400, 320)
    row = np.nan_to_num(np.column_stack([keypoints, keypoints[:, 0] * 0 + 2])).ravel()
    bodies = [[0, 0.375, 0.5, 0.2, 0.5], [0, 0.5, 0.5, 0.25, 0.5]]
    for stem, persons in {"a_whole": 1, "b_partly": 2, "reserved": 1}.items():
        Image.new("RGB", (400, 320), "white").save(tmp_path / "images/val" / f"{stem}.jpg")
        np.savetxt(tmp_path / "labels/val" / f"{stem}.txt", bodies[:persons])
        np.savetxt(tmp_path / "poses" / f"{stem}.txt", [bodies[0] + row.tolist()])
    return list(people.read_people(tmp_path, tmp_path / "poses", {"reserved"}))


def test_a_photo_is_measured_on_only_if_every_head_is_known(people, coco):
    whole, partly = map(people.whole_photo, coco)
    assert whole.objects.points.tolist() == [pytest.approx([150, 100])]
    assert partly is None


def test_a_person_without_a_head_is_painted_over_but_no_known_head_is(people, coco):
    whole, partly = map(people.painted_photo, coco)
    assert whole.image == coco[0].image
    assert partly.heads.tolist() == [pytest.approx([135, 85, 165, 115])]
    assert ImageOps.invert(partly.image).getbbox() == (150, 80, 250, 240)
    assert partly.image.crop((135, 85, 165, 115)).getcolors() == [(900, (255, 255, 255))]


@pytest.mark.parametrize(("across", "down"), [(0, 0), (0, 52), (69, 0), (0, 12)])
def test_the_reflected_borders_of_a_photo_are_found(heads, across, down):
    noise = np.random.default_rng(0).integers(0, 256, (416 - 2 * down, 416 - 2 * across), np.uint8)
    square = Image.fromarray(np.pad(noise, ((down, down), (across, across)), "symmetric"))
    x, y, right, bottom = heads.without_reflections(square)
    assert (x, y) == (416 - right, 416 - bottom) == pytest.approx((across, down), abs=1)


def test_a_set_of_heads_reads_back_by_split(heads, tmp_path):
    photo = heads.Photo(Image.new("RGB", (60, 40)), np.array([[10.0, 10, 20, 30]]))
    heads.write_photos([("train", photo), ("test", photo), ("train", photo)], tmp_path / "set")
    splits = read_dataset(tmp_path / "set").splits
    assert {name: len(samples) for name, samples in splits.items()} == {"train": 2, "test": 1}
    assert splits["test"][0].objects.boxes.tolist() == photo.heads.tolist()


def test_every_source_of_heads_or_things_is_pinned_and_openly_licensed(heads, backgrounds):
    for source in heads.sources().values():
        assert (len(source.commit), source.licence in ("CC BY 4.0", "Public domain")) == (40, True)
    assert set(backgrounds.THINGS) < {source.name for source in backgrounds.gather.sources()}


def test_a_heap_depends_on_its_seed_alone(heaps, disc_set, tmp_path):
    Image.new("RGBA", (20, 30), "orange").save(cutout := tmp_path / "tile.png")
    sources = Sources({"discs": read_dataset(disc_set).splits["all"]}, cutouts=[cutout])
    written = []
    for seed in (0, 1, 0):
        heaps.write_heap(sources, seed, tmp_path)
        written.append((tmp_path / f"{seed:04}.jpg").read_bytes())
    assert written[0] == written[2] != written[1]


def test_decoys_are_not_sought_on_people(decoys, coco):
    assert ImageOps.invert(decoys.without_people(coco[0])).getbbox() == (104, 68, 196, 252)


def test_false_heads_that_share_a_window_make_one_decoy(decoys):
    image = Image.new("RGB", (900, 400))
    image.paste("red", (0, 0, 20, 20))
    image.paste("blue", (590, 190, 610, 210))
    found = SimpleNamespace(points=np.array([[10.0, 10], [30, 30], [600, 200]]))
    windows = decoys.decoys(SimpleNamespace(count=lambda *_, **__: found), image)
    brightest = [np.asarray(window).max(axis=(0, 1)).tolist() for window in windows]
    assert brightest == [[255, 0, 0], [0, 0, 255]] * 2


@pytest.mark.parametrize(("first", "last", "start"), [(1, 6, None), (5, 6, "crowd")])
def test_each_stage_goes_on_from_the_last_and_none_runs_twice(
    heads, tmp_path, monkeypatch, first, last, start
):
    crowd, runs = import_module("crowd"), []

    def gather(_, __, out):
        for name in ("people", *heads.sources()):
            (out / name).mkdir(parents=True, exist_ok=True)

    def train(sets, out, model, preset, settings, **__):
        config = with_settings(load_preset(preset), settings)
        assert len(config.data.set_weights) == len(sets)
        assert "classroom" not in [path.name for path in sets]
        runs.append((model, out, config.network))
        out.mkdir()
        (out / "model.json").touch()

    def train_near(_sets, _backgrounds, out):
        out.mkdir()
        (out / "model.json").touch()

    monkeypatch.setattr(heads, "main", gather)
    monkeypatch.setattr(crowd, "check_out", lambda *_: tmp_path)
    monkeypatch.setattr(crowd, "stage_backgrounds", lambda *_: [])
    monkeypatch.setattr(crowd, "real_backgrounds", lambda *_, **__: [])
    monkeypatch.setattr(crowd, "train_near", train_near)
    monkeypatch.setattr("dotcount.train", train)
    for _ in range(2):
        crowd.main(tmp_path, tmp_path, tmp_path, first, last)
    parents, outs, networks = zip(*runs, strict=True)
    assert parents == (start, *outs[:-1])
    assert len(outs) == last + 1 - first
    assert (tmp_path / "near").is_dir()
    assert all(later.can_start_from(earlier) for earlier, later in pairwise(networks))
    shipped = ModelFolder.find("crowd").manifest
    assert networks[-1].can_start_from(shipped.config.network)
    planned = [(stage.seed, stage.steps) for stage in crowd.STAGES]
    assert planned == [(run.seed, run.steps) for run in shipped.training]
    with pytest.raises(typer.BadParameter):
        crowd.main(tmp_path, tmp_path, tmp_path, last, first)


@pytest.mark.slow
def test_the_near_recipe_has_the_shipped_settings_and_its_views_hold_the_backbones_features(
    people, disc_set, tmp_path
):
    near, views = import_module("near"), import_module("near_views")
    shipped = ModelFolder.find("crowd").near()
    config = with_settings(load_preset("crowd"), near.SETTINGS)
    assert config == shipped.manifest.config

    sources = Sources({"discs": split_samples(read_dataset(disc_set), "train")})
    encoder, seen = load_engine(ModelFolder.find("objects")), []

    def run(graph, pixels):
        seen.append(torch.from_numpy(pixels))
        return encoder.run(graph, pixels=pixels)

    store = views.NearViews(config, sources, SimpleNamespace(run=run), tmp_path)
    view, network = store[0], new_network(config)
    assert torch.equal(view.features, store[0].features)
    (pixels,) = seen
    exact = torch.cat(network.backbone(pixels[None]), dim=1)[0]
    assert torch.cosine_similarity(exact, view.features.float(), dim=0).mean() > 0.95

    before = network.counting.weight.clone()
    assert near.fit(CaapnTask(network, config, sources, 0), [view] * 6, 6, 0.5, 1e-3) == 3
    assert not torch.equal(network.counting.weight, before)
