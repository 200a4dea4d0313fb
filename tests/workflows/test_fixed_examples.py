"""Protocols in which every query has the same examples, from other pictures."""

import pytest

import dotcount
from dotcount.inference.counter import Scene
from helpers import scenes


@pytest.fixture
def carpk(tmp_path):
    """Five training photos and one test photo. Each has four cars, whose size tells them apart."""
    for folder in ("Images", "Annotations", "ImageSets"):
        (tmp_path / folder).mkdir()
    for side in range(20, 26):
        image, boxes = scenes.discs(4, size=(100, 90), side=side)
        image.save(tmp_path / f"Images/{side}.png")
        rows = [" ".join(f"{value:g}" for value in [*box, 1]) for box in boxes]
        (tmp_path / f"Annotations/{side}.txt").write_text("\n".join(rows))
    (tmp_path / "ImageSets/train.txt").write_text("20\n21\n22\n23\n24\n")
    (tmp_path / "ImageSets/test.txt").write_text("25\n")
    return tmp_path


@pytest.fixture
def asked(monkeypatch):
    """The arguments of each count."""
    calls, count = [], Scene.count

    def spy(scene, **arguments):
        calls.append(arguments)
        return count(scene, **arguments)

    monkeypatch.setattr(Scene, "count", spy)
    return calls


def test_carpk_has_twelve_examples_from_its_training_photos(carpk, tiny_runs, asked):
    for _ in range(2):
        dotcount.evaluate(carpk, tiny_runs["objects"])
    first, second = asked
    assert first["examples"] == second["examples"]
    assert len(first["boxes"]["object"]) == 0
    sides = [crop.box[2] - crop.box[0] for crop in first["examples"].crops]
    assert len(sides) == 12
    assert max(sides) < 25


def test_a_users_file_or_the_pictures_own_examples_can_serve_instead(carpk, tiny_runs, asked):
    dotcount.save_examples(carpk / "own.examples", carpk / "Images/20.png", [(1, 2, 30, 40)])
    dotcount.evaluate(carpk, tiny_runs["objects"], examples=carpk / "own.examples")
    dotcount.evaluate(carpk, tiny_runs["objects"], shots=2)
    from_file, own = asked
    assert [crop.box for crop in from_file["examples"].crops] == [(1, 2, 30, 40)]
    assert (len(own["boxes"]["object"]), own["examples"].crops) == (2, ())
