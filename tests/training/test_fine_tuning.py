"""Teaching a few-shot model one's own kinds."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import dotcount
from dotcount.core.datasets import Sample
from dotcount.core.examples import Examples
from dotcount.core.geometry import centres
from dotcount.core.objects import Objects
from dotcount.evaluation.queries import queries_by_label
from dotcount.evaluation.scoring import Scores
from dotcount.io.datasets import read_dataset
from dotcount.models.folder import ModelFolder
from dotcount.models.hub import HubFile
from dotcount.models.manifest import BACKBONE_FILE
from dotcount.review.examples import default_examples
from dotcount.review.object_size import estimate_side, with_boxes
from dotcount.training.baseline import Baseline
from dotcount.training.data import gather
from dotcount.training.fine_tuning import fine_tuning_config, with_warm_start
from dotcount.training.holdout import with_a_part_left_out
from dotcount.training.loop import rate_factor
from dotcount.training.presets import load_preset, with_settings
from dotcount.training.sources import Sources
from dotcount.training.validation import Validation
from helpers import scenes


@pytest.fixture(scope="module")
def dots(tmp_path_factory):
    """Five pictures of discs 30 pixels across, among squares that are not labelled."""
    folder, rows = tmp_path_factory.mktemp("dots"), ["image,x,y,label"]
    for seed in range(5):
        kinds = {("disc", "firebrick"): 6, ("square", "navy"): 4}
        image, boxes = scenes.scatter(kinds, size=(240, 200), seed=seed)
        image.save(folder / f"{seed}.png")
        rows += [f"{seed}.png,{x},{y},bead" for x, y in centres(boxes["disc", "firebrick"])]
    (folder / "dots.csv").write_text("\n".join(rows))
    return folder / "dots.csv"


def test_five_dotted_pictures_make_a_model_that_needs_no_boxes(cli, dots, tmp_path):
    run = tmp_path / "run"
    brief = ("--set", "schedule.steps=2", "--set", "schedule.batch_size=2")
    status, _, notes = cli("train", dots, "--out", run, *brief, "--set", "schedule.validations=1")
    assert status == 0
    assert any("bead has only dots" in note for note in notes)
    assert any("On 1 validation picture(s), MAE went from" in note for note in notes)
    manifest = json.loads((run / "model.json").read_text())
    assert list(manifest["training"][-1]["data"].values()) == [4]
    assert manifest["training"][-1]["before"]["images"] == 1

    image, boxes = scenes.scatter({("disc", "firebrick"): 9, ("square", "navy"): 5}, seed=9)
    image.save(tmp_path / "new.png")
    _, (line,), _ = cli("count", tmp_path / "new.png", "--model", run, "--json")
    assert json.loads(line)["counts"] == pytest.approx({"bead": 9}, abs=1)
    assert dotcount.load(run).count(image, boxes["square", "navy"][:3]).counts == {"object": 5}


@pytest.mark.usefixtures("unexported")
@pytest.mark.parametrize("keep", ["last", "best"])
def test_a_model_for_offline_use_is_fine_tuned_offline_and_stays_whole(
    cli, dots, tmp_path, monkeypatch, keep
):
    whole, run = tmp_path / "whole", tmp_path / "run"
    assert cli("models", "fetch", "objects", "--to", whole)[0] == 0
    monkeypatch.setattr(HubFile, "read", lambda _: pytest.fail("the hub was asked"))
    unchanged = Scores(1, 1, 1, 1, 1, 90, 90, 90, None, 8, "fixed")
    monkeypatch.setattr(Validation, "scores", lambda *_: unchanged)
    brief = {"schedule.steps": 1, "schedule.batch_size": 1, "schedule.keep": keep}
    dotcount.train(dots, model=whole, out=run, object_size=30, settings=brief)
    tuned = ModelFolder.find(run)
    assert tuned.manifest.training[-1].kept_step == (keep == "last")
    assert list(tuned.stored_backbone()) == [BACKBONE_FILE]


def test_a_run_that_does_harm_hands_over_the_model_that_it_started_with(
    cli, tiny_runs, disc_set, tmp_path, monkeypatch
):
    asked, scores = [], Validation.scores

    def worsening(validation, config, *others):
        asked.append(config.counting.verify)
        return replace(scores(validation, config, *others), mae=288 if asked[1:] else 27)

    monkeypatch.setattr(Validation, "scores", worsening)
    monkeypatch.setattr("dotcount.training.callbacks.write_plot", lambda *_: None)
    command = ("train", disc_set, "--model", tiny_runs["objects"], "--out", tmp_path)
    for _ in ("run", "run again"):
        status, _, notes = cli(*command, "--set", "schedule.steps=1")
        assert status == 0
        assert any("MAE went from 27.00 to 288.00" in note for note in notes)
        assert any("keeps the weights that it started with" in note for note in notes)
    old, new = (ModelFolder.find(folder).manifest for folder in (tiny_runs["objects"], tmp_path))
    assert (new.sha256, new.config) == (old.sha256, old.config)
    assert asked == [True, False]
    assert (new.training[-1].kept_step, new.measurements[0].scores["mae"]) == (0, 27)
    assert dotcount.load(tmp_path).count(disc_set / "images/0.png").sought == new.examples.labels


def test_a_model_that_knows_the_labels_is_judged_with_what_it_has_learned(dots):
    sources, _ = gather(load_preset("objects"), [read_dataset(dots)], None, [], None, 30)
    beads, shipped = default_examples(sources.samples), ModelFolder.find("objects")
    own = beads.model_copy(update={"crops": beads.crops[:1]})
    nuts = Examples(crops=(beads.crops[0].model_copy(update={"label": "nut"}),))
    learned = shipped.manifest.model_copy(update={"examples": own, "rescorer": "its rescorer"})
    same, other = (Baseline.of(replace(shipped, manifest=learned), e, {}) for e in (beads, nuts))
    assert (same.manifest.examples, same.manifest.rescorer) == (own, "its rescorer")
    assert (other.manifest.examples, other.manifest.rescorer) == (nuts, None)


@pytest.mark.parametrize("size", [(420, 150), (150, 420)])
def test_a_lone_picture_is_checked_on_a_part_that_is_not_trained_on(tmp_path, size):
    image, boxes = scenes.scatter({("disc", "firebrick"): 12}, size=size)
    image.save(tmp_path / "a.png")
    whole = Sample(tmp_path / "a.png", Objects.from_boxes(*boxes.values(), "disc"), ("disc",))
    sets = {"set": [whole]}
    parts = with_a_part_left_out(Sources(sets), Validation(sets, "examples"), tmp_path)
    (taught,), (held,) = (part.samples for part in parts)
    assert (len(taught.objects), len(held.objects)) == (8, 4)
    pixels = [np.asarray(Image.open(part.image)) for part in (taught, held)]
    assert np.array_equal(np.concatenate(pixels, axis=int(size[0] > size[1])), image)
    for part, colours in zip((taught, held), pixels, strict=True):
        xs, ys = part.objects.points.astype(int).T
        assert (colours[ys, xs, 0] > 2 * colours[ys, xs, 1].astype(int)).all()


@pytest.mark.parametrize("side", [10, 30, 90])
@pytest.mark.parametrize("shape", ["disc", "square"])
def test_the_size_of_dotted_objects_is_estimated(tmp_path, shape, side):
    image, boxes = scenes.scatter({(shape, "teal"): 12}, size=(10 * side, 8 * side), side=side)
    image.save(tmp_path / "a.png")
    sample = Sample(tmp_path / "a.png", Objects.of(centres(boxes[shape, "teal"])), ())
    assert estimate_side([sample], "object") == pytest.approx(side, rel=0.2)


def test_a_given_size_is_that_of_the_default_examples(dots):
    sources, _ = gather(
        load_preset("objects"), [read_dataset(dots)], None, [], None, object_size=22
    )
    crops = default_examples(sources.samples).crops
    assert [(crop.label, crop.box[2] - crop.box[0]) for crop in crops] == [("bead", 22)] * 12


@pytest.mark.parametrize("size", [0, -3, float("nan")])
def test_an_impossible_size_is_refused(dots, tmp_path, size):
    with pytest.raises(dotcount.DotcountError, match="--object-size is"):
        dotcount.train(dots, out=tmp_path, object_size=size)


def test_a_size_is_refused_for_a_crowd_model(dots, tmp_path):
    with pytest.raises(dotcount.DotcountError, match="learns no sizes"):
        dotcount.train(dots, out=tmp_path, model="crowd", object_size=20)


def test_a_general_model_cannot_be_scored_without_examples(disc_set):
    with pytest.raises(dotcount.DotcountError, match="no default examples"):
        dotcount.evaluate(disc_set, shots=0)


def test_dots_on_single_pixels_get_boxes_that_can_be_examples(tmp_path):
    image = Image.new("RGB", (40, 40))
    image.putpixel((20, 20), (255, 255, 255))
    image.save(tmp_path / "a.png")
    sample = Sample(tmp_path / "a.png", Objects.of([(20.5, 20.5)]), ("object",))
    assert queries_by_label(with_boxes(sample, {"object": estimate_side([sample], "object")}), 1)


def test_a_kind_that_only_the_validation_pictures_have_is_judged_by_their_boxes(dots):
    sources, validation = gather(load_preset("objects"), [read_dataset(dots)], None, [], None, 30)
    beads = default_examples(sources.samples)
    crops = tuple(crop.model_copy(update={"label": "nut"}) for crop in beads.crops)
    nuts = beads.model_copy(update={"crops": crops})
    assert validation.by_examples(beads, sources.sets).examples == beads
    assert validation.by_examples(nuts, sources.sets) is validation


def test_validation_asks_for_a_kind_in_the_pictures_that_lack_it(tmp_path):
    scenes.write_coco(tmp_path / "set/train", 2)
    file = scenes.write_coco(tmp_path / "set/val", 2) / "annotations.json"
    document = json.loads(file.read_text())
    kept = [each for each in document["annotations"] if each["image_id"] == 0]
    file.write_text(json.dumps(document | {"annotations": kept}))
    data = [read_dataset(tmp_path / "set")]
    sources, validation = gather(load_preset("objects"), data, None, [], None)
    shown, empty = validation.by_examples(default_examples(sources.samples), sources.sets).samples
    assert len(empty.objects) == 0
    assert empty.countable == shown.countable != ()


@pytest.mark.parametrize("preset", ["objects", "crowd"])
@pytest.mark.parametrize(("steps", "peak"), [(30, 0.08), (300, 0.75), (5000, 1)])
def test_only_a_long_fine_tune_reaches_its_full_rate(preset, steps, peak):
    schedule = with_warm_start(load_preset(preset)).schedule
    factors = [rate_factor(step, step / steps, schedule) for step in range(steps)]
    assert max(factors) == pytest.approx(peak, abs=0.01)


def test_fine_tuning_keeps_the_colours_and_directions_that_may_tell_kinds_apart():
    data = fine_tuning_config(with_settings(load_preset("objects"), {"data.turn_share": 1})).data
    assert (data.recolour_share, data.grey_share, data.turn_share) == (0, 0, 0)
