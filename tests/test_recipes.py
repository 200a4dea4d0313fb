"""The recipes, and gathering the further sets that the shipped models learn from."""

import runpy
import subprocess
from dataclasses import replace
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from dotcount.io.datasets import read_dataset
from dotcount.io.labels import read_labels
from dotcount.models.folder import ModelFolder
from dotcount.training.presets import load_preset, with_settings

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    sorted([*ROOT.glob("recipes/*.py"), *ROOT.glob("benchmarks/*.py")]),
    ids=lambda p: p.name,
)
def test_every_recipe_and_benchmark_finds_what_it_imports(script, monkeypatch):
    monkeypatch.syspath_prepend(script.parent)
    assert runpy.run_path(str(script))["__doc__"]


@pytest.fixture
def gather(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "recipes")
    return import_module("gather")


@pytest.fixture
def source(gather, tmp_path, monkeypatch):
    """A YOLO set in a repository on this disk, which git takes for one on GitHub."""
    root = tmp_path / "remote" / "farm" / "eggs"
    for name in ("images", "labels"):
        (root / "set" / name).mkdir(parents=True)
    (root / "set" / "classes.txt").write_text("white\nbrown\ntray\n")
    for stem, classes in {"a.rf.1": "000112", "a.rf.2": "000112", "few.rf.3": "012222"}.items():
        Image.new("RGB", (100, 50)).save(root / "set" / "images" / f"{stem}.png")
        rows = [f"{label} 0.{n} 0.5 0.1 0.2\n" for n, label in enumerate(classes, start=1)]
        (root / "set" / "labels" / f"{stem}.txt").write_text("".join(rows))

    def git(*arguments):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
        return subprocess.check_output(command, cwd=root, text=True).strip()

    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Add the set")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{(tmp_path / 'remote').as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    commit = git("rev-parse", "HEAD")
    return gather.Source("eggs", "farm/eggs", commit, "set", "CC0", "A farm", 3, "egg", ["tray"])


def test_a_set_keeps_one_copy_of_each_full_picture_under_one_label(gather, source, tmp_path):
    clone = gather.check_out(source.repository, source.commit, tmp_path / "clones")
    gather.write_set(source, clone, tmp_path / "eggs")
    (sample,) = read_dataset(tmp_path / "eggs").splits["all"]
    assert sample.objects.labels.tolist() == ["egg"] * 5
    assert sample.objects.boxes.tolist() == [[x - 5, 20, x + 5, 30] for x in range(10, 60, 10)]


def written(gather, source, clone):
    gather.write_set(source, clone, clone / "out")
    return read_dataset(clone / "out").splits["all"]


def test_labels_can_be_merged_into_several_kinds(gather, source, tmp_path):
    source = replace(source, kind="", drop=[], kinds={"egg": "*w*"})
    (sample,) = written(gather, source, tmp_path / "remote" / source.repository)
    assert sample.objects.labels.tolist() == ["egg"] * 5 + ["tray"]


@pytest.mark.parametrize(
    ("choice", "kept"),
    [
        ({"only": ["few*"]}, ["few.rf.3"]),
        ({"skip": ["few*", "*.1.*"]}, ["a.rf.2"]),
        ({"least": 7}, []),
    ],
)
def test_pictures_are_chosen_by_name_and_count(gather, source, tmp_path, choice, kept):
    pictures = read_labels(tmp_path / "remote" / source.repository / source.folder).pictures
    chosen = gather.worth_keeping(pictures, replace(source, drop=[], **choice))
    assert [picture.path.stem for picture in chosen] == kept


def test_painted_masks_give_kinds_and_their_pictures_are_told_apart_by_content(gather, tmp_path):
    for folder, grey in {"a": 90, "b": 120, "copy": 120}.items():
        (tmp_path / folder).mkdir()
        image = Image.new("RGB", (60, 30), (grey,) * 3)
        image.save(tmp_path / folder / "raw.png")
        image.paste("blue", (0, 10, 40, 30))
        for x in range(0, 50, 10):
            image.paste("red", (x, 6, x + 4, 10))
        image.save(tmp_path / folder / "mask.png")
    colours = {"large": [0, 0, 255], "small": [255, 0, 0]}
    source = gather.Source(
        "alloy", "", "", ".", "", "", 6, images="*/raw.png", masks="mask.png", colours=colours
    )
    sample, _ = written(gather, source, tmp_path)
    assert sample.objects.labels.tolist() == ["large"] + ["small"] * 5
    assert sample.objects.boxes[:2].tolist() == [[0, 10, 40, 30], [0, 6, 4, 10]]


def test_every_source_is_pinned_credited_and_openly_licensed(gather):
    sources = gather.sources()
    permissive = {"Apache-2.0", "BSD-3-Clause", "CC BY 4.0", "CC0", "MIT", "Public domain"}
    assert {source.licence for source in sources} == permissive
    assert all(len(source.commit) == 40 and source.credit for source in sources)


@pytest.mark.parametrize(("first", "start"), [(1, None), (3, "objects")])
def test_each_stage_of_objects_goes_on_from_the_last_and_none_runs_twice(
    gather, tmp_path, monkeypatch, first, start
):
    recipe, runs = import_module("objects"), []

    def train(_, out, model, preset, settings, **__):
        runs.append((model, out, with_settings(load_preset(preset), settings).network))
        out.mkdir()
        (out / "model.json").touch()

    def add_verifier(model, _sets, _cutouts, out, _pairs):
        train(None, out, model, "objects", {})

    monkeypatch.setattr(gather, "main", lambda *_: None)
    monkeypatch.setattr("dotcount.train", train)
    monkeypatch.setattr(recipe, "add_verifier", add_verifier)
    for _ in range(2):
        recipe.main(tmp_path, tmp_path, tmp_path, first)
    parents, outs, networks = zip(*runs, strict=True)
    assert parents == (start, *outs[:-1])
    assert len(outs) == len(recipe.STAGES) + 2 - first
    assert all(later.can_start_from(earlier) for earlier, later in pairwise(networks))
    assert networks[-1] == ModelFolder.find("objects").manifest.config.network


def test_a_further_set_joins_objects_at_its_stage_and_stays(gather, tmp_path, monkeypatch):
    recipe, learned = import_module("objects"), []
    for name in ("apples", "pears"):
        (tmp_path / "objects" / name).mkdir(parents=True)
        (tmp_path / "objects" / name / "annotations.json").touch()
    stages = {"early": 2, "late": 3, "waiting": len(recipe.STAGES) + 1}
    sources = [SimpleNamespace(name=name, first_stage=stage) for name, stage in stages.items()]
    monkeypatch.setattr(gather, "sources", lambda: sources)
    monkeypatch.setattr(gather, "main", lambda *_: None)
    monkeypatch.setattr("dotcount.train", lambda sets, **_: learned.append([s.name for s in sets]))
    monkeypatch.setattr(recipe, "add_verifier", lambda _, sets, *__: learned.append(sets))
    recipe.main(tmp_path, tmp_path, tmp_path)
    assert [path.name for path in learned.pop()] == ["apples", *stages]
    assert learned[:3] == [["apples"], ["apples", "early"], ["apples", "early", "late"]]
    assert learned[-1] == learned[2]
