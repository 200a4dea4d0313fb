"""Gathering the further sets that the shipped `objects` learns from."""

import subprocess
from importlib import import_module
from pathlib import Path

import pytest
from PIL import Image

from dotcount.io.datasets import read_dataset


@pytest.fixture
def gather(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "recipes")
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
    return gather.Source("eggs", "farm/eggs", commit, "set", "CC0", "A farm", "egg", ["tray"])


def test_a_set_keeps_one_copy_of_each_full_picture_under_one_label(gather, source, tmp_path):
    gather.write_set(source, gather.check_out(source, tmp_path / "clones"), tmp_path / "eggs")
    (sample,) = read_dataset(tmp_path / "eggs").splits["all"]
    assert sample.objects.labels.tolist() == ["egg"] * 5
    assert sample.objects.boxes.tolist() == [[x - 5, 20, x + 5, 30] for x in range(10, 60, 10)]


def test_every_source_is_pinned_credited_and_openly_licensed(gather):
    sources = gather.sources()
    assert {source.licence for source in sources} == {"CC BY 4.0", "MIT", "Public domain"}
    assert all(len(source.commit) == 40 and source.credit for source in sources)
