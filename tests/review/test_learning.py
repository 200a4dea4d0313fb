"""`learn`, on drawn pictures and on made-up candidates."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.special import expit

import dotcount
from dotcount.app.project.labelled import labelled
from dotcount.core.error_model import ErrorModel, Signals
from dotcount.core.objects import Objects
from dotcount.core.prompt import Prompt
from dotcount.io.datasets import LabelSource, read_dataset
from dotcount.io.files import fingerprint
from dotcount.io.folders import list_images
from dotcount.models.folder import SHIPPED, ModelFolder
from dotcount.models.rescorer import context
from dotcount.review.chance import labels_belong
from dotcount.review.checked import kept_samples
from dotcount.review.fitting import fit, fit_and_check, mistakes
from dotcount.review.lessons import Lesson
from helpers import scenes

FIXTURES = Path(__file__).parents[1] / "fixtures"
BASE = FIXTURES / "v1/objects"
SHAPES = {("disc", "firebrick"): 7, ("square", "firebrick"): 5}
GRID = np.array([(x, y) for x in range(20, 400, 40) for y in range(20, 240, 40)], float)


def lesson(seed, kinds, odds, true_labels):
    """Candidates of some kinds, each of which has its own look, odds and true label."""
    rng = np.random.default_rng(seed)
    kind = rng.integers(kinds, size=len(GRID))
    margins = np.take(odds, kind) + rng.normal(0, 0.2, len(GRID))
    found = Objects.around(GRID, 20, expit(margins)).with_data(needs=expit(-margins), kind=kind)
    found = Objects.of(found.points, found.boxes, "a", found.scores).with_data(**found.data)
    found = found.surest_first()
    look = np.eye(kinds)[found.data["kind"]] + rng.normal(0, 0.1, (len(GRID), kinds))
    labels = np.take(true_labels, found.data["kind"])
    true = Objects.of(found.points, found.boxes, labels)[labels != ""]
    return Lesson(found, [look, context(found, (400, 240))], true)


@pytest.mark.parametrize("pictures", [1, 3])
def test_it_drops_a_look_alike_finds_a_missed_kind_and_mends_a_label(pictures):
    *checked, new = (
        lesson(seed, 4, [2, 2, -1, 2], ["a", "", "a", "b"]) for seed in range(pictures + 1)
    )
    fit = fit_and_check(checked, ("a", "b"))
    assert fit.before.f1 < 50 < 95 < fit.after.f1
    assert mistakes([fit.rescorer(new.candidates, new.views)], [new], ("a", "b")).cost == 0


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(1, 4))
def test_a_model_that_is_right_is_left_alone(seed, pictures):
    lessons = [lesson(seed + n, 2, [2, -2], ["a", ""]) for n in range(pictures)]
    assert fit_and_check(lessons, ("a",)).rescorer is None


def test_objects_that_are_never_proposed_raise_the_expected_error():
    seen = [lesson(seed, 1, [5], ["a"]) for seed in range(3)]
    halved = [Lesson(s.candidates[::2], [v[::2] for v in s.views], s.true) for s in seen]
    model = ErrorModel(weights=(0.1, 0, 0, 0, 0), large=0.2)
    right, blind = (fit_and_check(each, ("a",)).refined(model) for each in (seen, halved))
    assert [each.expected(Signals(dots=40)) for each in (model, right, blind)] == [4, 1, 31]


def test_labels_overrule_a_network_that_is_sure_and_wrong():
    lessons = [lesson(seed, 2, [9, -9], ["", "a"]) for seed in range(3)]
    assert fit_and_check(lessons, ("a",)).after.f1 > 95


def test_a_fit_that_fails_its_check_is_kept_at_a_strength_that_passes(monkeypatch):
    def too_harsh(lessons, labels):
        plain = fit(lessons, labels)
        weights = np.zeros_like(plain.weights)
        weights[-1, 0] = -4.2
        return plain.model_copy(update={"weights": weights})

    monkeypatch.setattr("dotcount.review.fitting.fit", too_harsh)
    *checked, new = (lesson(seed, 2, [2.6, 0.6], ["a", ""]) for seed in range(4))
    kept = fit_and_check(checked, ("a",)).rescorer
    assert kept.weights[-1, 0] == pytest.approx(-1.4)
    assert mistakes([kept(new.candidates, new.views)], [new], ("a",)).cost == 0


def test_marking_nothing_is_no_gain():
    wild = [lesson(seed, 1, [2], ["a"]) for seed in range(3)]
    chosen = np.random.default_rng(0).random((3, len(GRID))) < 0.15
    wild = [replace(one, true=one.true[rows]) for one, rows in zip(wild, chosen, strict=True)]
    fit = fit_and_check(wild, ("a",))
    assert fit.after.cost < fit.before.cost
    assert fit.rescorer is None


def test_of_two_candidates_on_one_object_the_surer_is_right():
    found = Objects.around(
        np.array([[13.0, 10], [10, 10], [90, 90]]), 20, np.array([0.9, 0.8, 0.7])
    )
    true = Objects.from_boxes([(0, 0, 20, 20)], ["a"])
    assert Lesson(found, [], true).targets().tolist() == ["a", "", ""]


def write_set(folder, seeds):
    """The discs are labelled with dots, and the squares of their colour are not."""
    folder.mkdir()
    rows = ["image,x,y"]
    for seed in seeds:
        image, boxes = scenes.scatter(SHAPES, size=(240, 200), side=24, seed=seed)
        image.save(folder / f"{seed}.png")
        rows += [f"{seed}.png,{x + 12},{y + 12}" for x, y, _, _ in boxes["disc", "firebrick"]]
    (folder / "dots.csv").write_text("\n".join(rows))
    return folder / "dots.csv"


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """A folder that holds only the model, whose own pictures have gone."""
    folder = tmp_path_factory.mktemp("learned")
    labels = write_set(folder / "set", range(6))
    model = dotcount.learn(labels, out=folder / "mine", model=BASE, object_size=24)
    shutil.rmtree(folder / "set")
    return model


def test_it_counts_new_pictures_better_with_no_boxes_and_can_learn_again(cli, learned, tmp_path):
    status, _, notes = cli("learn", learned, "--out", tmp_path / "again", "--model", BASE)
    assert (status, "left out" in notes[0]) == (0, True)
    new, examples = write_set(tmp_path / "new", range(10, 14)), tmp_path / "same.examples"
    dotcount.save_examples(examples, ModelFolder.find(learned).manifest.examples)
    before = dotcount.evaluate(new, BASE, examples=examples, sigma=12)
    for model in (learned, tmp_path / "again"):
        after = dotcount.evaluate(new, model, shots=0, sigma=12)
        assert after.f1 > before.f1 + 10
        assert after.mae < before.mae / 2


def test_further_pictures_add_to_what_a_learned_model_knows(learned, tmp_path, caplog):
    model = ModelFolder.find(learned)
    seen, new = (
        read_dataset(write_set(tmp_path / name, seeds)).splits["all"]
        for name, seeds in {"seen": [0, 10], "new": [10, 11]}.items()
    )
    others = [replace(sample, countable=("nut",)) for sample in new]
    assert [len(kept_samples(model, each)) for each in (new, seen, others)] == [6, 5, 0]
    assert "none of its labels (object)" in caplog.text
    more = dotcount.learn(tmp_path / "new", out=tmp_path / "more", model=learned, object_size=24)
    assert len(list(more.glob("checked/*.jpg"))) == 8
    later = ModelFolder.find(more)
    assert len(kept_samples(later, seen)) == 6
    assert fingerprint(seen[0].image) in later.manifest.pictures_seen


@pytest.mark.parametrize("seed", range(5))
def test_labels_of_another_picture_do_not_belong_although_they_meet_many_dots(seed):
    rng = np.random.default_rng(seed)
    own, other = (Objects.around(rng.uniform(0, 400, (60, 2)), 50, np.ones(60)) for _ in "ab")
    near = Objects.around(own.points[:30] + rng.normal(0, 4, (30, 2)), 50, np.ones(30))
    found, verdicts = near.with_data(needs=np.zeros(30)), []
    for true in own, other:
        f1 = mistakes([found], lessons := [Lesson(found, [], true)], ("object",)).f1
        assert 30 < f1 < 70
        verdicts.append(labels_belong(lessons, f1, has_boxes=True))
    assert verdicts == [True, False]


@pytest.mark.parametrize("size", [0, -5, 1, float("nan"), float("inf")])
def test_an_object_size_that_is_no_size_is_refused(tmp_path, size):
    with pytest.raises(dotcount.UsageError, match="--object-size"):
        dotcount.learn(write_set(tmp_path / "set", [0]), out=tmp_path / "mine", object_size=size)


def test_the_pictures_that_it_keeps_are_not_counted_with_a_users(learned):
    assert (list_images(learned.parent), len(list(learned.glob("*/*.jpg")))) == ([], 6)


def test_other_examples_are_counted_as_the_base_model_counts_them(learned):
    image, boxes = scenes.discs(5, size=(240, 200), side=24)
    mine, plain = (dotcount.load(m).count(image, boxes[:2]).to_dict() for m in (learned, BASE))
    assert mine == plain


def test_the_shipped_model_describes_a_look_alike_apart(objects):
    image, boxes = scenes.scatter(SHAPES, size=(240, 200), side=24)
    scene = objects.encode(image)
    proposals = scene.propose(Prompt.of(boxes["disc", "firebrick"][:2]))
    _, features, _ = scene.describe(proposals, slice(None))
    rows = [KDTree(proposals.objects.points).query(each[:, :2] + 12)[1] for each in boxes.values()]
    discs, squares = (features[each] for each in rows)
    assert (discs @ discs.T).min() > (discs @ squares.T).max()


def test_version_2_of_a_model_folder_counts_as_it_did(tmp_path):
    model = shutil.copytree(FIXTURES / "v1/crowd", tmp_path / "model")
    shutil.copy(FIXTURES / "model-v2/model.json", model)
    points = dotcount.load(model).count(FIXTURES / "v1/discs.png").points
    stored = json.loads((FIXTURES / "model-v2/points.json").read_text())
    np.testing.assert_allclose(sorted(points.tolist()), sorted(stored), atol=0.2)


def test_a_crowd_model_learns_whatever_the_heads_are_called(disc_set, tmp_path):
    mine = dotcount.learn(disc_set, out=tmp_path / "mine", model=FIXTURES / "v1/crowd")
    assert json.loads((mine / "model.json").read_text())["learning"]["after"]["f1"] > 70
    assert list(dotcount.load(mine).count(disc_set / "images/0.png").counts) == ["person"]
    with labelled(LabelSource(mine)) as again:
        assert again.model == SHIPPED["crowd"]


def test_what_cannot_be_learned_from_is_refused_and_writes_nothing(tmp_path):
    labels, out = write_set(tmp_path / "set", [0]), tmp_path / "mine"
    options = {"model": "crowd"}
    with pytest.raises(dotcount.DotcountError, match="label 10 or more"):
        dotcount.learn(labels, out=out, **options)
    labels.write_text("image,x,y\n" + "".join(f"0.png,{x},199\n" for x in range(5, 240, 20)))
    with pytest.raises(dotcount.DotcountError, match="belong to these pictures"):
        dotcount.learn(labels, out=out, **options)
    with pytest.raises(dotcount.UsageError, match="new or empty"):
        dotcount.learn(labels, out=tmp_path / "set", **options)
    assert not out.exists()
